//! One prediction's evidence.

use std::ffi::{CString, c_char};

use super::error::{RelataStatus, c_message};
use super::input::{RelataInstance, RelataText};
use super::pointers::{Growable, lend};
use crate::error::Error;
use crate::text::{Evidence, Neighbour, Place, SentenceEvidence};

/// One sentence's part in a prediction.
#[repr(C)]
pub struct RelataSentence {
    /// What this sentence alone scores for the item's best label.
    pub score: f32,
    /// The sum of its cosines with the bag's distinct sentences, itself included. For an index, the
    /// similarity of its nearest neighbour.
    pub weight: f32,
    /// The merges between it and the tree's root; 0 if it is in no tree. It is -1 if the sentence does
    /// not count: it is a duplicate, or was left out (see `reduced`).
    pub depth: i32,
    /// The earlier sentence of the bag that has the same tokens and stands for both, or -1.
    pub duplicate_of: i32,
    /// Whether some of its text was cut. The entities never are.
    pub truncated: bool,
}

/// Two nodes of a Huffman tree becoming one. With `n` sentences in the bag, sentence `i` is node `i`
/// and merge `j` makes node `n + j`.
#[repr(C)]
pub struct RelataMerge {
    /// The node that is taken whole.
    pub heavy: u32,
    /// The node that is scaled by alpha.
    pub light: u32,
}

/// A stored example that resembles a sentence.
#[repr(C)]
pub struct RelataNeighbour {
    /// The example's id; the smallest, if it stands for several.
    pub id: RelataText,
    /// How many stored examples have these features and this label.
    pub examples: usize,
    /// The position of its label among the predictions' labels.
    pub label: u32,
    /// The position in the bag of the sentence that it resembles.
    pub sentence: u32,
    /// From 0 to 1, which means the same features.
    pub similarity: f32,
    /// Whether it is a correction that matched exactly, and so decided alone.
    pub correction: bool,
}

/// A bad sentence that `relata_engine_score_skipping_bad` took out of its bag.
#[repr(C)]
pub struct RelataSkipped {
    /// Its position in the bag, as the caller gave it.
    pub sentence: usize,
    /// Why, as NUL-terminated UTF-8.
    pub message: *const c_char,
    /// `RELATA_STATUS_INVALID_INPUT`, `RELATA_STATUS_LIMIT` or the like.
    pub status: RelataStatus,
}

/// How one prediction came about. The arrays live as long as the `RelataPredictions`.
#[repr(C)]
pub struct RelataEvidence {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// The bag's size.
    pub sentence_count: usize,
    /// Its sentences, in the caller's order.
    pub sentences: *const RelataSentence,
    /// 0 if nothing was fused.
    pub merge_count: usize,
    /// The tree. The last merge makes the root.
    pub merges: *const RelataMerge,
    /// 1 if some sentence was left out: a cascade's index has it corrected to "no relation", or with
    /// `paper_scores` the bag was too large for the tree.
    pub reduced: u32,
    /// 1 if any sentence was cut.
    pub truncated: u32,
    /// 0 for a model, and for an index that holds nothing similar.
    pub neighbour_count: usize,
    /// The stored examples that voted on the bag's deciding sentence, the most similar first.
    pub neighbours: *const RelataNeighbour,
    /// 0, unless the call was `relata_engine_score_skipping_bad`.
    pub skipped_count: usize,
    /// The bad sentences, in order. The fields above count the bag's sentences without them.
    pub skipped: *const RelataSkipped,
    /// The number of labels if the engine has descriptions, and otherwise 0.
    pub description_count: usize,
    /// For each label, the description that gave it its score; empty if none did.
    pub descriptions: *const RelataText,
    /// `neighbour_count` if the engine is from `relata_engine_with_neighbour_texts`, and otherwise 0.
    pub neighbour_instance_count: usize,
    /// For each neighbour, its example's text and entities. The text is empty if the example has been
    /// deleted meanwhile.
    pub neighbour_instances: *const RelataInstance,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataEvidence {}

/// The arrays behind a [`RelataEvidence`].
pub(super) struct StoredEvidence {
    evidence: Evidence,
    sentences: Vec<RelataSentence>,
    merges: Vec<RelataMerge>,
    /// Their ids point into `evidence`.
    neighbours: Vec<RelataNeighbour>,
    /// These point into it too.
    descriptions: Vec<RelataText>,
    neighbour_instances: Vec<RelataInstance>,
    /// Their messages point into `messages`.
    skipped: Vec<RelataSkipped>,
    messages: Vec<CString>,
}

impl From<Evidence> for StoredEvidence {
    fn from(evidence: Evidence) -> Self {
        let sentence = |&SentenceEvidence { score, weight, place, truncated, .. }| {
            let (depth, duplicate_of) = match place {
                Place::Leaf { depth } => (depth as i32, -1),
                Place::Duplicate { of } => (-1, of as i32),
                Place::LeftOut => (-1, -1),
            };
            RelataSentence { score, weight, depth, duplicate_of, truncated }
        };
        let merges = evidence
            .merges
            .iter()
            .map(|merge| RelataMerge { heavy: merge.heavy as u32, light: merge.light as u32 });
        let neighbour = |neighbour: &Neighbour| RelataNeighbour {
            id: RelataText::of(&neighbour.id),
            examples: neighbour.examples,
            label: neighbour.label as u32,
            sentence: neighbour.sentence as u32,
            similarity: neighbour.similarity,
            correction: neighbour.correction,
        };
        Self {
            neighbours: evidence.neighbours.iter().map(neighbour).collect(),
            sentences: evidence.sentences.iter().map(sentence).collect(),
            merges: merges.collect(),
            descriptions: (evidence.descriptions.iter())
                .map(|text| RelataText::of(text.as_deref().unwrap_or("")))
                .collect(),
            evidence,
            neighbour_instances: Vec::new(),
            skipped: Vec::new(),
            messages: Vec::new(),
        }
    }
}

impl StoredEvidence {
    pub fn add_neighbour_instances(&mut self) {
        let instance = |neighbour: &Neighbour| RelataInstance::of(neighbour.instance.as_deref());
        self.neighbour_instances = self.evidence.neighbours.iter().map(instance).collect();
    }

    pub fn add_skipped(&mut self, sentence: usize, error: &Error) {
        let (message, status) = (c_message(error), error.kind().into());
        self.skipped.push(RelataSkipped { sentence, message: message.as_ptr(), status });
        self.messages.push(message);
    }

    pub fn view(&self) -> RelataEvidence {
        RelataEvidence {
            size: 0,
            sentence_count: self.sentences.len(),
            sentences: lend(&self.sentences),
            merge_count: self.merges.len(),
            merges: lend(&self.merges),
            reduced: self.evidence.reduced().into(),
            truncated: self.evidence.truncated().into(),
            neighbour_count: self.neighbours.len(),
            neighbours: lend(&self.neighbours),
            skipped_count: self.skipped.len(),
            skipped: lend(&self.skipped),
            description_count: self.descriptions.len(),
            descriptions: lend(&self.descriptions),
            neighbour_instance_count: self.neighbour_instances.len(),
            neighbour_instances: lend(&self.neighbour_instances),
        }
    }
}
