//! The model's arithmetic, on the CPU and on CUDA: encode, cosines, fuse, score.

mod aggregation;
mod batch;
pub(crate) mod cpu;
pub(crate) mod cuda;
mod device;
mod network;
mod ops;
mod split;

pub use aggregation::{Aggregator, Classifier, Fusion};
pub(crate) use aggregation::{MAX_LEAVES, is_default};
pub(crate) use batch::{BagScores, Extent, Keep, Packed, Sentence, ranges, split_by_size};
pub(crate) use cpu::logits::BagLogits;
pub use cuda::cuda_devices;
pub(crate) use device::open;
pub use device::{Device, Placement};
pub use network::{Architecture, Pooling};
pub(crate) use network::{
    Embeddings, Encoder, Head, Layer, Linear, Network, Norm, Tensor, Weights,
};
pub(crate) use ops::{AdamStep, Affine, Attention, Dropout, Id, Ops, Role, SelfAttention};

use crate::error::Result;
use crate::runtime::Cancel;

/// A network loaded on one device. Each backend owns its layer loop, and splits a batch as its
/// memory requires.
///
/// Methods are called on the pool, by several threads at once, and never with empty input. Vectors
/// are rows of `hidden` floats. No result may depend, to the bit, on the rest of the batch. An
/// overflow must surface as a non-finite output of the sentence or bag concerned, and of no other.
///
/// `bags` gives the size of each bag in turn. Its members are consecutive, distinct and in a
/// canonical order, which decides ties (see [`cpu::fusion`]).
pub(crate) trait Backend: Send + Sync {
    /// The encoder's last layer, one row for each token.
    fn hidden_states(&self, sentences: &[Sentence], cancel: &Cancel) -> Result<Vec<f32>>;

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
