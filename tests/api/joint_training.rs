//! Training a joint model on a tiny random encoder, and the files that it learns from.

use std::fs;
use std::path::Path;

use relata::extract::evaluate;
use relata::formats::{read_rows, read_texts};
use relata::metrics::FactReport;
use relata::model::JointManifest;
use relata::text::AnnotatedText;
use relata::train::{Progress, TrainOptions, train_joint};
use relata::{Cancel, Device, Engine, ErrorKind};
use tempfile::TempDir;

use crate::common::documents::write_documents;
use crate::common::fixture;
use crate::training::{encoder, options};

fn read(path: &Path) -> Vec<AnnotatedText> {
    read_texts(path).unwrap().map(Result::unwrap).collect()
}

fn documents(count: usize) -> Vec<AnnotatedText> {
    read(&write_documents(TempDir::new().unwrap().path(), count))
}

pub fn run(
    start: &Path,
    texts: &[AnnotatedText],
    out: &Path,
    options: &TrainOptions,
) -> JointManifest {
    train_joint(start, texts.iter().cloned().map(Ok), out, options, &Cancel::new(), |_| {}).unwrap()
}

fn judge(model: &Path, texts: &[AnnotatedText]) -> FactReport {
    let (engine, texts) = (Engine::open(model, Device::Cpu).unwrap(), texts.iter().cloned());
    evaluate(&engine, None, texts, &Cancel::new(), |notice| panic!("{notice:?}")).unwrap()
}

fn f1(report: &FactReport, relation: &str) -> f64 {
    let rows = &report.facts.as_ref().unwrap().relations;
    rows.iter().find(|row| row.relation == relation).unwrap().f1
}

pub fn small_steps(epochs: usize) -> TrainOptions {
    let mut options = options(epochs);
    options.windows_per_step = Some(4);
    options
}

fn names(text: &AnnotatedText) -> Vec<(&str, &str)> {
    let named = text.mentions.iter().map(|one| (&text.text[one.span.range()], one.kind.as_deref()));
    named.map(|(name, kind)| (name, kind.unwrap_or_default())).collect()
}

#[test]
fn what_a_corpus_does_not_annotate_is_left_out() {
    // One corpus has all but "joined", one has that alone, and one has people and nothing else.
    let (all, out) = (documents(360), TempDir::new().unwrap());
    let mut texts = all.clone();
    for (number, text) in texts.iter_mut().enumerate() {
        let corpus = number / 120;
        text.corpus = corpus.to_string().into();
        text.relations.retain(|_, labels| corpus == usize::from(labels.contains("joined")));
        if corpus == 2 {
            text.mentions.retain(|mention| mention.kind.as_deref() == Some("PER"));
            text.lists_all_relations = false;
        }
    }
    let mut options = small_steps(12);
    options.validation = Some(0.2);
    let manifest = run(encoder().path(), &texts, out.path(), &options);
    assert!(manifest.across_sentences && manifest.coreference && manifest.thresholds.is_some());
    assert_eq!(manifest.training.unwrap().validation_examples % 24, 0);
    let report = judge(out.path(), &all);
    assert!(report.rows().all(|(_, row)| row.micro_f1 > 90.0), "{report:?}");
}

#[test]
fn it_learns_from_rows_that_mark_only_some_entities() {
    let (folder, all) = (TempDir::new().unwrap(), documents(120));
    let rows = read_rows(&write_documents(folder.path(), 120)).unwrap().map(Result::unwrap);
    let line = |row: relata::formats::Row| {
        let entity = |entity: &relata::Entity| serde_json::json!({"pos": [entity.span.start, entity.span.end]});
        let (h, t) = (entity(row.instance.head()), entity(row.instance.tail()));
        let (text, relation) = (row.instance.text(), row.source.labels);
        serde_json::json!({"text": text, "h": h, "t": t, "relation": relation}).to_string() + "\n"
    };
    fs::write(folder.path().join("rows.jsonl"), rows.map(line).collect::<String>()).unwrap();
    let texts = read(&folder.path().join("rows.jsonl"));
    assert!(texts.iter().all(|text| text.mentions.len() == 2 && !text.lists_all_entities));

    let out = folder.path().join("model");
    let manifest = run(encoder().path(), &texts, &out, &small_steps(25));
    assert!(!manifest.across_sentences && !manifest.coreference && manifest.types == [""]);
    let report = judge(&out, &all);
    assert!(f1(&report, "founded") > 80.0 && f1(&report, "joined") > 80.0, "{report:?}");
}

#[test]
fn a_run_that_is_stopped_gives_the_same_model_in_any_order() {
    let (encoder, parent, mut texts) = (encoder(), TempDir::new().unwrap(), documents(40));
    let ([whole, resumed], options) =
        (["a", "b"].map(|name| parent.path().join(name)), small_steps(2));
    run(encoder.path(), &texts, &whole, &options);
    texts.reverse();
    let cancel = Cancel::new();
    let watch = |progress| {
        if let Progress::Step { taken: 13, .. } = progress {
            cancel.cancel();
        }
    };
    let data = texts.iter().cloned().map(Ok);
    let stopped = train_joint(encoder.path(), data, &resumed, &options, &cancel, watch);
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(
        Engine::open(parent.path().join("b.checkpoint"), Device::Cpu).unwrap().finds_entities()
    );
    run(encoder.path(), &texts, &resumed, &options);
    let weights = |model: &Path| fs::read(model.join("model.safetensors")).unwrap();
    assert!(weights(&whole) == weights(&resumed));
}

#[test]
fn further_training_learns_a_new_relation_and_keeps_the_old() {
    let (old, out) = (documents(120), TempDir::new().unwrap());
    let thanks =
        |text: &&AnnotatedText| !text.text.contains("founded") && !text.text.contains("paid . A");
    let mut new: Vec<_> = old.iter().filter(thanks).cloned().collect();
    for text in &mut new {
        let is_thanked =
            |firm: usize| text.text[..text.mentions[firm].span.start].ends_with("thanked ");
        let pairs = [[0, 2], [1, 3]].into_iter().filter(|&[_, firm]| is_thanked(firm));
        text.relations = pairs.map(|pair| (pair, ["praised".into()].into())).collect();
    }
    let mut options = small_steps(30);
    (options.further, options.rate) = (true, None);
    let manifest = run(&fixture("model-v2"), &new, out.path(), &options);
    assert_eq!(manifest.labels, ["NA", "founded", "funds", "joined", "praised"]);
    assert!(f1(&judge(out.path(), &new), "praised") > 90.0);
    let [before, after] = [&fixture("model-v2"), out.path()].map(|model| judge(model, &old));
    for relation in ["founded", "funds", "joined"] {
        assert_eq!(f1(&after, relation), f1(&before, relation), "{relation}");
    }
}

#[test]
fn docred_gives_whole_texts_and_rows() {
    let path = fixture("formats/docred.json");
    let [text] = &read(&path)[..] else { panic!("one document") };
    assert_eq!(
        names(text),
        [("Zoë Park", "PER"), ("Park", "PER"), ("Acme", "ORG"), ("Lima", "LOC")]
    );
    assert!(
        text.mentions[0].id == text.mentions[1].id && text.mentions[1].id != text.mentions[2].id
    );
    assert_eq!(Vec::from_iter(text.relations.keys().copied()), [[0, 2], [1, 3], [2, 3]]);

    let rows = read_rows(&path).unwrap().map(Result::unwrap);
    let rows = rows.map(|row| format!("{}: {}", row.source.labels[0], row.instance.text()));
    let facts = Vec::from_iter(rows.filter(|row| !row.starts_with("NA")));
    assert_eq!(
        facts,
        [
            "founded: Zoë Park founded Acme .",
            "based_in: Zoë Park founded Acme . Park lives in Lima .",
            "lives_in: Park lives in Lima ."
        ]
    );
}

#[test]
fn a_document_with_a_bad_mention_is_named_and_no_longer_counts_as_complete() {
    let folder = TempDir::new().unwrap();
    let (path, json) =
        (folder.path().join("bad.json"), fs::read_to_string(fixture("formats/docred.json")));
    fs::write(
        &path,
        json.unwrap().replace("\"sent_id\": 1, \"pos\": [3", "\"sent_id\": 7, \"pos\": [3"),
    )
    .unwrap();
    let mut texts: Vec<_> = read_texts(&path).unwrap().collect();
    let text = texts.pop().unwrap().unwrap();
    assert!(!text.lists_all_entities && !text.lists_all_relations && text.relations.len() == 1);
    let error = texts.remove(0).unwrap_err().to_string();
    assert!(error.contains("bad.json:1") && error.contains("no sentence 7"), "{error}");
}

#[test]
fn conll_columns_are_read_in_every_usual_layout() {
    let plain = fs::read_to_string(fixture("formats/entities.conll")).unwrap();
    let counted = "# text = Zoë Park\n1\tZoë\tB-PER\t-\n2\tPark\tE-PER\t-\n3\tfounded\tO\t-\n4\tAcme\tS-ORG\t-\n\
        5\t.\tO\t-\n \n# text = Lima\n1\tLima\tU-LOC\t-\n2\tPeru\tU-LOC\t-\n3\t#\tO\t-\n4\t1\tO\t-\n";
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("entities.txt");
    for layout in [
        plain.replace("DOCSTART", "docstart"),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        counted.into(),
    ] {
        fs::write(&path, layout).unwrap();
        let [first, second] = &read(&path)[..] else { panic!("two sentences") };
        assert_eq!((&*first.text, &*second.text), ("Zoë Park founded Acme .", "Lima Peru # 1"));
        assert_eq!(names(first), [("Zoë Park", "PER"), ("Acme", "ORG")]);
        assert_eq!(names(second), [("Lima", "LOC"), ("Peru", "LOC")]);
        assert!(first.lists_all_entities && !first.lists_all_relations && first.is_sentence);
    }
    let judged = judge(&fixture("model-v2"), &read(&path));
    assert_eq!(Vec::from_iter(judged.rows().map(|row| row.0)), ["Mentions, from raw text"]);
    assert!(read_rows(&path).err().unwrap().to_string().contains("train --joint"));
    fs::write(&path, format!("{}Peru\n", plain.repeat(4))).unwrap();
    let error = read_texts(&path).unwrap().last().unwrap().unwrap_err().to_string();
    assert!(error.contains("entities.txt:49") && error.contains("a tag"), "{error}");
    fs::write(&path, format!("Names of March\n{plain}")).unwrap();
    let error = read_texts(&path).err().unwrap().to_string();
    assert!(error.contains("entities.txt:1") && error.contains("a tag"), "{error}");
}
