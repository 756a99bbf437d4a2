//! The head's tensors, and their names in a model's file.

use super::settings::Settings;
use crate::backend::{Linear, RandomWeights, Slot, Tensor};
use crate::heads::weights::{self, Parameters};

pub(crate) type Weights<T> = weights::Weights<T, Head<T>>;

/// What HFMRE adds to the encoder.
#[derive(Clone, Debug)]
pub(crate) struct Head<T> {
    /// A sentence's vector is `tanh(project(its pooled states, side by side))`.
    pub project: Linear<T>,
    /// Equation 5: a parent is `tanh(weight · [heavy, α light]) + bias`. The bias is outside.
    pub merge: Option<Linear<T>>,
    /// Equation 7: a bag's logits are `queries(root)`.
    pub queries: Linear<T>,
}

impl<T> Parameters<T> for Head<T> {
    type Of<U> = Head<U>;

    fn map<'a, U>(&'a self, convert: &mut impl FnMut(&'a T) -> U) -> Head<U>
    where
        T: 'a,
    {
        Head {
            project: self.project.map(convert),
            merge: self.merge.as_ref().map(|merge| merge.map(convert)),
            queries: self.queries.map(convert),
        }
    }
}

impl Head<Slot> {
    pub fn layout(hidden: usize, labels: usize, settings: Settings) -> Self {
        let tree = settings.fusion.filter(|fusion| fusion.aggregator.is_tree());
        Self {
            project: Slot::linear("project", hidden, settings.pooling.states() * hidden),
            merge: tree.map(|_| Slot::linear("merge", hidden, 2 * hidden)),
            queries: Slot::linear("queries", labels, hidden),
        }
    }
}

impl Head<Tensor> {
    /// For a known-answer check: it pools two states and builds trees.
    pub fn random(hidden: usize, labels: usize, random: &mut RandomWeights) -> Self {
        Self {
            project: random.linear(hidden, 2 * hidden),
            merge: Some(random.linear(hidden, 2 * hidden)),
            queries: random.linear(labels, hidden),
        }
    }
}
