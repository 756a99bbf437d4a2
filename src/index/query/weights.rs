//! What the stored labels say about a query's features.
//!
//! Only the query's features are weighed, so a write leaves nothing to recompute.

use super::logarithm::rough_ln;
use crate::index::features::{Description, Feature, PARTS, Part};
use crate::index::memory::{InvertedIndex, LabelId, Occurrences, Tally};

/// Weights are integers in this unit, so that their sums are exact in any order.
const UNIT: f32 = 1024.0;

/// A feature's label distribution starts from the prior, with the strength of this many examples.
const SHIFT_SMOOTHING: f32 = 2.0;
const SUPPORT_SMOOTHING: f32 = 3.0;

/// Added to every feature's shift, so that an index with one label still has similarities.
const LEAST_SHIFT: f32 = 0.01;

pub(super) struct Weights<'a> {
    /// For each of the query's features.
    pub values: Vec<u32>,
    /// Likewise: the sum of its tallies.
    pub seen: Vec<u32>,
    query: &'a Description,
    statistics: &'a InvertedIndex,
    tallies: Vec<&'a [Tally]>,
}

impl<'a> Weights<'a> {
    pub fn new(
        query: &'a Description,
        occurrences: &'a Occurrences,
        statistics: &'a InvertedIndex,
    ) -> Self {
        let unseen = unseen_shift(statistics);
        let tallies: Vec<_> = (0..query.features.len()).map(|at| occurrences.tallies(at)).collect();
        let weigh = |(&feature, tallies): (_, &&[Tally])| {
            let seen = tallies.iter().map(|tally| tally.count).sum::<u32>();
            (weight(feature, tallies, seen.into(), statistics, unseen), seen)
        };
        let (values, seen) = query.features.iter().zip(&tallies).map(weigh).unzip();
        Self { values, seen, query, statistics, tallies }
    }

    /// What the query's features say about each label.
    pub fn evidence(&self) -> Evidence<'_> {
        let (total, by_label) = (self.statistics.total() as f32, self.statistics.by_label());
        let scales: Vec<_> =
            by_label.iter().map(|&count| total / (SUPPORT_SMOOTHING * count as f32)).collect();
        let mut evidence = Evidence {
            for_label: vec![[0.0; PARTS]; by_label.len()],
            for_any: [0.0; PARTS],
            masses: [0.0; PARTS],
            damping: ((Feature::WORD * self.query.mass) as f32).sqrt(),
            cues: Vec::new(),
        };
        for (feature, &tallies) in self.query.features.iter().zip(&self.tallies) {
            let (part, salience, mut seen) = (feature.part(), feature.salience() as f32, 0);
            for &Tally { label, count } in tallies {
                let ratio = 1.0 + count as f32 * scales[label as usize];
                evidence.for_label[label as usize][part as usize] += salience * rough_ln(ratio);
                seen += count;
            }
            evidence.for_any[part as usize] +=
                salience * rough_ln(1.0 + seen as f32 / SUPPORT_SMOOTHING);
            evidence.masses[part as usize] += salience;
            if matches!(part, Part::Cue | Part::OuterCue) {
                evidence.cues.push((part, seen, tallies));
            }
        }
        evidence
    }
}

/// Naive Bayes over a query's features, kept apart by [`Part`].
pub(super) struct Evidence<'a> {
    /// The sums of logarithms, by label and for all labels together.
    for_label: Vec<[f32; PARTS]>,
    for_any: [f32; PARTS],
    masses: [f32; PARTS],
    /// Features are far from independent, so their sum would be far too sure.
    damping: f32,
    /// Each cue and outer cue, how often it was seen, and with which labels.
    cues: Vec<(Part, u32, &'a [Tally])>,
}

/// What a query's cues, or its outer cues, say about one label.
#[derive(Default)]
pub(super) struct Cues {
    pub count: usize,
    /// How often the most telling one came with the label, from 0 to 1.
    pub best_precision: f32,
    /// The shares of them that some example of the label has, and that no example has.
    pub seen_with_label: f32,
    pub unseen: f32,
}

impl Evidence<'_> {
    /// How strongly all features together point to a label. Only differences between labels matter.
    pub fn log_support(&self, label: LabelId) -> f32 {
        self.for_label[label as usize].iter().sum::<f32>() / self.damping
    }

    /// How much likelier a part's features make a label, as a mean logarithm.
    pub fn association(&self, label: LabelId, part: Part) -> f32 {
        let gain = self.for_label[label as usize][part as usize] - self.for_any[part as usize];
        gain / self.mass(part).max(1.0)
    }

    /// The sum of a part's saliences.
    pub fn mass(&self, part: Part) -> f32 {
        self.masses[part as usize]
    }

    /// The cues and the outer cues. An example of this label has `labels_each` labels in all, and so
    /// counts its cues that many times.
    pub fn cues(&self, label: LabelId, labels_each: f32) -> (Cues, Cues) {
        let (mut inner, mut outer) = (Cues::default(), Cues::default());
        for &(part, seen, tallies) in &self.cues {
            let cues = if part == Part::Cue { &mut inner } else { &mut outer };
            let own =
                tallies.iter().find(|tally| tally.label == label).map_or(0, |tally| tally.count)
                    as f32;
            let examples = (seen as f32 - own * (labels_each - 1.0)).max(own);
            cues.count += 1;
            cues.best_precision = cues.best_precision.max(own / (examples + 1.0));
            cues.seen_with_label += f32::from(own > 0.0);
            cues.unseen += f32::from(seen == 0);
        }
        for cues in [&mut inner, &mut outer] {
            cues.seen_with_label /= cues.count.max(1) as f32;
            cues.unseen /= cues.count.max(1) as f32;
        }
        (inner, outer)
    }
}

/// Unknown wording must lower a similarity, so it gets half the shift of a feature seen once.
fn unseen_shift(statistics: &InvertedIndex) -> f32 {
    let pairs = u64::from(statistics.total()).pow(2).max(1);
    let agreeing: u64 = statistics.by_label().iter().map(|&count| u64::from(count).pow(2)).sum();
    0.5 * (pairs - agreeing) as f32 / pairs as f32 / (1.0 + SHIFT_SMOOTHING)
}

/// A feature's salience, times how far it shifts the label distribution (in total variation), times
/// its rarity. At least 1, and below 2¹⁸.
fn weight(
    feature: Feature,
    tallies: &[Tally],
    seen: u64,
    statistics: &InvertedIndex,
    unseen: f32,
) -> u32 {
    let (total, by_label) = (u64::from(statistics.total()), statistics.by_label());
    let excess = |&Tally { label, count }: &Tally| {
        (u64::from(count) * total).saturating_sub(seen * u64::from(by_label[label as usize]))
    };
    let excess = tallies.iter().map(excess).sum::<u64>() as f32;
    let (seen, total) = (seen as f32, total as f32);
    let shift =
        if tallies.is_empty() { unseen } else { excess / (total * (seen + SHIFT_SMOOTHING)) };
    let rarity = rough_ln(1.0 + total / (seen + 1.0));
    1 + (UNIT * feature.salience() as f32 * (shift + LEAST_SHIFT) * rarity) as u32
}
