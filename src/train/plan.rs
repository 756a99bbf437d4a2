//! What the options come to, for one encoder and one amount of data.

use xxhash_rust::xxh3::Xxh3;

use super::options::TrainOptions;
use crate::backend::{Device, EncoderSpec, Tensor};

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub examples: usize,
    pub held_out: usize,
    pub rate: f32,
    pub epochs: usize,
    pub steps_per_epoch: usize,
    pub steps: usize,
}

impl Plan {
    pub fn new(
        encoder: &EncoderSpec,
        examples: usize,
        held_out: usize,
        options: &TrainOptions,
    ) -> Self {
        let (rate, epochs) = (options.rate_for(encoder), options.epochs_for(examples));
        let steps_per_epoch = examples.div_ceil(options.batch);
        Self { examples, held_out, rate, epochs, steps_per_epoch, steps: epochs * steps_per_epoch }
    }

    /// A hash of everything but the data that decides the trained weights.
    pub fn identity(&self, options: &TrainOptions, manifest: &str, start: &[&Tensor]) -> Xxh3 {
        let mut hash = Xxh3::new();
        let settings = (self.rate, self.epochs, options.batch, options.dropout, options.seed);
        hash.update(format!("{settings:?} {}", self.held_out).as_bytes());
        if let Device::Cuda(_) = options.device {
            // A GPU rounds differently, and its larger passes draw other numbers from the seed.
            hash.update(b"cuda");
        }
        hash.update(manifest.as_bytes());
        for tensor in start {
            hash.update(bytemuck::cast_slice(&tensor.values));
        }
        hash
    }
}
