//! Training that goes on from somewhere: a checkpoint, or a finished model.

use std::fs;
use std::path::Path;
use std::time::Duration;

use relata::train::{Example, Part, Progress, TrainOptions, train};
use relata::{Cancel, Device, Error, ErrorKind, Model};
use tempfile::TempDir;

use crate::common::random_model::{RandomModel, Shape};
use crate::common::score;
use crate::training::{VERBS, encoder, examples, options, parts, run, sentence};

fn files(model: &Path) -> [Vec<u8>; 2] {
    ["manifest.json", "model.safetensors"].map(|name| fs::read(model.join(name)).unwrap())
}

fn cancelled_at(step: usize, encoder: &TempDir, out: &Path, options: &TrainOptions) -> Error {
    let cancel = Cancel::new();
    let watch = |progress| match progress {
        Progress::Step { taken, .. } if taken == step => cancel.cancel(),
        _ => {}
    };
    train(encoder.path(), parts(&examples(120, 8)), out, options, &cancel, watch).unwrap_err()
}

#[test]
fn a_run_that_is_stopped_anywhere_gives_the_same_model() {
    let (encoder, parent, mut options) = (encoder(), TempDir::new().unwrap(), options(4));
    options.validation = Some(0.375);
    let [whole, resumed] = ["whole", "resumed.v2"].map(|name| parent.path().join(name));
    run(&encoder, &examples(120, 8), &whole, &options).unwrap();

    // An epoch is five steps, so 5 and 20 stop just before a validation.
    for step in [1, 5, 7, 20] {
        let error = cancelled_at(step, &encoder, &resumed, &options);
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        assert!(error.to_string().contains(&format!("resumed.v2.checkpoint, at step {step}")));
    }
    run(&encoder, &examples(120, 8), &resumed, &options).unwrap();
    assert!(files(&resumed) == files(&whole));
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 2);
}

#[test]
fn another_runs_checkpoint_is_neither_used_nor_lost() {
    let (encoder, parent) = (encoder(), TempDir::new().unwrap());
    let out = parent.path().join("model");
    cancelled_at(2, &encoder, &out, &options(2));
    let before = files(&parent.path().join("model.checkpoint"));
    for (examples, epochs) in [(examples(120, 8), 3), (examples(120, 7), 2)] {
        let error = run(&encoder, &examples, &out, &options(epochs)).unwrap_err();
        assert!(error.to_string().contains("other data or settings"), "{error}");
    }
    assert!(files(&parent.path().join("model.checkpoint")) == before);
}

#[test]
fn a_diverging_run_stops_and_keeps_a_checkpoint_that_opens() {
    let (parent, mut options) = (TempDir::new().unwrap(), options(20));
    (options.rate, options.checkpoint_every) = (Some(0.99), Duration::ZERO);
    let encoder = RandomModel::new(Shape { hidden: 256, layers: 1, ..Shape::default() }).write();
    let error = run(&encoder, &examples(120, 2), &parent.path().join("model"), &options);
    let message = error.unwrap_err().to_string();
    assert!(message.contains("diverged") && message.contains("last good checkpoint"), "{message}");
    let kept = Model::open(parent.path().join("model.checkpoint"), Device::Cpu).unwrap();
    assert!(score(&kept, sentence("founded", 1).as_ref()).relation().is_some());
    assert!(!parent.path().join("model").exists());
}

#[test]
fn bags_may_come_in_scattered_parts() {
    let (encoder, examples, out) = (encoder(), examples(20, 8), TempDir::new().unwrap());
    run(&encoder, &examples, out.path(), &options(1)).unwrap();
    let whole = files(out.path());
    let rows = (0..8).flat_map(|at| {
        examples.iter().filter_map(move |example| {
            let instances = vec![example.instances.get(at)?.clone()];
            let pair = Some([example.name.clone(), "Acme".into()]);
            Some(Ok(Part { example: Example { instances, ..example.clone() }, pair }))
        })
    });
    train(encoder.path(), rows, out.path(), &options(1), &Cancel::new(), |_| {}).unwrap();
    assert!(files(out.path()) == whole);
}

#[test]
fn a_model_learns_a_new_label_and_keeps_its_own() {
    let (model, mut examples) = (TempDir::new().unwrap(), examples(60, 3));
    run(&encoder(), &examples, model.path(), &options(25)).unwrap();
    for (number, example) in examples.iter_mut().enumerate() {
        if example.labels.contains("NA") {
            example.labels = ["Other".into()].into();
        }
        if number % 4 == 0 {
            example.instances = vec![sentence("paid", number)];
            example.labels = ["buyer".into()].into();
        }
    }
    let mut options = options(25);
    options.further = true;
    let unsure = run(&model, &examples, model.path(), &options).unwrap_err().to_string();
    assert!(unsure.contains("if they mean the same"), "{unsure}");
    options.negative = Some("Other".into());
    let manifest = run(&model, &examples, model.path(), &options).unwrap();
    assert_eq!(manifest.labels, ["NA", "founder", "member", "buyer"]);
    assert_eq!(manifest.negative.as_deref(), Some("NA"));
    let model = Model::open(&model, Device::Cpu).unwrap();
    for (verb, label) in VERBS.into_iter().chain([("paid", "buyer")]) {
        assert_eq!(score(&model, sentence(verb, 7001).as_ref()).relation(), Some(label));
    }
}

#[test]
fn data_that_never_mentions_a_label_does_not_judge_it() {
    let (model, mut examples, mut options) =
        (TempDir::new().unwrap(), examples(150, 1), options(25));
    options.validation = Some(0.4);
    let before = run(&encoder(), &examples, model.path(), &options).unwrap().thresholds.unwrap();
    // Every new sentence states `founder` too, and none says so.
    examples.retain(|example| !example.labels.contains("member"));
    for example in examples.iter_mut().filter(|example| example.labels.contains("founder")) {
        example.labels = ["creator".into()].into();
    }
    (options.further, options.epochs, options.validation) = (true, Some(40), Some(0.5));
    let after = run(&model, &examples, model.path(), &options).unwrap();
    assert!(after.training.unwrap().validation_auc.unwrap() > 95.0);
    assert_eq!(after.thresholds.unwrap().best_f1("founder"), before.best_f1("founder"));
}
