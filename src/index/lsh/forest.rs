//! All bands together, and the choice of candidates by their collisions with a query.

use super::band::{Band, Entry, Ties};
use super::minhash::FIRST_ROW_BITS;
use super::{MinHasher, NodeId};
use crate::index::MAX_BANDS;
use crate::index::features::Description;
use crate::index::spread::spread;

/// A query reads at most this many entries on each side of its key, in each band.
const REACH: usize = 12;

/// Collision scores are integers, in which all of a query's features together weigh this much.
const QUERY_WEIGHT: f32 = 256.0;

// A node's position among those met is packed into 16 bits.
const _: () = assert!(MAX_BANDS * 2 * REACH <= 1 << 16);

pub(in crate::index) struct Forest {
    bands: Vec<Band>,
}

/// Space for counting collisions, reused from one query to the next.
#[derive(Default)]
pub(in crate::index) struct Collisions {
    /// By node; all zero between queries.
    scores: Vec<u16>,
    /// Nodes in the order that they were met, which depends on content alone.
    met: Vec<NodeId>,
}

impl Forest {
    pub fn new(bands: usize) -> Self {
        Self { bands: std::iter::repeat_with(Band::default).take(bands).collect() }
    }

    /// Enters nodes, each with its key for every band.
    pub fn insert(&mut self, nodes: &[(NodeId, Box<[u32]>)], fingerprints: &[u64]) {
        spread(self.bands.iter_mut().enumerate(), nodes.len(), |(number, band)| {
            let entries = nodes.iter().map(|(node, keys)| Entry { key: keys[number], node: *node });
            band.insert(entries.collect(), Ties { fingerprints, band: number });
        });
    }

    pub fn remove(&mut self, node: NodeId, keys: &[u32], fingerprints: &[u64]) {
        for (number, (band, &key)) in self.bands.iter_mut().zip(keys).enumerate() {
            band.remove(Entry { key, node }, Ties { fingerprints, band: number });
        }
    }

    /// Scores the nodes next to a query in each band by the `weights` of the features on which
    /// their keys agree. That estimates the weight they share, which is what similarity measures.
    pub fn collide(
        &self,
        query: &Description,
        weights: &[u32],
        hasher: &MinHasher,
        fingerprints: &[u64],
        collisions: &mut Collisions,
    ) {
        let signature = hasher.signature(&query.features);
        // Finding every place first lets the bands' cache misses overlap.
        let places: Vec<_> = (self.bands.iter().zip(hasher.bands(&signature)).enumerate())
            .map(|(number, (band, rows))| {
                let (key, ties) =
                    (hasher.key(&query.features, rows), Ties { fingerprints, band: number });
                (key, rows, band.around(key, ties.of(query.fingerprint), ties))
            })
            .collect();

        let Collisions { scores, met } = collisions;
        scores.resize(fingerprints.len(), 0);
        met.resize(self.bands.len() * 2 * REACH, 0);
        let mut count = 0;
        let per_weight = QUERY_WEIGHT / weights.iter().sum::<u32>() as f32;
        let row_bits = hasher.later_row_bits() as usize;
        for (key, rows, (before, after)) in places {
            // By the number of leading bits that agree.
            let mut gains = [0_u16; 33];
            let mut gain = 0;
            for (row, &position) in rows.iter().enumerate() {
                gain += 1 + (weights[position as usize] as f32 * per_weight) as u16;
                gains[FIRST_ROW_BITS as usize + row * row_bits..].fill(gain);
            }
            let mut meet = |entry: &Entry| {
                let gain = gains[(entry.key ^ key).leading_zeros() as usize];
                (gain > 0).then(|| {
                    let score = &mut scores[entry.node as usize];
                    met[count] = entry.node;
                    count += usize::from(*score == 0);
                    *score = score.saturating_add(gain);
                })
            };
            before.take(REACH).try_for_each(&mut meet);
            after.take(REACH).try_for_each(&mut meet);
        }
        met.truncate(count);
    }
}

impl Collisions {
    /// Takes the nodes with the highest scores, the first met winning a tie.
    pub fn take_best(&mut self, wanted: usize) -> Vec<NodeId> {
        let Self { scores, met } = self;
        let rank = |(position, &node): (u32, &NodeId)| {
            (u32::from(!std::mem::take(&mut scores[node as usize])) << 16) | position
        };
        let mut ranks: Vec<_> = (0..).zip(&*met).map(rank).collect();
        if ranks.len() > wanted {
            ranks.select_nth_unstable(wanted);
            ranks.truncate(wanted);
        }
        ranks.into_iter().map(|rank| met[usize::from(rank as u16)]).collect()
    }
}
