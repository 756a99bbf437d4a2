//! Corrections with several labels or with no types: in an index, in a cascade and in extraction.

use std::path::Path;
use std::process::Command;

use relata::index::{Access, Example, Index};
use relata::text::EngineKind;
use relata::{Acceptance, Cancel, DEFAULT_SURE, Device, Engine, Entity, Instance};
use serde_json::{Value, json};

use crate::support::*;

const RUNS: &str = "[Ana] built and runs {Acme}.";

fn typed(marked: &str, kinds: [Option<&str>; 2]) -> Instance {
    let plain = instance(marked);
    let entity = |entity: &Entity, kind: Option<&str>| Entity {
        span: entity.span,
        kind: kind.map(Into::into),
    };
    Instance::new(plain.text(), entity(plain.head(), kinds[0]), entity(plain.tail(), kinds[1]))
        .unwrap()
}

/// Runs the command with `rows` as a file after the other arguments, and gives its lines.
fn relata(arguments: &[&str], index: &Path, rows: &[Value]) -> Vec<Value> {
    let file = index.with_extension("jsonl");
    std::fs::write(&file, rows.iter().map(|row| format!("{row}\n")).collect::<String>()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
    let output = command.args(arguments).arg(index).arg(file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

fn row(marked: &str, relation: Value) -> Value {
    let instance = instance(marked);
    let [h, t] = [instance.head(), instance.tail()]
        .map(|one| json!({"pos": [one.span.start, one.span.end]}));
    json!({"text": instance.text(), "h": h, "t": t, "relation": relation})
}

#[test]
fn a_correction_with_two_relations_gives_both_until_the_next() {
    let (_folder, path) = scratch_path();
    let correct = |rows: &[Value]| {
        relata(&["index", "--corrections", "--out"], &path, rows);
        let answer = ask(&Index::open(&path, Access::ReadOnly).unwrap(), RUNS);
        assert!(answer.scores.iter().all(|score| [0.0, 1.0].contains(score)));
        facts(&answer).join("+")
    };
    assert_eq!(correct(&[row(RUNS, json!(["works_for", "founded"]))]), "founded+works_for");
    assert_eq!(correct(&[row(RUNS, json!(["founded", "owns"]))]), "founded+owns");
    assert_eq!(correct(&[row(RUNS, json!("works_for"))]), "works_for");
    assert_eq!(correct(&[row(RUNS, json!("owns"))]), "owns");
    // As `extract` writes them: a row for each fact.
    assert_eq!(correct(&[row(RUNS, json!("owns")), row(RUNS, json!("runs"))]), "owns+runs");
    assert_eq!(correct(&[row(RUNS, json!("owns")), row(RUNS, json!("NA"))]), "");
    let mut named = row(RUNS, json!(["/business/owns", "founded"]));
    named["id"] = json!("doc/7");
    assert_eq!(correct(&[named]), "/business/owns+founded");
}

#[test]
fn one_label_of_a_correction_can_be_changed_or_deleted() {
    let index = taught(&five_examples());
    let ids = add(&index, &Example::corrections(&instance(RUNS), &["founded", "works_for"]));
    assert_eq!(ask(&index, RUNS).evidence.neighbours.len(), 2);
    index.relabel(&[(&ids[1], "owns")]).unwrap();
    assert_eq!(facts(&ask(&index, RUNS)), ["founded", "owns"]);
    index.delete(&ids[..1]).unwrap();
    assert_eq!(facts(&ask(&index, RUNS)), ["owns"]);
}

#[test]
fn a_correction_decides_unless_a_type_contradicts_it() {
    let kinds = [[None, None], [Some("PER"), None], [Some("person"), Some("ORG")]];
    for stored in kinds {
        let index = sample_index();
        add(&index, &[Example::new(typed(RUNS, stored), "owns").correcting()]);
        for answer in answers(&index, &kinds.map(|asked| typed(RUNS, asked))) {
            assert_eq!((answer.relation(), answer.score()), (Some("owns"), 1.0));
        }
        let other = answers(&index, &[typed(RUNS, [Some("LOC"), Some("ORG")])]).remove(0);
        assert_eq!(other.score() == 1.0, stored[0].is_none());
        // The latest wins, with types or without.
        add(&index, &[example(RUNS, "NA").correcting()]);
        assert_eq!(answers(&index, &[typed(RUNS, stored)])[0].relation(), Some("NA"));
    }
}

#[test]
fn an_untyped_correction_decides_in_extraction_and_frees_no_other_pair() {
    let (_folder, path) = scratch_path();
    add(&Index::open_or_create(&path, &Default::default()).unwrap(), &sample_examples());
    let fixes =
        [row("[Oslo] begat {Lux}.", json!("founded")), row("[Ida] founded {Lux}.", json!("NA"))];
    relata(&["index", "--corrections", "--out"], &path, &fixes);
    let document = |(marked, kind): (&str, &str)| {
        let row = row(marked, Value::Null);
        let entity = |side: &str, kind| json!({"pos": row[side]["pos"], "type": kind});
        json!({"text": row["text"], "entities": [entity("h", kind), entity("t", "ORG")]})
    };
    let texts = [
        ("[Oslo] begat {Lux}.", "LOC"),
        ("[Ida] founded {Lux}.", "PER"),
        ("[Rome] founded {Lux}.", "LOC"),
        ("[Gus] founded {Hooli}.", "PER"),
    ];
    let found = relata(&["extract"], &path, &texts.map(document));
    let sentences: Vec<_> = found.iter().map(|fact| &fact["evidence"][0]["text"]).collect();
    assert_eq!(sentences, ["Oslo begat Lux.", "Gus founded Hooli."]);
}

#[test]
fn a_cascade_keeps_a_correction_and_what_the_model_finds_in_the_rest_of_the_bag() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/model-v1");
    let model = Engine::open(folder, Device::Cpu).unwrap();
    let index = Engine::from(taught(&Example::corrections(&instance(RUNS), &["built", "runs"])));
    let cascade = Engine::cascade(&index, &model, DEFAULT_SURE).unwrap();
    let bag = [typed(RUNS, [Some("PER"), Some("ORG")]), instance("[Ana] left {Acme}.")];
    let accepted = |engine: &Engine, bag: &[Instance], threshold| {
        let engine = engine.accepting(Acceptance::Threshold(threshold)).unwrap();
        let answer = engine.score(&[bag], &Cancel::new()).unwrap().remove(0).unwrap();
        let names = answer.accepted.iter().map(|&label| answer.labels.names()[label].clone());
        (names.collect::<Vec<_>>(), answer.engine)
    };
    let corrected = vec!["built".to_owned(), "runs".to_owned()];
    assert_eq!(accepted(&cascade, &bag[..1], 0.5), (corrected.clone(), EngineKind::Index));
    assert_eq!(accepted(&cascade, &bag, 1.0), (corrected.clone(), EngineKind::Index));
    let (own, _) = accepted(&model, &bag[1..], 1e-6);
    assert_eq!(accepted(&cascade, &bag, 1e-6), ([own, corrected].concat(), EngineKind::Model));
}
