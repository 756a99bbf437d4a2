//! What `extract` and `label` share: raw text, and how to find its entities.

use std::path::PathBuf;

use relata::extract::{EntityFinder, NameList};
use relata::formats::{DocumentLayout, NamedEntity, read_documents};
use relata::model::Recognizer;
use relata::text::{Document, Notice};
use relata::{Device, ErrorKind};

use crate::hub;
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
    /// The entities to look for: a name a line (.txt), or CSV with name, id, type and aliases
    #[arg(long, value_name = "FILE")]
    pub entities: Option<PathBuf>,
    /// Match names in any letter case
    #[arg(long)]
    ignore_case: bool,
    /// Find entities with a BERT token classifier: a folder, or a name on Hugging Face
    #[arg(long, value_name = "NAME_OR_DIR", conflicts_with = "entities")]
    ner: Option<String>,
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

    /// The recogniser if one was asked for, and otherwise `names`.
    pub fn finder(&self, names: &[NamedEntity], device: Device) -> Outcome<Option<EntityFinder>> {
        if let Some(name) = &self.ner {
            let recognizer = Recognizer::open(hub::encoder_folder(name)?, device)?;
            Ok(Some(EntityFinder::Recognizer(Box::new(recognizer))))
        } else if !names.is_empty() {
            Ok(Some(EntityFinder::Names(NameList::new(names, self.ignore_case)?)))
        } else if self.text.iter().all(|path| self.layout(path) == DocumentLayout::Json) {
            Ok(None)
        } else {
            Err("plain text needs a way to find its entities: --entities FILE, or --ner dslim/bert-base-NER".into())
        }
    }
}

/// A sentence that met a limit is a warning; anything else fails the command.
pub fn report(Notice { document, sentence, error, .. }: Notice, bad: &mut BadRows) {
    let place = match &sentence {
        Some(sentence) => format!("{}, at character {}", document.name, sentence.code_points.start),
        None => document.name.to_string(),
    };
    let error = if place.is_empty() { error } else { error.within(place) };
    if sentence.is_some() && error.kind() == ErrorKind::Limit {
        note!("relata: {error}");
    } else {
        bad.keep::<()>(Err(error));
    }
}
