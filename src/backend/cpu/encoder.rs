//! BERT on the CPU: the threads' shares of a batch, and the layers at one precision.

use std::sync::Arc;

use rayon::prelude::*;

use super::embed::Tokens;
use super::float::FloatLayers;
use super::int8::Int8Layers;
use crate::backend::{
    Embeddings, Encoder, EncoderSpec, EncoderWeights, Keep, Network, Packed, Sentence, Tensor,
    split_by_size,
};
use crate::error::Result;
use crate::runtime::Cancel;

/// A thread takes about this many tokens through all layers: enough to repay reading the weights,
/// few enough for the activations to stay in cache.
const CHUNK_TOKENS: usize = 384;

/// Each layer is freed as soon as it is repacked, so loading never holds the weights twice.
pub(crate) fn open(Network { spec, max_tokens, weights }: Network, int8: bool) -> Box<dyn Encoder> {
    let EncoderWeights { embeddings, layers } = weights;
    let layers = match int8 {
        true => Layers::Int8(Int8Layers::new(spec, layers)),
        false => Layers::Float(FloatLayers::new(spec, layers)),
    };
    Box::new(CpuEncoder { spec, max_tokens, embeddings: Arc::new(embeddings), layers })
}

/// In f32 and in int8. They share their embeddings.
pub(crate) fn open_both(Network { spec, max_tokens, weights }: Network) -> [Box<dyn Encoder>; 2] {
    let int8 = Layers::Int8(Int8Layers::new(spec, weights.layers.par_iter().cloned()));
    let embeddings = Arc::new(weights.embeddings);
    [Layers::Float(FloatLayers::new(spec, weights.layers)), int8].map(|layers| {
        Box::new(CpuEncoder { spec, max_tokens, embeddings: Arc::clone(&embeddings), layers }) as _
    })
}

struct CpuEncoder {
    spec: EncoderSpec,
    max_tokens: usize,
    embeddings: Arc<Embeddings<Tensor>>,
    layers: Layers,
}

enum Layers {
    Float(FloatLayers),
    Int8(Int8Layers),
}

impl Encoder for CpuEncoder {
    fn states(&self, sentences: &[Sentence], keep: Keep, cancel: &Cancel) -> Result<Tensor> {
        let (tokens, mut values) = (|sentence: &Sentence| sentence.ids.len(), Vec::new());
        for wave in split_by_size(sentences, self.max_tokens, tokens) {
            let chunks = split_by_size(wave, CHUNK_TOKENS, tokens).into_par_iter().with_max_len(1);
            let parts: Vec<Tensor> =
                chunks.map(|chunk| self.run(chunk, keep, cancel)).collect::<Result<_>>()?;
            values.extend(parts.into_iter().flat_map(|part| part.values));
        }
        Ok(Tensor::new(values.len() / self.spec.hidden, self.spec.hidden, values))
    }
}

impl CpuEncoder {
    fn run(&self, sentences: &[Sentence], keep: Keep, cancel: &Cancel) -> Result<Tensor> {
        let packed = &Packed::new(sentences.iter());
        let tokens = Tokens { embeddings: &self.embeddings, epsilon: self.spec.epsilon, packed };
        match &self.layers {
            Layers::Float(layers) => layers.run(&tokens, keep, cancel),
            Layers::Int8(layers) => layers.run(&tokens, keep, cancel),
        }
    }
}
