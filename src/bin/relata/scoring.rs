//! What `predict` and `eval` share: an engine and a file to score with it.

use std::path::PathBuf;

use relata::formats::{Bag, read_bags};
use relata::{Cancel, Device, Engine, Prediction};

use crate::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// An index file or a model folder
    pub model: PathBuf,
    /// OpenNRE JSON lines, plain or .gz, or - for standard input
    pub data: PathBuf,
    /// Score all rows about one entity pair together
    #[arg(long)]
    bags: bool,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t)]
    device: Device,
}

impl Arguments {
    /// Gives `take` each bag with its prediction, or the error in its place, in the file's order.
    pub fn score(
        &self,
        mut take: impl FnMut(relata::Result<(Bag, Prediction)>) -> Outcome,
    ) -> Outcome {
        let bags = read_bags(std::slice::from_ref(&self.data), self.bags)?;
        let engine = Engine::open(&self.model, self.device)?;
        for batch in engine.score_stream(bags, &Cancel::new()) {
            batch?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }
}
