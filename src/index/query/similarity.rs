//! Weighted Jaccard similarity between one query and many nodes.

use crate::index::features::{Description, Feature, Part};
use crate::index::lsh::NodeId;

/// Enough that few of a query's features want the same slot.
const SLOTS: usize = 4096;

/// A node that resembles a query.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub node: NodeId,
    pub similarity: f32,
}

/// How much of each part of its wording a node shares with a query, from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    /// The Jaccard similarity of the wording between the entities.
    pub link: f32,
    /// The share of the node's cues that the query has.
    pub cue_recall: f32,
    /// Likewise, of its outer cues.
    pub outer_cues: f32,
    /// The share of the query's names that the node has.
    pub names: f32,
}

/// The saliences of four parts in one integer, 16 bits each.
#[derive(Clone, Copy, Default)]
struct PartSums(u64);

impl PartSums {
    const PARTS: [Part; 4] = [Part::Cue, Part::Link, Part::OuterCue, Part::Name];

    fn of(feature: Feature) -> Self {
        const BY_LOW_BITS: [u64; 32] = {
            let (mut table, mut at) = ([0; 32], 0);
            while at < 32 * 4 {
                let (feature, slot) = (Feature(at as u32 / 4), at % 4);
                if feature.part() as u8 == PartSums::PARTS[slot] as u8 {
                    table[at / 4] = (feature.salience() as u64) << (16 * slot);
                }
                at += 1;
            }
            table
        };
        Self(BY_LOW_BITS[feature.0 as usize % 32])
    }

    fn split(self) -> [f32; 4] {
        [0, 16, 32, 48].map(|shift| f32::from((self.0 >> shift) as u16))
    }
}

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
    parts: PartSums,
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
        let parts = PartSums(query.features.iter().map(|&feature| PartSums::of(feature).0).sum());
        Self { query, table, displaced, weight: weights.iter().sum(), parts }
    }

    /// Shared weight over the weight of the union, in which the node's other features weigh what
    /// the query's do for their salience. `None` if less than a word's worth of wording is shared.
    pub fn similarity(&self, features: &[Feature], mass: u32) -> Option<f32> {
        let shared = self.shared(features);
        let union = (self.query.mass + mass - shared.mass()) as f32 / self.query.mass as f32;
        (shared.wording() >= Feature::WORD)
            .then(|| shared.weight() as f32 / (self.weight as f32 * union))
    }

    pub fn overlap(&self, features: &[Feature]) -> Overlap {
        let (mut all, mut shared) = (0, 0);
        for &feature in features {
            let (sums, held) =
                (PartSums::of(feature).0, self.table.features[slot(feature)] == feature);
            all += sums;
            shared += std::hint::select_unpredictable(held, sums, 0);
        }
        for (feature, _) in &self.displaced {
            shared += u64::from(features.binary_search(feature).is_ok()) * PartSums::of(*feature).0;
        }
        let [cues, link, outer_cues, names] = PartSums(shared).split();
        let [node_cues, node_link, node_outer_cues, _] = PartSums(all).split();
        let [query_cues, query_link, _, query_names] = self.parts.split();
        let union = node_cues + node_link + query_cues + query_link - cues - link;
        Overlap {
            link: (cues + link) / union.max(1.0),
            cue_recall: cues / node_cues.max(1.0),
            outer_cues: outer_cues / node_outer_cues.max(1.0),
            names: names / query_names.max(1.0),
        }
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
            (self.table.features[slot(feature)], self.table.sums[slot(feature)]) =
                Default::default();
        }
    }
}

/// The low bits of a feature are its class and its part.
fn slot(feature: Feature) -> usize {
    (feature.0 >> (32 - SLOTS.ilog2())) as usize
}
