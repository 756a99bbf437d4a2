//! `relata train`.

use std::path::PathBuf;
use std::time::Instant;

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use relata::formats::read_bags;
use relata::train::{Example, MarkerStyle, Progress, TrainOptions, train};
use relata::{Cancel, Device, Fusion, Pooling};

use crate::{BadRows, Outcome, hub};

#[derive(clap::Args)]
pub struct Arguments {
    /// Corpus files, plain or gzipped, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// A pretrained BERT: a folder, or a name on Hugging Face
    #[arg(long, value_name = "NAME_OR_DIR")]
    encoder: String,
    /// The model folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Learn from all rows about one entity pair together
    #[arg(long)]
    bags: bool,
    /// Passes over the data [default: 3, or up to 20 for little data]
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
    /// Bags in a step
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().batch)]
    batch: usize,
    /// The share of activations dropped
    #[arg(long, value_name = "SHARE", default_value_t = TrainOptions::default().dropout)]
    dropout: f32,
    /// The most tokens of a sentence [default: 128]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Which hidden states make a sentence's vector
    #[arg(long, value_enum, default_value_t = PoolingName::Entities)]
    pooling: PoolingName,
    /// Which tokens mark the entities
    #[arg(long, value_enum, default_value_t = MarkerName::Reserved)]
    markers: MarkerName,
    /// What the lighter node of a merge is scaled by
    #[arg(long, default_value_t = Fusion::default().alpha)]
    alpha: f32,
    /// The most sentences of a tree
    #[arg(long, value_name = "N", default_value_t = Fusion::default().leaves)]
    leaves: usize,
    /// auto or cpu: training runs on the CPU
    #[arg(long, default_value_t)]
    device: Device,
}

#[derive(Clone, Copy, ValueEnum)]
enum PoolingName {
    /// The markers that open the two entities
    Entities,
    /// The first token, as in the paper
    Cls,
}

#[derive(Clone, Copy, ValueEnum)]
enum MarkerName {
    /// Tokens that no text can produce
    Reserved,
    /// $ and #, as in the paper
    Symbols,
}

impl Arguments {
    fn options(&self) -> TrainOptions {
        let mut options = TrainOptions::default();
        options.epochs = self.epochs;
        options.rate = self.rate;
        options.batch = self.batch;
        options.dropout = self.dropout;
        options.validation = self.validation;
        options.seed = self.seed;
        options.negative = self.negative.clone();
        options.window = self.window;
        options.fusion = Fusion { alpha: self.alpha, leaves: self.leaves };
        options.pooling = match self.pooling {
            PoolingName::Entities => Pooling::Entities,
            PoolingName::Cls => Pooling::Cls,
        };
        options.markers = match self.markers {
            MarkerName::Reserved => MarkerStyle::Reserved,
            MarkerName::Symbols => MarkerStyle::Symbols,
        };
        options
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    if let Device::Cuda(_) = arguments.device {
        return Err(
            "training runs on the CPU only; the model it writes runs on either device".into()
        );
    }
    let mut bad = BadRows::default();
    let bags = read_bags(&arguments.data, arguments.bags)?;
    let examples: Vec<_> =
        bags.filter_map(|bag| bad.keep(bag.and_then(Example::try_from))).collect();
    bad.finish("nothing was trained")?;
    let encoder = hub::encoder_folder(&arguments.encoder)?;

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} steps, {msg}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    let (start, mut seen) = (Instant::now(), 0);
    let show = |progress| match progress {
        Progress::Step { taken, steps, sentences, loss } => {
            seen += sentences;
            bar.set_length(steps as u64);
            bar.set_position(taken as u64);
            bar.set_message(format!("loss {loss:.3}"));
        }
        Progress::Epoch { epoch, loss, validation_auc } => {
            let auc =
                validation_auc.map_or(String::new(), |auc| format!(", validation AUC {auc:.1}"));
            bar.suspend(|| eprintln!("epoch {epoch}: loss {loss:.3}{auc}"));
        }
        _ => {}
    };
    let manifest =
        train(&encoder, &examples, &arguments.out, &arguments.options(), &Cancel::new(), show);
    bar.finish_and_clear();

    let (run, seconds) =
        (manifest?.training.ok_or("no record of the run")?, start.elapsed().as_secs_f64());
    eprintln!(
        "wrote {}: epoch {} of {}, in {seconds:.0} s at {:.1} sentences/s",
        arguments.out.display(),
        run.best_epoch,
        run.epochs,
        seen as f64 / seconds
    );
    Ok(())
}
