//! The seam between an encoder and its heads.

use super::batch::{Keep, Sentence};
use super::spec::EncoderSpec;
use super::weights::{EncoderWeights, Tensor};
use crate::error::Result;
use crate::runtime::Cancel;

/// What a backend loads. The shapes of the weights have been checked against the spec.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub spec: EncoderSpec,
    /// The most tokens that one call may have in the encoder at a time; at least a sentence's.
    pub max_tokens: usize,
    pub weights: EncoderWeights<Tensor>,
}

/// An encoder loaded on one device, as a head that runs on the CPU sees it. A head with kernels of
/// its own takes the states on the GPU, through [`OnGpu`](super::cuda::OnGpu).
pub(crate) trait Encoder: Send + Sync {
    /// The last layer: a row for each token in turn, or for each pooled one.
    ///
    /// It is called on the pool, by several threads at once, and never with no sentences. No row may
    /// depend, to the bit, on the rest of the batch. An overflow must surface as non-finite rows of
    /// the sentence concerned, and of no other.
    fn states(&self, sentences: &[Sentence], keep: Keep, cancel: &Cancel) -> Result<Tensor>;
}
