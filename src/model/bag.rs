//! A bag in the order that a backend needs, and its scores back in the caller's order.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::marking::{Marked, Marker};
use crate::backend::Sentence;
use crate::error::{Result, ensure};
use crate::heads::hfmre::BagScores;
use crate::text::{
    EngineKind, Evidence, Instance, Labels, Merge, Place, Prediction, SentenceEvidence,
};

/// What orders a bag's sentences, so that the caller's order cannot decide a tie in the tree.
pub(crate) fn order_key(ids: &[u32]) -> u64 {
    xxh3_64(bytemuck::cast_slice(ids))
}

/// What turns a backend's scores into a prediction.
pub(super) struct BagRule {
    pub labels: Arc<Labels>,
    /// Whether a bag keeps the score of its root, whatever its sentences score alone.
    pub paper_scores: bool,
}

impl BagRule {
    /// A tree follows the majority of its sentences, but one sentence is enough to state a fact. So a
    /// relation scores at least what any sentence gives it, and "no relation" at most that.
    fn apply(&self, fused: &mut [f32], sentences: &[f32]) {
        for alone in sentences.chunks(fused.len()).filter(|_| !self.paper_scores) {
            for (label, (score, &alone)) in fused.iter_mut().zip(alone).enumerate() {
                let is_negative = Some(label) == self.labels.negative();
                *score = if is_negative { score.min(alone) } else { score.max(alone) };
            }
        }
    }
}

/// A bag's distinct members in order of content.
pub(super) struct Arrangement {
    /// For each distinct member, the caller's position of its first copy.
    pub distinct: Vec<usize>,
    /// For each of the caller's members, its position in `distinct`.
    ranks: Vec<usize>,
}

impl Arrangement {
    pub fn new(contents: &[impl Ord]) -> Self {
        let mut order: Vec<usize> = (0..contents.len()).collect();
        order.sort_by_key(|&member| &contents[member]);
        let (mut distinct, mut ranks) = (Vec::new(), vec![0; contents.len()]);
        for copies in order.chunk_by(|&a, &b| contents[a] == contents[b]) {
            copies.iter().for_each(|&copy| ranks[copy] = distinct.len());
            distinct.push(copies[0]);
        }
        Self { distinct, ranks }
    }

    /// `truncated` tells, by the caller's position, whether a sentence was cut.
    pub fn prediction(
        &self,
        scores: BagScores,
        rule: &BagRule,
        truncated: impl Fn(usize) -> bool,
    ) -> Result<Prediction> {
        let BagScores { mut fused, sentences, weights, merges } = scores;
        for values in [&fused, &sentences, &weights] {
            check_finite(values)?;
        }
        rule.apply(&mut fused, &sentences);
        let best = Prediction::highest(&fused).expect("a model has labels");
        let depths = depths(self.distinct.len(), &merges);
        let sentence = |(position, &rank): (usize, &usize)| SentenceEvidence {
            score: sentences[rank * fused.len() + best],
            weight: weights[rank],
            place: match (self.distinct[rank], depths[rank]) {
                (first, _) if first != position => Place::Duplicate { of: first },
                (_, Some(depth)) => Place::Leaf { depth },
                (_, None) if rule.paper_scores => Place::LeftOut,
                (_, None) => Place::Leaf { depth: 0 },
            },
            truncated: truncated(position),
        };
        let renumber = |node: usize| match self.distinct.get(node) {
            Some(&position) => position,
            None => node - self.distinct.len() + self.ranks.len(),
        };
        let rows = self
            .ranks
            .iter()
            .filter(|_| self.ranks.len() > 1)
            .map(|rank| &sentences[rank * fused.len()..][..fused.len()]);
        let evidence = Evidence {
            sentence_scores: rows.flatten().copied().collect(),
            neighbours: Vec::new(),
            descriptions: Vec::new(),
            sentences: self.ranks.iter().enumerate().map(sentence).collect(),
            merges: (merges.iter())
                .map(|merge| Merge { heavy: renumber(merge.heavy), light: renumber(merge.light) })
                .collect(),
        };
        Ok(Prediction {
            labels: Arc::clone(&rule.labels),
            scores: fused,
            best: Some(best),
            accepted: Vec::new(),
            engine: EngineKind::Model,
            evidence,
        })
    }
}

/// NaN compares as false, so it would otherwise read as "no relation".
pub(super) fn check_finite(values: &[f32]) -> Result<()> {
    let finite = values.iter().all(|value| value.is_finite());
    ensure!(finite, Numeric, "the model's arithmetic overflowed on this input");
    Ok(())
}

/// Each node's distance from the root; `None` outside the tree. With no tree, every sentence counts.
fn depths(sentences: usize, merges: &[Merge]) -> Vec<Option<usize>> {
    if merges.is_empty() {
        return vec![Some(0); sentences];
    }
    let mut depths = vec![None; sentences + merges.len()];
    for (number, merge) in merges.iter().enumerate().rev() {
        let below = Some(depths[sentences + number].unwrap_or(0) + 1);
        (depths[merge.heavy], depths[merge.light]) = (below, below);
    }
    depths
}

/// A tokenised bag.
pub(crate) struct TokenBag {
    /// Its distinct sentences, in order of content.
    pub sentences: Vec<Sentence>,
    arrangement: Arrangement,
    truncated: Vec<bool>,
}

impl TokenBag {
    pub fn new(marker: &Marker, instances: &[Instance]) -> Result<Self> {
        marker.mark_bag(instances).map(Self::of)
    }

    pub fn of_sentences(sentences: Vec<Sentence>) -> Self {
        Self::of(
            sentences.into_iter().map(|sentence| Marked { sentence, truncated: false }).collect(),
        )
    }

    pub(super) fn of(marked: Vec<Marked>) -> Self {
        let contents: Vec<_> =
            marked.iter().map(|one| (order_key(&one.sentence.ids), &one.sentence)).collect();
        let arrangement = Arrangement::new(&contents);
        Self {
            sentences: arrangement
                .distinct
                .iter()
                .map(|&first| marked[first].sentence.clone())
                .collect(),
            truncated: marked.iter().map(|one| one.truncated).collect(),
            arrangement,
        }
    }

    pub(super) fn prediction(&self, scores: BagScores, rule: &BagRule) -> Result<Prediction> {
        self.arrangement.prediction(scores, rule, |position| self.truncated[position])
    }
}
