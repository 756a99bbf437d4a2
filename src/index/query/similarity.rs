//! Weighted Jaccard similarity between one query and many nodes.

use crate::index::features::{Description, Feature};

/// A table has this many slots for each feature, so that few features want the same one.
const SLOTS_PER_FEATURE: usize = 32;

/// Three sums in one integer, so that a comparison is one addition a feature: weight in the low 32
/// bits, then salience and the salience of wording in 16 each. The limit on features keeps them apart.
#[derive(Clone, Copy, Default)]
struct Sums(u64);

impl Sums {
    fn of(feature: Feature, weight: u32) -> Self {
        let salience = u64::from(feature.salience());
        let wording = if feature.is_wording() { salience } else { 0 };
        Self(u64::from(weight) | (salience << 32) | (wording << 48))
    }

    fn weight(self) -> u32 {
        self.0 as u32
    }

    fn mass(self) -> u32 {
        u32::from((self.0 >> 32) as u16)
    }

    fn wording(self) -> u32 {
        (self.0 >> 48) as u32
    }
}

/// Memory for a [`Probe`]; blank between queries.
#[derive(Default)]
pub(super) struct ProbeTable(Vec<(Feature, Sums)>);

/// A query's features, laid out for looking up without a branch.
pub(super) struct Probe<'a> {
    query: &'a Description,
    /// A power of two long.
    slots: &'a mut [(Feature, Sums)],
    /// Features whose slot was taken.
    displaced: Vec<(Feature, Sums)>,
    weight: u32,
}

impl<'a> Probe<'a> {
    pub fn new(query: &'a Description, weights: &[u32], table: &'a mut ProbeTable) -> Self {
        let size = (query.features.len() * SLOTS_PER_FEATURE).next_power_of_two();
        table.0.resize(size.max(table.0.len()), Default::default());
        let mut probe =
            Self { query, slots: &mut table.0[..size], displaced: Vec::new(), weight: 0 };
        for (&feature, &weight) in query.features.iter().zip(weights) {
            let sums = Sums::of(feature, weight);
            probe.weight += sums.weight();
            match &mut probe.slots[slot(feature, size)] {
                vacant @ (_, Sums(0)) => *vacant = (feature, sums),
                _ => probe.displaced.push((feature, sums)),
            }
        }
        probe
    }

    /// Shared weight over the weight of the union, in which the node's other features weigh what
    /// the query's do for their salience. `None` if less than a word's worth of wording is shared.
    pub fn similarity(&self, features: &[Feature], mass: u32) -> Option<f32> {
        let shared = self.shared(features);
        let union = (self.query.mass + mass - shared.mass()) as f32 / self.query.mass as f32;
        (shared.wording() >= Feature::WORD)
            .then(|| shared.weight() as f32 / (self.weight as f32 * union))
    }

    fn shared(&self, features: &[Feature]) -> Sums {
        let mut shared = 0;
        for &feature in features {
            let (held, sums) = self.slots[slot(feature, self.slots.len())];
            shared += std::hint::select_unpredictable(held == feature, sums.0, 0);
        }
        for (feature, sums) in &self.displaced {
            shared += if features.binary_search(feature).is_ok() { sums.0 } else { 0 };
        }
        Sums(shared)
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        for &feature in &self.query.features {
            self.slots[slot(feature, self.slots.len())] = Default::default();
        }
    }
}

/// The low bits of a feature are its class.
fn slot(feature: Feature, slots: usize) -> usize {
    (feature.0 >> 3) as usize & (slots - 1)
}
