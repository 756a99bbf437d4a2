//! The forms in which a person gets suggestions.

use std::io::{self, Write};

use super::{suggestion_table, suggestion_tasks};
use crate::text::Suggestion;

/// How to write suggestions. Once answered, both forms are read as a corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum SuggestionFormat {
    /// A row for each pair, with an empty `relation` to fill in.
    Csv,
    /// A Label Studio task for each pair, with the guess as its prediction.
    LabelStudio,
}

impl SuggestionFormat {
    /// Writes a whole file.
    pub fn write(self, out: &mut impl Write, suggestions: &[Suggestion]) -> io::Result<()> {
        match self {
            Self::Csv => suggestion_table::write(out, suggestions),
            Self::LabelStudio => suggestion_tasks::write(out, suggestions),
        }
    }
}
