//! What `extract` and `label` share: raw text, and how to find its entities.

use std::path::PathBuf;

use relata::extract::EntityFinder;
use relata::formats::{DocumentLayout, in_bursts, read_documents};
use relata::text::{Document, Notice};

use crate::finder;
use crate::outcome::{BadRows, Outcome, note};
use crate::sheets::process::is_parquet;

/// A document, or a part of a long one.
type Part = relata::Result<Document>;

#[derive(clap::Args)]
#[group(id = "raw_text")]
pub struct Arguments {
    /// Text files, plain or .gz, or - for standard input
    #[arg(required = true)]
    text: Vec<PathBuf>,
    /// How a file holds its documents [default: json for .jsonl, or JSON on standard input; table for .csv with the column text; otherwise text]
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

    /// Takes away the files that are `no_text`, unless --documents says how to read them.
    pub fn take_files(&mut self, no_text: impl Fn(&std::path::Path) -> bool) -> Vec<PathBuf> {
        self.text.extract_if(.., |path| self.documents.is_none() && no_text(path)).collect()
    }

    fn inputs(&self) -> Vec<(PathBuf, DocumentLayout)> {
        self.text.iter().map(|path| (path.clone(), self.layout(path))).collect()
    }

    pub fn documents(&self) -> impl Iterator<Item = Part> {
        read(self.inputs())
    }

    /// Gives `answer` all the documents that have come, whenever the input pauses between two.
    pub fn answer_at_pauses(
        &self,
        answer: impl FnMut(&mut dyn Iterator<Item = Part>) -> Outcome,
    ) -> Outcome {
        let inputs = self.inputs();
        let ends_document = |part: &Part| !part.as_ref().is_ok_and(|part| part.continues);
        in_bursts(&self.text, || Ok(read(inputs)), ends_document, answer)
    }

    /// For an engine that does not find entities itself: plain text brings none.
    pub fn require(&self, finder: Option<&EntityFinder>) -> Outcome {
        if finder.is_some()
            || self.text.iter().all(|path| {
                matches!(self.layout(path), DocumentLayout::Json | DocumentLayout::ByContent)
                    || is_parquet(path)
            })
        {
            return Ok(());
        }
        Err("plain text needs a way to find its entities: --entities FILE, or --ner dslim/bert-base-NER".into())
    }
}

/// Files are opened one at a time, since a corpus may have more than a process can hold open.
fn read(inputs: Vec<(PathBuf, DocumentLayout)>) -> impl Iterator<Item = Part> {
    inputs.into_iter().flat_map(|(path, layout)| {
        read_documents(&path, layout).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
    })
}

/// A sentence that met a limit is a warning; anything else fails the command.
pub fn report(notice: Notice, bad: &mut BadRows) {
    match notice.is_warning() {
        true => note!("relata: {}", notice.into_error()),
        false => bad.add(notice.into_error()),
    }
}
