//! The model as it was before the run.

use crate::backend::cpu::elementwise::dot;
use crate::backend::{Device, Sentence, Tensor};
use crate::error::{Result, ensure};
use crate::model::{Checkpoint, Model};
use crate::runtime::Cancel;

pub(super) struct Teacher<'a> {
    /// It already has rows for the new labels, which are never read.
    pub start: &'a Checkpoint,
    old_labels: usize,
    model: Model,
    cancel: &'a Cancel,
}

impl<'a> Teacher<'a> {
    pub fn new(
        start: &'a Checkpoint,
        old_labels: usize,
        device: Device,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        let model = Model::new(start.clone(), device, false, usize::MAX)?;
        Ok(Self { start, old_labels, model, cancel })
    }

    /// A vector for each sentence.
    pub fn encode(&self, sentences: &[Sentence]) -> Result<Tensor> {
        let values = self.model.encode_tokens(sentences, self.cancel)?;
        let is_finite = values.iter().all(|value| value.is_finite());
        ensure!(is_finite, Numeric, "the model's arithmetic overflowed on the training data");
        Ok(Tensor::new(sentences.len(), self.model.width(), values))
    }

    /// One for each old label.
    pub fn logits(&self, vector: &[f32]) -> Vec<f32> {
        let queries = &self.start.weights.head.queries;
        let logit = |label| dot(queries.weight.row(label), vector) + queries.bias.values[label];
        (0..self.old_labels).map(logit).collect()
    }

    pub fn scores(&self, vector: &[f32]) -> Vec<f32> {
        self.start.manifest.classifier.scores(self.logits(vector))
    }
}
