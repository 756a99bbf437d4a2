//! What `predict` and `eval` share: an engine and a file to score with it.

use std::path::PathBuf;

use crate::engine;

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
