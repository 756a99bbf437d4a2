//! `relata annotate`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use relata::Cancel;
use relata::formats::{DocumentLayout, read_documents, write_annotated_text};
use relata::text::Document;

use crate::engine;
use crate::outcome::{BadRows, Outcome};

/// Documents that go through the model together.
const BATCH: usize = 64;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    engine: engine::Arguments,
    /// Text files, plain or .gz, or - for standard input
    #[arg(required = true)]
    text: Vec<PathBuf>,
    /// How a file holds its documents [default: json for .jsonl, otherwise text]
    #[arg(long, value_enum)]
    documents: Option<DocumentLayout>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (engine, cancel) = (arguments.engine.open()?, Cancel::new());
    let (mut out, mut bad) = (BufWriter::new(io::stdout().lock()), BadRows::default());
    for path in &arguments.text {
        let mut parts =
            read_documents(path, arguments.documents.unwrap_or(DocumentLayout::of(path)))?;
        let mut documents =
            std::iter::from_fn(|| Some(whole(parts.next()?, &mut parts))).peekable();
        while documents.peek().is_some() {
            let batch =
                Vec::from_iter(documents.by_ref().take(BATCH).filter_map(|one| bad.keep(one)));
            for text in
                engine.annotate(&batch, &cancel)?.into_iter().filter_map(|one| bad.keep(one))
            {
                write_annotated_text(&mut out, &text)?;
            }
        }
    }
    out.flush()?;
    bad.finish("the rest of the text was annotated")
}

/// A plain file comes in parts.
fn whole(
    first: relata::Result<Document>,
    rest: &mut impl Iterator<Item = relata::Result<Document>>,
) -> relata::Result<Document> {
    let mut document = first?;
    while document.continues
        && let Some(part) = rest.next().transpose()?
    {
        document.text += &part.text;
        document.continues = part.continues;
    }
    Ok(document)
}
