//! Whether one text follows from another: two layers over the first token's state, as in a
//! sequence-classification checkpoint.

use serde::{Deserialize, Serialize};

use crate::backend::cpu::matmul::Projection;
use crate::backend::{Linear, Slot, Tensor};

/// What stands between the two layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Activation {
    Tanh,
    Relu,
}

pub(crate) struct Entailment {
    dense: Projection,
    activation: Activation,
    output: Projection,
}

impl Entailment {
    pub fn layout([dense, output]: [&str; 2], hidden: usize, classes: usize) -> [Linear<Slot>; 2] {
        [Slot::linear(dense, hidden, hidden), Slot::linear(output, classes, hidden)]
    }

    pub fn new([dense, output]: [Linear<Tensor>; 2], activation: Activation) -> Self {
        Self { dense: Projection::new(dense), activation, output: Projection::new(output) }
    }

    /// For each row of `states`, a logit for each class.
    pub fn logits(&self, states: &Tensor) -> Tensor {
        let mut hidden = self.dense.apply(states);
        for value in &mut hidden.values {
            *value = match self.activation {
                Activation::Tanh => libm::tanhf(*value),
                Activation::Relu => value.max(0.0),
            };
        }
        self.output.apply(&hidden)
    }
}

/// The log-odds of one class against all the others.
pub(crate) fn log_odds(logits: &[f32], class: usize) -> f32 {
    let others = || logits.iter().enumerate().filter(|&(at, _)| at != class).map(|(_, one)| *one);
    let highest = others().fold(f32::MIN, f32::max);
    logits[class] - highest - libm::logf(others().map(|logit| libm::expf(logit - highest)).sum())
}
