//! Entity tags: a linear layer over each token's state, as in a token-classification checkpoint.

use crate::backend::cpu::matmul::Projection;
use crate::backend::{Linear, Slot, Tensor};

pub(crate) struct Tagger(Projection);

impl Tagger {
    pub fn layout(tags: usize, hidden: usize) -> Linear<Slot> {
        Slot::linear("classifier", tags, hidden)
    }

    pub fn new(weights: Linear<Tensor>) -> Self {
        Self(Projection::new(weights))
    }

    /// For each row of `states`, a logit for each tag.
    pub fn logits(&self, states: &Tensor) -> Tensor {
        self.0.apply(states)
    }
}
