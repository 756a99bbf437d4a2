//! The score from which a relation is accepted, fitted on validation data.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::text::Prediction;

/// For an engine with no fitted thresholds: at least as likely as not.
pub const DEFAULT_THRESHOLD: f32 = 0.5;

/// A relation with fewer gold facts shares the thresholds of all relations together.
pub const MIN_FACTS: usize = 20;

/// A threshold that was fitted on this many facts is trusted halfway.
const HALF_TRUSTED: usize = 300;

/// The precisions that get a threshold, in percent. A request is rounded up to the next.
const PRECISIONS: [u8; 13] = [10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 95, 99];

/// Only an index's correction reaches it.
const UNREACHED: f32 = 1.0;

/// An engine's fitted thresholds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    pooled: Cutoffs,
    relations: BTreeMap<String, Cutoffs>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Cutoffs {
    best_f1: f32,
    /// By percent; those that were never reached are absent.
    precision: BTreeMap<u8, f32>,
}

impl Thresholds {
    /// Fits on predictions and their gold labels. `None` if there are fewer than [`MIN_FACTS`] facts.
    pub(crate) fn fit<'a>(
        items: impl Iterator<Item = (&'a Prediction, &'a BTreeSet<String>)>,
    ) -> Option<Self> {
        let mut candidates = BTreeMap::<&String, Vec<(f32, bool)>>::new();
        for (Prediction { labels, scores, .. }, gold) in items {
            let gold = labels.relations_among(gold.iter().map(String::as_str));
            for (name, &score) in labels.names().iter().zip(scores) {
                if Some(name.as_str()) != labels.negative_name() {
                    candidates.entry(name).or_default().push((score, gold.contains(&&**name)));
                }
            }
        }
        let pooled = Cutoffs::fit(candidates.values().flatten().copied().collect())?;
        let own =
            |(name, candidates): (&String, _)| Some((name.clone(), Cutoffs::fit(candidates)?));
        Some(Self { pooled, relations: candidates.into_iter().filter_map(own).collect() })
    }

    /// What holds where nothing was fitted: [`DEFAULT_THRESHOLD`], and no promise of a precision.
    fn unfitted() -> Self {
        let pooled = Cutoffs { best_f1: DEFAULT_THRESHOLD, precision: BTreeMap::new() };
        Self { pooled, relations: BTreeMap::new() }
    }

    /// Draws each threshold for the best F1 towards a safer one, the more the fewer `facts` it was
    /// fitted on: the pooled one towards `usual`, and each relation's towards the pooled one.
    pub(crate) fn shrunk<'a>(
        mut self,
        usual: f32,
        facts: impl Iterator<Item = &'a String>,
    ) -> Self {
        let mut counts = BTreeMap::<_, usize>::new();
        facts.for_each(|relation| *counts.entry(relation).or_default() += 1);
        let shrink = |fitted: &mut f32, safer: f32, count: usize| {
            *fitted = safer + (*fitted - safer) * count as f32 / (count + HALF_TRUSTED) as f32;
        };
        shrink(&mut self.pooled.best_f1, usual, counts.values().sum());
        for (relation, own) in &mut self.relations {
            shrink(&mut own.best_f1, self.pooled.best_f1, counts[relation]);
        }
        self
    }

    /// The thresholds after further training. The relations that were `missing` from its data keep
    /// their `earlier` ones, or their lack of them.
    pub(crate) fn refitted(
        earlier: Option<Self>,
        fitted: Option<Self>,
        missing: &[&String],
    ) -> Option<Self> {
        if missing.is_empty() || earlier.is_none() && fitted.is_none() {
            return fitted;
        }
        let [earlier, mut fitted] = [earlier, fitted].map(|one| one.unwrap_or_else(Self::unfitted));
        let kept = missing.iter().map(|&name| (name.clone(), earlier.cutoffs(name).clone()));
        fitted.relations.extend(kept);
        Some(fitted)
    }

    /// Changes each threshold. `change` also gets the precision that it is for, or `None` for the best F1.
    pub(crate) fn map(mut self, change: impl Fn(f32, Option<f32>) -> f32) -> Self {
        for cutoffs in self.relations.values_mut().chain([&mut self.pooled]) {
            cutoffs.best_f1 = change(cutoffs.best_f1, None);
            for (&percent, threshold) in &mut cutoffs.precision {
                *threshold = change(*threshold, Some(f32::from(percent) / 100.0));
            }
        }
        self
    }

    /// The threshold that gave `relation` its best F1.
    pub fn best_f1(&self, relation: &str) -> f32 {
        self.cutoffs(relation).best_f1
    }

    /// The lowest threshold at which `relation` had at least `precision`, a share from 0 to 1.
    pub fn for_precision(&self, relation: &str, precision: f32) -> f32 {
        let mut steps = self.cutoffs(relation).precision.iter();
        steps
            .find(|&(&percent, _)| f32::from(percent) / 100.0 >= precision)
            .map_or(UNREACHED, |(_, &threshold)| threshold)
    }

    fn cutoffs(&self, relation: &str) -> &Cutoffs {
        self.relations.get(relation).unwrap_or(&self.pooled)
    }
}

impl Cutoffs {
    fn fit(mut candidates: Vec<(f32, bool)>) -> Option<Self> {
        let facts = candidates.iter().filter(|(_, gold)| *gold).count();
        // An index scores 0 for all that it knows nothing of, which no threshold may let in.
        candidates.retain(|&(score, _)| score > 0.0);
        candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));

        let (mut cutoffs, mut highest_f1) =
            (Self { best_f1: UNREACHED, precision: BTreeMap::new() }, 0.0);
        let (mut accepted, mut correct) = (0, 0);
        for tied in candidates.chunk_by(|a, b| a.0 == b.0) {
            let gained = tied.iter().filter(|(_, gold)| *gold).count();
            (accepted, correct) = (accepted + tied.len(), correct + gained);
            if gained == 0 {
                continue;
            }
            let threshold =
                candidates.get(accepted).map_or(tied[0].0, |next| next.0.midpoint(tied[0].0));
            let f1 = correct as f64 / (accepted + facts) as f64;
            if f1 > highest_f1 {
                (highest_f1, cutoffs.best_f1) = (f1, threshold);
            }
            // One imagined mistake keeps a few lucky hits from counting as certainty.
            let reached = PRECISIONS
                .into_iter()
                .filter(|&percent| 100 * correct >= usize::from(percent) * (accepted + 1));
            cutoffs.precision.extend(reached.map(|percent| (percent, threshold)));
        }
        (facts >= MIN_FACTS).then_some(cutoffs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_worked_by_hand() {
        // 19 hits at 0.75; 10 hits and 10 misses at 0.5; 1 hit and 99 misses at 0.25.
        let group = |score: f32, hits, misses| {
            [vec![(score, true); hits], vec![(score, false); misses]].concat()
        };
        let pooled =
            Cutoffs::fit([group(0.75, 19, 0), group(0.5, 10, 10), group(0.25, 1, 99)].concat())
                .unwrap();
        let thresholds = Thresholds { pooled, relations: BTreeMap::new() };
        assert_eq!(thresholds.best_f1("any"), 0.375);
        let asked = [0.2, 0.7, 0.71, 0.95, 0.96]
            .map(|precision| thresholds.for_precision("any", precision));
        assert_eq!(asked, [0.25, 0.375, 0.625, 0.625, UNREACHED]);
        assert_eq!(Cutoffs::fit(group(0.75, MIN_FACTS - 1, 50)), None);
    }
}
