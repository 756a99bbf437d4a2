//! How much of what a model knows its new data speaks of.

use crate::train::bags::dataset::Dataset;
use crate::train::options::MIN_COVERING;

pub(in crate::train::bags) struct Coverage {
    /// The model's labels before this run. New labels are numbered after them.
    pub old_labels: usize,
    pub negative: Option<usize>,
    /// The old relations that the data does not cover.
    pub missing: Vec<usize>,
    /// The bags of each label, held-out ones included.
    pub counts: Vec<usize>,
}

impl Coverage {
    pub fn new(
        dataset: &Dataset,
        old_labels: usize,
        labels: usize,
        negative: Option<usize>,
    ) -> Self {
        let mut counts = vec![0; labels];
        let items = dataset.training.iter().chain(&dataset.validation);
        items.flat_map(|item| dataset.labels(item)).for_each(|label| counts[label] += 1);
        let mut coverage = Self { old_labels, negative, missing: Vec::new(), counts };
        coverage.missing = coverage
            .old_relations()
            .filter(|&label| coverage.counts[label] < MIN_COVERING)
            .collect();
        coverage
    }

    pub fn old_relations(&self) -> impl Iterator<Item = usize> {
        (0..self.old_labels).filter(|&label| Some(label) != self.negative)
    }

    /// The old relations that no bag has.
    pub fn unmentioned(&self) -> impl Iterator<Item = usize> {
        self.missing.iter().copied().filter(|&label| self.counts[label] == 0)
    }
}
