//! A prediction as one line of JSON.

use serde_json::{Map, Value, json};

use super::{Bag, Source};
use crate::text::{Labels, Neighbour, Place, Prediction, SentenceEvidence};

/// What `relata predict` prints for `bag`. Offsets are in the unit of the bag's file.
pub fn prediction_json(bag: &Bag, prediction: &Prediction) -> Value {
    let Prediction { labels, scores, evidence, .. } = prediction;
    let first = &bag.sources()[0];
    let scores: Map<_, _> = labels.names().iter().cloned().zip(scores.iter().map(short)).collect();
    let sentences: Vec<_> =
        bag.sources().iter().zip(&evidence.sentences).map(sentence_json).collect();
    let merges: Vec<_> = (sentences.len()..)
        .zip(&evidence.merges)
        .map(|(node, merge)| json!({"node": node, "heavy": merge.heavy, "light": merge.light}))
        .collect();
    let neighbours: Vec<_> =
        evidence.neighbours.iter().map(|neighbour| neighbour_json(neighbour, labels)).collect();
    json!({
        "h": first.head,
        "t": first.tail,
        "relation": prediction.relation(),
        "score": short(&prediction.score()),
        "scores": scores,
        "evidence": {
            "sentences": sentences,
            "merges": merges,
            "neighbours": neighbours,
            "reduced": evidence.reduced(),
            "truncated": evidence.truncated(),
        },
    })
}

fn sentence_json((source, sentence): (&Source, &SentenceEvidence)) -> Value {
    let mut json = json!({
        "line": source.origin.line,
        "h": source.head.pos,
        "t": source.tail.pos,
        "score": short(&sentence.score),
        "weight": short(&sentence.weight),
        "truncated": sentence.truncated,
    });
    if let Some(id) = &source.id {
        json["id"] = json!(id);
    }
    match sentence.place {
        Place::Leaf { depth } => json["depth"] = json!(depth),
        Place::Duplicate { of } => json["duplicate_of"] = json!(of),
        Place::LeftOut => json["left_out"] = json!(true),
    }
    json
}

fn neighbour_json(neighbour: &Neighbour, labels: &Labels) -> Value {
    json!({
        "id": &*neighbour.id,
        "relation": labels.names()[neighbour.label],
        "similarity": short(&neighbour.similarity),
        "examples": neighbour.examples,
        "correction": neighbour.correction,
        "sentence": neighbour.sentence,
    })
}

/// The shortest decimal that reads back as the same `f32`; plain widening prints 17 digits.
fn short(value: &f32) -> Value {
    json!(value.to_string().parse::<f64>().ok())
}
