//! Training.

use std::ffi::{c_char, c_void};
use std::path::Path;
use std::time::Duration;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned};

use super::cancel::{RelataCancel, flag};
use super::corpus::RelataCorpus;
use super::engine::{RelataDevice, read_device, read_path};
use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::RelataText;
use super::pointers::{Growable, borrow, output};
use super::progress::{RelataProgressCallback, relay};
use super::report::{BadRows, RelataReport};
use crate::error::{Result, ensure, error};
use crate::train::{TrainOptions, TrainRequest};

/// How to train: the options of `relata train`. Start from `relata_train_options_init`, and set
/// either `encoder` or `from_model`. A text that is left empty has its default.
#[repr(C)]
pub struct RelataTrainOptions {
    /// The struct's size.
    pub size: usize,
    /// The folder of a pretrained encoder, in Hugging Face's layout. The library downloads nothing.
    pub encoder: RelataText,
    /// The folder of a model to train further, on new data or new labels. It may be "english".
    pub from_model: RelataText,
    /// The label that means "no relation". By default a usual one, such as "NA".
    pub negative: RelataText,
    /// Which hidden states make a sentence's vector: "entities" or "cls".
    pub pooling: RelataText,
    /// Which tokens mark the entities: "reserved" or "symbols".
    pub markers: RelataText,
    /// With `bags`, what joins a bag's sentences: "max", or another value of `--aggregator`.
    pub aggregator: RelataText,
    /// What turns logits into scores: "queries" or "linear".
    pub classifier: RelataText,
    /// Passes over the data; 0 chooses by its amount.
    pub epochs: usize,
    /// Bags in a step, or windows for a joint model; 0 for the default.
    pub batch: usize,
    /// The most tokens of a sentence, or of a joint model's window; 0 for the default.
    pub window: usize,
    /// With `bags`, the most sentences of a bag in one step, and of a tree.
    pub leaves: usize,
    /// The same seed gives the same model.
    pub seed: u64,
    /// The seconds between checkpoints.
    pub checkpoint_every: u64,
    /// The encoder's peak learning rate; 0 chooses by the encoder's size.
    pub rate: f32,
    /// The share of activations dropped.
    pub dropout: f32,
    /// The share held out to pick the best epoch; -1, the default, chooses by the amount of data.
    pub validation: f32,
    /// With the aggregator "tree", what the lighter node of a merge is scaled by.
    pub alpha: f32,
    /// A `RelataDevice`. For training, `RELATA_DEVICE_AUTO` is the CPU.
    pub device: u32,
    /// With `RELATA_DEVICE_CUDA`, which GPU, from 0.
    pub gpu: u32,
    /// 1 to learn entities and relations together, from whole texts.
    pub joint: u32,
    /// 1 to learn from all rows about one entity pair together.
    pub bags: u32,
    /// 1 to leave out bad rows. By default they fail the call, before the first step.
    pub skip_bad_rows: u32,
    /// With `from_model`, 1 to change the encoder and 0 to keep it. With -1, the default, it changes
    /// only if the data covers the model's relations.
    pub train_encoder: i32,
}

// SAFETY: `repr(C)`, size first, numbers and pointers only.
unsafe impl Growable for RelataTrainOptions {}

impl RelataTrainOptions {
    fn defaults() -> Self {
        let (usual, empty) = (TrainOptions::default(), RelataText::of(""));
        Self {
            size: 0,
            encoder: empty,
            from_model: empty,
            negative: empty,
            pooling: empty,
            markers: empty,
            aggregator: empty,
            classifier: empty,
            epochs: 0,
            batch: 0,
            window: 0,
            leaves: usual.fusion.leaves,
            seed: usual.seed,
            checkpoint_every: usual.checkpoint_every.as_secs(),
            rate: 0.0,
            dropout: usual.dropout,
            validation: -1.0,
            alpha: usual.fusion.alpha,
            device: RelataDevice::Auto as u32,
            gpu: 0,
            joint: 0,
            bags: 0,
            skip_bad_rows: 0,
            train_encoder: -1,
        }
    }

    unsafe fn request(&self, out: &Path) -> Result<TrainRequest> {
        let further = self.from_model.length > 0;
        ensure!(
            further != (self.encoder.length > 0),
            InvalidArgument,
            "training starts from either `encoder` or `from_model`; set one of them"
        );
        let start = if further { self.from_model } else { self.encoder };
        // SAFETY: the header's contract.
        let mut request = TrainRequest::new(unsafe { read_path(start.data, start.length) }?, out);
        (request.joint, request.bags) = (self.joint != 0, self.bags != 0);

        let (options, given) = (&mut request.options, |count| Some(count).filter(|&n| n > 0));
        options.further = further;
        options.train_encoder = (self.train_encoder >= 0).then_some(self.train_encoder > 0);
        options.epochs = given(self.epochs);
        options.batch = given(self.batch).unwrap_or(options.batch);
        options.windows_per_step = given(self.batch);
        options.window = given(self.window);
        options.rate = Some(self.rate).filter(|&rate| rate != 0.0);
        options.validation = Some(self.validation).filter(|&share| share != -1.0);
        (options.dropout, options.seed) = (self.dropout, self.seed);
        (options.fusion.alpha, options.fusion.leaves) = (self.alpha, self.leaves);
        options.skip_bad_examples = self.skip_bad_rows != 0;
        options.checkpoint_every = Duration::from_secs(self.checkpoint_every);
        options.device = read_device(self.device, self.gpu)?;
        // SAFETY: the header's contract.
        unsafe {
            options.negative = self.negative.read_optional("negative")?;
            options.pooling = choice(self.pooling, "pooling")?;
            options.markers = choice(self.markers, "markers")?;
            options.fusion.aggregator = choice(self.aggregator, "aggregator")?;
            options.classifier = choice(self.classifier, "classifier")?;
        }
        Ok(request)
    }
}

/// The setting that `word` names. The error lists the words that there are.
unsafe fn choice<T: Default + DeserializeOwned>(word: RelataText, name: &str) -> Result<T> {
    // SAFETY: the header's contract.
    let Some(word) = unsafe { word.read_optional(name) }? else { return Ok(T::default()) };
    T::deserialize(StrDeserializer::<de::value::Error>::new(&word))
        .map_err(|cause| error!(InvalidArgument, "`{name}`: {cause}"))
}

/// Fills `options` with the defaults. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_train_options_init(
    options: *mut RelataTrainOptions,
    size: usize,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(std::ptr::null_mut(), || {
            RelataTrainOptions::defaults().initialise(options, size)
        })
    }
}

/// Trains a model on `corpus`, and writes its folder at `path`. The folder appears whole or not at
/// all. It may replace an earlier model, but no other files. `progress` may be null, and is given
/// `context`. The run has threads of its own, so the process can go on scoring.
///
/// A run that is cancelled or killed leaves a checkpoint beside `path`, from which the same call
/// resumes. The report has the run's `examples`, `epochs`, `best_epoch` and other settings. Free
/// `*out` with `relata_report_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_train(
    corpus: *const RelataCorpus,
    path: *const c_char,
    path_length: usize,
    options: *const RelataTrainOptions,
    progress: RelataProgressCallback,
    context: *mut c_void,
    cancel: *const RelataCancel,
    out: *mut *mut RelataReport,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (data, out) = (&borrow(corpus, "corpus")?.0, output(out, "out")?);
            let options = RelataTrainOptions::read(options, RelataTrainOptions::defaults())?;
            let request = options.request(read_path(path, path_length)?)?;
            let mut bad = BadRows::default();
            let run = relay(progress, context, &flag(cancel), |cancel, progress| {
                request.run(data, cancel, progress, |error| bad.add(error))
            });
            out.write(bad.report(run)?);
            Ok(())
        })
    }
}
