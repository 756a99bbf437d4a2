//! `relata export`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use relata::index::{Access, Index};

use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// An index file
    index: PathBuf,
}

pub fn run(Arguments { index }: &Arguments) -> Outcome {
    if index.is_dir() {
        return Err(format!("{} is a folder; only an index holds examples", index.display()).into());
    }
    let index = Index::open(index, Access::ReadOnly)?;
    let mut out = BufWriter::new(io::stdout().lock());
    for row in relata::export(&index)? {
        row?.write(&mut out)?;
    }
    Ok(out.flush()?)
}
