//! `relata label`.

use std::fs::{self, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use relata::extract::{KnowledgeBase, LabelOptions, Labelled};
use relata::formats::{
    write_model_labelled_row_json, write_representative_row_json, write_row_json,
};
use relata::{Cancel, Device, Error};
use tempfile::TempPath;

use crate::outcome::{BadRows, Outcome, note};
use crate::{teacher, text};

#[derive(clap::Args)]
pub struct Arguments {
    /// Known facts: CSV or TSV of head, relation and tail, or N-Triples
    #[arg(long, value_name = "FILE", required_unless_present = "engine")]
    kb: Option<PathBuf>,
    #[command(flatten)]
    teacher: teacher::Arguments,
    #[command(flatten)]
    text: text::Arguments,
    /// Write train.jsonl and test.jsonl here, with no entity pair in both [default: print all rows]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The share of the pairs that go to test.jsonl
    #[arg(long, value_name = "SHARE", requires = "out", default_value_t = LabelOptions::default().test_share)]
    test_share: f32,
    /// Train on only this many NA pairs for each pair in the knowledge base [default: all]
    #[arg(long, value_name = "RATIO")]
    negatives: Option<f32>,
    /// Decides the sample and the split
    #[arg(long, value_name = "N", default_value_t = LabelOptions::default().seed)]
    seed: u64,
    /// Where --ner and --engine run: auto, cpu, cuda or cuda:N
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
    let mut options = LabelOptions::default();
    options.negatives = arguments.negatives.unwrap_or(options.negatives);
    options.test_share = if paths.is_some() { arguments.test_share } else { 0.0 };
    (options.seed, options.unsplit) = (arguments.seed, arguments.text.unsplit);

    let Arguments { kb, teacher, text, out, device, .. } = arguments;
    let (mut bad, by_model) = (BadRows::default(), teacher.engine.is_some());
    let bags = match (kb, &teacher.engine) {
        (_, Some(engine)) => {
            teacher.label(engine, text, (&options, *device), out.as_deref(), &mut bad)?
        }
        (Some(kb), _) => from_knowledge_base(kb, arguments, &options, &mut bad)?,
        (None, None) => unreachable!("clap requires one of the two"),
    };
    match out.as_ref().zip(paths) {
        None => note!("standard output: {}", write(io::stdout().lock(), bags.iter(), by_model)?),
        Some((folder, paths)) => {
            write_split(folder, &paths, &bags, by_model)?;
            teacher.journal(folder).map_or(Ok(()), fs::remove_file)?;
        }
    }
    bad.finish("the rest of the text was labelled")
}

fn from_knowledge_base(
    path: &Path,
    Arguments { text, teacher, device, .. }: &Arguments,
    options: &LabelOptions,
    bad: &mut BadRows,
) -> Outcome<Vec<Labelled>> {
    let known = KnowledgeBase::read(path, text.finder.names()?)?;
    let entities = known.entities();
    if entities.is_empty() {
        return Err(format!("{} holds no facts", path.display()).into());
    }
    let finder = text.finder.open(&entities, teacher.options(*device))?;
    text.require(finder.as_ref())?;
    let report = |notice| text::report(notice, bad);
    Ok(known.label(finder.as_ref(), text.documents(), options, &Cancel::new(), report)?)
}

/// Both files appear whole, or neither does.
fn write_split(
    folder: &Path,
    paths: &[PathBuf; 2],
    bags: &[Labelled],
    by_model: bool,
) -> relata::Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
    let [train_path, test_path] = paths;
    let draft = |path: &Path, test: bool| {
        let side = bags.iter().filter(|bag| bag.test == test);
        write_draft(folder, side, by_model).map_err(|cause| Error::io(path, cause))
    };
    let publish = |draft: TempPath, path: &Path| {
        draft.persist_noclobber(path).map_err(|refusal| Error::io(path, refusal.error))
    };
    let (train, train_size) = draft(train_path, false)?;
    let (test, test_size) = draft(test_path, true)?;
    publish(train, train_path)?;
    publish(test, test_path).inspect_err(|_| drop(fs::remove_file(train_path)))?;
    note!("{}: {train_size}\n{}: {test_size}", train_path.display(), test_path.display());
    Ok(())
}

fn write_draft<'a>(
    folder: &Path,
    bags: impl Iterator<Item = &'a Labelled>,
    by_model: bool,
) -> io::Result<(TempPath, String)> {
    let mut draft = tempfile::Builder::new();
    let draft =
        draft.prefix(".relata-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    let size = write(draft.as_file(), bags, by_model)?;
    draft.as_file().sync_all()?;
    Ok((draft.into_temp_path(), size))
}

/// Says how much was written.
fn write<'a>(
    out: impl Write,
    bags: impl Iterator<Item = &'a Labelled>,
    by_model: bool,
) -> io::Result<String> {
    let (mut out, mut pairs, mut rows) = (BufWriter::new(out), 0, 0);
    for bag in bags {
        let write_row = match bag.representative {
            _ if by_model => write_model_labelled_row_json,
            true => write_representative_row_json,
            false => write_row_json,
        };
        for (label, instance) in
            bag.labels.iter().flat_map(|label| bag.instances.iter().map(move |one| (label, one)))
        {
            write_row(&mut out, instance, &bag.ids, label)?;
            rows += 1;
        }
        pairs += 1;
    }
    out.flush()?;
    Ok(format!("{rows} rows about {pairs} entity pairs"))
}
