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

    /// Its thresholds for the best F1, with those of `other` for each precision.
    pub(crate) fn with_precisions_of(mut self, other: &Self) -> Self {
        self.pooled.precision.clone_from(&other.pooled.precision);
        for (relation, own) in &mut self.relations {
            own.precision.clone_from(&other.cutoffs(relation).precision);
        }
        self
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
