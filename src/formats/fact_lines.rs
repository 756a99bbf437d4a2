//! Reading back the JSON that `extract` prints: a row for each sentence of a fact.

use serde::Deserialize;
use serde_json::Value;

use super::json::{Offset, names_of, parse};
use super::row::{Argument, Entries, Origin, Row};
use crate::error::{Result, error};
use crate::text::OffsetMap;

#[derive(Deserialize)]
struct Fact {
    h: Entity,
    t: Entity,
    relation: Option<Value>,
    evidence: Vec<Sentence>,
}

#[derive(Deserialize)]
struct Entity {
    id: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
}

/// Its offsets count from the start of its document.
#[derive(Deserialize)]
struct Sentence {
    text: String,
    pos: [Offset; 2],
    h: [Offset; 2],
    t: [Offset; 2],
}

pub(super) fn rows(object: &str, origin: &Origin) -> Result<Entries> {
    let Fact { h: head, t: tail, relation, evidence } = parse(object)?;
    let (labels, origin) = (names_of(relation, "relation")?, origin.clone());
    Ok(Box::new(evidence.into_iter().map(move |Sentence { text, pos: [first, _], h, t }| {
        let offsets = OffsetMap::code_points(&text);
        let resolve = |Entity { id, kind }: &Entity, pos: [Offset; 2]| {
            let within = |at: Offset| {
                let early = || error!(InvalidInput, "an entity starts before its sentence");
                at.0.checked_sub(first.0).ok_or_else(early)
            };
            let span = offsets.span(within(pos[0])?..within(pos[1])?)?;
            Ok(Argument { span, pos: pos.map(|at| at.0), kind: kind.clone(), id: id.clone() })
        };
        let arguments: Result<_> = resolve(&head, h).and_then(|h| Ok([h, resolve(&tail, t)?]));
        let row = arguments.and_then(|both| Row::new(text, both, labels.clone(), &origin));
        (origin.clone(), row.map(Row::under_review))
    })))
}
