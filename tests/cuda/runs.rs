//! Small training runs, and data for them.

use std::fs;
use std::path::PathBuf;

use relata::model::Manifest;
use relata::train::{Example, Progress, TrainOptions, train};
use relata::{Cancel, Device, Error, ErrorKind, Instance, Result};
use tempfile::TempDir;

use crate::common::instance;
use crate::common::random_model::{RandomModel, Shape};

pub const VERBS: [(&str, &str); 3] =
    [("founded", "founder"), ("joined", "member"), ("thanked", "NA")];

pub fn with_verb(verb: &str, number: usize) -> Instance {
    instance(&format!("ana {verb} acme {number}"), "ana", "acme")
}

/// The verb tells the label. Bags have one to three sentences.
pub fn verb_examples(count: usize) -> Vec<Example> {
    let example = |number: usize| {
        let (verb, label) = VERBS[number % 3];
        Example {
            instances: (0..=number / 3 % 3).map(|at| with_verb(verb, 3 * number + at)).collect(),
            labels: [label.to_owned()].into(),
            name: format!("example {number}"),
        }
    };
    (0..count).map(example).collect()
}

pub struct Run {
    pub options: TrainOptions,
    examples: Vec<Example>,
    encoder: TempDir,
    parent: TempDir,
}

impl Run {
    /// Two epochs, in steps of six bags.
    pub fn new(device: Device, shape: Shape, examples: Vec<Example>) -> Self {
        let mut options = TrainOptions::default();
        (options.epochs, options.rate, options.batch) = (Some(2), Some(3e-3), 6);
        options.device = device;
        let (encoder, parent) = (RandomModel::new(shape).write(), TempDir::new().unwrap());
        Self { options, examples, encoder, parent }
    }

    pub fn model(&self) -> PathBuf {
        self.parent.path().join("model")
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.parent.path().join("model.checkpoint")
    }

    pub fn finish(&self) -> Result<Manifest> {
        self.watch(|_, _| {})
    }

    /// Calls `after` with the number of each step taken.
    pub fn watch(&self, after: impl FnMut(usize, &Cancel) + Send) -> Result<Manifest> {
        self.train(|| {}, after)
    }

    fn train(
        &self,
        on_reading: impl Fn() + Sync,
        mut after: impl FnMut(usize, &Cancel) + Send,
    ) -> Result<Manifest> {
        let parts =
            self.examples.iter().inspect(|_| on_reading()).map(|one| Ok(one.clone().into()));
        let cancel = Cancel::new();
        train(self.encoder.path(), parts, &self.model(), &self.options, &cancel, |progress| {
            if let Progress::Step { taken, .. } = progress {
                after(taken, &cancel);
            }
        })
    }

    pub fn cancel_at(&self, step: usize) -> Error {
        self.cancel_after(step, || {})
    }

    /// The same, and calls `on_reading` as each example is read.
    pub fn cancel_after(&self, step: usize, on_reading: impl Fn() + Sync) -> Error {
        let stop = |taken, cancel: &Cancel| {
            if taken == step {
                cancel.cancel();
            }
        };
        let error = self.train(on_reading, stop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled, "{error}");
        error
    }
}

pub fn weights_file(folder: PathBuf) -> Vec<u8> {
    fs::read(folder.join("model.safetensors")).unwrap()
}
