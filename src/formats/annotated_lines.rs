//! relata's own annotated documents: a text, its entities, and facts that may be uncertain.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::annotations::Annotations;
use super::json::{Offset, id_of, name_of, parse};
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use crate::error::Result;
use crate::text::{AnnotatedText, Belief, OffsetMap, default_id};

#[derive(Deserialize)]
struct Document {
    text: String,
    entities: Vec<Entity>,
    facts: Vec<Fact>,
    all_entities: Option<bool>,
}

#[derive(Deserialize)]
struct Entity {
    pos: [Offset; 2],
    id: Option<Value>,
    #[serde(rename = "type")]
    kind: Option<Value>,
}

/// `h` and `t` are positions in the list of entities.
#[derive(Deserialize)]
struct Fact {
    h: Offset,
    t: Offset,
    relation: String,
    probability: Option<f32>,
    #[serde(default)]
    unknown: bool,
}

pub(super) fn records<T: Record>(object: &str, origin: &Origin) -> Result<Entries<T>> {
    let Document { text, entities, facts, all_entities } = parse(object)?;
    let (mut annotations, offsets) = (Annotations::default(), OffsetMap::code_points(&text));
    for (number, Entity { pos, id, kind }) in entities.into_iter().enumerate() {
        let argument = Argument::at(&offsets, pos.map(|at| at.0)).and_then(|found| {
            let id = id_of(id)?.unwrap_or_else(|| default_id(&text[found.span.range()]));
            Ok(Argument { id: Some(id), kind: name_of(kind, "type")?, ..found })
        });
        annotations.add_entity(origin, &number.to_string(), argument);
    }
    for Fact { h, t, relation, probability, unknown } in facts {
        let keys = [&*h.0.to_string(), &*t.0.to_string()];
        match if unknown { Some(Belief::Unknown) } else { probability.map(Belief::Probability) } {
            Some(belief) => annotations.add_uncertain_relation(origin, keys, &relation, belief),
            None => annotations.add_relation(origin, keys, &[relation]),
        }
    }
    annotations.may_lack_entities = all_entities == Some(false);
    Ok(T::of_text(annotations.of_document(text, origin)))
}

/// Writes `text` as one line that [`read_texts`](super::read_texts) reads.
pub fn write_annotated_text(out: &mut impl Write, text: &AnnotatedText) -> io::Result<()> {
    let starts = Vec::from_iter(text.text.char_indices().map(|(byte, _)| byte));
    let entities = text.mentions.iter().map(|mention| {
        let pos = [mention.span.start, mention.span.end]
            .map(|byte| starts.partition_point(|&start| start < byte));
        json!({"pos": pos, "id": mention.id.as_deref(), "type": mention.kind.as_ref().map(Arc::as_ref)})
    });
    let listed = text
        .relations
        .iter()
        .flat_map(|(&pair, labels)| labels.iter().map(move |label| (pair, label.clone())));
    let certain = listed.filter(|key| !text.uncertain.contains_key(key)).map(|key| (key, None));
    let uncertain = text.uncertain.iter().map(|(key, belief)| (key.clone(), Some(*belief)));
    let facts = certain.chain(uncertain).map(|(([h, t], relation), belief)| {
        let mut fact = json!({"h": h, "t": t, "relation": relation});
        match belief {
            Some(Belief::Probability(probability)) => {
                fact["probability"] = json!((f64::from(probability) * 1e4).round() / 1e4);
            }
            Some(Belief::Unknown) => fact["unknown"] = json!(true),
            None => {}
        }
        fact
    });
    let mut line = json!({
        "id": text.name,
        "text": text.text,
        "entities": Vec::from_iter(entities),
        "facts": Vec::from_iter(facts),
    });
    if !text.lists_all_entities {
        line["all_entities"] = json!(false);
    }
    writeln!(out, "{line}")
}
