//! Fixed random weights for the known-answer checks.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::spec::EncoderSpec;
use super::weights::{Embeddings, EncoderWeights, Layer, Linear, Norm, Tensor};

/// The same weights every time.
pub(crate) struct RandomWeights(Xoshiro256PlusPlus);

impl RandomWeights {
    pub fn new() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(1))
    }

    pub fn encoder(&mut self, spec: &EncoderSpec) -> EncoderWeights<Tensor> {
        let EncoderSpec { hidden, intermediate, .. } = *spec;
        let embeddings = Embeddings {
            words: self.tensor(spec.vocabulary, hidden, 1.0),
            positions: self.tensor(spec.positions, hidden, 1.0),
            token_types: self.tensor(spec.token_types, hidden, 1.0),
            norm: self.norm(hidden),
        };
        let layer = |_| Layer {
            query: self.linear(hidden, hidden),
            key: self.linear(hidden, hidden),
            value: self.linear(hidden, hidden),
            attention_out: self.linear(hidden, hidden),
            attention_norm: self.norm(hidden),
            expand: self.linear(intermediate, hidden),
            contract: self.linear(hidden, intermediate),
            output_norm: self.norm(hidden),
        };
        let layers = (0..spec.layers).map(layer).collect();
        EncoderWeights { embeddings, layers }
    }

    fn tensor(&mut self, rows: usize, columns: usize, limit: f32) -> Tensor {
        let values = (0..rows * columns).map(|_| self.0.random_range(-limit..limit));
        Tensor::new(rows, columns, values.collect())
    }

    /// It keeps the variance of its input.
    pub fn linear(&mut self, outputs: usize, inputs: usize) -> Linear<Tensor> {
        let weight = self.tensor(outputs, inputs, (3.0 / inputs as f32).sqrt());
        Linear { weight, bias: self.tensor(1, outputs, 0.5) }
    }

    fn norm(&mut self, width: usize) -> Norm<Tensor> {
        let mut gain = self.tensor(1, width, 0.3);
        gain.values.iter_mut().for_each(|gain| *gain += 1.0);
        Norm { gain, bias: self.tensor(1, width, 0.3) }
    }
}
