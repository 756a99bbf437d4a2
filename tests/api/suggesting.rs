//! Which pairs are suggested.

use std::collections::BTreeSet;

use relata::extract::{EntityFinder, NameList, Suggester};
use relata::formats::{NamedEntity, read_rows};
use relata::index::{Example, Index, Settings};
use relata::text::{Document, Suggestion};
use relata::{Cancel, Device, Engine, Entity, Instance};

use crate::common::{fixture, instance};

const NAMES: [&str; 10] =
    ["Ana", "Bo", "Cy", "Dee", "Eli", "Acme", "Orbis", "Initech", "Vesta", "Kilo"];

pub fn index_of(examples: &[Example]) -> Engine {
    let index = Index::in_memory(&Settings::default()).unwrap();
    index.add(examples).unwrap().into_iter().for_each(|id| drop(id.unwrap()));
    index.into()
}

/// From raw text. An engine that does not find entities gets [`NAMES`].
fn suggest(engine: &Engine, text: &str, count: usize) -> Vec<Suggestion> {
    let entity = |name: &str| NamedEntity { id: name.into(), kind: None, names: vec![name.into()] };
    let finder = EntityFinder::Names(NameList::new(&NAMES.map(entity), false).unwrap());
    let (cancel, document) = (Cancel::new(), Document { text: text.into(), ..Document::default() });
    let mut suggester = Suggester::new(engine, count, &cancel).unwrap();
    let finder = (!engine.finds_entities()).then_some(&finder);
    let documents = [Ok(document)].into_iter();
    suggester.add_documents(documents, finder, false, |notice| panic!("{notice:?}")).unwrap();
    suggester.finish().unwrap()
}

fn summary(Suggestion { instance, guess, .. }: &Suggestion) -> String {
    let [head, tail] =
        [instance.head(), instance.tail()].map(|one| &instance.text()[one.span.range()]);
    format!("{head}>{tail} {}", guess.as_deref().unwrap_or("?"))
}

/// Each person with each firm.
fn sentences(link: &str) -> String {
    let of = |person| NAMES[5..].iter().map(move |firm| format!("{person} {link} {firm}. "));
    NAMES[..5].iter().flat_map(of).collect()
}

fn links(suggestions: &[Suggestion]) -> BTreeSet<&str> {
    suggestions.iter().map(|one| one.instance.text().split(' ').nth(1).unwrap()).collect()
}

#[test]
fn an_empty_index_gets_each_wording_before_a_second_of_any() {
    let text = ["founded", "left", "sued"].map(sentences).concat();
    let suggestions = suggest(&index_of(&[]), &text, 3);
    assert_eq!(links(&suggestions), ["founded", "left", "sued"].into());
    assert!(suggestions.iter().all(|one| one.guess.is_none()));
    assert_eq!(suggest(&index_of(&[]), &text.repeat(3), 3), suggestions);
}

#[test]
fn what_the_index_has_learnt_gives_way_to_what_it_has_not() {
    let mut examples = Vec::new();
    for (person, firm) in [("Fay", "Lumen"), ("Gus", "Norte"), ("Hal", "Pico")] {
        for (link, label) in [("founded", "founded"), ("left", "NA")] {
            let text = format!("{person} {link} {firm}.");
            examples.push(Example::new(instance(&text, person, firm), label));
            examples.push(Example::new(instance(&text, firm, person), "NA"));
        }
    }
    let text = ["founded", "left", "established"].map(sentences).concat();
    assert_eq!(links(&suggest(&index_of(&examples), &text, 2)), ["established"].into());
}

#[test]
fn a_list_of_names_does_not_crowd_out_the_sentences() {
    let list = format!("Present were {}. ", NAMES.join(", "));
    let text = list + "Ana founded Acme. Bo founded Orbis. Cy left Vesta. Dee left Kilo.";
    assert_eq!(links(&suggest(&index_of(&[]), &text, 2)), ["founded", "left"].into());
}

#[test]
fn a_held_pair_is_never_suggested_whatever_its_types_and_line_breaks() {
    let typed = Entity { span: (0..3).into(), kind: Some("PER".into()) };
    let taught = Instance::new("Ana\r\nfounded  Acme.", typed, 14..18).unwrap();
    let index = index_of(&[Example::new(taught, "founded")]);
    let model = Engine::open(fixture("model-v1"), Device::Cpu).unwrap();
    for engine in [Engine::cascade(&index, &model, 0.95).unwrap(), index] {
        let suggestions = suggest(&engine, "Ana founded Acme. Ana founded Acme.", 10);
        assert_eq!(Vec::from_iter(suggestions.iter().map(|one| one.ids.join(">"))), ["Acme>Ana"]);
    }
}

#[test]
fn every_kind_of_model_guesses_at_marked_pairs() {
    for name in ["model-v1", "model-v2", "model-v2-described"] {
        let (engine, cancel) = (Engine::open(fixture(name), Device::Cpu).unwrap(), Cancel::new());
        let mut suggester = Suggester::new(&engine, 4, &cancel).unwrap();
        let rows = read_rows(&fixture("pytorch/bags.jsonl")).unwrap();
        suggester.add_rows(rows, |error| panic!("{error}")).unwrap();
        let (suggestions, labels) = (suggester.finish().unwrap(), engine.labels().unwrap());
        assert_eq!(suggestions.len(), 4, "{name}");
        let is_label = |one: &Suggestion| labels.position(one.guess.as_ref().unwrap()).is_some();
        assert!(suggestions.iter().all(is_label), "{name}");
    }
}

#[test]
fn a_joint_model_finds_the_pairs_itself_and_across_sentences() {
    let joint = Engine::open(fixture("model-v2"), Device::Cpu).unwrap();
    let text = "Zoe Park paid. Orbis thanked filler. Park founded Acme.";
    let found =
        |engine: &Engine| BTreeSet::from_iter(suggest(engine, text, 20).iter().map(summary));
    let alone = found(&joint);
    for expected in ["Park>Acme founded", "Acme>Park NA", "Park>Orbis funds"] {
        assert!(alone.contains(expected), "{alone:?}");
    }
    assert!(found(&joint.keeping(&["funds"]).unwrap()).contains("Park>Acme NA"));

    let index = index_of(&[Example::new(instance("Park founded Acme.", "Park", "Acme"), "NA")]);
    let behind_index = found(&Engine::cascade(&index, &joint, 0.95).unwrap());
    assert_eq!(Vec::from_iter(alone.difference(&behind_index)), ["Park>Acme founded"]);
}

#[test]
fn a_rare_doubtful_wording_is_found_among_more_pairs_than_the_pool_holds() {
    let taught = |head, tail| Example::new(instance("Fay met Lumen on day 1.", head, tail), "NA");
    let engine = index_of(&[
        taught("Fay", "Lumen"),
        taught("Lumen", "Fay"),
        Example::new(instance("Gus founded Norte.", "Gus", "Norte"), "founded"),
    ]);
    let word = |number: usize| -> String {
        number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
    };
    let usual = (0..3000).map(|number| format!("Ana met Acme on day x{}. ", word(number)));
    let text = sentences("established") + &usual.collect::<String>();
    assert!(links(&suggest(&engine, &text, 5)).contains("established"));
}
