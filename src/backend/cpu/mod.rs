//! The CPU backend: f32 or 8-bit, vectorised for the processor found at run time, threaded on the pool.

mod attention;
pub(crate) mod elementwise;
mod encoder;
mod int8;
pub(crate) mod matmul;
mod norm;
mod ops;

use rayon::prelude::*;

use self::encoder::CpuEncoder;
pub(crate) use self::encoder::Dense;
use self::int8::Int8;
use self::matmul::Projection;
pub(crate) use self::ops::CpuOps;
use super::{Encoder, Keep, Network, Sentence, Tensor, split_by_size};
use crate::error::Result;
use crate::runtime::Cancel;

/// A thread takes about this many tokens through all layers: enough to repay reading the weights,
/// few enough for the activations to stay in cache.
const CHUNK_TOKENS: usize = 384;

pub(crate) fn open(network: Network, int8: bool) -> Box<dyn Encoder> {
    match int8 {
        true => Box::new(Cpu::<Int8>::new(network)),
        false => Box::new(Cpu::<Projection>::new(network)),
    }
}

struct Cpu<D> {
    encoder: CpuEncoder<D>,
    hidden: usize,
    max_tokens: usize,
}

impl<D: Dense> Cpu<D> {
    fn new(Network { spec, max_tokens, weights }: Network) -> Self {
        Self { encoder: CpuEncoder::new(spec, weights), hidden: spec.hidden, max_tokens }
    }
}

impl<D: Dense> Encoder for Cpu<D> {
    fn states(&self, sentences: &[Sentence], keep: Keep, cancel: &Cancel) -> Result<Tensor> {
        let (tokens, mut values) = (|sentence: &Sentence| sentence.ids.len(), Vec::new());
        for wave in split_by_size(sentences, self.max_tokens, tokens) {
            let chunks = split_by_size(wave, CHUNK_TOKENS, tokens).into_par_iter().with_max_len(1);
            let parts: Vec<Tensor> =
                chunks.map(|chunk| self.encoder.run(chunk, keep, cancel)).collect::<Result<_>>()?;
            values.extend(parts.into_iter().flat_map(|part| part.values));
        }
        Ok(Tensor::new(values.len() / self.hidden, self.hidden, values))
    }
}
