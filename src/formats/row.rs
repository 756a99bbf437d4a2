//! One row of a corpus, whatever the file's format.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::Serialize;

use crate::error::{Result, ensure};
use crate::text::Instance;

/// An instance, and all else that its file says about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// What an engine sees.
    pub instance: Instance,
    /// The rest.
    pub source: Source,
}

/// What a file says about an instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The row's own id, if it has one.
    pub id: Option<String>,
    /// The head, in the file's terms.
    pub head: Mention,
    /// The tail, in the file's terms.
    pub tail: Mention,
    /// The true relations; empty in unlabelled data.
    pub labels: Vec<String>,
    /// Where the row stands.
    pub origin: Origin,
}

impl Source {
    /// The true relations, for uses that cannot do without them.
    pub fn required_labels(&self) -> Result<&[String]> {
        ensure!(
            !self.labels.is_empty(),
            InvalidInput,
            "{}: the row has no `relation`",
            self.origin
        );
        Ok(&self.labels)
    }
}

/// An entity as its file gave it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mention {
    /// What identifies the entity across rows; by default its text.
    pub id: String,
    /// The text that its span covers.
    pub name: String,
    /// Its span in the file's own unit.
    pub pos: [usize; 2],
}

/// A file and a line in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The file as the user named it.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: usize,
}

impl Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}
