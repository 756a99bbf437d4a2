//! `relata compact`.

use std::path::PathBuf;

use relata::formats::read_texts;
use relata::model::{Compacted, compact};

use crate::outcome::{BadRows, Outcome, note};

/// More than a check reads.
const TEXTS: usize = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model folder
    model: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Corpus files to try the result on [default: built-in English sentences]
    #[arg(long, value_name = "DATA", num_args = 1..)]
    check: Vec<PathBuf>,
}

pub fn run(Arguments { model, out, check }: &Arguments) -> Outcome {
    let (mut files, mut bad) = (Vec::new(), BadRows::default());
    for path in check {
        let texts = read_texts(path)?.filter_map(|text| bad.keep(text));
        files.push(Vec::from_iter(texts.take(TEXTS)));
    }
    // The files take turns, since only the first texts are tried.
    let turns = (0..TEXTS).flat_map(|at| files.iter().filter_map(move |texts| texts.get(at)));
    let texts = Vec::from_iter(turns.cloned());
    if texts.is_empty() && !check.is_empty() {
        return Err("--check has no text to try the model on".into());
    }
    let Compacted { bytes, changed, int8, .. } = compact(model, &texts, out)?;
    note!("wrote {}: {:.1} MB", out.display(), bytes as f64 / 1e6);
    match changed < 1.0 {
        true => note!("rounding the weights changed {:.1}% of the facts", 100.0 * changed),
        false => note!("the two models have no fact in common here; give your own data to --check"),
    }
    note!("int8 {int8}");
    bad.finish("the model was tried on the rest")
}
