//! A sentence of a document, with its entities.

use std::sync::Arc;

use crate::error::Error;
use crate::text::{DocumentId, EntityMention, Location, Notice, Span, default_id};

pub(super) struct Sentence {
    pub document: DocumentId,
    pub text: Arc<str>,
    /// Where it starts in its document, in bytes and in code points.
    pub start: (usize, usize),
    /// In text order, with spans into `text`.
    pub mentions: Vec<Mention>,
    /// Whether its entities were given or looked for, so that it has no others.
    pub searched: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mention {
    pub span: Span,
    pub id: Arc<str>,
    pub kind: Option<Arc<str>>,
}

impl Sentence {
    /// Where a span of the sentence stands in its document.
    pub fn locate(&self, span: Span) -> Location {
        let first = self.start.1 + self.text[..span.start].chars().count();
        Location {
            bytes: (self.start.0 + span.start..self.start.0 + span.end).into(),
            code_points: first..first + self.text[span.range()].chars().count(),
        }
    }

    pub fn location(&self) -> Location {
        self.locate((0..self.text.len()).into())
    }

    pub fn notice(&self, error: Error) -> Notice {
        Notice { document: self.document.clone(), sentence: Some(self.location()), error }
    }

    /// With spans into the whole document.
    pub fn mentions_in_document(&self) -> impl Iterator<Item = EntityMention> {
        self.mentions.iter().map(|Mention { span, id, kind }| EntityMention {
            span: (self.start.0 + span.start..self.start.0 + span.end).into(),
            id: Some(Arc::clone(id)),
            kind: kind.clone(),
        })
    }

    pub fn set_mentions(&mut self, found: impl IntoIterator<Item = EntityMention>) {
        let mention = |EntityMention { span, id, kind }| Mention {
            span,
            id: id.unwrap_or_else(|| default_id(&self.text[span.range()]).into()),
            kind,
        };
        self.mentions = found.into_iter().map(mention).collect();
        self.mentions.sort();
        self.mentions.dedup();
    }
}
