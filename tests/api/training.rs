//! Training through the Rust API, on a tiny random encoder.

use std::fs;
use std::path::Path;

use relata::model::Manifest;
use relata::model::test_hooks::ModelInternals;
use relata::train::{Example, MarkerStyle, Part, Progress, TrainOptions, train};
use relata::{Cancel, Device, ErrorKind, Instance, Model, Pooling};
use tempfile::TempDir;

use crate::common::random_model::{RandomModel, Shape};
use crate::common::{instance, score};

pub const VERBS: [(&str, &str); 3] =
    [("founded", "founder"), ("joined", "member"), ("thanked", "NA")];

pub fn sentence(verb: &str, number: usize) -> Instance {
    instance(&format!("Ana {verb} Acme in {number}"), "Ana", "Acme")
}

/// The verb tells the label. Bags have 1 to `largest` sentences.
pub fn examples(count: usize, largest: usize) -> Vec<Example> {
    let example = |number: usize| Example {
        instances: (0..=number / 3 % largest)
            .map(|at| sentence(VERBS[number % 3].0, 10 * number + at))
            .collect(),
        labels: [VERBS[number % 3].1.to_owned()].into(),
        name: format!("example {number}"),
    };
    (0..count).map(example).collect()
}

pub fn parts(examples: &[Example]) -> impl Iterator<Item = relata::Result<Part>> {
    examples.iter().map(|example| Ok(example.clone().into()))
}

pub fn options(epochs: usize) -> TrainOptions {
    let mut options = TrainOptions::default();
    (options.epochs, options.rate) = (Some(epochs), Some(3e-3));
    options
}

pub fn encoder() -> TempDir {
    RandomModel::new(Shape::default()).write()
}

pub fn run(
    encoder: &TempDir,
    examples: &[Example],
    out: &Path,
    options: &TrainOptions,
) -> relata::Result<Manifest> {
    train(encoder.path(), parts(examples), out, options, &Cancel::new(), |_| {})
}

#[test]
fn it_learns_bags_and_keeps_the_best_epoch() {
    let (out, mut options, mut aucs) = (TempDir::new().unwrap(), options(16), Vec::new());
    options.validation = Some(0.375);
    let record = |progress| {
        aucs.extend(if let Progress::Epoch { validation_auc, .. } = progress {
            validation_auc
        } else {
            None
        })
    };
    let manifest = train(
        encoder().path(),
        parts(&examples(120, 8)),
        out.path(),
        &options,
        &Cancel::new(),
        record,
    )
    .unwrap();

    let record = manifest.training.as_ref().unwrap();
    assert_eq!(
        (record.examples, record.validation_examples, manifest.schema.head_first),
        (75, 45, true)
    );
    assert!(manifest.thresholds.is_some());
    assert!(record.validation_auc.unwrap() > 95.0 && aucs[0] < 90.0, "{aucs:?}");
    assert_eq!(record.validation_auc, Some(aucs[record.best_epoch - 1]));

    let model = Model::open(&out, Device::Cpu).unwrap();
    assert_eq!(
        (model.manifest().negative.as_deref(), model.manifest().fusion),
        (Some("NA"), Some(options.fusion))
    );
    for (verb, label) in VERBS {
        assert_eq!(
            score(&model, &[7001, 7002, 7003].map(|number| sentence(verb, number))).relation(),
            Some(label)
        );
    }
}

#[test]
fn only_the_seed_changes_the_weights() {
    let (encoder, mut examples, out) = (encoder(), examples(40, 8), TempDir::new().unwrap());
    let weights = |examples: &[Example], seed, threads| {
        relata::runtime::set_threads(threads).unwrap();
        let mut options = options(2);
        options.seed = seed;
        run(&encoder, examples, out.path(), &options).unwrap();
        fs::read(out.path().join("model.safetensors")).unwrap()
    };
    let first = weights(&examples, 1, 1);
    examples.reverse();
    assert!(weights(&examples, 1, 3) == first);
    assert!(weights(&examples, 2, 3) != first);
}

#[test]
fn without_bags_there_is_no_fusion_and_the_papers_settings_are_recorded() {
    let (out, mut options) = (TempDir::new().unwrap(), options(1));
    (options.pooling, options.markers) = (Pooling::Cls, MarkerStyle::Symbols);
    run(&encoder(), &examples(6, 1), out.path(), &options).unwrap();
    let model = Model::open(&out, Device::Cpu).unwrap();
    let Manifest { fusion, pooling, markers, .. } = *model.manifest();
    assert_eq!(
        (fusion, pooling, markers.head, markers.tail),
        (None, Pooling::Cls, [10, 10], [11, 11])
    );
}

#[test]
fn an_encoder_with_no_spare_tokens_gets_new_ones() {
    let (encoder, out) = (encoder(), TempDir::new().unwrap());
    let words = fs::read_to_string(encoder.path().join("vocab.txt")).unwrap();
    fs::write(encoder.path().join("vocab.txt"), words.replace("[unused", "[taken")).unwrap();
    run(&encoder, &examples(6, 2), out.path(), &options(1)).unwrap();
    let ids = Model::open(&out, Device::Cpu).unwrap().tokens(&sentence("founded", 1)).unwrap();
    assert_eq!(ids[1] as usize, words.lines().count());
}

#[test]
fn a_run_that_fails_leaves_the_earlier_model_and_no_litter() {
    let (encoder, examples, parent) = (encoder(), examples(6, 2), TempDir::new().unwrap());
    let out = parent.path().join("model");
    run(&encoder, &examples, &out, &options(1)).unwrap();
    let before = fs::read(out.join("model.safetensors")).unwrap();

    let cancel = Cancel::new();
    cancel.cancel();
    let cancelled = train(encoder.path(), parts(&examples), &out, &options(3), &cancel, |_| {});
    assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
    let mut overflowing = RandomModel::new(Shape::default());
    overflowing.values("bert.embeddings.LayerNorm.weight").fill(1e30);
    assert_eq!(
        run(&overflowing.write(), &examples, &out, &options(1)).unwrap_err().kind(),
        ErrorKind::Numeric
    );
    assert!(fs::read(out.join("model.safetensors")).unwrap() == before);

    run(&encoder, &examples, &out, &options(2)).unwrap();
    assert!(fs::read(out.join("model.safetensors")).unwrap() != before);
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
}

#[test]
fn a_folder_with_other_files_is_never_replaced() {
    let encoder = encoder();
    let error = run(&encoder, &examples(6, 1), encoder.path(), &options(1)).unwrap_err();
    assert!(
        error.to_string().contains("not a model's") && encoder.path().join("config.json").exists()
    );
}

#[test]
fn unusable_data_is_named() {
    let (encoder, out, mut examples) = (encoder(), TempDir::new().unwrap(), examples(6, 1));
    let message = |examples: &[Example]| {
        run(&encoder, examples, out.path(), &options(1)).unwrap_err().to_string()
    };
    assert!(message(&examples[..1]).contains("at least two labels"));
    examples[4].instances.clear();
    assert_eq!(message(&examples), "example 4: the bag is empty");
}
