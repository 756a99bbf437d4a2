//! What the stored labels say about a query's features.
//!
//! Only the query's features are weighed, so a write leaves nothing to recompute.
//! The system's `ln` and `exp` are avoided, because they round differently from one to the next.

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
        let scales: Vec<_> =
            by_label.iter().map(|&count| total / (SUPPORT_SMOOTHING * count as f32)).collect();
        let mut logs = vec![0.0; by_label.len()];
        for (feature, tallies) in self.query.features.iter().zip(&self.tallies) {
            for &(label, count) in *tallies {
                let ratio = 1.0 + count as f32 * scales[label as usize];
                logs[label as usize] += feature.salience() as f32 * rough_ln(ratio);
            }
        }
        let logs: Vec<_> = labels.iter().map(|&label| logs[label as usize]).collect();
        let damping = ((Feature::WORD * self.query.mass) as f32).sqrt();
        let strongest = logs.iter().copied().fold(0.0, f32::max);
        logs.iter().map(|log| libm::expf((log - strongest) / damping)).collect()
    }
}

/// Unknown wording must lower a similarity, so it gets half the shift of a feature seen once.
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
    let rarity = rough_ln(1.0 + total / (seen + 1.0));
    1 + (UNIT * feature.salience() as f32 * (shift + LEAST_SHIFT) * rarity) as u32
}

/// The logarithm of a number from 1 up, within 0.006: its exponent, plus a parabola through its
/// mantissa. A query takes hundreds.
fn rough_ln(value: f32) -> f32 {
    let bits = value.to_bits();
    let (exponent, mantissa) = ((bits >> 23) - 127, (bits & 0x7f_ffff) as f32 / 8_388_608.0);
    (exponent as f32 + mantissa * (1.346 - 0.346 * mantissa)) * std::f32::consts::LN_2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rough_logarithm_keeps_its_bound() {
        for value in (0..2000).map(|step| 1.01_f32.powi(step)) {
            assert!((rough_ln(value) - value.ln()).abs() < 0.006, "{value}");
        }
    }
}
