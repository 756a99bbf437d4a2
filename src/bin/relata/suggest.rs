//! `relata suggest`.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use relata::extract::Suggester;
use relata::formats::{DocumentLayout, SuggestionFormat, label_studio_config, read_rows};
use relata::{Cancel, Engine, Error, ErrorKind};

use crate::outcome::{BadRows, Outcome, note};
use crate::{engine, text};

/// How far into a JSON file its first marked pair may be.
const PROBED_ROWS: usize = 30;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    engine: engine::Arguments,
    #[command(flatten)]
    text: text::Arguments,
    /// Read every file as a corpus of marked pairs [default: those that look like one, but no stream]
    #[arg(long, conflicts_with_all = ["documents", "unsplit", "entities", "ner"])]
    pairs: bool,
    /// How many pairs to suggest
    #[arg(long, value_name = "N", default_value = "100")]
    count: NonZeroUsize,
    /// How to print them
    #[arg(long, value_enum, default_value_t = SuggestionFormat::Csv)]
    format: SuggestionFormat,
    /// Also write the labelling configuration that a Label Studio project needs for them
    #[arg(long, value_name = "FILE.xml")]
    label_config: Option<PathBuf>,
}

pub fn run(mut arguments: Arguments) -> Outcome {
    let (engine, cancel) = (open(&arguments.engine)?, Cancel::new());
    let corpora = arguments.text.take_files(|path| arguments.pairs || looks_like_corpus(path));
    let text = &arguments.text;
    let finder = text.finder.open(&text.finder.names()?, arguments.engine.options())?;
    if !engine.finds_entities() {
        text.require(finder.as_ref())?;
    }

    let mut suggester = Suggester::new(&engine, arguments.count.get(), &cancel)?;
    let mut bad = BadRows::default();
    for path in &corpora {
        suggester.add_rows(read_rows(path)?, |error| bad.add(error))?;
    }
    let report = |notice| text::report(notice, &mut bad);
    suggester.add_documents(text.documents(), finder.as_ref(), text.unsplit, report)?;
    let suggestions = suggester.finish()?;

    if let Some(path) = &arguments.label_config {
        fs::write(path, config(&engine)?).map_err(|cause| Error::io(path, cause))?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    arguments.format.write(&mut out, &suggestions)?;
    out.flush()?;
    if suggestions.len() < arguments.count.get() {
        note!("suggested {}: the text has no other new pairs", suggestions.len());
    }
    bad.finish("the rest of the text was read")
}

fn open(arguments: &engine::Arguments) -> Outcome<Engine> {
    arguments.open().map_err(|error| {
        let index = arguments.index.as_ref().unwrap_or(&arguments.model);
        if error.kind() != ErrorKind::Io || index.exists() {
            return error.into();
        }
        format!("{error}. To start with an empty index: relata index --out {}", index.display())
            .into()
    })
}

/// A stream cannot be read twice, so it is not looked into.
fn looks_like_corpus(path: &Path) -> bool {
    // JSON documents that bring their entities have some of the fields of an annotated corpus.
    let is_json = DocumentLayout::of(path) == DocumentLayout::Json;
    (path.is_file() || path.is_dir())
        && read_rows(path)
            .is_ok_and(|rows| !is_json || rows.take(PROBED_ROWS).any(|row| row.is_ok()))
}

fn config(engine: &Engine) -> Outcome<String> {
    let labels = engine.labels()?;
    let negative = labels.negative_name();
    let is_offered = |name: &&String| Some(name.as_str()) != negative && engine.keeps(name);
    Ok(label_studio_config(&Vec::from_iter(labels.names().iter().filter(is_offered)), negative))
}
