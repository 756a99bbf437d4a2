//! What a loaded model does, on either device: encode, cosines, fuse, score.

use crate::backend::{Encoder, Sentence};
use crate::error::Result;
use crate::runtime::Cancel;
use crate::text::Merge;

/// The scores of one bag of `n` sentences.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BagScores {
    /// A probability for each label: the root's, or by default the highest of any sentence.
    pub fused: Vec<f32>,
    /// `n` rows of a probability for each label: every sentence alone.
    pub sentences: Vec<f32>,
    /// Each sentence's weight within the whole bag (equation 3).
    pub weights: Vec<f32>,
    /// The tree. Sentence `i` is node `i`, and merge `j` makes node `n + j`. Empty without a tree.
    pub merges: Vec<Merge>,
}

/// The head behind its encoder. It keeps the promises of [`Encoder::states`], for bags as for
/// sentences. Vectors are rows of `hidden` floats.
///
/// `bags` gives the size of each bag in turn. Its members are consecutive, distinct and in a
/// canonical order, which decides ties (see [`tree`](super::tree)).
pub(crate) trait Scorer: Send + Sync {
    fn encoder(&self) -> &dyn Encoder;

    /// One vector for each sentence: `tanh(project(its pooled states))`.
    fn encode(&self, sentences: &[Sentence], cancel: &Cancel) -> Result<Vec<f32>>;

    /// The square matrix of cosines. A zero vector's are all 0. Any finite input gives finite output.
    fn cosines(&self, vectors: &[f32], cancel: &Cancel) -> Result<Vec<f32>>;

    /// Scores bags of vectors (equations 3 to 7).
    fn fuse(&self, vectors: &[f32], bags: &[usize], cancel: &Cancel) -> Result<Vec<BagScores>>;

    /// `fuse` after `encode`. A GPU does both without a copy in between.
    fn score(
        &self,
        sentences: &[Sentence],
        bags: &[usize],
        cancel: &Cancel,
    ) -> Result<Vec<BagScores>> {
        self.fuse(&self.encode(sentences, cancel)?, bags, cancel)
    }
}
