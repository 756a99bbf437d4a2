//! What `extract` and `label` share: raw text, and how to find its entities.

use std::path::PathBuf;

use relata::extract::EntityFinder;
use relata::formats::{DocumentLayout, read_documents};
use relata::text::{Document, Notice};

use crate::finder;
use crate::outcome::{BadRows, Outcome, note};

#[derive(clap::Args)]
#[group(id = "raw_text")]
pub struct Arguments {
    /// Text files, plain or .gz, or - for standard input
    #[arg(required = true)]
    text: Vec<PathBuf>,
    /// How a file holds its documents [default: json for .jsonl, otherwise text]
    #[arg(long, value_enum)]
    documents: Option<DocumentLayout>,
    /// Take each document as one sentence
    #[arg(long)]
    pub unsplit: bool,
    #[command(flatten)]
    pub finder: finder::Arguments,
}

impl Arguments {
    fn layout(&self, path: &std::path::Path) -> DocumentLayout {
        self.documents.unwrap_or_else(|| DocumentLayout::of(path))
    }

    /// Files are opened one at a time, since a corpus may have more than a process can hold open.
    pub fn documents(&self) -> impl Iterator<Item = relata::Result<Document>> {
        self.text.iter().flat_map(|path| {
            read_documents(path, self.layout(path))
                .unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        })
    }

    /// For an engine that does not find entities itself: plain text brings none.
    pub fn require(&self, finder: Option<&EntityFinder>) -> Outcome {
        if finder.is_some()
            || self.text.iter().all(|path| self.layout(path) == DocumentLayout::Json)
        {
            return Ok(());
        }
        Err("plain text needs a way to find its entities: --entities FILE, or --ner dslim/bert-base-NER".into())
    }
}

/// A sentence that met a limit is a warning; anything else fails the command.
pub fn report(notice: Notice, bad: &mut BadRows) {
    match notice.is_warning() {
        true => note!("relata: {}", notice.into_error()),
        false => bad.add(notice.into_error()),
    }
}
