//! How often each feature occurs with each label: all that an index learns.
//!
//! Counts are integers, so deleting an example undoes adding it exactly. Copies count once.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::catalogue::LabelId;
use crate::index::features::Feature;

/// A label, and how many nodes have both it and some feature.
pub(in crate::index) type Tally = (LabelId, u32);

#[derive(Clone, Default)]
pub(in crate::index) struct Statistics {
    by_feature: HashMap<Feature, SmallVec<[Tally; 2]>>,
    by_label: Vec<u32>,
    total: u32,
}

impl Statistics {
    /// In no order, and without zeros.
    pub fn tallies(&self, feature: Feature) -> &[Tally] {
        self.by_feature.get(&feature).map_or(&[], |tallies| tallies)
    }

    /// The number of nodes that have each label.
    pub fn by_label(&self) -> &[u32] {
        &self.by_label
    }

    /// The sum of [`by_label`](Self::by_label).
    pub fn total(&self) -> u32 {
        self.total
    }

    pub(super) fn add(&mut self, features: &[Feature], label: LabelId) {
        for &feature in features {
            let tallies = self.by_feature.entry(feature).or_default();
            match tallies.iter_mut().find(|tally| tally.0 == label) {
                Some(tally) => tally.1 += 1,
                None => tallies.push((label, 1)),
            }
        }
        self.by_label.resize(self.by_label.len().max(label as usize + 1), 0);
        self.by_label[label as usize] += 1;
        self.total += 1;
    }

    pub(super) fn subtract(&mut self, features: &[Feature], label: LabelId) {
        for feature in features {
            let tallies = self.by_feature.get_mut(feature).expect("a stored feature is counted");
            tallies.retain(|tally| {
                tally.1 -= u32::from(tally.0 == label);
                tally.1 > 0
            });
            if tallies.is_empty() {
                self.by_feature.remove(feature);
            }
        }
        self.by_label[label as usize] -= 1;
        self.total -= 1;
    }
}
