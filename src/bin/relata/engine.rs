//! The arguments that choose an engine.

use std::path::PathBuf;

use relata::{Acceptance, DEFAULT_SURE, Device, Engine, OpenOptions};

#[derive(clap::Args)]
#[group(id = "engine")]
pub struct Arguments {
    /// An index file or a model folder
    pub model: PathBuf,
    /// An index to put in front of the model: it answers what it is sure of
    #[arg(long, value_name = "FILE")]
    pub index: Option<PathBuf>,
    /// The score from which that index answers; 1 leaves it only its corrections
    #[arg(long, value_name = "SCORE", requires = "index", default_value_t = DEFAULT_SURE)]
    sure: f32,
    /// Accept relations from this score [default: the fitted thresholds, or 0.5]
    #[arg(long, value_name = "SCORE")]
    threshold: Option<f32>,
    /// Accept relations from the score that reached this precision, 0 to 1, on validation data
    #[arg(long, value_name = "SHARE", conflicts_with = "threshold")]
    precision: Option<f32>,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t)]
    pub device: Device,
    /// On the CPU, multiply in 8 bits: two to four times as fast, and scores move a little
    #[arg(long)]
    int8: bool,
    /// Score a bag by its tree alone, as the paper does; neutral sentences can then outvote a fact
    #[arg(long)]
    paper_scores: bool,
}

impl Arguments {
    pub fn open(&self) -> relata::Result<Engine> {
        let mut options = OpenOptions::from(self.device);
        options.int8 = self.int8;
        options.paper_scores = self.paper_scores;
        let mut engine = Engine::open(&self.model, options)?;
        if let Some(index) = &self.index {
            engine = Engine::cascade(&Engine::open(index, self.device)?, &engine, self.sure)?;
        }
        let asked =
            self.threshold.map(Acceptance::Threshold).or(self.precision.map(Acceptance::Precision));
        engine.accepting(asked.unwrap_or_default())
    }
}
