//! A stored joint model, from raw text to facts.

use std::sync::Arc;

use relata::extract::{EntityFinder, ExtractOptions, Extractor, NameList, evaluate};
use relata::formats::{NamedEntity, read_texts};
use relata::index::{Example, Index, Settings};
use relata::model::Recognizer;
use relata::text::{Document, EntityMention, Fact, Finding};
use relata::{Acceptance, Cancel, Device, Engine, ErrorKind, Instance, Model, OpenOptions};
use tempfile::TempDir;

use crate::common::documents::write_documents;
use crate::common::{distance, fixture, instance};

const STORY: &str = "Ana Lee founded Acme. Filler never paid. Lee joined Bank of Peru.";
const ACROSS: &str = "Zoe Park paid.\r\nOrbis thanked filler. Park thanked Acme.";

/// The fixture was written by `relata train --joint`, and must never be regenerated.
fn engine() -> Engine {
    Engine::open(fixture("model-v2"), Device::Cpu).unwrap()
}

fn document(text: &str) -> Document {
    Document { text: text.into(), ..Document::default() }
}

fn findings(
    engine: &Engine,
    finder: Option<&EntityFinder>,
    options: &ExtractOptions,
    documents: Vec<Document>,
) -> Vec<Finding> {
    let cancel = Cancel::new();
    let extractor = Extractor::new(engine, finder, options, &cancel).unwrap();
    extractor.run(documents.into_iter().map(Ok)).map(Result::unwrap).collect()
}

fn facts_of(findings: Vec<Finding>) -> Vec<Fact> {
    let fact = |finding| match finding {
        Finding::Fact(fact) => fact,
        other => panic!("{other:?}"),
    };
    findings.into_iter().map(fact).collect()
}

fn extract(engine: &Engine, documents: Vec<Document>) -> Vec<Fact> {
    facts_of(findings(engine, None, &ExtractOptions::default(), documents))
}

fn triples(facts: &[Fact]) -> Vec<String> {
    let triple = |fact: &Fact| format!("{} {} {}", fact.head.id, fact.relation, fact.tail.id);
    let mut triples: Vec<_> = facts.iter().map(triple).collect();
    triples.sort();
    triples
}

#[test]
fn a_model_of_format_2_opens_whole() {
    let engine = engine();
    let manifest = engine.joint_model().unwrap().manifest();
    assert_eq!(manifest.labels, ["NA", "founded", "funds", "joined"]);
    assert_eq!(manifest.types, ["ORG", "PER"]);
    assert!(manifest.across_sentences && manifest.coreference && engine.finds_entities());
    let asked = [instance(STORY, "Ana Lee", "Acme")];
    let scores = engine.score(&asked, &Cancel::new()).unwrap().remove(0).unwrap().scores;
    let logits = [scores[2].ln(), scores[3].ln()];
    assert!(scores[1] > 0.9999 && distance(&logits, &[-22.2444, -15.5878]) < 1e-3, "{scores:?}");
    let refusal = Model::open(fixture("model-v2"), Device::Cpu).err().unwrap();
    assert!(refusal.to_string().contains("joint model"));
}

#[test]
fn it_finds_entities_links_their_mentions_and_crosses_sentences() {
    let facts = extract(&engine(), vec![document(STORY), document(ACROSS), document(" \n")]);
    assert_eq!(
        triples(&facts),
        ["Ana Lee founded Acme", "Ana Lee joined Bank of Peru", "Zoe Park funds Orbis"]
    );
    let across = facts.iter().find(|fact| fact.relation == "funds").unwrap();
    assert_eq!(
        (across.head.kind.as_deref(), across.tail.kind.as_deref()),
        (Some("PER"), Some("ORG"))
    );
    for support in &across.support {
        assert_eq!(&*support.text, &ACROSS[support.sentence.bytes.range()]);
        assert!(support.text.contains("Orbis thanked filler.") && support.text.contains("Park"));
        assert!(ACROSS[support.head.bytes.range()].ends_with("Park"));
        assert_eq!((&ACROSS[support.tail.bytes.range()], support.document.number), ("Orbis", 1));
    }
}

#[test]
fn given_entities_are_used_as_they_are() {
    let mention = |span: std::ops::Range<usize>, id: &str| EntityMention {
        span: span.into(),
        id: Some(id.into()),
        kind: None,
    };
    let given =
        Document { mentions: vec![mention(0..7, "Q1"), mention(16..20, "Q2")], ..document(STORY) };
    let none = Document { searched: true, ..document(STORY) };
    assert_eq!(triples(&extract(&engine(), vec![given, none])), ["Q1 founded Q2"]);

    let entity = |id: &str, names: &[&str]| NamedEntity {
        id: id.into(),
        kind: None,
        names: names.iter().map(|&name| name.into()).collect(),
    };
    let names = [entity("ana", &["Ana Lee", "Lee"]), entity("bank", &["Bank of Peru"])];
    let finder = EntityFinder::Names(NameList::new(&names, false).unwrap());
    let found =
        findings(&engine(), Some(&finder), &ExtractOptions::default(), vec![document(STORY)]);
    assert_eq!(triples(&facts_of(found)), ["ana joined bank"]);
}

#[test]
fn a_long_document_gives_the_same_in_any_parts_and_on_any_threads() {
    let (engine, filler) = (engine(), "Filler never paid. ".repeat(2000));
    let text = format!("{STORY} {filler}{ACROSS} {filler}");
    let whole = extract(&engine, vec![document(&text)]);
    assert!(triples(&whole).contains(&"Ana Lee founded Acme".to_owned()), "{:?}", triples(&whole));
    for support in whole.iter().flat_map(|fact| &fact.support) {
        assert_eq!(&*support.text, &text[support.sentence.bytes.range()]);
    }
    assert!(whole.iter().any(|fact| &*fact.tail.id == "Orbis"), "{:?}", triples(&whole));

    let part =
        |part: &[u8]| Document { continues: true, ..document(str::from_utf8(part).unwrap()) };
    let parts = text.as_bytes().chunks(1001).map(part).chain([document("")]).collect();
    let mut options = OpenOptions::from(Device::Cpu);
    options.memory_budget = Some(400_000);
    assert_eq!(extract(&Engine::open(fixture("model-v2"), options).unwrap(), parts), whole);
}

#[test]
fn a_page_of_names_pairs_only_neighbours_and_a_crowd_is_reported() {
    let engine = engine().accepting(Acceptance::Threshold(0.01)).unwrap();
    let text = "Ana Lee founded Acme, ".repeat(500);
    let mention = |number: usize| EntityMention {
        span: if number.is_multiple_of(2) {
            11 * number..11 * number + 7
        } else {
            11 * number + 5..11 * number + 9
        }
        .into(),
        id: Some(number.to_string().into()),
        kind: None,
    };
    let facts = extract(
        &engine,
        vec![Document { mentions: (0..1000).map(mention).collect(), ..document(&text) }],
    );
    let number = |id: &Arc<str>| id.parse::<usize>().unwrap();
    assert!(facts.iter().any(|fact| number(&fact.head.id) > 990));
    assert!(facts.iter().all(|fact| number(&fact.head.id).abs_diff(number(&fact.tail.id)) <= 65));

    let bearer = |number: usize| EntityMention {
        id: Some(number.to_string().into()),
        ..mention(number % 2)
    };
    let crowded = Document { mentions: (0..2000).map(bearer).collect(), ..document(STORY) };
    let annotated = engine.annotate(std::slice::from_ref(&crowded), &Cancel::new()).unwrap();
    assert_eq!(annotated[0].as_ref().unwrap_err().kind(), ErrorKind::Limit);
    let found = findings(&engine, None, &ExtractOptions::default(), vec![crowded]);
    assert!(
        matches!(&found[0], Finding::Notice(notice) if notice.error.kind() == ErrorKind::Limit)
    );
    assert!(facts_of(found[1..].to_vec()).iter().all(|fact| fact.support[0].limited));
}

#[test]
fn merging_thresholds_and_type_rules_apply() {
    let (engine, mut options) = (engine(), ExtractOptions::default());
    options.merge = true;
    let merged = facts_of(findings(&engine, None, &options, vec![document(STORY); 3]));
    assert_eq!(merged.len(), 2);
    assert!(merged.iter().all(|fact| fact.support.iter().any(|one| one.document.number == 2)));

    options.types = vec!["founded=ORG,ORG".parse().unwrap()];
    let ruled = facts_of(findings(&engine, None, &options, vec![document(STORY)]));
    assert_eq!(triples(&ruled), ["Ana Lee joined Bank of Peru"]);
    let strict = engine.accepting(Acceptance::Threshold(1.0)).unwrap();
    assert_eq!(extract(&strict, vec![document(STORY)]), []);
}

#[test]
fn a_correction_decides_for_its_two_entities() {
    let text = "Ana Lee founded Acme. Filler never paid. Lee thanked Orbis.";
    let index = Index::in_memory(&Settings::default()).unwrap();
    let correction = |text, head, tail, label: &str| {
        let mut example = Example::new(instance(text, head, tail), label);
        example.correction = true;
        example
    };
    index
        .add(&[
            correction("Ana Lee founded Acme.", "Ana Lee", "Acme", "NA"),
            correction("Lee thanked Orbis.", "Lee", "Orbis", "praised"),
        ])
        .unwrap();
    assert_eq!(triples(&extract(&engine(), vec![document(text)])), ["Ana Lee founded Acme"]);
    let cascade = Engine::cascade(&index.into(), &engine(), relata::DEFAULT_SURE).unwrap();
    assert_eq!(triples(&extract(&cascade, vec![document(text)])), ["Ana Lee praised Orbis"]);
}

#[test]
fn a_correction_adds_a_fact_across_sentences_that_the_model_missed() {
    let (text, index) = (
        "Zoe Park thanked filler. Orbis never paid.",
        Index::in_memory(&Settings::default()).unwrap(),
    );
    let mut correction = Example::new(instance(text, "Orbis", "Zoe Park"), "hired");
    correction.correction = true;
    index.add(&[correction]).unwrap();
    let cascade = Engine::cascade(&index.into(), &engine(), relata::DEFAULT_SURE).unwrap();
    let strict = cascade.accepting(Acceptance::Threshold(1.0)).unwrap();
    assert_eq!(triples(&extract(&strict, vec![document(text)])), ["Orbis hired Zoe Park"]);
}

#[test]
fn a_surname_passes_to_the_person_last_introduced() {
    let filler = "Filler never paid. ".repeat(60);
    let second = "Zoe Lee thanked Orbis. Filler never paid. Lee joined Acme.";
    let facts = extract(&engine(), vec![document(&format!("{STORY} {filler}{second}"))]);
    assert_eq!(
        triples(&facts),
        ["Ana Lee founded Acme", "Ana Lee joined Bank of Peru", "Zoe Lee joined Acme"]
    );
}

#[test]
fn a_model_that_saw_no_fact_cross_a_blank_line_finds_none() {
    let facts = |text: &str| triples(&extract(&engine(), vec![document(text)]));
    assert_eq!(facts(ACROSS), ["Zoe Park funds Orbis"]);
    assert!(facts(&ACROSS.replace(". ", ".\r\n").replace("\r\n", "\r\n \r\n")).is_empty());
    // Mentions are still linked across it.
    assert_eq!(facts(&STORY.replace(". ", ".\n\n")), facts(STORY));
}

#[test]
fn marked_pairs_are_scored_alone_in_bags_and_far_apart() {
    let far = format!("Ana Lee founded {}Acme.", "filler ".repeat(5000));
    let [stated, neutral] = ["founded", "thanked"]
        .map(|verb| instance(&STORY.replace("founded", verb), "Ana Lee", "Acme"));
    let bags = [
        vec![stated.clone()],
        vec![neutral.clone(), stated, neutral.clone()],
        vec![neutral],
        vec![instance(&far, "Acme", "Ana Lee")],
        vec![Instance::new(&*far, 0..9000, 9001..9007).unwrap()],
        vec![],
    ];
    let answers = engine().score(&bags, &Cancel::new()).unwrap();
    let [alone, bag, none, cut] = [0, 1, 2, 3].map(|at| answers[at].as_ref().unwrap());
    assert_eq!([alone, bag, none].map(|one| one.relation().unwrap()), ["founded", "founded", "NA"]);
    assert_eq!((alone.score(), &alone.accepted), (bag.score(), &vec![1]));
    assert!(cut.evidence.truncated() && !alone.evidence.truncated());
    assert_eq!(answers[4].as_ref().unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(answers[5].as_ref().unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[test]
fn a_file_of_words_judges_spans_in_whole_words() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("spert.json");
    let sentence = r#"[{"tokens": ["Ana", "Lee", "founded", "Acme."],
        "entities": [{"type": "Peop", "start": 0, "end": 2}, {"type": "Org", "start": 3, "end": 4}],
        "relations": [{"type": "Founded", "head": 0, "tail": 1}]}]"#;
    std::fs::write(&path, sentence).unwrap();
    let f1 = |is_tokenised| {
        let mut text = read_texts(&path).unwrap().next().unwrap().unwrap();
        text.is_tokenised &= is_tokenised;
        let report = evaluate(&engine(), None, [text].into_iter(), &Cancel::new(), drop).unwrap();
        [report.mentions, report.facts].map(|row| row.unwrap().micro_f1)
    };
    assert_eq!([f1(true), f1(false)], [[100.0, 100.0], [50.0, 0.0]]);
}

#[test]
fn it_serves_as_the_recogniser_of_an_index_and_both_are_judged_from_raw_text() {
    let recognizer = Recognizer::open(fixture("model-v2"), Device::Cpu).unwrap();
    let found = recognizer.find(&["Ana Lee founded Acme."], &Cancel::new()).unwrap().remove(0);
    assert_eq!(Vec::from_iter(found.iter().map(|one| one.span.range())), [0..7, 16..20]);

    let folder = TempDir::new().unwrap();
    let path = write_documents(folder.path(), 60);
    let judge = |engine: &Engine, finder| {
        let texts = read_texts(&path).unwrap().map(Result::unwrap);
        evaluate(engine, finder, texts, &Cancel::new(), |notice| panic!("{notice:?}")).unwrap()
    };
    let joint = judge(&engine(), None);
    assert!(joint.texts == 60 && joint.rows().all(|(_, row)| row.micro_f1 > 95.0), "{joint:?}");
    assert_eq!(joint.rows().count(), 3);

    let index = Index::in_memory(&Settings::default()).unwrap();
    for row in relata::formats::read_rows(&path).unwrap().map(Result::unwrap) {
        index.add(&[Example::new(row.instance, &row.source.labels[0])]).unwrap();
    }
    let (index, finder) = (Engine::from(index), EntityFinder::Recognizer(recognizer.into()));
    assert!(judge(&index, None).facts.is_none());
    // An index pairs entities within a sentence only.
    let facts = judge(&index, Some(&finder)).facts.unwrap();
    let recall = |name| facts.relations.iter().find(|row| row.relation == name).unwrap().recall;
    assert!(recall("founded") > 80.0 && recall("funds") == 0.0, "{facts:?}");
}
