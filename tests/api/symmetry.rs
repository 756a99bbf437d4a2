//! Relations that hold both ways, and those that never do.

use std::fs;

use relata::extract::{ExtractOptions, LabelOptions, Teacher};
use relata::formats::{read_texts, write_row_json};
use relata::index::{Example, Index, Settings};
use relata::text::{Document, Fact, Symmetry};
use relata::train::{read_parts, train};
use relata::{Cancel, Device, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::family::{entity, examples, extract, family, finder, triple};
use crate::common::{fixture, instance};
use crate::joint_training::{run, small_steps};
use crate::training::{encoder, options};

fn facts(engine: &Engine, merge: bool, texts: &[&str]) -> Vec<Fact> {
    let mut options = ExtractOptions::default();
    options.merge = merge;
    let finder = finder(&["Ana", "Bo"].map(|name| entity(name, name)));
    extract(engine, Some(&finder), &options, texts)
}

fn triples(engine: &Engine, merge: bool, texts: &[&str]) -> Vec<String> {
    facts(engine, merge, texts).iter().map(triple).collect()
}

fn correct(engine: &Engine, text: &str, [head, tail]: [&str; 2], label: &str) {
    let correction = Example::new(instance(text, head, tail), label).correcting();
    engine.index().unwrap().add(&[correction]).unwrap();
}

#[test]
fn an_index_learns_from_the_examples_that_it_has_now() {
    let engine = family();
    let (index, learnt) = (engine.index().unwrap(), || engine.schema().unwrap().symmetry);
    let both = [("parent".into(), Symmetry::Asymmetric), ("spouse".into(), Symmetry::Symmetric)];
    assert_eq!(learnt(), both.clone().into());

    index.add(&examples("thanked", 3, ["rare", "NA"])).unwrap();
    let ids = index.add(&examples("grew up with", 2, ["parent", "parent"])).unwrap();
    assert_eq!(learnt(), [both[1].clone()].into());
    index.delete(&ids.into_iter().map(Result::unwrap).collect::<Vec<_>>()).unwrap();
    assert_eq!(learnt(), both.into());
}

#[test]
fn a_few_names_in_every_order_show_no_symmetry() {
    let (index, names) =
        (Index::in_memory(&Settings::default()).unwrap(), ["Al", "Bo", "Cy", "Di"]);
    for (head, tail) in names.iter().flat_map(|head| names.map(|tail| (head, tail))) {
        if *head != tail {
            let row = instance(&format!("{head} raised {tail}."), head, tail);
            index.add(&[Example::new(row, "parent")]).unwrap();
        }
    }
    assert!(index.schema().unwrap().symmetry.is_empty());
}

#[test]
fn one_sentence_states_an_asymmetric_fact_one_way_and_a_correction_says_which() {
    let (engine, texts) = (family(), ["Bo once raised young Ana.", "Ana raised Bo."]);
    assert_eq!(triples(&engine, true, &texts), ["Bo parent Ana", "Ana parent Bo"]);
    assert_eq!(triples(&engine, false, &[&texts.join(" ")]), ["Bo parent Ana", "Ana parent Bo"]);

    // One sentence is labelled both ways, among so many that it counts as an error.
    let (index, text) = (engine.index().unwrap(), "Ana adopted Bo.");
    let both = [("Ana", "Bo"), ("Bo", "Ana")].map(|(head, tail)| instance(text, head, tail));
    index.add(&both.map(|instance| Example::new(instance, "parent"))).unwrap();
    assert_eq!(triples(&engine, false, &[text]).len(), 2);
    index.add(&examples("raised", 120, ["parent", "NA"])).unwrap();
    assert_eq!(triples(&engine, false, &[text]).len(), 1);
    correct(&engine, text, ["Bo", "Ana"], "parent");
    assert_eq!(triples(&engine, false, &[text]), ["Bo parent Ana"]);
}

#[test]
fn a_symmetric_fact_comes_both_ways_unless_a_correction_says_otherwise() {
    let (engine, text) = (family(), "Ana wed Bo.");
    engine.index().unwrap().add(&examples("wed", 3, ["spouse", "NA"])).unwrap();
    let found = facts(&engine, false, &[text]);
    assert_eq!(Vec::from_iter(found.iter().map(triple)), ["Ana spouse Bo", "Bo spouse Ana"]);
    assert_eq!(found[0].score, found[1].score);
    assert_eq!(&text[found[1].support[0].head.bytes.range()], "Bo");
    correct(&engine, text, ["Bo", "Ana"], "NA");
    assert_eq!(triples(&engine, false, &[text]), ["Ana spouse Bo"]);
}

#[test]
fn a_teacher_labels_both_ways_as_extraction_does() {
    let (engine, options, cancel) = (family(), LabelOptions::default(), Cancel::new());
    let (index, text) = (engine.index().unwrap(), "Ana adopted Bo.");
    let both = [("Ana", "Bo"), ("Bo", "Ana")].map(|(head, tail)| instance(text, head, tail));
    index.add(&both.map(|instance| Example::new(instance, "parent"))).unwrap();
    index.add(&examples("raised", 120, ["parent", "NA"])).unwrap();
    index.add(&examples("wed", 3, ["spouse", "NA"])).unwrap();
    let finder = finder(&["Ana", "Bo"].map(|name| entity(name, name)));
    let rows = |text: &str, label: &str| {
        let document = Ok(Document { text: text.into(), ..Document::default() });
        let teacher = Teacher::new(&engine, &options, &cancel).unwrap();
        let rows = teacher.label(Some(&finder), [document].into_iter(), |_| panic!(), |_| {});
        rows.unwrap().iter().filter(|row| row.labels.contains(label)).count()
    };
    assert_eq!((rows("Ana wed Bo.", "spouse"), rows(text, "parent")), (2, 1));
}

#[test]
fn a_joint_model_follows_its_manifest() {
    let folder = TempDir::new().unwrap();
    for file in fs::read_dir(fixture("model-v2")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let found = || {
        let engine = Engine::open(&folder, Device::Cpu).unwrap();
        extract(&engine, None, &ExtractOptions::default(), &["Ana Lee founded Acme."])
    };
    let (path, before) = (folder.path().join("manifest.json"), found());
    let mut manifest: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    manifest["schema"]["symmetry"] = json!({&before[0].relation: "symmetric"});
    fs::write(path, manifest.to_string()).unwrap();
    let after = found();
    assert_eq!((before.len(), after.len()), (1, 2));
    assert_eq!((&after[1].head, &after[1].tail), (&before[0].tail, &before[0].head));
}

#[test]
fn both_kinds_of_model_store_what_their_data_shows() {
    let (folder, encoder, cancel) = (TempDir::new().unwrap(), encoder(), Cancel::new());
    let (data, mut rows) = (folder.path().join("rows.jsonl"), Vec::new());
    for Example { instance, label, .. } in
        [examples("married", 10, ["spouse"; 2]), examples("raised", 10, ["parent", "NA"])].concat()
    {
        let ids =
            [instance.head(), instance.tail()].map(|one| instance.text()[one.span.range()].into());
        write_row_json(&mut rows, &instance, &ids, &label).unwrap();
    }
    fs::write(&data, rows).unwrap();
    let [hfmre, joint] = ["hfmre", "joint"].map(|name| folder.path().join(name));
    let parts = read_parts(&[&data], false).unwrap();
    train(encoder.path(), parts, &hfmre, &options(1), &cancel, |_| {}).unwrap();
    let texts = Vec::from_iter(read_texts(&data).unwrap().map(Result::unwrap));
    run(encoder.path(), &texts, &joint, &small_steps(25));
    for model in [hfmre, joint] {
        let learnt = Engine::open(model, Device::Cpu).unwrap().schema().unwrap().symmetry;
        assert_eq!(
            Vec::from_iter(learnt.into_values()),
            [Symmetry::Asymmetric, Symmetry::Symmetric]
        );
    }
}
