//! The CPU backend: f32 or 8-bit, vectorised for the processor found at run time, threaded on the pool.

mod attention;
mod elementwise;
mod encoder;
pub(crate) mod fusion;
mod head;
mod int8;
pub(crate) mod logits;
mod matmul;
mod norm;
mod ops;

use rayon::prelude::*;

use self::encoder::{CpuEncoder, Dense};
pub(super) use self::head::CpuHead;
use self::int8::Int8;
use self::matmul::Projection;
pub(crate) use self::ops::CpuOps;
use super::{Backend, BagScores, Keep, Network, Sentence, Tensor, split_by_size};
use crate::error::Result;
use crate::runtime::Cancel;

/// A thread takes about this many tokens through all layers: enough to repay reading the weights,
/// few enough for the activations to stay in cache.
const CHUNK_TOKENS: usize = 384;

pub(super) fn open(network: Network, int8: bool) -> Box<dyn Backend> {
    match int8 {
        true => Box::new(Cpu::<Int8>::new(network)),
        false => Box::new(Cpu::<Projection>::new(network)),
    }
}

struct Cpu<D> {
    encoder: CpuEncoder<D>,
    head: CpuHead,
    hidden: usize,
    max_tokens: usize,
}

impl<D: Dense> Cpu<D> {
    fn new(network: Network) -> Self {
        let Network { architecture, fusion, classifier, weights, max_tokens } = network;
        Self {
            encoder: CpuEncoder::new(architecture, weights.encoder),
            head: CpuHead::new(weights.head, fusion, classifier),
            hidden: architecture.hidden,
            max_tokens,
        }
    }

    fn in_chunks(
        &self,
        sentences: &[Sentence],
        work: impl Fn(&[Sentence]) -> Result<Tensor> + Sync,
    ) -> Result<Vec<f32>> {
        let (tokens, mut values) = (|sentence: &Sentence| sentence.ids.len(), Vec::new());
        for wave in split_by_size(sentences, self.max_tokens, tokens) {
            let chunks = split_by_size(wave, CHUNK_TOKENS, tokens).into_par_iter().with_max_len(1);
            let parts: Vec<Tensor> = chunks.map(&work).collect::<Result<_>>()?;
            values.extend(parts.into_iter().flat_map(|part| part.values));
        }
        Ok(values)
    }
}

impl<D: Dense> Backend for Cpu<D> {
    fn hidden_states(&self, sentences: &[Sentence], cancel: &Cancel) -> Result<Vec<f32>> {
        self.in_chunks(sentences, |chunk| self.encoder.run(chunk, Keep::All, cancel))
    }

    fn encode(&self, sentences: &[Sentence], cancel: &Cancel) -> Result<Vec<f32>> {
        self.in_chunks(sentences, |chunk| {
            Ok(self.head.project(self.encoder.run(chunk, Keep::Pooled, cancel)?, chunk.len()))
        })
    }

    fn cosines(&self, vectors: &[f32], cancel: &Cancel) -> Result<Vec<f32>> {
        fusion::cosines(vectors, self.hidden, cancel)
    }

    fn fuse(&self, vectors: &[f32], bags: &[usize], cancel: &Cancel) -> Result<Vec<BagScores>> {
        self.head.score(vectors, bags, cancel)
    }
}
