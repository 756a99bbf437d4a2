//! The head's tensors, and their names in a model's file.

use super::settings::Settings;
use crate::backend::{EncoderWeights, Id, Linear, RandomWeights, Slot, Tensor};

/// One `T` for each parameter of a model: its values, its number, or its place in a file.
#[derive(Clone, Debug)]
pub(crate) struct Weights<T> {
    pub encoder: EncoderWeights<T>,
    pub head: Head<T>,
}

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

impl<T> Weights<T> {
    /// The same structure with `convert` applied to each parameter, always in the same order.
    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> Weights<U> {
        let Head { project, merge, queries } = &self.head;
        let encoder = self.encoder.map(&mut convert);
        let head = Head {
            project: project.map(&mut convert),
            merge: merge.as_ref().map(|merge| merge.map(&mut convert)),
            queries: queries.map(&mut convert),
        };
        Weights { encoder, head }
    }

    /// Every parameter, in the order of [`map`](Self::map).
    pub fn list(&self) -> Vec<&T> {
        let mut all = Vec::new();
        self.map(|parameter| all.push(parameter));
        all
    }

    /// Each parameter's position in [`list`](Self::list).
    pub fn ids(&self) -> Weights<Id> {
        let mut numbers = 0..;
        self.map(|_| numbers.next().expect("it has no end"))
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
