//! Compact models, the int8 check, and choosing among an engine's relations.

use std::fs;
use std::path::Path;

use relata::extract::{ExtractOptions, Extractor, evaluate};
use relata::formats::read_texts;
use relata::index::{Example, Index, Settings};
use relata::model::{Recognizer, RelationNote, compact};
use relata::text::{AnnotatedText, Description, Document, Finding};
use relata::train::{train, train_joint};
use relata::{
    Acceptance, Arithmetic, Cancel, Device, Engine, ErrorKind, OpenOptions, Prediction, describe,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::documents::write_documents;
use crate::common::{distance, fixture, instance};
use crate::training::options;

const STORY: &str = "Ana Lee founded Acme. Filler never paid. Lee joined Bank of Peru.";

fn open(folder: impl AsRef<Path>) -> Engine {
    Engine::open(folder, Device::Cpu).unwrap()
}

fn open_as(folder: impl AsRef<Path>, int8: bool, f32: bool) -> relata::Result<Engine> {
    let mut options = OpenOptions::from(Device::Cpu);
    (options.int8, options.f32) = (int8, f32);
    Engine::open(folder, options)
}

fn ask(engine: &Engine) -> Prediction {
    let asked = instance("Ana Lee founded Acme.", "Ana Lee", "Acme");
    engine.score(&[asked], &Cancel::new()).unwrap().remove(0).unwrap()
}

fn relations(engine: &Engine) -> Vec<String> {
    let (cancel, story) = (Cancel::new(), Document { text: STORY.into(), ..Document::default() });
    let extractor = Extractor::new(engine, None, &ExtractOptions::default(), &cancel).unwrap();
    let relation = |finding| match finding {
        Ok(Finding::Fact(fact)) => fact.relation,
        other => panic!("{other:?}"),
    };
    extractor.run([Ok(story)].into_iter()).map(relation).collect()
}

fn documents(count: usize) -> Vec<AnnotatedText> {
    let folder = TempDir::new().unwrap();
    read_texts(&write_documents(folder.path(), count)).unwrap().map(Result::unwrap).collect()
}

fn manifest(folder: &Path) -> Value {
    serde_json::from_slice(&fs::read(folder.join("manifest.json")).unwrap()).unwrap()
}

/// A copy of a fixture, with one more field in its manifest.
pub fn with_field(name: &str, field: &str, value: Value) -> TempDir {
    let (copy, mut manifest) = (TempDir::new().unwrap(), manifest(&fixture(name)));
    for file in ["model.safetensors", "tokenizer.json"] {
        fs::copy(fixture(name).join(file), copy.path().join(file)).unwrap();
    }
    manifest[field] = value;
    fs::write(copy.path().join("manifest.json"), manifest.to_string()).unwrap();
    copy
}

pub fn with_notes() -> TempDir {
    let notes = json!({
        "founded": {"description": "{head} founded {tail}", "precision": 0.91, "recall": 0.5, "facts": 12},
        "joined": {"precision": 0.25, "accepted": false},
    });
    with_field("model-v2", "relations", notes)
}

fn int8_is_faster() -> bool {
    let passed = with_field("model-v1", "int8", json!({"passed": true, "changed": 0.0}));
    open(passed.path()).placement().int8
}

/// The fixture was written by `relata compact`, and must never be regenerated.
#[test]
fn a_stored_compact_model_answers_as_its_original() {
    let [original, compact] =
        ["model-v2", "model-v2-compact"].map(|name| open_as(fixture(name), false, true).unwrap());
    assert_eq!(relations(&compact), ["founded", "joined"]);
    assert!(distance(&ask(&original).scores, &ask(&compact).scores) < 0.01);
}

#[test]
fn every_kind_of_model_is_compacted_and_keeps_its_manifest() {
    for name in ["model-v1", "model-v2", "model-v2-described"] {
        let (original, out) = (fixture(name), TempDir::new().unwrap());
        let compacted = compact(&original, &documents(20), out.path()).unwrap();
        let size = |folder: &Path| folder.join("model.safetensors").metadata().unwrap().len();
        // The matrices of model-v1 are too small to be worth it.
        assert!(name == "model-v1" || 2 * size(out.path()) < size(&original), "{name}");
        assert!(compacted.changed < 0.1 && compacted.int8.changed < 0.1, "{name}: {compacted:?}");

        let mut expected = manifest(&original);
        expected["int8"] = json!(compacted.int8);
        assert_eq!(manifest(out.path()), expected);
        let before = ask(&open(&original)).scores;
        for int8 in [false, true] {
            let after = ask(&open_as(out.path(), int8, !int8).unwrap()).scores;
            assert!(distance(&before, &after) < 0.1, "{name}: {before:?} {after:?}");
        }
    }
}

#[test]
fn a_compact_model_without_sound_scales_is_refused() {
    let copy = with_field("model-v2-compact", "training", Value::Null);
    let path = copy.path().join("model.safetensors");
    let mut bytes = fs::read(&path).unwrap();
    let name = bytes.windows(7).position(|seen| seen == b".scales").unwrap();
    bytes[name + 1] = b'S';
    fs::write(&path, bytes).unwrap();
    let error = Engine::open(copy.path(), Device::Cpu).err().unwrap();
    assert!(error.to_string().contains("is I8"), "{error}");
}

#[test]
fn only_a_model_that_passed_runs_in_int8_by_default() {
    #[cfg(target_arch = "x86_64")]
    assert!(int8_is_faster() || !is_x86_feature_detected!("avx512vnni"));
    for name in ["model-v1", "model-v2", "model-v2-described"] {
        let [float, int8] =
            [false, true].map(|int8| ask(&open_as(fixture(name), int8, !int8).unwrap()).scores);
        assert_ne!(float, int8);
        assert_eq!(ask(&open(fixture(name))).scores, float);
        for passed in [false, true] {
            let copy = with_field(name, "int8", json!({"passed": passed, "changed": 0.01}));
            let (engine, is_int8) = (open(copy.path()), passed && int8_is_faster());
            assert_eq!(engine.placement().int8, is_int8);
            assert_eq!(&ask(&engine).scores, if is_int8 { &int8 } else { &float });
            assert_eq!(ask(&open_as(copy.path(), false, true).unwrap()).scores, float);
            assert_eq!(ask(&open_as(copy.path(), true, false).unwrap()).scores, int8);
        }
        let both = open_as(fixture(name), true, true).err().unwrap();
        assert_eq!(both.kind(), ErrorKind::InvalidArgument);
    }
}

#[test]
fn a_recogniser_is_checked_as_it_opens() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bindings/recognizer");
    let open = |arithmetic| Recognizer::open_with(&folder, Device::Cpu, arithmetic).unwrap();
    let all = [Arithmetic::Auto, Arithmetic::F32, Arithmetic::Int8].map(open);
    assert_eq!(all.each_ref().map(|one| one.placement().int8), [int8_is_faster(), false, true]);
    let found = all.map(|one| one.find(&["Ana founded Acme."], &Cancel::new()).unwrap());
    assert!(found[0][0].len() == 2 && found.iter().all(|own| *own == found[0]));
}

#[test]
fn train_and_describe_record_a_check_of_their_own() {
    let (out, cancel, mut further) = (TempDir::new().unwrap(), Cancel::new(), options(1));
    further.further = true;
    let stale = with_field("model-v1", "int8", json!({"passed": false, "changed": 0.75}));
    let data = relata::train::read_parts(&[fixture("pytorch/bags.jsonl")], false).unwrap();
    let check = train(stale.path(), data, out.path(), &further, &cancel, |_| {}).unwrap().int8;
    assert!(check.is_some_and(|check| check.passed && check.changed > 0.0), "{check:?}");
    assert_eq!(open(out.path()).int8_check(), check);

    let descriptions = [Description::new("founded", "{head} founded {tail}.")];
    describe(&fixture("entailment/bert"), &descriptions, None, out.path(), Device::Cpu, &cancel)
        .unwrap();
    assert!(open(out.path()).int8_check().is_some_and(|check| check.changed < 1.0));
}

#[test]
fn a_compact_model_trains_further_and_loses_its_measurements() {
    let (start, out, mut further) = (with_notes(), TempDir::new().unwrap(), options(1));
    compact(start.path(), &[], start.path()).unwrap();
    (further.further, further.rate) = (true, Some(1e-4));
    for teaches_joined in [false, true] {
        let mut texts = documents(if teaches_joined { 216 } else { 24 });
        for text in &mut texts {
            text.relations.retain(|_, labels| teaches_joined || !labels.contains("joined"));
        }
        let (data, cancel) = (texts.into_iter().map(Ok), Cancel::new());
        let trained =
            train_joint(start.path(), data, out.path(), &further, &cancel, |_| {}).unwrap();
        let mut described = RelationNote::default();
        described.description = Some("{head} founded {tail}".into());
        assert_eq!(trained.relations["founded"], described);
        assert_eq!(trained.relations["joined"].precision, None);
        assert_eq!(trained.relations["joined"].is_withheld(), !teaches_joined);
        assert!(trained.int8.unwrap().passed);
    }
}

#[test]
fn a_withheld_relation_comes_only_when_asked_for() {
    let folder = with_notes();
    let engine = open(folder.path());
    let by = |acceptance| relations(&engine.accepting(acceptance).unwrap());
    assert_eq!(relations(&engine), ["founded"]);
    assert_eq!(engine.threshold("joined"), Ok(None));
    assert!(!by(Acceptance::Precision(0.1)).contains(&"joined".into()));
    assert_eq!(by(Acceptance::Threshold(0.5)), ["founded", "joined"]);
    assert_eq!(relations(&engine.keeping(&["joined"]).unwrap()), ["joined"]);

    // The user's own correction is not the model's guess.
    let index = Index::in_memory(&Settings::default()).unwrap();
    let mut correction =
        Example::new(instance("Ana Lee founded Acme.", "Ana Lee", "Acme"), "joined");
    correction.correction = true;
    index.add(&[correction]).unwrap();
    let answer = ask(&Engine::cascade(&index.into(), &engine, 1.0).unwrap());
    assert_eq!(answer.accepted, [answer.labels.position("joined").unwrap()]);

    for bad in [
        json!({"left": {}}),
        json!({"joined": {"recall": 80}}),
        json!({"joined": {"acepted": false}}),
    ] {
        let folder = with_field("model-v2", "relations", bad);
        let error = Engine::open(folder.path(), Device::Cpu).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }
}

#[test]
fn only_the_named_relations_are_kept() {
    let all = open(fixture("model-v2"));
    let some = all.keeping(&[" Joined", "funds"]).unwrap();
    assert_eq!(relations(&some), ["joined"]);
    assert_eq!(relations(&some.accepting(Acceptance::Threshold(0.5)).unwrap()), ["joined"]);
    let (before, after) = (ask(&all), ask(&some));
    assert_eq!((before.relation(), after.relation()), (Some("founded"), Some("NA")));
    assert!(after.accepted.is_empty() && after.scores == before.scores);
    assert_eq!(after.evidence.sentences[0].score, after.score());

    let report = evaluate(&some, None, documents(36).into_iter(), &Cancel::new(), |_| {}).unwrap();
    let facts = report.facts.unwrap();
    assert!(facts.recall > 90.0 && facts.relations.iter().all(|row| row.relation != "founded"));

    let refusal = |names: &[&str]| all.keeping(names).err().unwrap().to_string();
    assert!(refusal(&["joined", "founder"]).contains("\"founder\"; did you mean founded"));
    assert!(refusal(&["NA"]).contains("`relata info` lists"));
    assert!(refusal(&[]).contains("no relation is named"));
}

#[test]
fn an_index_and_a_cascade_keep_relations_by_the_names_of_their_facts() {
    let index = Index::in_memory(&Settings::default()).unwrap();
    let example = |text, label| Example::new(instance(text, "Ana Lee", "Acme"), label);
    index
        .add(&[
            example("Ana Lee founded Acme.", "Maker(e2,e1)"),
            example("Ana Lee left Acme.", "left"),
            example("Ana Lee saw Acme.", "Other"),
        ])
        .unwrap();
    let index = Engine::from(index).accepting(Acceptance::Threshold(0.3)).unwrap();
    for (name, accepted) in [("Maker", 1), ("Maker(e2,e1)", 1), ("left", 0)] {
        assert_eq!(ask(&index.keeping(&[name]).unwrap()).accepted.len(), accepted, "{name}");
    }
    let model = open(fixture("model-v2")).keeping(&["joined"]).unwrap();
    assert_eq!(relations(&Engine::cascade(&index, &model, 1.0).unwrap()), ["joined"]);
}
