//! What the ready model says of plain sentences. The expected facts are model-labelled.

use std::collections::BTreeSet;

use relata::extract::{ExtractOptions, Extractor};
use relata::text::{Document, Finding};
use relata::{Cancel, Device, Engine};

/// Each text's facts, as "head relation tail".
fn facts(texts: &[&str]) -> Vec<BTreeSet<String>> {
    let (engine, cancel) = (Engine::open("english", Device::Cpu).unwrap(), Cancel::new());
    let extractor = Extractor::new(&engine, None, &ExtractOptions::default(), &cancel).unwrap();
    let documents =
        texts.iter().map(|&text| Ok(Document { text: text.into(), ..Document::default() }));
    let mut found = vec![BTreeSet::new(); texts.len()];
    for finding in extractor.run(documents) {
        let Finding::Fact(fact) = finding.unwrap() else { panic!("only facts are expected") };
        let said = format!("{} {} {}", fact.head.id, fact.relation, fact.tail.id);
        found[fact.support[0].document.number].insert(said);
    }
    found
}

fn check(cases: &[(&str, &[&str])]) {
    let found = facts(&Vec::from_iter(cases.iter().map(|case| case.0)));
    for ((text, expected), found) in cases.iter().zip(found) {
        assert_eq!(found, expected.iter().map(|&fact| fact.into()).collect(), "{text}");
    }
}

#[test]
fn the_sample_story_gives_its_five_facts() {
    check(&[(
        include_str!("../../examples/sample/story.txt"),
        &[
            "Southwest Airlines founded_by Herb Kelleher",
            "Southwest Airlines headquarters_location Dallas",
            "Herb Kelleher place_of_birth Camden",
            "Nike founded_by Phil Knight",
            "Nike headquarters_location Beaverton",
        ],
    )]);
}

#[test]
fn short_sentences_and_pronouns_give_facts() {
    check(&[
        ("Ilse Varga was born in Lisbon.", &["Ilse Varga place_of_birth Lisbon"]),
        ("Microsoft acquired GitHub in 2018 for $7.5 billion.", &["GitHub acquired_by Microsoft"]),
        ("Ana Lee is an engineer. She founded Acme.", &["Acme founded_by Ana Lee"]),
        ("She founded Acme.", &["Acme founded_by She"]),
    ]);
}

#[test]
fn denials_and_lists_give_none() {
    check(&[
        ("Phil Knight never founded Nike.", &[]),
        ("Elon Musk has not worked at Boeing, nor did he establish Airbus.", &[]),
        ("Jeff Bezos, Amazon and Seattle featured in the documentary.", &[]),
    ]);
}

#[test]
fn a_pronoun_is_no_entity_where_a_name_came_before() {
    let text = format!("Ana Lee is an engineer.{}", " She founded Acme. It rained.".repeat(200));
    assert_eq!(facts(&[&text])[0], BTreeSet::from(["Acme founded_by Ana Lee".into()]));
}

#[test]
fn a_row_of_dots_has_no_entities() {
    let engine = Engine::open("english", Device::Cpu).unwrap();
    let dots = Document { text: ".".repeat(600), ..Document::default() };
    assert_eq!(engine.annotate(&[dots], &Cancel::new()).unwrap().remove(0).unwrap().mentions, []);
}
