//! What a corpus can be read as: rows with one pair each, or whole annotated texts.

use std::collections::BTreeMap;
use std::iter::once;

use super::annotations::Annotated;
use super::labelled::{answered, keep_standing_labels};
use super::row::{Entries, Row, Source};
use crate::error::{Result, error};
use crate::text::{AnnotatedText, EntityMention};

pub(super) trait Record: Sized + Send + 'static {
    fn of_row(row: Row) -> Self;

    fn of_text(text: Annotated) -> Entries<Self>;

    fn of_rows(rows: Entries) -> Entries<Self> {
        Box::new(rows.map(|(origin, row)| (origin, row.map(Self::of_row))))
    }

    /// Refuses a format that marks entities and no relations, if that is of no use.
    fn takes_entities_alone() -> Result<()>;
}

impl Record for Row {
    fn of_row(row: Row) -> Self {
        row
    }

    fn of_text(text: Annotated) -> Entries {
        text.rows()
    }

    fn takes_entities_alone() -> Result<()> {
        Err(error!(
            InvalidInput,
            "CoNLL columns mark entities and no relations, so they serve only `train --joint` and \
             `eval --facts`"
        ))
    }
}

impl Record for AnnotatedText {
    /// A row speaks of its two entities and their pair, and of nothing else in its text.
    fn of_row(Row { instance, source: Source { head, tail, labels, origin, .. } }: Row) -> Self {
        let mentions =
            [(instance.head(), head.id), (instance.tail(), tail.id)].map(|(entity, id)| {
                EntityMention {
                    span: entity.span,
                    id: Some(id.into()),
                    kind: entity.kind.as_deref().map(Into::into),
                }
            });
        let relation = (!labels.is_empty()).then(|| ([0, 1], labels.into_iter().collect()));
        Self {
            name: origin.to_string(),
            text: instance.text().to_owned(),
            is_sentence: true,
            mentions: mentions.into(),
            relations: BTreeMap::from_iter(relation),
            ..Self::default()
        }
    }

    fn of_rows(rows: Entries) -> Entries<Self> {
        let rows = answered(rows, |(_, row)| Some(&row.as_ref().ok()?.source));
        Box::new(rows.filter_map(|(origin, mut row)| {
            keep_standing_labels(row.as_mut().ok().map(|row| &mut row.source))
                .then(|| (origin, row.map(Self::of_row)))
        }))
    }

    fn of_text(text: Annotated) -> Entries<Self> {
        let origin = text.origin.clone();
        let (problems, text) = text.whole();
        let problems = problems.into_iter().map(|(origin, error)| (origin, Err(error)));
        Box::new(problems.chain(once((origin, Ok(text)))))
    }

    fn takes_entities_alone() -> Result<()> {
        Ok(())
    }
}
