//! Reading back the JSON that `predict` prints: a row for each sentence of a prediction.

use serde::Deserialize;
use serde_json::Value;

use super::json::{Offset, id_of, names_of, parse};
use super::row::{Argument, Entries, Origin, Row};
use crate::error::{Result, error};
use crate::text::OffsetMap;

#[derive(Deserialize)]
struct Line {
    /// What stands in the place of a row that could not be scored.
    error: Option<Value>,
    h: Option<Named>,
    t: Option<Named>,
    relation: Option<Value>,
    evidence: Option<Evidence>,
}

#[derive(Deserialize)]
struct Named {
    id: Option<Value>,
}

#[derive(Deserialize)]
struct Evidence {
    sentences: Vec<Sentence>,
}

#[derive(Deserialize)]
struct Sentence {
    id: Option<Value>,
    text: String,
    head: Entity,
    tail: Entity,
    #[serde(default)]
    left_out: bool,
}

#[derive(Deserialize)]
struct Entity {
    pos: [Offset; 2],
    #[serde(rename = "type")]
    kind: Option<String>,
}

pub(super) fn rows(object: &str, origin: &Origin) -> Result<Entries> {
    let Line { error, h, t, relation, evidence } = parse(object)?;
    let sentences = match (evidence, error) {
        (Some(evidence), _) => evidence.sentences,
        (None, Some(_)) => Vec::new(),
        (None, None) => return Err(error!(InvalidInput, "the prediction has no `evidence`")),
    };
    let [head_id, tail_id] = [h, t].map(|named| id_of(named.and_then(|named| named.id)));
    let (head_id, tail_id) = (head_id?, tail_id?);
    let (labels, origin) = (names_of(relation, "relation")?, origin.clone());
    let counted = sentences.into_iter().filter(|sentence| !sentence.left_out);
    Ok(Box::new(counted.map(move |Sentence { id, text, head, tail, .. }| {
        let offsets = OffsetMap::code_points(&text);
        let resolve = |Entity { pos, kind }, id: &Option<String>| -> Result<_> {
            Ok(Argument { kind, id: id.clone(), ..Argument::at(&offsets, pos.map(|at| at.0))? })
        };
        let row = || {
            let arguments = [resolve(head, &head_id)?, resolve(tail, &tail_id)?];
            let row = Row::new(text, arguments, labels.clone(), &origin)?;
            Ok(row.with_id(id_of(id)?).under_review())
        };
        (origin.clone(), row())
    })))
}
