//! What `predict` and `eval` share: an engine and a file to score with it.

use std::path::PathBuf;

use relata::formats::{Bag, read_bags};
use relata::{Cancel, Prediction};

use crate::engine;
use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub engine: engine::Arguments,
    /// A corpus file, plain or gzipped, or - for standard input
    pub data: PathBuf,
    /// Score all rows about one entity pair together
    #[arg(long)]
    pub bags: bool,
}

impl Arguments {
    /// Gives `take` each bag with its prediction, or the error in its place, in the file's order.
    pub fn score(
        &self,
        mut take: impl FnMut(relata::Result<(Bag, Prediction)>) -> Outcome,
    ) -> Outcome {
        let bags = read_bags(std::slice::from_ref(&self.data), self.bags)?;
        let engine = self.engine.open()?;
        for batch in engine.score_stream(bags, &Cancel::new()) {
            batch?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }
}
