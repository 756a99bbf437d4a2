//! Joint and described engines at their limits, and past them.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::Workspace;
use crate::common::fixture;

fn with_engines() -> Workspace {
    let workspace = Workspace::new();
    for (from, to) in [
        ("model-v2", "joint"),
        ("model-v2-described", "described"),
        ("entailment/roberta", "nli"),
        ("families/roberta", "encoder"),
    ] {
        symlink(fixture(from), workspace.path(to)).unwrap();
    }
    workspace
}

/// A document of so many `words`. Each is a mention of the `entities` that it is given.
fn document(words: usize, entities: impl Fn(usize) -> Vec<Value>) -> Value {
    let mentions = (0..words).flat_map(|word| {
        entities(word).into_iter().map(move |mut entity| {
            entity["pos"] = json!([5 * word, 5 * word + 4]);
            entity
        })
    });
    json!({"text": "Acme ".repeat(words), "entities": Vec::from_iter(mentions)})
}

#[test]
fn names_that_each_have_many_bearers_are_thinned() {
    let namesakes = |word| Vec::from_iter((0..32).map(|at| json!({"id": format!("{word}-{at}")})));
    let workspace = with_engines();
    workspace.write("data.jsonl", document(150, namesakes).to_string());
    let (status, printed) = workspace.run("extract joint data.jsonl --threshold 1");
    assert!(status == Some(0) && printed.contains("too many entities in one place"), "{printed}");
}

#[test]
fn blank_lines_take_no_more_memory_than_words() {
    with_engines().write("data", "\n".repeat(6 << 20)).assert_answered("extract joint data");
}

#[test]
fn entities_that_cannot_fit_a_window_are_refused() {
    let text = "word ".repeat(200_000);
    let row = json!({"text": text, "h": {"pos": [0, 499_999]}, "t": {"pos": [500_000, 999_999]}});
    let (workspace, row) = (with_engines(), format!("{row}\n"));
    workspace.write("data", &row).assert_refused("predict joint data", "do not fit");
    workspace.write("data", row.repeat(30)).assert_refused("predict described data", "not fit");
}

#[test]
fn a_thousand_descriptions_of_300_bytes_are_taken_and_no_more() {
    let workspace = with_engines();
    let describe = |count: usize, bytes: usize| {
        let row = |at| format!("r{at},{:x<bytes$}\n", "{head} founded {tail} ");
        let rows = String::from_iter((0..count).map(row));
        workspace.write("data.csv", format!("relation,description\n{rows}"))
    };
    let command = "describe data.csv --encoder nli --out mine";
    describe(1001, 30).assert_refused(command, "1001 descriptions; the limit is 1000");
    describe(1, 301).assert_refused(command, "301 bytes; the limit is 300");
    describe(1000, 300).assert_answered(command);
}

#[test]
fn training_takes_a_thousand_entity_types_and_no_more() {
    let workspace = with_engines();
    let annotate = |types: usize| {
        let mut text = document(types, |word| {
            vec![json!({"id": format!("{word}"), "type": format!("T{word}")})]
        });
        text["facts"] = json!([{"h": 0, "t": 1, "relation": "founded"}]);
        workspace.write("data.jsonl", text.to_string())
    };
    let command = "train --joint data.jsonl --encoder encoder --epochs 1 --out mine";
    annotate(1001).assert_refused(command, "1001 entity types");
    annotate(1000).assert_answered(command);
}
