//! A prediction as one line of JSON.
//!
//! These structs are written straight out: building a tree of values first would take longer than
//! an index takes to answer.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::bag::Bag;
use super::marked_pair::MarkedPair;
use super::row::{Mention, Source};
use crate::text::{EngineKind, Instance, Neighbour, Place, Prediction, SentenceEvidence};

#[derive(Serialize)]
struct Line<'a> {
    h: &'a Mention,
    t: &'a Mention,
    relation: Option<&'a str>,
    score: f32,
    accepted: Vec<&'a str>,
    engine: EngineKind,
    #[serde(serialize_with = "scores_by_label")]
    scores: &'a Prediction,
    evidence: EvidenceField<'a>,
}

#[derive(Serialize)]
struct EvidenceField<'a> {
    sentences: Vec<SentenceField<'a>>,
    merges: Vec<MergeField>,
    neighbours: Vec<NeighbourField<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    descriptions: BTreeMap<&'a str, &'a str>,
    reduced: bool,
    truncated: bool,
}

#[derive(Serialize)]
struct SentenceField<'a> {
    file: &'a str,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    h: [usize; 2],
    t: [usize; 2],
    #[serde(flatten)]
    pair: MarkedPair<'a>,
    score: f32,
    weight: f32,
    truncated: bool,
    #[serde(flatten)]
    place: PlaceField,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum PlaceField {
    Depth(usize),
    DuplicateOf(usize),
    LeftOut(bool),
}

#[derive(Serialize)]
struct MergeField {
    node: usize,
    heavy: usize,
    light: usize,
}

#[derive(Serialize)]
struct NeighbourField<'a> {
    id: &'a str,
    relation: &'a str,
    similarity: f32,
    examples: usize,
    correction: bool,
    sentence: usize,
    #[serde(flatten)]
    pair: Option<MarkedPair<'a>>,
}

/// What `relata predict` prints for `bag`. The offsets of `h` and `t` are in the unit of the bag's
/// file, and those of `head` and `tail` count code points of the `text` beside them.
pub fn prediction_json<'a>(bag: &'a Bag, prediction: &'a Prediction) -> String {
    let (evidence, names) = (&prediction.evidence, prediction.labels.names());
    let neighbour = |neighbour: &'a Neighbour| {
        let Neighbour { ref id, label, similarity, examples, correction, sentence, .. } =
            *neighbour;
        let (relation, pair) = (&names[label], neighbour.instance.as_deref().map(MarkedPair::of));
        NeighbourField { id, relation, similarity, examples, correction, sentence, pair }
    };
    let rows = bag.as_ref().iter().zip(bag.sources());
    let merges = (evidence.sentences.len()..).zip(&evidence.merges);
    let line = Line {
        h: &bag.sources()[0].head,
        t: &bag.sources()[0].tail,
        relation: prediction.relation(),
        score: prediction.score(),
        accepted: prediction.accepted.iter().map(|&label| names[label].as_str()).collect(),
        engine: prediction.engine,
        scores: prediction,
        evidence: EvidenceField {
            sentences: rows.zip(&evidence.sentences).map(sentence_field).collect(),
            merges: merges
                .map(|(node, merge)| MergeField { node, heavy: merge.heavy, light: merge.light })
                .collect(),
            neighbours: evidence.neighbours.iter().map(neighbour).collect(),
            descriptions: (names.iter().zip(&evidence.descriptions))
                .filter_map(|(name, text)| Some((name.as_str(), text.as_deref()?)))
                .collect(),
            reduced: evidence.reduced(),
            truncated: evidence.truncated(),
        },
    };
    serde_json::to_string(&line).expect("plain data")
}

fn sentence_field<'a>(
    ((instance, source), sentence): ((&'a Instance, &'a Source), &SentenceEvidence),
) -> SentenceField<'a> {
    let SentenceEvidence { score, weight, place, truncated } = *sentence;
    let place = match place {
        Place::Leaf { depth } => PlaceField::Depth(depth),
        Place::Duplicate { of } => PlaceField::DuplicateOf(of),
        Place::LeftOut => PlaceField::LeftOut(true),
    };
    let (file, line, id) = (&*source.origin.file, source.origin.line, source.id.as_deref());
    SentenceField {
        file,
        line,
        id,
        h: source.head.pos,
        t: source.tail.pos,
        pair: MarkedPair::of(instance),
        score,
        weight,
        truncated,
        place,
    }
}

fn scores_by_label<S: Serializer>(
    prediction: &&Prediction,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(prediction.labels.names().iter().zip(&prediction.scores))
}
