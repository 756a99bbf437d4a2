//! The known-answer check that a GPU passes before it trains.
//!
//! A small fixed network takes two updates and then a pass, on the CPU and on the GPU. That reaches
//! every kernel that the model can use, through the code that the model will use.

use crate::backend::cpu::CpuOps;
use crate::backend::cuda::{OpenGpu, TrainingGpu, check_spec};
use crate::backend::{
    AdamStep, Device, Dropout, EncoderSpec, Ops, RandomWeights, Role, Sentence, Tensor,
};
use crate::error::{Result, ensure};
use crate::heads::hfmre::{self, Fusion, Head, Objective, Sample, Settings, Weights};
use crate::model::encoder_layout;
use crate::runtime::on_pool;

const HIDDEN: usize = 128;
const INTERMEDIATE: usize = 512;
const WORDS: usize = 50;
const LABELS: usize = 5;
/// The lengths in each bag. No bag has three sentences, so rounding cannot reshape a tree. The
/// longest wraps attention's ring of stages, and together they wrap a product's.
const BAGS: [&[usize]; 4] = [&[100, 7], &[33], &[2, 65], &[17, 40]];
/// Large, so that a stale 16-bit copy of a weight would show in the gradients.
const UPDATE: AdamStep = AdamStep {
    rate: 0.008,
    decay: 0.1,
    betas: [0.9, 0.99],
    corrections: [0.1, 0.01],
    epsilon: 1e-3,
    clip: 0.5,
};

/// As shares of a tensor's length. The update is all f32. For gradients, it is several times what
/// bf16 costs here, and far less than any wrong index does.
const UPDATE_TOLERANCE: f64 = 1e-4;
const GRADIENT_TOLERANCE: f64 = 0.06;

/// The GPU that `device` names, if any, once it has shown that it gets a step of such an encoder right.
pub(super) fn checked_gpu(device: Device, encoder: &EncoderSpec) -> Result<Option<TrainingGpu>> {
    let Device::Cuda(ordinal) = device else { return Ok(None) };
    check_spec(encoder)?;
    let gpu = TrainingGpu::open(ordinal)?;
    let known = on_pool(|| KnownStep::new(encoder))?;
    gpu.run(|gpu| known.verify(gpu))?;
    Ok(Some(gpu))
}

/// The CPU's answers, with their question.
struct KnownStep {
    spec: EncoderSpec,
    weights: Weights<Tensor>,
    known: Outcome,
}

struct Outcome {
    updated: Vec<Tensor>,
    gradients: Vec<Tensor>,
    norm: f64,
}

impl KnownStep {
    /// For the head size of `model`.
    fn new(model: &EncoderSpec) -> Result<Self> {
        let spec = EncoderSpec {
            vocabulary: WORDS,
            hidden: HIDDEN,
            layers: 2,
            heads: HIDDEN / (model.hidden / model.heads),
            intermediate: INTERMEDIATE,
            positions: BAGS.concat().into_iter().fold(0, usize::max),
            token_types: 1,
            ..*model
        };
        let mut random = RandomWeights::new();
        let weights = Weights {
            encoder: random.encoder(&spec),
            head: Head::random(HIDDEN, LABELS, &mut random),
        };
        let known = step(CpuOps::new(&weights.list()), spec, &weights)?;
        Ok(Self { spec, weights, known })
    }

    fn verify(&self, gpu: &OpenGpu) -> Result<()> {
        let ops = gpu.load_for_check(&self.weights.list())?;
        let (got, known) = (step(ops, self.spec, &self.weights)?, &self.known);
        let layout = Weights {
            encoder: encoder_layout(&self.spec),
            head: Head::layout(HIDDEN, LABELS, settings()),
        };
        for (id, slot) in layout.list().into_iter().enumerate() {
            let error = relative_error(&got.updated[id], &known.updated[id], 0.0);
            passes(&format!("update of {}", slot.name), error <= UPDATE_TOLERANCE)?;
            // A key's bias has no true gradient, only rounding, so it is measured against the whole.
            let floor = if slot.name.ends_with("key.bias") { known.norm / 50.0 } else { 0.0 };
            let error = relative_error(&got.gradients[id], &known.gradients[id], floor);
            passes(&format!("gradient of {}", slot.name), error <= GRADIENT_TOLERANCE)?;
        }
        let values = got.gradients.iter().flat_map(|gradient| &gradient.values);
        let norm = values.map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
        passes("gradient norm", (got.norm / norm - 1.0).abs() <= UPDATE_TOLERANCE)
    }
}

/// The head whose pass takes every operation.
fn settings() -> Settings {
    Settings { fusion: Some(Fusion::of_the_paper()), ..Settings::default() }
}

fn step(mut ops: impl Ops, spec: EncoderSpec, weights: &Weights<Tensor>) -> Result<Outcome> {
    let tensors = weights.list();
    // The second update depends on the moments that the first one stored.
    for _ in 0..2 {
        for (id, &tensor) in tensors.iter().enumerate() {
            ops.write(Role::Gradient, id, tensor.clone())?;
        }
        ops.adamw(&vec![UPDATE; tensors.len()])?;
    }

    let sentence = |&length: &usize| Sentence {
        ids: (0..length).map(|at| ((11 * length + 7 * at) % WORDS) as u32).collect(),
        types: Vec::new(),
        pooled: vec![length - 1, length / 3],
    };
    let bag = |(label, lengths): (usize, &[usize])| Sample {
        sentences: lengths.iter().map(sentence).collect(),
        labels: vec![label],
    };
    let bags: Vec<_> = BAGS.into_iter().enumerate().map(bag).collect();
    let dropout = Dropout { rate: 0.1, seed: 1 };
    let objective = Objective { scale: 1.0, untaught: &[], negative: None };
    hfmre::accumulate(&mut ops, (spec, settings(), &weights.ids()), &bags, dropout, objective)?;

    let all = |role| (0..tensors.len()).map(|id| ops.read(role, id)).collect::<Result<_>>();
    Ok(Outcome {
        updated: all(Role::Value)?,
        gradients: all(Role::Gradient)?,
        norm: ops.gradient_norm()?,
    })
}

/// The distance between the two, over `floor` plus the length of `known`.
fn relative_error(got: &Tensor, known: &Tensor, floor: f64) -> f64 {
    let square = |value: f32| f64::from(value).powi(2);
    let error: f64 = got.values.iter().zip(&known.values).map(|(a, b)| square(a - b)).sum();
    error.sqrt() / (floor + known.values.iter().copied().map(square).sum::<f64>().sqrt())
}

fn passes(what: &str, right: bool) -> Result<()> {
    ensure!(right, Device, "the GPU failed training's known-answer check: it gave a wrong {what}");
    Ok(())
}
