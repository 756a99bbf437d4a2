//! A corpus's bags, split into those to learn from and those held out.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::corpus::{Corpus, Record, distinct};
use crate::train::options::TrainOptions;

/// One bag.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub records: &'a [Record],
    /// A seeded hash of its sentences.
    key: u64,
}

pub(super) struct Dataset<'a> {
    pub corpus: &'a Corpus,
    /// The model's number for each of the corpus's labels.
    positions: Vec<usize>,
    pub training: Vec<Item<'a>>,
    pub validation: Vec<Item<'a>>,
}

impl<'a> Dataset<'a> {
    /// The outcome depends on the examples' content and the seed, not on their order.
    pub fn new(corpus: &'a Corpus, positions: Vec<usize>, options: &TrainOptions) -> Self {
        let item = |records| {
            let content = distinct(records).fold(0, |key, record| key ^ record.key);
            Item { records, key: xxh3_64_with_seed(&content.to_le_bytes(), options.seed) }
        };
        let mut items: Vec<_> = corpus.bags().map(item).collect();
        let mut dataset = Self { corpus, positions, training: Vec::new(), validation: Vec::new() };
        items.sort_unstable_by(|a, b| {
            a.key.cmp(&b.key).then_with(|| dataset.labels(a).cmp(&dataset.labels(b)))
        });
        dataset.validation = dataset.hold_out(&items, options.held_out_of(items.len()));
        let held: BTreeSet<_> = dataset.validation.iter().map(|item| item.key).collect();
        items.retain(|item| !held.contains(&item.key));
        Self { training: items, ..dataset }
    }

    /// The bag's true labels, in the model's order.
    pub fn labels(&self, item: &Item) -> Vec<usize> {
        let labels = item.records.iter().map(|record| self.positions[record.label as usize]);
        Vec::from_iter(BTreeSet::from_iter(labels))
    }

    /// Those of the model's `count` labels that no bag has.
    pub fn untaught(&self, count: usize) -> Vec<usize> {
        (0..count).filter(|label| !self.positions.contains(label)).collect()
    }

    /// About `most` training bags, shared evenly among the labels and in their order. Each comes with
    /// the number of bags that it stands for.
    pub fn sample(&self, most: usize) -> Vec<(Item<'a>, f32)> {
        let mut by_label = BTreeMap::<usize, Vec<&Item<'a>>>::new();
        for item in &self.training {
            // A bag's last label is its newest.
            by_label.entry(self.labels(item).pop().unwrap_or(0)).or_default().push(item);
        }
        let (each, mut sample) = (most.div_ceil(by_label.len().max(1)), Vec::new());
        for items in by_label.into_values() {
            // They are in the order of a hash, so the first are a random few.
            let weight = items.len() as f32 / items.len().min(each) as f32;
            sample.extend(items.into_iter().take(each).map(|&item| (item, weight)));
        }
        sample
    }

    pub fn has_bags(&self) -> bool {
        self.training.iter().any(|item| distinct(item.records).nth(1).is_some())
    }

    pub fn add_to(&self, hash: &mut Xxh3) {
        for item in self.training.iter().chain(&self.validation) {
            hash.update(&item.key.to_le_bytes());
            hash.update(bytemuck::cast_slice(&self.labels(item)));
        }
    }

    /// Copies of a bag stay on one side, and every label keeps at least half of its examples.
    fn hold_out(&self, items: &[Item<'a>], most: usize) -> Vec<Item<'a>> {
        let mut spare = vec![0_isize; self.positions.iter().max().map_or(0, |last| last + 1)];
        items.iter().flat_map(|item| self.labels(item)).for_each(|label| spare[label] += 1);
        spare.iter_mut().for_each(|count| *count /= 2);

        let mut validation = Vec::new();
        for copies in items.chunk_by(|a, b| a.key == b.key) {
            let needed = || copies.iter().flat_map(|item| self.labels(item));
            if validation.len() + copies.len() <= most
                && needed().all(|label| spare[label] >= copies.len() as isize)
            {
                needed().for_each(|label| spare[label] -= 1);
                validation.extend(copies);
            }
        }
        validation
    }
}
