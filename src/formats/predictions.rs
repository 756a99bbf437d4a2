//! A prediction as one line of JSON.
//!
//! These structs are written straight out: building a tree of values first would take longer than
//! an index takes to answer.

use serde::{Serialize, Serializer};

use super::{Bag, Mention, Source};
use crate::text::{Labels, Neighbour, Place, Prediction, SentenceEvidence};

#[derive(Serialize)]
struct Line<'a> {
    h: &'a Mention,
    t: &'a Mention,
    relation: Option<&'a str>,
    score: f32,
    #[serde(serialize_with = "scores_by_name")]
    scores: &'a Prediction,
    evidence: EvidenceJson<'a>,
}

#[derive(Serialize)]
struct EvidenceJson<'a> {
    sentences: Vec<SentenceJson<'a>>,
    merges: Vec<MergeJson>,
    neighbours: Vec<NeighbourJson<'a>>,
    reduced: bool,
    truncated: bool,
}

#[derive(Serialize)]
struct SentenceJson<'a> {
    line: usize,
    h: [usize; 2],
    t: [usize; 2],
    score: f32,
    weight: f32,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    #[serde(flatten)]
    place: PlaceJson,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum PlaceJson {
    Depth(usize),
    DuplicateOf(usize),
    LeftOut(bool),
}

#[derive(Serialize)]
struct MergeJson {
    node: usize,
    heavy: usize,
    light: usize,
}

#[derive(Serialize)]
struct NeighbourJson<'a> {
    id: &'a str,
    relation: &'a str,
    similarity: f32,
    examples: usize,
    correction: bool,
    sentence: usize,
}

/// What `relata predict` prints for `bag`. Offsets are in the unit of the bag's file.
pub fn prediction_json(bag: &Bag, prediction: &Prediction) -> String {
    let Prediction { labels, evidence, .. } = prediction;
    let first = &bag.sources()[0];
    let merges = (bag.sources().len()..).zip(&evidence.merges);
    let line = Line {
        h: &first.head,
        t: &first.tail,
        relation: prediction.relation(),
        score: prediction.score(),
        scores: prediction,
        evidence: EvidenceJson {
            sentences: bag.sources().iter().zip(&evidence.sentences).map(sentence_json).collect(),
            merges: merges
                .map(|(node, merge)| MergeJson { node, heavy: merge.heavy, light: merge.light })
                .collect(),
            neighbours: evidence.neighbours.iter().map(|one| neighbour_json(one, labels)).collect(),
            reduced: evidence.reduced(),
            truncated: evidence.truncated(),
        },
    };
    serde_json::to_string(&line).expect("every key is a string")
}

fn scores_by_name<S: Serializer>(prediction: &Prediction, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(prediction.labels.names().iter().zip(&prediction.scores))
}

fn sentence_json<'a>((source, sentence): (&'a Source, &SentenceEvidence)) -> SentenceJson<'a> {
    SentenceJson {
        line: source.origin.line,
        h: source.head.pos,
        t: source.tail.pos,
        score: sentence.score,
        weight: sentence.weight,
        truncated: sentence.truncated,
        id: source.id.as_deref(),
        place: match sentence.place {
            Place::Leaf { depth } => PlaceJson::Depth(depth),
            Place::Duplicate { of } => PlaceJson::DuplicateOf(of),
            Place::LeftOut => PlaceJson::LeftOut(true),
        },
    }
}

fn neighbour_json<'a>(neighbour: &'a Neighbour, labels: &'a Labels) -> NeighbourJson<'a> {
    let Neighbour { ref id, label, similarity, examples, correction, sentence } = *neighbour;
    NeighbourJson {
        id,
        relation: &labels.names()[label],
        similarity,
        examples,
        correction,
        sentence,
    }
}
