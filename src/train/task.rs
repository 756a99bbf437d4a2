//! What a head and its data give the training loop.

use super::history::Validated;
use crate::backend::{Ops, Tensor};
use crate::error::Result;
use crate::runtime::Cancel;

/// A model's shape with its data. The loop knows the parameters only as a list.
pub(super) trait Task: Sync {
    /// What one step learns from.
    type Batch;

    /// Every step's batch, without end. It must follow from the seed, since a run resumes by drawing
    /// its earlier batches again. A pass through the encoder should have about `pass_tokens`.
    fn batches(&self, pass_tokens: usize) -> impl Iterator<Item = Self::Batch>;

    /// Adds the gradient of the batch's mean loss to every parameter's.
    fn accumulate(&self, ops: &mut impl Ops, batch: &Self::Batch, cancel: &Cancel) -> Result<Loss>;

    /// Judges the weights at the end of an epoch on the held-out examples. The caller is on the pool.
    fn validate(&self, weights: Vec<Tensor>, epoch: usize, cancel: &Cancel) -> Result<Validated>;
}

/// What a batch gave.
pub(super) struct Loss {
    /// The mean for an example.
    pub mean: f64,
    /// What guessing would have given.
    pub of_guessing: f64,
    pub examples: usize,
    pub sentences: usize,
}
