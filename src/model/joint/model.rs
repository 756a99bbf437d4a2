//! A loaded joint model, and its answers about windows of text.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use rayon::prelude::*;

use super::checkpoint::JointCheckpoint;
use super::manifest::JointManifest;
use crate::backend::{
    self, Arithmetic, Device, Encoder, Keep, Network, Placement, Sentence, Tensor, ranges,
    split_by_size,
};
use crate::error::Result;
use crate::heads::joint::{Head, Mention, Passage, Word, WordTags, nearby_pairs, pair_logits};
use crate::model::bag::check_finite;
use crate::model::budget::{max_tokens, piece_tokens};
use crate::model::int8_check::Int8Check;
use crate::model::vocabulary::Vocabulary;
use crate::runtime::{Cancel, ProcessBound, on_pool};
use crate::text::{Labels, canonical_type};

/// Pairs whose vectors are in memory at one time, for one window.
const PAIRS_TOGETHER: usize = 2048;

/// Of a window's many pairs, a logit below this is dropped. It is a score of 1 in 1,000.
pub(super) const LEAST_LOGIT: f32 = -7.0;

/// And only this many are kept of one pair, since a model that has learnt little rules out no label.
const MAX_PAIR_LABELS: usize = 16;

/// A trained joint model on one device. An [`Engine`](crate::Engine) opens and runs it.
pub struct JointModel {
    pub(super) manifest: JointManifest,
    pub(super) labels: Arc<Labels>,
    pub(super) vocabulary: Vocabulary,
    /// Each entity type under its one name.
    canonical_types: Vec<Option<String>>,
    encoder: ProcessBound<Box<dyn Encoder>>,
    head: Head<Tensor>,
    placement: Placement,
}

/// One window, and what is asked of it.
#[derive(Clone)]
pub(crate) struct Question {
    pub tokens: Sentence,
    pub(super) words: Vec<Word>,
    /// `None` leaves them to the tagger.
    pub(super) mentions: Option<Vec<Mention>>,
    pub(super) pairs: Pairs,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pairs {
    None,
    /// The first mention as the head, and the second as the tail.
    Marked,
    Nearby,
}

pub(crate) struct Answer {
    /// Each with its type, and with how likely it is to be a mention.
    pub(super) mentions: Vec<(Mention, f32)>,
    /// By pair of `mentions`, and then by column.
    pub(super) logits: Vec<([usize; 2], usize, f32)>,
}

impl JointModel {
    /// So that `calls` at a time keep the encoder's activations to `budget` bytes.
    pub(crate) fn open(
        folder: &Path,
        device: Device,
        arithmetic: Arithmetic,
        budget: Option<usize>,
        calls: usize,
    ) -> Result<Self> {
        let _caller = device.note_caller();
        let model = on_pool(|| {
            let checkpoint = JointCheckpoint::read(folder)?;
            let JointManifest { encoder, window, .. } = &checkpoint.manifest;
            let max_tokens = max_tokens(encoder, *window, budget, calls)?;
            let int8 = arithmetic.is_int8(Int8Check::has_passed(checkpoint.manifest.int8));
            Self::new(checkpoint, device, int8, max_tokens)
        })?;
        let Placement { device, reason, .. } = &model.placement;
        log::info!("{} runs on {device}: {reason}", folder.display());
        Ok(model)
    }

    pub(crate) fn new(
        JointCheckpoint { manifest, vocabulary, weights }: JointCheckpoint,
        device: Device,
        int8: bool,
        max_tokens: usize,
    ) -> Result<Self> {
        let network = Network { spec: manifest.encoder, max_tokens, weights: weights.encoder };
        let (encoder, placement) = backend::open(device, int8, network)?;
        Ok(Self {
            labels: Arc::new(manifest.label_set()?),
            canonical_types: manifest.types.iter().map(|name| canonical_type(name)).collect(),
            encoder: ProcessBound::new(encoder),
            head: weights.head,
            manifest,
            vocabulary,
            placement,
        })
    }

    /// The model's settings.
    pub fn manifest(&self) -> &JointManifest {
        &self.manifest
    }

    /// The labels that it scores.
    pub fn labels(&self) -> &Arc<Labels> {
        &self.labels
    }

    /// Where its encoder runs, and why.
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    /// The model's own type of that name, if it has one.
    pub(super) fn type_named(&self, name: Option<&str>) -> Option<usize> {
        let exact = self.manifest.types.iter().position(|own| Some(own.as_str()) == name);
        exact.or_else(|| {
            let canonical = Some(canonical_type(name?)?);
            self.canonical_types.iter().position(|own| *own == canonical)
        })
    }

    /// No answer depends on the other questions. The pool is free for others between two pieces.
    pub(crate) fn answer(
        &self,
        questions: &[&Question],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Answer>>> {
        let (encoder, mut answers) = (self.encoder.get()?, Vec::with_capacity(questions.len()));
        let most = piece_tokens(self.placement.device);
        for piece in split_by_size(questions, most, |question| question.tokens.ids.len()) {
            // Several pairs that are marked in one text share its pass.
            let mut distinct = IndexSet::<_, foldhash::fast::RandomState>::default();
            let places: Vec<_> =
                piece.iter().map(|one| distinct.insert_full(&one.tokens).0).collect();
            let windows = Vec::from_iter(distinct.into_iter().cloned());
            let rows = ranges(windows.iter().map(|window| window.pooled.len()));
            answers.extend(on_pool(|| {
                let states = encoder.states(&windows, Keep::Pooled, cancel)?;
                let answer = |(question, &place): (&&Question, &usize)| {
                    self.answer_one(question, &states.slice(rows[place].clone()))
                };
                Ok(piece.par_iter().zip(&places).map(answer).collect::<Vec<_>>())
            })?);
        }
        Ok(answers)
    }

    fn answer_one(&self, question: &Question, states: &Tensor) -> Result<Answer> {
        check_finite(&states.values)?;
        let (tags, words) = (WordTags::new(&self.head.tagger, states), &question.words[..]);
        let (mentions, confidences): (Vec<_>, Vec<_>) = match &question.mentions {
            Some(given) => given.iter().map(|mention| (tags.typed(mention), 1.0)).unzip(),
            None => (tags.mentions(words).into_iter())
                .filter(|mention| {
                    words[mention.words.clone()].iter().any(|word| !word.is_punctuation)
                })
                .map(|mention| (mention.clone(), tags.confidence(&mention.words)))
                .unzip(),
        };
        let pairs = match question.pairs {
            Pairs::None => Vec::new(),
            Pairs::Marked => vec![[0, 1]],
            Pairs::Nearby => nearby_pairs(mentions.len()),
        };
        let mut logits = Vec::new();
        for pairs in pairs.chunks(PAIRS_TOGETHER) {
            let all =
                pair_logits(&self.head, states, &[Passage { words, mentions: &mentions, pairs }]);
            check_finite(&all.values)?;
            for (&pair, row) in pairs.iter().zip(all.values.chunks_exact(all.columns)) {
                let columns = match question.pairs {
                    Pairs::Marked => Vec::from_iter(0..row.len()),
                    _ => likeliest(row),
                };
                logits.extend(columns.into_iter().map(|column| (pair, column, row[column])));
            }
        }
        Ok(Answer { mentions: mentions.into_iter().zip(confidences).collect(), logits })
    }
}

/// The columns of one pair's logits that are worth keeping, in order.
fn likeliest(logits: &[f32]) -> Vec<usize> {
    let mut columns = Vec::from_iter((0..logits.len()).filter(|&at| logits[at] > LEAST_LOGIT));
    if columns.len() > MAX_PAIR_LABELS {
        columns.select_nth_unstable_by(MAX_PAIR_LABELS, |&a, &b| {
            logits[b].total_cmp(&logits[a]).then(a.cmp(&b))
        });
        columns.truncate(MAX_PAIR_LABELS);
        columns.sort_unstable();
    }
    columns
}

/// How questions reach the model: directly, or through a queue.
pub(crate) trait Ask: Fn(&[&Question]) -> Result<Vec<Result<Answer>>> {}

impl<F: Fn(&[&Question]) -> Result<Vec<Result<Answer>>>> Ask for F {}

pub(super) fn score_of(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_keeps_only_its_likeliest_labels() {
        assert_eq!(likeliest(&[-9.0, 1.0, -7.0, -2.0]), [1, 3]);
        let rising = Vec::from_iter((0..100).map(|label| label as f32));
        assert_eq!(likeliest(&rising), Vec::from_iter(84..100));
        assert_eq!(likeliest(&[0.0; 100]), Vec::from_iter(0..16));
    }
}
