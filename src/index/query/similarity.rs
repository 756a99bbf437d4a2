//! Weighted Jaccard similarity between one query and many nodes.

use crate::index::features::{Description, Feature};

/// Enough that few of a query's features want the same slot.
const SLOTS: usize = 4096;

/// Three sums in one integer, so that a comparison is one addition a feature: weight in the low 32
/// bits, then salience and the salience of wording in 16 each. `MAX_FEATURES` keeps them apart.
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
pub(super) struct ProbeTable {
    features: Box<[Feature; SLOTS]>,
    sums: Box<[Sums; SLOTS]>,
}

impl Default for ProbeTable {
    fn default() -> Self {
        Self { features: blank(), sums: blank() }
    }
}

/// By way of a vector, because the caller's stack may be small.
fn blank<T: Clone + Default>() -> Box<[T; SLOTS]> {
    vec![T::default(); SLOTS].try_into().ok().expect("the lengths agree")
}

/// A query's features, laid out for looking up without a branch.
pub(super) struct Probe<'a> {
    query: &'a Description,
    table: &'a mut ProbeTable,
    /// Features whose slot was taken.
    displaced: Vec<(Feature, Sums)>,
    weight: u32,
}

impl<'a> Probe<'a> {
    pub fn new(query: &'a Description, weights: &[u32], table: &'a mut ProbeTable) -> Self {
        let mut displaced = Vec::new();
        for (&feature, &weight) in query.features.iter().zip(weights) {
            let (slot, sums) = (slot(feature), Sums::of(feature, weight));
            if table.sums[slot].0 == 0 {
                (table.features[slot], table.sums[slot]) = (feature, sums);
            } else {
                displaced.push((feature, sums));
            }
        }
        Self { query, table, displaced, weight: weights.iter().sum() }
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
            let held = self.table.features[slot(feature)] == feature;
            shared += std::hint::select_unpredictable(held, self.table.sums[slot(feature)].0, 0);
        }
        for (feature, sums) in &self.displaced {
            shared += u64::from(features.binary_search(feature).is_ok()) * sums.0;
        }
        Sums(shared)
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        for &feature in &self.query.features {
            self.table.sums[slot(feature)] = Sums(0);
        }
    }
}

/// The low bits of a feature are its class.
fn slot(feature: Feature) -> usize {
    (feature.0 >> 3) as usize % SLOTS
}
