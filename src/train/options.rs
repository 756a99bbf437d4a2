//! Training's settings, and the defaults that follow from the encoder and the data.

use std::time::Duration;

use crate::backend::{Device, EncoderSpec};
use crate::error::{Result, ensure};
use crate::heads::hfmre::{Aggregator, Classifier, Fusion, Pooling};

/// In further training, the data covers an old relation from this many examples of it.
pub(super) const MIN_COVERING: usize = 5;

/// Which tokens mark the entities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MarkerStyle {
    /// Four tokens that no text can produce.
    #[default]
    Reserved,
    /// `$` around the head and `#` around the tail, as in the paper.
    Symbols,
}

/// How to train. The defaults suit the encoder's size and the amount of data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrainOptions {
    /// Whether the start is a trained model, and not a bare encoder. It keeps its labels, pooling,
    /// markers, classifier and fusion.
    pub further: bool,
    /// Whether training [`further`](Self::further) changes the encoder. If it does not, every relation
    /// that the data never mentions keeps its scores exactly. By default it does only if the data
    /// has at least five bags of each of the model's relations.
    pub train_encoder: Option<bool>,
    /// Passes over the data. By default 3, or more if that makes too few steps.
    pub epochs: Option<usize>,
    /// The encoder's peak learning rate. By default it falls with the encoder's size.
    pub rate: Option<f32>,
    /// Bags in a step.
    pub batch: usize,
    /// For a joint model, the windows of text in a step. By default as many as have 384 tokens.
    pub windows_per_step: Option<usize>,
    /// The share of activations dropped.
    pub dropout: f32,
    /// The share of the bags held out to pick the best epoch. By default a twentieth, at most 2,000
    /// bags, and none if that makes fewer than 20. With none, the last epoch is kept.
    pub validation: Option<f32>,
    /// The same seed, data, build and device give the same weights, on any number of threads.
    pub seed: u64,
    /// The label that means "no relation". By default `NA`, `Other` or the like, if there is one.
    pub negative: Option<String>,
    /// The most tokens of a sentence. By default 128, or all that the encoder takes if that is fewer.
    pub window: Option<usize>,
    /// Which hidden states make a sentence's vector.
    pub pooling: Pooling,
    /// Which tokens mark the entities.
    pub markers: MarkerStyle,
    /// It applies if some bag has more than one distinct sentence.
    pub fusion: Fusion,
    /// What turns logits into scores.
    pub classifier: Classifier,
    /// Whether to leave out examples that the encoder cannot take, such as those whose entities do
    /// not fit the window. Otherwise the first of them stops the run.
    pub skip_bad_examples: bool,
    /// The time between checkpoints. A cancelled run saves one too.
    pub checkpoint_every: Duration,
    /// Where to train and validate. Only [`Device::Cuda`] takes a GPU: `Auto` is the CPU.
    pub device: Device,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            further: false,
            train_encoder: None,
            epochs: None,
            rate: None,
            batch: 16,
            windows_per_step: None,
            dropout: 0.1,
            validation: None,
            seed: 1,
            negative: None,
            window: None,
            pooling: Pooling::default(),
            markers: MarkerStyle::default(),
            fusion: Fusion::default(),
            classifier: Classifier::default(),
            skip_bad_examples: false,
            checkpoint_every: Duration::from_secs(300),
            device: Device::Auto,
        }
    }
}

impl TrainOptions {
    pub(super) fn check(&self) -> Result<()> {
        let epochs = self.epochs.is_none_or(|epochs| (1..=10_000).contains(&epochs));
        ensure!(epochs, InvalidArgument, "epochs must be 1 to 10000");
        let rate = self.rate.is_none_or(|rate| rate > 0.0 && rate < 1.0);
        ensure!(rate, InvalidArgument, "the rate must be above 0 and below 1");
        let batch = self.batch > 0 && self.windows_per_step != Some(0);
        ensure!(batch, InvalidArgument, "a batch must have at least one bag or window");
        ensure!(
            (0.0..1.0).contains(&self.dropout),
            InvalidArgument,
            "dropout must be from 0 to below 1"
        );
        let validation = self.validation.is_none_or(|share| (0.0..=0.5).contains(&share));
        ensure!(validation, InvalidArgument, "the validation share must be 0 to 0.5");
        self.fusion.check()?;
        let Fusion { aggregator, alpha, .. } = self.fusion;
        let is_idle = aggregator == Aggregator::Max && alpha != Fusion::default().alpha;
        ensure!(!is_idle, InvalidArgument, "alpha is for a tree; set the aggregator to `tree`");
        Ok(())
    }

    /// `Auto` stays on the CPU until the kernels have been seen to work on a GPU.
    pub(super) fn chosen_device(&self) -> Device {
        if self.device == Device::Auto { Device::Cpu } else { self.device }
    }

    /// 1.5e-4 for MiniLM-L6, 3.75e-5 for bert-base, 1.4e-5 for bert-large.
    pub(super) fn rate_for(&self, encoder: &EncoderSpec) -> f32 {
        self.rate.unwrap_or(
            (1.5e-4 * (384 * 6) as f32 / (encoder.hidden * encoder.layers) as f32).min(5e-4),
        )
    }

    pub(super) fn epochs_for(&self, examples: usize) -> usize {
        const ENOUGH_STEPS: usize = 150;
        self.epochs.unwrap_or(ENOUGH_STEPS.div_ceil(examples.div_ceil(self.batch)).clamp(3, 20))
    }

    pub(super) fn held_out_of(&self, examples: usize) -> usize {
        match self.validation {
            Some(share) => (share * examples as f32).round() as usize,
            None if examples / 20 < 20 => 0,
            None => (examples / 20).min(2000),
        }
    }
}
