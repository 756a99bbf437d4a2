//! The arguments that say how to find a text's entities.

use std::path::PathBuf;

use relata::OpenOptions;
use relata::extract::{EntityFinder, NameList};
use relata::formats::{NamedEntity, read_names};
use relata::model::{Recognizer, locate};

use crate::hub;
use crate::outcome::Outcome;

#[derive(clap::Args)]
#[group(id = "finder")]
pub struct Arguments {
    /// The entities to look for: a name a line (.txt), or CSV with name, id, type and aliases
    #[arg(long, value_name = "FILE")]
    entities: Option<PathBuf>,
    /// Match names in any letter case
    #[arg(long)]
    ignore_case: bool,
    /// Find entities with a token classifier or a joint model: english, a folder, or a name on Hugging Face
    #[arg(long, value_name = "NAME_OR_DIR", conflicts_with = "entities")]
    ner: Option<String>,
}

impl Arguments {
    /// Those of --entities.
    pub fn names(&self) -> Outcome<Vec<NamedEntity>> {
        Ok(self.entities.as_deref().map(read_names).transpose()?.unwrap_or_default())
    }

    /// The recogniser if one was asked for, and otherwise `names`.
    pub fn open(
        &self,
        names: &[NamedEntity],
        options: impl Into<OpenOptions>,
    ) -> Outcome<Option<EntityFinder>> {
        Ok(match &self.ner {
            Some(name) => {
                let folder = match locate(name)? {
                    folder if folder.is_dir() => folder,
                    _ => hub::encoder_folder(name)?,
                };
                let options = options.into();
                let recognizer =
                    Recognizer::open_with(folder, options.device, options.arithmetic()?)?;
                Some(EntityFinder::Recognizer(Box::new(recognizer)))
            }
            None if names.is_empty() => None,
            None => Some(EntityFinder::Names(NameList::new(names, self.ignore_case)?)),
        })
    }
}
