//! The arguments that choose an engine.

use std::path::PathBuf;

use relata::{Acceptance, DEFAULT_SURE, Device, Engine, OpenOptions};

#[derive(clap::Args)]
#[group(id = "engine")]
pub struct Arguments {
    /// An index file, a model folder, or english for the ready model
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
    /// Keep only these relations; `relata info MODEL` lists them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    relations: Vec<String>,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t)]
    pub device: Device,
    /// On the CPU, multiply in 8 bits, even if the model did not pass its int8 check
    #[arg(long)]
    int8: bool,
    /// On the CPU, multiply in 32-bit floats: two to four times as slow as int8
    #[arg(long, conflicts_with = "int8")]
    f32: bool,
    /// Score a bag by its tree alone, as the paper does; neutral sentences can then outvote a fact
    #[arg(long)]
    paper_scores: bool,
}

impl Arguments {
    pub fn options(&self) -> OpenOptions {
        let mut options = OpenOptions::from(self.device);
        (options.int8, options.f32) = (self.int8, self.f32);
        options.paper_scores = self.paper_scores;
        options
    }

    pub fn open(&self) -> relata::Result<Engine> {
        let mut engine = Engine::open(&self.model, self.options())?;
        if let Some(index) = &self.index {
            engine = Engine::cascade(&Engine::open(index, self.device)?, &engine, self.sure)?;
        }
        let asked =
            self.threshold.map(Acceptance::Threshold).or(self.precision.map(Acceptance::Precision));
        keeping(engine.accepting(asked.unwrap_or_default())?, &self.relations)
    }
}

/// With the relations of --relations, or with all if there are none.
pub fn keeping(engine: Engine, relations: &[String]) -> relata::Result<Engine> {
    // The comma of SemEval's `R(e1,e2)` separates nothing.
    let whole = relations.chunk_by(|before, _| before.ends_with("(e1") || before.ends_with("(e2"));
    let names = Vec::from_iter(whole.map(|parts| parts.join(",")));
    if names.is_empty() { Ok(engine) } else { engine.keeping(&names) }
}
