//! The score from which a relation is accepted, fitted on validation data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// For an engine with no fitted thresholds: at least as likely as not.
pub const DEFAULT_THRESHOLD: f32 = 0.5;

/// A relation with fewer gold facts shares the thresholds of all relations together.
pub const MIN_FACTS: usize = 20;

/// The precisions that get a threshold, in percent. A request is rounded up to the next.
pub(super) const PRECISIONS: [u8; 13] = [10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 95, 99];

/// Only an index's correction reaches it.
pub(super) const UNREACHED: f32 = 1.0;

/// An engine's fitted thresholds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    pub(super) pooled: Cutoffs,
    pub(super) relations: BTreeMap<String, Cutoffs>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cutoffs {
    pub best_f1: f32,
    /// By percent; those that were never reached are absent.
    pub precision: BTreeMap<u8, f32>,
}

impl Thresholds {
    /// What holds where nothing was fitted: [`DEFAULT_THRESHOLD`], and no promise of a precision.
    pub(crate) fn unfitted() -> Self {
        Self::all_at(DEFAULT_THRESHOLD)
    }

    pub(crate) fn all_at(best_f1: f32) -> Self {
        Self { pooled: Cutoffs { best_f1, precision: BTreeMap::new() }, relations: BTreeMap::new() }
    }

    pub(super) fn were_fitted(&self) -> bool {
        *self != Self::all_at(self.pooled.best_f1)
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

    /// For each precision, the lower of its threshold and that of `other`.
    pub(crate) fn no_stricter_than(mut self, other: &Self) -> Self {
        for relation in other.relations.keys() {
            self.relations.entry(relation.clone()).or_insert_with(|| self.pooled.clone());
        }
        let own = self.relations.iter_mut().map(|(name, own)| (own, other.cutoffs(name)));
        for (own, other) in own.chain([(&mut self.pooled, &other.pooled)]) {
            for (&percent, &threshold) in &other.precision {
                let lower = own.precision.entry(percent).or_insert(threshold);
                *lower = lower.min(threshold);
            }
        }
        self
    }

    /// For data that shares its documents with the training data, and so is easier than new text. The
    /// scores must then promise a precision too: those that spread evenly from 2p - 1 to 1 promise p.
    pub(crate) fn borne_out_by_scores(self) -> Self {
        self.map(|threshold, precision| {
            precision.map_or(threshold, |p| threshold.max(2.0 * p - 1.0))
        })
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

    /// The threshold of `relation` for the best F1.
    pub fn best_f1(&self, relation: &str) -> f32 {
        self.cutoffs(relation).best_f1
    }

    /// The lowest threshold at which `relation` can be expected to have `precision`, a share from 0 to 1.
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
