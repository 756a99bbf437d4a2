//! A small index of family relations, and extraction with it.

use relata::extract::{EntityFinder, ExtractOptions, Extractor, NameList};
use relata::formats::NamedEntity;
use relata::index::{Example, Index, Settings};
use relata::text::{Document, Fact, Finding};
use relata::{Cancel, Engine};

use super::instance;

/// An entity whose names are separated by `|`.
pub fn entity(id: &str, names: &str) -> NamedEntity {
    NamedEntity { id: id.into(), kind: None, names: names.split('|').map(String::from).collect() }
}

pub fn finder(entities: &[NamedEntity]) -> EntityFinder {
    EntityFinder::Names(NameList::new(entities, false).unwrap())
}

pub fn documents(texts: &[impl AsRef<str>]) -> impl Iterator<Item = relata::Result<Document>> {
    texts.iter().map(|text| Ok(Document { text: text.as_ref().into(), ..Document::default() }))
}

/// `count` sentences with new names, each with a label for its first name as the head and one for its second.
pub fn examples(verb: &str, count: usize, [forward, backward]: [&str; 2]) -> Vec<Example> {
    let both_ways = |number| {
        let [first, second] = ["Ka", "Mo"].map(|start| format!("{start}{}{number}x", verb.len()));
        let text = format!("{first} {verb} {second}.");
        [
            Example::new(instance(&text, &first, &second), forward),
            Example::new(instance(&text, &second, &first), backward),
        ]
    };
    (0..count).flat_map(both_ways).collect()
}

/// `spouse` is symmetric, and `parent` asymmetric.
pub fn family() -> Engine {
    let index = Index::in_memory(&Settings::default()).unwrap();
    index.add(&examples("married", 12, ["spouse", "spouse"])).unwrap();
    index.add(&examples("raised", 12, ["parent", "NA"])).unwrap();
    index.add(&examples("met", 12, ["NA", "NA"])).unwrap();
    index.into()
}

pub fn extract(
    engine: &Engine,
    finder: Option<&EntityFinder>,
    options: &ExtractOptions,
    texts: &[&str],
) -> Vec<Fact> {
    let cancel = Cancel::new();
    let findings = Extractor::new(engine, finder, options, &cancel).unwrap().run(documents(texts));
    let fact = |finding: relata::Result<_>| match finding.unwrap() {
        Finding::Fact(fact) => fact,
        other => panic!("{other:?}"),
    };
    findings.map(fact).collect()
}

pub fn triple(fact: &Fact) -> String {
    format!("{} {} {}", fact.head.id, fact.relation, fact.tail.id)
}
