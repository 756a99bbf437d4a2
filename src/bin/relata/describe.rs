//! `relata describe`.

use std::path::PathBuf;

use relata::formats::{read_descriptions, read_labelled_bags};
use relata::train::Example;
use relata::{Cancel, Device, describe};

use crate::hub;
use crate::outcome::{BadRows, Outcome, note};

#[derive(clap::Args)]
pub struct Arguments {
    /// CSV or TSV of relation and description, and optionally head_type, tail_type and symmetric
    relations: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// An entailment model: a folder, or a name on Hugging Face
    #[arg(long, value_name = "NAME_OR_DIR", default_value = "cross-encoder/nli-MiniLM2-L6-H768")]
    encoder: String,
    /// Fit the thresholds on labelled data
    #[arg(long, value_name = "DATA")]
    fit: Option<PathBuf>,
    /// Fit them on bags, for use with --bags
    #[arg(long, requires = "fit")]
    bags: bool,
    /// Where --fit runs: auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t)]
    device: Device,
}

pub fn run(Arguments { relations, out, encoder, fit, bags, device }: &Arguments) -> Outcome {
    let (descriptions, mut bad) = (read_descriptions(relations)?, BadRows::default());
    let rows = fit.as_ref().map(|path| read_labelled_bags(&[path], *bags)).transpose()?;
    let examples: Option<Vec<_>> =
        rows.map(|rows| rows.filter_map(|bag| bad.keep(bag.and_then(Example::try_from))).collect());
    let checkpoint = hub::encoder_folder(encoder)?;
    describe(&checkpoint, &descriptions, examples.as_deref(), out, *device, &Cancel::new())?;
    note!("wrote {}, with {} descriptions", out.display(), descriptions.len());
    bad.finish("the thresholds were fitted on the rest")
}
