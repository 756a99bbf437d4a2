//! The known-answer check that a GPU passes before it is trusted with an encoder.
//!
//! One layer of the encoder's own shape, with fixed weights, runs on the CPU backend, and on the GPU
//! once with each shape of product in the model's family. That reaches every kernel the encoder can
//! use, through the code that it will use. A head with kernels of its own checks those itself.

use std::rc::Rc;

use super::family::Family;
use super::gpu::Gpu;
use super::network::CudaNetwork;
use crate::backend::{EncoderSpec, Keep, Network, RandomWeights, Sentence, Tensor, cpu};
use crate::error::{Result, ensure};
use crate::runtime::{Cancel, on_pool};

/// Wide and deep enough for every product's ring of stages to wrap round.
const MIN_HIDDEN: usize = 128;
const MIN_INTERMEDIATE: usize = 896;
const WORDS: usize = 50;
/// More than one tile of any product in all, and the longest wraps attention's ring.
const LENGTHS: [usize; 12] = [1, 7, 17, 100, 2, 3, 5, 4, 33, 6, 8, 14];
/// Several times what fp16 rounding costs here, and far less than any wrong index does.
const TOLERANCE: f32 = 0.02;

/// The CPU's answers, with their questions.
pub(super) struct KnownStates {
    network: Network,
    states: Tensor,
    pooled: Tensor,
}

impl KnownStates {
    pub fn new(model: &EncoderSpec) -> Result<Self> {
        let network = network(model, model.hidden, model.intermediate);
        on_pool(|| {
            let (cpu, cancel) = (cpu::open(network.clone(), false), &Cancel::new());
            Ok(Self {
                states: cpu.states(&sentences(), Keep::All, cancel)?,
                pooled: cpu.states(&sentences()[..2], Keep::Pooled, cancel)?,
                network,
            })
        })
    }

    pub fn verify(&self, gpu: &Rc<Gpu>, family: Family) -> Result<()> {
        let (mut cuda, cancel) = (CudaNetwork::load(gpu, family, &self.network)?, &Cancel::new());
        let pooled = cuda.states(&sentences()[..2], Keep::Pooled, cancel)?;
        agree("pooled states", &pooled.values, &self.pooled.values)?;
        let mut first = None;
        for products in cuda.encoder.products.each_tile() {
            cuda.encoder.products = products;
            let states = cuda.states(&sentences(), Keep::All, cancel)?;
            agree("hidden states", &states.values, &self.states.values)?;
            passes("bits in another tile", *first.get_or_insert_with(|| states.clone()) == states)?;
        }
        Ok(())
    }
}

pub(crate) fn agree(what: &str, got: &[f32], known: &[f32]) -> Result<()> {
    let close = |(got, known): (&f32, &f32)| (got - known).abs() <= TOLERANCE;
    passes(what, got.len() == known.len() && got.iter().zip(known).all(close))
}

pub(crate) fn passes(what: &str, right: bool) -> Result<()> {
    ensure!(right, Device, "the GPU failed its known-answer check: it gave wrong {what}");
    Ok(())
}

/// What a check asks about. Each pools two states.
pub(crate) fn sentences() -> Vec<Sentence> {
    let sentence = |(number, length): (usize, usize)| Sentence {
        ids: (0..length).map(|at| ((11 * number + 7 * at) % WORDS) as u32).collect(),
        types: (0..length).map(|at| (at % 2) as u8).collect(),
        pooled: vec![length - 1, length / 2],
    };
    LENGTHS.into_iter().enumerate().map(sentence).collect()
}

/// One layer like those of `model`, of at least the given widths, with fixed weights.
pub(crate) fn network(model: &EncoderSpec, hidden: usize, intermediate: usize) -> Network {
    let hidden = hidden.max(MIN_HIDDEN);
    let spec = EncoderSpec {
        vocabulary: WORDS,
        hidden,
        layers: 1,
        heads: hidden / (model.hidden / model.heads),
        intermediate: intermediate.max(MIN_INTERMEDIATE),
        positions: LENGTHS.into_iter().fold(0, usize::max),
        token_types: 2,
        ..*model
    };
    Network { spec, max_tokens: LENGTHS.iter().sum(), weights: RandomWeights::new().encoder(&spec) }
}
