//! Rows and annotated documents that a caller holds in memory, read by the same rules as a file's.

use std::iter::once;

use super::annotations::{Annotated, Annotations, NEGATIVE};
use super::record::Record;
use super::row::{Argument, Entries, Origin, Row, unless_blank};
use crate::error::Result;
use crate::text::{Document, Instance};

/// One that could not be made is a bad row of whatever reads it.
pub(crate) enum Item {
    Row(Result<GivenRow>),
    Document(Result<GivenDocument>),
}

pub(crate) struct GivenRow {
    pub instance: Instance,
    pub labels: Vec<String>,
    /// Of the head and the tail.
    pub entity_ids: [Option<String>; 2],
    pub id: Option<String>,
}

/// A text with all its entities, and all the relations between them.
pub(crate) struct GivenDocument {
    pub document: Document,
    /// The positions of a head and a tail among the mentions, and their label.
    pub relations: Vec<([usize; 2], String)>,
    pub is_sentence: bool,
}

impl Item {
    /// `number` is its position among the caller's items, which errors give.
    pub(super) fn entries<T: Record>(&self, number: usize) -> Entries<T> {
        let kind = if let Self::Row(_) = self { "row" } else { "document" };
        let origin = Origin { file: format!("{kind} {number}").into(), line: 0 };
        let entry = match self {
            Self::Row(Ok(row)) => row.row(&origin).map(T::of_row),
            Self::Document(Ok(document)) => return T::of_text(document.annotated(&origin)),
            Self::Row(Err(error)) | Self::Document(Err(error)) => Err(error.clone()),
        };
        Box::new(once((origin, entry)))
    }
}

impl GivenRow {
    fn row(&self, origin: &Origin) -> Result<Row> {
        let Self { instance, entity_ids: [head_id, tail_id], .. } = self;
        let text = instance.text();
        let arguments =
            [(instance.head(), head_id), (instance.tail(), tail_id)].map(|(one, id)| Argument {
                kind: one.kind.clone(),
                id: id.clone(),
                ..Argument::at_bytes(text, one.span)
            });
        let labels = self.labels.iter().filter_map(|label| unless_blank(label)).collect();
        Ok(Row::new(text.to_owned(), arguments, labels, origin)?.with_id(self.id.clone()))
    }
}

impl GivenDocument {
    fn annotated(&self, origin: &Origin) -> Annotated {
        let (Document { text, mentions, .. }, mut annotations) =
            (&self.document, Annotations::default());
        for (number, mention) in mentions.iter().enumerate() {
            let argument = mention.span.check(text).map(|()| Argument {
                span: mention.span,
                pos: [mention.span.start, mention.span.end],
                kind: mention.kind.as_deref().map(Into::into),
                id: mention.id.as_deref().map(Into::into),
            });
            annotations.add_entity(origin, &number.to_string(), argument);
        }
        for (pair, label) in &self.relations {
            let [head, tail] = pair.map(|mention| mention.to_string());
            annotations.add_relation(origin, [&head, &tail], &[label]);
        }
        match self.is_sentence {
            true => annotations.of_sentence(text.clone(), Some(NEGATIVE), origin),
            false => annotations.of_document(text.clone(), origin),
        }
    }
}
