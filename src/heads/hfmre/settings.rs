//! How a bag's sentence vectors become scores: HFMRE, and what its paper compares it with.
//!
//! Only two places act on these settings. [`Tree`](super::tree::Tree) takes a bag down to
//! its root, and [`BagLogits`](super::logits::BagLogits) takes the logits of a root, or of several
//! sentences, to scores.

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};

/// The most leaves of one Huffman tree.
pub(crate) const MAX_LEAVES: usize = 64;

/// All that decides the head's arithmetic, besides its weights.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub pooling: Pooling,
    /// `None` for a model trained on single sentences.
    pub fusion: Option<Fusion>,
    pub classifier: Classifier,
}

impl Settings {
    /// A model trained on single sentences scores a bag by their maxima too.
    pub fn aggregator(self) -> Aggregator {
        self.fusion.map_or(Aggregator::Max, |fusion| fusion.aggregator)
    }

    /// False for the variants that the paper compares its tree with, which run on the CPU.
    pub fn has_kernels(self) -> bool {
        self.classifier == Classifier::Queries
            && matches!(self.aggregator(), Aggregator::Max | Aggregator::Tree)
    }
}

/// Which hidden states make a sentence's vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    /// Those of the markers that open the head and the tail.
    #[default]
    Entities,
    /// That of `[CLS]`, as in the paper.
    Cls,
}

impl Pooling {
    pub(crate) fn states(self) -> usize {
        match self {
            Self::Entities => 2,
            Self::Cls => 1,
        }
    }
}

/// How a bag's sentences are taken together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fusion {
    /// What the lighter node of a merge is scaled by, in a tree.
    pub alpha: f32,
    /// The most leaves of a tree, and the most sentences of a bag in one step of training.
    pub leaves: usize,
    /// What joins the sentences. A manifest that names none means the tree.
    #[serde(default = "tree", skip_serializing_if = "is_plain_tree")]
    pub aggregator: Aggregator,
}

impl Default for Fusion {
    fn default() -> Self {
        Self { alpha: 0.5, leaves: 6, aggregator: Aggregator::default() }
    }
}

impl Fusion {
    /// The Huffman tree with the paper's settings.
    pub(crate) fn of_the_paper() -> Self {
        Self { aggregator: Aggregator::Tree, ..Self::default() }
    }

    pub(crate) fn check(self) -> Result<()> {
        let Self { alpha, leaves, .. } = self;
        ensure!(
            alpha > 0.0 && alpha <= 1.0,
            InvalidArgument,
            "alpha is {alpha}; it must be above 0 and at most 1"
        );
        ensure!(
            (2..=MAX_LEAVES).contains(&leaves),
            InvalidArgument,
            "a tree of {leaves} leaves; it must have 2 to {MAX_LEAVES}"
        );
        Ok(())
    }
}

/// What weighs a bag's sentences, and what joins them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Aggregator {
    /// HFMRE: a Huffman tree, weighted by circular cosine.
    Tree,
    /// A Huffman tree, weighted by each node's highest attention score.
    AttentionTree,
    /// An average, weighted by circular cosine.
    CosineAverage,
    /// AVG: a plain average.
    Avg,
    /// ONE: all labels are learnt from the sentence that scores highest for a true one.
    One,
    /// ATT: for each relation, an average weighted by selective attention.
    Att,
    /// Each relation is learnt and scored from the sentence that scores highest for it.
    #[default]
    Max,
}

impl Aggregator {
    /// Whether it builds a tree, and so has weights for merging.
    pub fn is_tree(self) -> bool {
        matches!(self, Self::Tree | Self::AttentionTree)
    }
}

/// What turns a bag's logits into scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Classifier {
    /// HFMRE's relation queries: a sigmoid for each label.
    #[default]
    Queries,
    /// A plain linear layer: one softmax over the labels.
    Linear,
}

fn tree() -> Aggregator {
    Aggregator::Tree
}

fn is_plain_tree(aggregator: &Aggregator) -> bool {
    *aggregator == Aggregator::Tree
}

/// Defaults are left out of a manifest.
pub(crate) fn is_default<T: Default + PartialEq>(setting: &T) -> bool {
    *setting == T::default()
}
