//! One row of a corpus, whatever the file's format.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::exported::{IndexSetup, Stored};
use super::missing::is_missing_label;
use crate::error::{Result, ensure};
use crate::text::{Entity, Instance, OffsetMap, Span, default_id};

/// What a reader yields: each row, or the reason why there is none, with its place.
pub(super) type Entries<T = Row> = Box<dyn Iterator<Item = (Origin, Result<T>)> + Send>;

/// An instance, and all else that its file says about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// What an engine sees.
    pub instance: Instance,
    /// The rest.
    pub source: Source,
}

impl Row {
    pub(super) fn new(
        text: String,
        [head, tail]: [Argument; 2],
        labels: Vec<String>,
        origin: &Origin,
    ) -> Result<Self> {
        let entity = |Argument { span, kind, .. }: &Argument| Entity {
            span: *span,
            kind: kind.as_deref().and_then(unless_blank),
        };
        let instance = Instance::new(text, entity(&head), entity(&tail))?;
        let [head, tail] = [head, tail].map(|Argument { span, pos, id, .. }| {
            let name = instance.text()[span.range()].to_owned();
            Mention { id: id.unwrap_or_else(|| default_id(&name)), name, pos }
        });
        let labels = labels.iter().filter(|label| !is_missing_label(label));
        // Two spellings of one accent must not make two relations.
        let labels = labels.map(|label| label.nfc().collect()).collect();
        let source = Source {
            id: None,
            head,
            tail,
            labels,
            representative: false,
            origin: origin.clone(),
            unanswered: false,
            stored: None,
        };
        Ok(Self { instance, source })
    }

    pub(super) fn with_id(mut self, id: Option<String>) -> Self {
        self.source.id = id;
        self
    }

    /// Says that relata wrote the row for a person to check, who may leave it without a label.
    pub(super) fn under_review(mut self) -> Self {
        self.source.unanswered = self.source.labels.is_empty();
        self
    }
}

/// A head or a tail, as a reader has found it.
#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub span: Span,
    /// The same stretch in the file's own unit.
    pub pos: [usize; 2],
    pub kind: Option<String>,
    pub id: Option<String>,
}

impl Argument {
    fn new(span: Span, pos: [usize; 2]) -> Self {
        Self { span, pos, kind: None, id: None }
    }

    pub fn at(offsets: &OffsetMap, pos: [usize; 2]) -> Result<Self> {
        Ok(Self::new(offsets.span(pos[0]..pos[1])?, pos))
    }

    /// For formats without offsets, whose positions are given in code points.
    pub fn at_bytes(text: &str, span: Span) -> Self {
        Self::new(span, [span.start, span.end].map(|edge| text[..edge].chars().count()))
    }
}

/// The trimmed text, if there is any.
pub(super) fn unless_blank(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// What a file says about an instance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// The row's own id, if it has one. Rows made by pairing a text's entities have none.
    pub id: Option<String>,
    /// The head, in the file's terms.
    pub head: Mention,
    /// The tail, in the file's terms.
    pub tail: Mention,
    /// The true relations; empty in unlabelled data.
    pub labels: Vec<String>,
    /// Whether the row says that it and its like are a fair sample of the pairs that extraction asks
    /// about, labelled by a knowledge base.
    pub representative: bool,
    /// Where the row stands.
    pub origin: Origin,
    /// Whether it is from `suggest`, `predict` or `extract`, and has no label. Such a row was not
    /// checked, which is no error: it is not learnt from.
    pub unanswered: bool,
    /// If it is from `export`.
    pub(crate) stored: Option<Box<Stored>>,
}

impl Source {
    /// The settings and thresholds of the index that it was exported from. Only the first row of an
    /// export has them, and only if they are not the defaults.
    pub fn index_setup(&self) -> Option<&IndexSetup> {
        self.stored.as_ref()?.setup.as_ref()
    }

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
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Origin {
    /// The file as the user named it.
    pub file: Arc<str>,
    /// Counted from 1. It is 0 for an item in memory, which `file` then names.
    pub line: usize,
}

impl Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => formatter.write_str(&self.file),
            line => write!(formatter, "{}:{line}", self.file),
        }
    }
}
