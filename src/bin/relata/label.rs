//! `relata label`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use relata::extract::{LabelOptions, Labelled, label, link_names};
use relata::formats::{read_names, read_triples, write_row_json};
use relata::{Cancel, Device, Error};

use crate::{BadRows, Outcome, text};

#[derive(clap::Args)]
pub struct Arguments {
    /// Known facts: CSV or TSV of head, relation and tail
    #[arg(long, value_name = "FILE")]
    kb: PathBuf,
    #[command(flatten)]
    text: text::Arguments,
    /// Write train.jsonl and test.jsonl here, with no entity pair in both [default: print all rows]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The share of the pairs that go to test.jsonl
    #[arg(long, value_name = "SHARE", requires = "out", default_value_t = LabelOptions::default().test_share)]
    test_share: f32,
    /// NA pairs to sample for each pair in the knowledge base
    #[arg(long, value_name = "RATIO", default_value_t = LabelOptions::default().negatives)]
    negatives: f32,
    /// Decides the sample and the split
    #[arg(long, value_name = "N", default_value_t = LabelOptions::default().seed)]
    seed: u64,
    /// Where --ner runs: auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t)]
    device: Device,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let paths = arguments
        .out
        .as_ref()
        .map(|folder| ["train.jsonl", "test.jsonl"].map(|name| folder.join(name)));
    if let Some(taken) = paths.iter().flatten().find(|path| path.exists()) {
        return Err(
            format!("{} exists; remove it or choose another folder", taken.display()).into()
        );
    }
    let mut triples = read_triples(&arguments.kb)?;
    let listed = arguments.text.entities.as_deref().map(read_names).transpose()?;
    let finder = arguments
        .text
        .finder(&link_names(&mut triples, listed.unwrap_or_default()), arguments.device)?;
    let mut options = LabelOptions::default();
    (options.negatives, options.test_share) = (arguments.negatives, arguments.test_share);
    (options.seed, options.unsplit) = (arguments.seed, arguments.text.unsplit);

    let mut bad = BadRows::default();
    let report = |notice| text::report(notice, &mut bad);
    let bags = label(
        &triples,
        finder.as_ref(),
        arguments.text.documents(),
        &options,
        &Cancel::new(),
        report,
    )?;
    match arguments.out.as_ref().zip(paths) {
        None => write(io::stdout().lock(), bags.iter(), "standard output")?,
        Some((folder, paths)) => {
            fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
            for (path, test) in paths.iter().zip([false, true]) {
                let side = bags.iter().filter(|bag| bag.test == test);
                File::create_new(path)
                    .and_then(|file| write(file, side, path.display()))
                    .map_err(|cause| Error::io(path, cause))?;
            }
        }
    }
    bad.finish("the rest of the text was labelled")
}

fn write<'a>(
    out: impl Write,
    bags: impl Iterator<Item = &'a Labelled>,
    name: impl std::fmt::Display,
) -> io::Result<()> {
    let (mut out, mut pairs, mut rows) = (BufWriter::new(out), 0, 0);
    for bag in bags {
        for (label, instance) in
            bag.labels.iter().flat_map(|label| bag.instances.iter().map(move |one| (label, one)))
        {
            write_row_json(&mut out, instance, &bag.ids, label)?;
            rows += 1;
        }
        pairs += 1;
    }
    out.flush()?;
    eprintln!("{name}: {rows} rows about {pairs} entity pairs");
    Ok(())
}
