//! What the stored labels say about a query's features.
//!
//! Only the query's features are weighed, so a write leaves nothing to recompute. Logarithms come
//! from `libm`, which rounds alike on every platform.

use crate::index::FeatureSet;
use crate::index::features::{Description, Feature};
use crate::index::memory::{LabelId, Statistics, Tally};

/// Weights are integers in this unit, so that their sums are exact in any order.
const UNIT: f32 = 1024.0;

/// A feature's label distribution starts from the prior, with the strength of this many examples.
const SHIFT_SMOOTHING: f32 = 2.0;
const SUPPORT_SMOOTHING: f32 = 3.0;

/// Added to every feature's shift, so that an index with one label still has similarities.
const LEAST_SHIFT: f32 = 0.01;

pub(super) struct Weights<'a> {
    pub set: FeatureSet,
    /// For each of the query's features.
    pub values: Vec<u32>,
    query: &'a Description,
    statistics: &'a Statistics,
    /// Likewise, but empty for the paper's features, which learn nothing.
    tallies: Vec<&'a [Tally]>,
}

impl<'a> Weights<'a> {
    pub fn new(query: &'a Description, statistics: &'a Statistics, set: FeatureSet) -> Self {
        let features = query.features.iter();
        let (values, tallies) = match set {
            FeatureSet::Rich => {
                let unseen = unseen_shift(statistics);
                let tallies: Vec<_> =
                    features.clone().map(|&feature| statistics.tallies(feature)).collect();
                let weigh = |(&feature, tallies): (_, &&[Tally])| {
                    weight(feature, tallies, statistics, unseen)
                };
                (features.zip(&tallies).map(weigh).collect(), tallies)
            }
            FeatureSet::Paper => (vec![1; features.len()], Vec::new()),
        };
        Self { set, values, query, statistics, tallies }
    }

    /// How strongly all the query's features together point to each of `labels`, the strongest
    /// being 1. This is naive Bayes, damped because features are far from independent.
    pub fn support(&self, labels: &[LabelId]) -> Vec<f32> {
        let (total, by_label) = (self.statistics.total() as f32, self.statistics.by_label());
        let mut slots = vec![None; by_label.len()];
        for (slot, &label) in labels.iter().enumerate() {
            slots[label as usize] =
                Some((slot, total / (SUPPORT_SMOOTHING * by_label[label as usize] as f32)));
        }
        let mut logs = vec![0.0; labels.len()];
        for (feature, tallies) in self.query.features.iter().zip(&self.tallies) {
            for &(label, count) in *tallies {
                if let Some((slot, scale)) = slots[label as usize] {
                    logs[slot] +=
                        feature.salience() as f32 * libm::logf(1.0 + count as f32 * scale);
                }
            }
        }
        let damping = ((Feature::WORD * self.query.mass) as f32).sqrt();
        let strongest = logs.iter().copied().fold(0.0, f32::max);
        logs.iter().map(|log| libm::expf((log - strongest) / damping)).collect()
    }
}

/// Unknown wording must lower a similarity, so it gets half the shift of a typical feature seen once.
fn unseen_shift(statistics: &Statistics) -> f32 {
    let pairs = u64::from(statistics.total()).pow(2).max(1);
    let agreeing: u64 = statistics.by_label().iter().map(|&count| u64::from(count).pow(2)).sum();
    0.5 * (pairs - agreeing) as f32 / pairs as f32 / (1.0 + SHIFT_SMOOTHING)
}

/// A feature's salience, times how far it shifts the label distribution (in total variation), times
/// its rarity. At least 1, and below 2¹⁸.
fn weight(feature: Feature, tallies: &[Tally], statistics: &Statistics, unseen: f32) -> u32 {
    let (total, by_label) = (u64::from(statistics.total()), statistics.by_label());
    let seen: u64 = tallies.iter().map(|tally| u64::from(tally.1)).sum();
    let excess = |&(label, count): &Tally| {
        (u64::from(count) * total).saturating_sub(seen * u64::from(by_label[label as usize]))
    };
    let excess = tallies.iter().map(excess).sum::<u64>() as f32;
    let (seen, total) = (seen as f32, total as f32);
    let shift =
        if tallies.is_empty() { unseen } else { excess / (total * (seen + SHIFT_SMOOTHING)) };
    let rarity = libm::logf(1.0 + total / (seen + 1.0));
    1 + (UNIT * feature.salience() as f32 * (shift + LEAST_SHIFT) * rarity) as u32
}
