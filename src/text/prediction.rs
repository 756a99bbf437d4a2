//! Scored relations, and the evidence behind them.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::Serialize;

use super::instance::Instance;
use super::labels::Labels;

/// An engine's answer for one bag.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// What `scores` refers to. All predictions of one call share it.
    pub labels: Arc<Labels>,
    /// One score from 0 to 1 for each label.
    pub scores: Vec<f32>,
    /// The position of the best label, the negative one included. `None` if the engine has nothing
    /// to go on.
    pub best: Option<usize>,
    /// The positions of the relations that reach their thresholds. An [`Engine`](crate::Engine) fills it.
    pub accepted: Vec<usize>,
    /// Which engine answered.
    pub engine: EngineKind,
    /// Why.
    pub evidence: Evidence,
}

/// One of the two engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EngineKind {
    /// MinHash and nearest neighbours.
    Index,
    /// A trained model.
    Model,
}

impl Display for EngineKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Index { "index" } else { "model" })
    }
}

impl Prediction {
    /// A model's answer for a bag, from each sentence's scores and whether it was cut. A relation
    /// takes its highest score, and "no relation" its lowest.
    pub(crate) fn of_strongest(labels: &Arc<Labels>, sentences: Vec<(Vec<f32>, bool)>) -> Self {
        let strongest = |label: usize| {
            let keep = if Some(label) == labels.negative() { f32::min } else { f32::max };
            sentences.iter().map(|(scores, _)| scores[label]).reduce(keep).unwrap_or(0.0)
        };
        let scores: Vec<_> = (0..labels.names().len()).map(strongest).collect();
        let best = Self::highest(&scores);
        let evidence = |(scores, truncated): &(Vec<f32>, bool)| SentenceEvidence {
            score: best.map_or(0.0, |best| scores[best]),
            weight: 1.0,
            place: Place::Leaf { depth: 0 },
            truncated: *truncated,
        };
        let rows = sentences.iter().filter(|_| sentences.len() > 1);
        let evidence = Evidence {
            sentences: sentences.iter().map(evidence).collect(),
            sentence_scores: rows.flat_map(|(scores, _)| scores).copied().collect(),
            ..Evidence::default()
        };
        let (labels, engine) = (Arc::clone(labels), EngineKind::Model);
        Self { labels, scores, best, accepted: Vec::new(), engine, evidence }
    }

    /// The name of the best label.
    pub fn relation(&self) -> Option<&str> {
        self.best.map(|best| self.labels.names()[best].as_str())
    }

    /// The score of the best label, or 0 if there is none.
    pub fn score(&self) -> f32 {
        self.best.map_or(0.0, |best| self.scores[best])
    }

    /// What one sentence of the bag scores alone for a label.
    pub fn sentence_score(&self, sentence: usize, label: usize) -> f32 {
        match self.evidence.sentences.len() {
            1 => self.scores[label],
            _ => self.evidence.sentence_scores[sentence * self.scores.len() + label],
        }
    }

    /// Whether a correction decided a sentence of the bag. Of an index's answers, only those score 1.
    pub(crate) fn is_corrected(&self, sentence: usize) -> bool {
        let is_certain = |label| self.sentence_score(sentence, label) >= 1.0;
        self.evidence.sentences[sentence].place == Place::LeftOut
            || !self.evidence.neighbours.is_empty() && (0..self.scores.len()).any(is_certain)
    }

    /// The position of the highest score; the first, if several tie.
    pub(crate) fn highest(scores: &[f32]) -> Option<usize> {
        (0..scores.len()).reduce(|best, next| if scores[next] > scores[best] { next } else { best })
    }
}

/// How a prediction came about.
///
/// The nodes of a bag's Huffman tree are numbered: with `n` sentences, sentence `i` is node `i` and
/// merge `j` makes node `n + j`. The last merge makes the root.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// One entry for each sentence of the bag, in the caller's order.
    pub sentences: Vec<SentenceEvidence>,
    /// A row of scores for each sentence, if there are several: see [`Prediction::sentence_score`].
    pub(crate) sentence_scores: Vec<f32>,
    /// The tree, from the first merge to the last. Empty if nothing was fused.
    pub merges: Vec<Merge>,
    /// The stored examples that voted on the sentence which gave the best label its score, the
    /// most similar first. Empty for a model.
    pub neighbours: Vec<Neighbour>,
    /// For each label, the [description](super::Description) that gave it its score, if any did. Empty
    /// for an engine that has no descriptions.
    pub descriptions: Vec<Option<Arc<str>>>,
}

impl Evidence {
    /// Whether some sentence was [left out](Place::LeftOut).
    pub fn reduced(&self) -> bool {
        self.sentences.iter().any(|sentence| sentence.place == Place::LeftOut)
    }

    /// Whether any sentence was cut to fit the engine's window.
    pub fn truncated(&self) -> bool {
        self.sentences.iter().any(|sentence| sentence.truncated)
    }
}

/// One sentence's part in a prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SentenceEvidence {
    /// What this sentence alone scores for the prediction's best label.
    pub score: f32,
    /// The sum of its cosines with the bag's distinct sentences, itself included. For an index,
    /// the similarity of its nearest neighbour.
    pub weight: f32,
    /// Where it stands in the tree.
    pub place: Place,
    /// Whether some of its text was cut. The entities never are.
    pub truncated: bool,
}

/// Where a sentence stands in its bag's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// It counts, this many merges below the root. The depth is 0 if it is in no tree, and so counts
    /// by its own scores alone.
    Leaf {
        /// The number of merges between it and the root.
        depth: usize,
    },
    /// It has the same tokens as an earlier sentence, which stands for both.
    Duplicate {
        /// That sentence's position in the bag.
        of: usize,
    },
    /// It does not count: a cascade's index has it corrected to "no relation", or the paper's scores
    /// were asked for and it was among the lightest of a bag too large for the tree.
    LeftOut,
}

/// Two nodes of the tree becoming one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merge {
    /// The node that is taken whole.
    pub heavy: usize,
    /// The node that is scaled by α.
    pub light: usize,
}

/// A stored example that resembles a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// The example's id; the smallest, if it stands for several.
    pub id: Arc<str>,
    /// The position of its label in [`Prediction::labels`].
    pub label: usize,
    /// From 0 to 1, which means the same features.
    pub similarity: f32,
    /// How many stored examples have these features and this label.
    pub examples: usize,
    /// Whether it is a correction that matched exactly, and so decided alone.
    pub correction: bool,
    /// The position in the bag of the sentence that it resembles.
    pub sentence: usize,
    /// The example's text and entities, from an engine
    /// [`with_neighbour_texts`](crate::Engine::with_neighbour_texts). `None` from any other, and if the
    /// example has been deleted meanwhile.
    pub instance: Option<Arc<Instance>>,
}
