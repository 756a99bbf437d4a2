//! SpERT's JSON, in which CoNLL04 comes: a sentence, its entities and its true relations.

use serde::Deserialize;

use super::annotations::{Annotations, NEGATIVE};
use super::json::{Offset, parse};
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use super::treebank::restore_brackets;
use crate::error::Result;
use crate::text::OffsetMap;

#[derive(Deserialize)]
struct Sentence {
    tokens: Vec<String>,
    entities: Vec<Entity>,
    /// Absent in unlabelled data.
    relations: Option<Vec<Relation>>,
}

#[derive(Deserialize)]
struct Entity {
    #[serde(rename = "type")]
    kind: Option<String>,
    start: Offset,
    end: Offset,
}

/// `head` and `tail` are positions in the list of entities.
#[derive(Deserialize)]
struct Relation {
    #[serde(rename = "type")]
    label: String,
    head: Offset,
    tail: Offset,
}

pub(super) fn records<T: Record>(object: &str, origin: &Origin) -> Result<Entries<T>> {
    let Sentence { tokens, entities, relations } = parse(object)?;
    let tokens = restore_brackets(&tokens);
    let (mut annotations, offsets) = (Annotations::default(), OffsetMap::words(&tokens));
    for (position, Entity { kind, start, end }) in entities.into_iter().enumerate() {
        let found = Argument::at(&offsets, [start.0, end.0]);
        let entity = found.map(|found| Argument { kind, ..found });
        annotations.add_entity(origin, &position.to_string(), entity);
    }
    for Relation { label, head, tail } in relations.iter().flatten() {
        annotations.add_relation(origin, [&head.0.to_string(), &tail.0.to_string()], &[label]);
    }
    Ok(T::of_text(
        annotations.of_sentence(tokens.join(" "), relations.map(|_| NEGATIVE), origin).tokenised(),
    ))
}
