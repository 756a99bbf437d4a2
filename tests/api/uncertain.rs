//! Annotated documents whose facts may be uncertain: reading, writing, and learning from them.

use std::fs;
use std::path::Path;

use relata::formats::{read_rows, read_texts, write_annotated_text};
use relata::text::{AnnotatedText, Belief, Document};
use relata::train::train_joint;
use relata::{Acceptance, Cancel, Device, Engine, ErrorKind};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::training::{encoder, options};

fn line(text: &str, facts: Value) -> String {
    let (name, end) = (text.find(' ').unwrap(), text.chars().count() - 2);
    let entities = json!([
        {"pos": [0, text[..name].chars().count()], "type": "PER"},
        {"pos": [end - 4, end], "type": "ORG"},
    ]);
    format!("{}\n", json!({"text": text, "entities": entities, "facts": facts}))
}

fn texts(path: &Path, lines: &str) -> Vec<relata::Result<AnnotatedText>> {
    fs::write(path, lines).unwrap();
    read_texts(path).unwrap().collect()
}

#[test]
fn as_rows_an_unknown_pair_is_left_out_and_an_unlikely_one_is_unrelated() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("documents.jsonl");
    let beliefs =
        [json!({"probability": 0.8}), json!({"probability": 0.2}), json!({"unknown": true})];
    let lines = beliefs.map(|mut fact| {
        let fields = json!({"h": 0, "t": 1, "relation": "founded"});
        fact.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        line("Zoë founded Acme .", json!([fact]))
    });
    fs::write(&path, lines.concat()).unwrap();
    let rows = read_rows(&path).unwrap().map(|row| row.unwrap().source);
    let forwards = rows.filter(|row| row.head.name == "Zoë").map(|row| row.labels.concat());
    assert_eq!(Vec::from_iter(forwards), ["founded", "NA"]);
}

#[test]
fn a_bad_fact_is_named_with_its_line() {
    let folder = TempDir::new().unwrap();
    for (fact, cause) in [
        (json!({"h": 0, "t": 1, "relation": "founded", "probability": 80}), "not from 0 to 1"),
        (json!({"h": 0, "t": 2, "relation": "founded", "unknown": true}), "no usable entity 2"),
        (json!({"h": 0, "t": 1, "relation": " ", "unknown": true}), "no label"),
    ] {
        let lines = line("Ana paid Acme .", json!([])) + &line("Zoë paid Acme .", json!([fact]));
        let read = texts(&folder.path().join("a.jsonl"), &lines);
        let error = read.iter().find_map(|text| text.as_ref().err()).unwrap();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains("a.jsonl:2") && error.to_string().contains(cause));
    }
}

#[test]
fn a_probability_is_learnt_and_an_unknown_fact_is_not_unlearnt() {
    let folder = TempDir::new().unwrap();
    let sure = json!([{"h": 0, "t": 1, "relation": "founded"}]);
    let unknown = json!([{"h": 0, "t": 1, "relation": "founded", "unknown": true}]);
    let likely = json!([{"h": 0, "t": 1, "relation": "founded", "probability": 0.6}]);
    let lines = [
        line("Ana founded Acme .", sure),
        line("Ana founded Acme .", unknown).repeat(3),
        line("Ana joined Acme .", likely),
        line("Ana thanked Acme .", json!([])),
    ];
    let data = texts(&folder.path().join("a.jsonl"), &lines.concat().repeat(10));
    let (mut options, model, cancel) = (options(30), folder.path().join("model"), Cancel::new());
    (options.windows_per_step, options.dropout) = (Some(4), 0.0);
    train_joint(encoder().path(), data.into_iter(), &model, &options, &cancel, |_| {}).unwrap();

    let engine = Engine::open(&model, Device::Cpu).unwrap();
    let engine = engine.accepting(Acceptance::Threshold(0.2)).unwrap();
    let documents = ["founded", "joined", "thanked"]
        .map(|verb| Document { text: format!("Ana {verb} Acme ."), ..Document::default() });
    let annotated =
        Vec::from_iter(engine.annotate(&documents, &cancel).unwrap().into_iter().flatten());
    let score = |text: &AnnotatedText| match text.uncertain.get(&([0, 1], "founded".into())) {
        Some(&Belief::Probability(score)) => score,
        _ => 0.0,
    };
    let scores = Vec::from_iter(annotated.iter().map(score));
    assert!(scores[0] > 0.9 && (scores[1] - 0.6).abs() < 0.1 && scores[2] == 0.0, "{scores:?}");

    let mut written = Vec::new();
    write_annotated_text(&mut written, &annotated[1]).unwrap();
    let again = texts(&folder.path().join("b.jsonl"), str::from_utf8(&written).unwrap());
    let again = again[0].as_ref().unwrap();
    assert_eq!(
        (&again.mentions, &again.relations),
        (&annotated[1].mentions, &annotated[1].relations)
    );
    assert!((score(again) - scores[1]).abs() < 1e-4);
}
