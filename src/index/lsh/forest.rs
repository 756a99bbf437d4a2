//! All bands together, and the choice of candidates by their collisions with a query.

use super::band::{Band, Entry, NodeId, Order};
use super::minhash::{FIRST_ROW_BITS, MinHasher};
use crate::index::features::Feature;
use crate::index::settings::MAX_BANDS;
use crate::index::spread::spread;

/// A query reads at most this many entries on each side of its key, in each band.
const REACH: usize = 32;

// A node's position among those met is packed into 16 bits.
const _: () = assert!(MAX_BANDS * 2 * REACH <= 1 << 16);

#[derive(Clone)]
pub(in crate::index) struct Forest {
    bands: Vec<Band>,
    /// For each band, entries that it does not hold yet.
    staged: Vec<Vec<Entry>>,
}

/// Space for counting collisions, reused from one query to the next.
#[derive(Default)]
pub(in crate::index) struct Collisions {
    /// By node; all zero between queries.
    scores: Vec<u16>,
    /// Nodes in the order that they were met, which depends on content alone.
    met: Vec<NodeId>,
    spare: Vec<Entry>,
}

impl Forest {
    pub fn new(bands: usize) -> Self {
        Self {
            bands: std::iter::repeat_with(Band::default).take(bands).collect(),
            staged: vec![Vec::new(); bands],
        }
    }

    /// Notes a node with its key for every band, for [`settle`](Self::settle) to enter.
    pub fn stage(&mut self, node: NodeId, keys: &[u32]) {
        for (staged, &key) in self.staged.iter_mut().zip(keys) {
            staged.push(Entry { key, node });
        }
    }

    /// Enters the staged nodes a band at a time, which keeps that band in cache. It uses the pool
    /// only if it `may_wait` for it.
    pub fn settle(&mut self, fingerprints: &[u64], may_wait: bool) {
        let nodes = if may_wait { self.staged[0].len() } else { 0 };
        spread(
            self.bands.iter_mut().zip(&mut self.staged).enumerate(),
            nodes,
            |(number, (band, staged))| {
                band.insert(std::mem::take(staged), Order { fingerprints, band: number });
            },
        );
    }

    pub fn remove(&mut self, node: NodeId, keys: &[u32], fingerprints: &[u64]) {
        for (number, (band, &key)) in self.bands.iter_mut().zip(keys).enumerate() {
            band.remove(Entry { key, node }, Order { fingerprints, band: number });
        }
    }

    /// Scores the nodes next to a query in each band by the number of rows on which they agree.
    /// The forest must not be empty, and every node's number is below `node_limit`.
    pub fn collide(
        &self,
        features: &[Feature],
        hasher: &MinHasher,
        node_limit: usize,
        collisions: &mut Collisions,
    ) {
        let signature = hasher.signature(features);
        let keys: Vec<_> =
            hasher.bands(&signature).map(|rows| hasher.key(features, rows)).collect();
        let places = Band::locate(&self.bands, &keys);

        let Collisions { scores, met, spare } = collisions;
        scores.resize(node_limit, 0);
        met.resize(self.bands.len() * 2 * REACH, 0);
        let mut count = 0;
        for (number, rows) in hasher.bands(&signature).enumerate() {
            let (key, scores, met) = (keys[number], &mut scores[..], &mut met[..]);
            let mut free_bits = 32 - FIRST_ROW_BITS;
            let mut entries =
                agreeing(self.bands[number].around(places[number], REACH, spare), key, free_bits);
            for entry in entries {
                let score = scores[entry.node as usize];
                // Without a branch, because whether a node is new cannot be predicted.
                met[count] = entry.node;
                count += usize::from(score == 0);
                scores[entry.node as usize] = score + 1;
            }
            for _ in &rows[1..] {
                free_bits -= hasher.later_row_bits();
                entries = agreeing(entries, key, free_bits);
                for entry in entries {
                    scores[entry.node as usize] += 1;
                }
            }
        }
        met.truncate(count);
    }
}

/// Those of the sorted entries that differ from `key` in its low `free_bits` at most.
fn agreeing(entries: &[Entry], key: u32, free_bits: u32) -> &[Entry] {
    let (least, most) = (key >> free_bits << free_bits, key | ((1 << free_bits) - 1));
    &entries[entries.partition_point(|entry| entry.key < least)
        ..entries.partition_point(|entry| entry.key <= most)]
}

impl Collisions {
    /// Takes the nodes with the highest scores, the first met winning a tie.
    pub fn take_best(&mut self, wanted: usize) -> Vec<NodeId> {
        let Self { scores, met, .. } = self;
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
