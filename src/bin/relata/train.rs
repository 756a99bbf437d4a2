//! `relata train`.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use relata::formats::Dataset;
use relata::train::{MarkerStyle, Progress, TrainOptions, TrainRequest};
use relata::{Aggregator, Cancel, Classifier, Device, Fusion, Pooling};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::hub;
use crate::outcome::{BadRows, Outcome, note};

#[derive(clap::Args)]
pub struct Arguments {
    /// Corpus files, plain or gzipped, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// A pretrained encoder: a folder, or a name on Hugging Face
    #[arg(long, value_name = "NAME_OR_DIR", required_unless_present = "from")]
    encoder: Option<String>,
    /// A model to train further, on new data or new labels: a folder, or english
    #[arg(long, value_name = "DIR")]
    #[arg(conflicts_with_all = ["encoder", "pooling", "markers", "classifier"])]
    #[arg(conflicts_with_all = ["aggregator", "alpha", "leaves"])]
    from: Option<PathBuf>,
    /// Whether --from changes the encoder [default: only if the data covers the model's relations]
    #[arg(long, value_name = "BOOL", requires = "from", conflicts_with = "encoder")]
    train_encoder: Option<bool>,
    /// The model folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Learn entities and relations together, from whole annotated texts
    #[arg(long, conflicts_with_all = ["bags", "pooling", "markers", "classifier"])]
    joint: bool,
    /// Learn from all rows about one entity pair together
    #[arg(long)]
    bags: bool,
    /// Leave out rows that cannot be used, and count them [default: a bad row stops the run]
    #[arg(long)]
    skip_bad_rows: bool,
    /// Passes over the data [default: 3, or up to 20 for little data; with --joint, up to 30]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The same seed gives the same model
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().seed)]
    seed: u64,
    /// The label that means "no relation" [default: NA, Other, no_relation or the like]
    #[arg(long, value_name = "LABEL")]
    negative: Option<String>,
    /// The share held out to pick the best epoch [default: 0.05; none under 400 examples]
    #[arg(long, value_name = "SHARE")]
    validation: Option<f32>,
    /// The encoder's peak learning rate [default: by the encoder's size]
    #[arg(long)]
    rate: Option<f32>,
    /// Bags in a step [default: 16], or with --joint windows [default: by their length]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// The share of activations dropped
    #[arg(long, value_name = "SHARE", default_value_t = TrainOptions::default().dropout)]
    dropout: f32,
    /// The most tokens of a sentence [default: 128], or with --joint of a window [default: 512]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Which hidden states make a sentence's vector
    #[arg(long, value_enum, default_value_t)]
    pooling: Pooling,
    /// Which tokens mark the entities
    #[arg(long, value_enum, default_value_t)]
    markers: MarkerStyle,
    /// What weighs a bag's sentences, and what joins them [default: max, or with --alpha tree]
    #[arg(long, value_enum, requires = "bags")]
    aggregator: Option<Aggregator>,
    /// What turns logits into scores
    #[arg(long, value_enum, default_value_t)]
    classifier: Classifier,
    /// What the lighter node of a tree's merge is scaled by [default: 0.5]
    #[arg(long, requires = "bags")]
    alpha: Option<f32>,
    /// The most sentences of a bag in one step, and of a tree
    #[arg(long, value_name = "N", default_value_t = Fusion::default().leaves, requires = "bags")]
    leaves: usize,
    /// The time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = TrainOptions::default().checkpoint_every.as_secs())]
    checkpoint_every: u64,
    /// auto, cpu, cuda or cuda:N. For training, auto is the CPU
    #[arg(long, default_value_t)]
    device: Device,
}

impl Arguments {
    fn options(&self) -> TrainOptions {
        let mut options = TrainOptions::default();
        options.further = self.from.is_some();
        options.skip_bad_examples = self.skip_bad_rows;
        options.train_encoder = self.train_encoder;
        options.epochs = self.epochs;
        options.rate = self.rate;
        options.batch = self.batch.unwrap_or(options.batch);
        options.windows_per_step = self.batch;
        options.dropout = self.dropout;
        options.validation = self.validation;
        options.seed = self.seed;
        options.negative = self.negative.clone();
        options.window = self.window;
        let implied = self.alpha.map(|_| Aggregator::Tree);
        options.fusion = Fusion {
            alpha: self.alpha.unwrap_or(options.fusion.alpha),
            leaves: self.leaves,
            aggregator: self.aggregator.or(implied).unwrap_or_default(),
        };
        options.classifier = self.classifier;
        options.pooling = self.pooling;
        options.markers = self.markers;
        options.checkpoint_every = Duration::from_secs(self.checkpoint_every);
        options.device = self.device;
        options
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    // Before a download, which may take minutes.
    for path in arguments.data.iter().filter(|path| path.as_os_str() != "-") {
        path.metadata().map_err(|cause| relata::Error::io(path, cause))?;
    }
    let start = match &arguments.encoder {
        Some(name) => hub::encoder_folder(name)?,
        None => arguments.from.clone().unwrap_or_default(),
    };
    let mut request = TrainRequest::new(start, &arguments.out);
    (request.joint, request.bags) = (arguments.joint, arguments.bags);
    request.options = arguments.options();

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} steps, {msg}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    let (began, mut seen) = (Instant::now(), 0);
    let show = |progress| match progress {
        Progress::Resumed { taken } => note!("resuming after step {taken}"),
        Progress::Skipped { examples } => {
            note!("relata: rows skipped because their entities do not fit the window: {examples}");
        }
        Progress::EncoderFrozen { missing_relations } => note!(
            "keeping the encoder as it is (see --train-encoder): the data has few or no rows for \
             {missing_relations} of the model's relations"
        ),
        Progress::Overflowed { bags } => {
            bar.suspend(|| note!("relata: held-out bags left out because they overflow: {bags}"));
        }
        Progress::Step { taken, steps, sentences, loss } => {
            seen += sentences;
            bar.set_length(steps as u64);
            bar.set_position(taken as u64);
            bar.set_message(format!("loss {loss:.3}"));
        }
        Progress::Epoch { epoch, loss, validation_auc } => {
            let auc =
                validation_auc.map_or(String::new(), |auc| format!(", validation AUC {auc:.1}"));
            bar.suspend(|| note!("epoch {epoch}: loss {loss:.3}{auc}"));
        }
        _ => {}
    };
    let (data, mut bad) = (Dataset::of_files(&arguments.data), BadRows::default());
    let record = request.run(&data, &cancel_on_signal()?, show, |error| bad.add(error));
    bar.finish_and_clear();

    let (run, seconds) = (record?, began.elapsed().as_secs_f64());
    note!(
        "wrote {}: epoch {} of {}, in {seconds:.0} s at {:.1} sentences/s",
        arguments.out.display(),
        run.best_epoch,
        run.epochs,
        seen as f64 / seconds
    );
    Ok(())
}

/// Ctrl-C lets the run save a checkpoint. A second one ends the process at once.
fn cancel_on_signal() -> Outcome<Cancel> {
    let (mut signals, cancel) = (Signals::new([SIGINT, SIGTERM])?, Cancel::new());
    let raised = cancel.clone();
    thread::spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        raised.cancel();
        signals.next().map(emulate_default_handler)
    });
    Ok(cancel)
}
