//! One band's entries in sorted order.
//!
//! The standard B-tree would take twice the memory, and cannot order ties by data held elsewhere.

use super::NodeId;

/// A longer leaf is split.
const LEAF_ENTRIES: usize = 256;

/// Leaves grow by this much, not by doubling: they are most of an index's memory.
const LEAF_GROWTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub key: u32,
    pub node: NodeId,
}

/// Orders entries with equal keys by their content, and differently in each band, so that the
/// bands do not all show a query the same part of a crowd.
#[derive(Clone, Copy)]
pub(super) struct Ties<'a> {
    pub fingerprints: &'a [u64],
    pub band: usize,
}

impl Ties<'_> {
    pub fn of(self, fingerprint: u64) -> u64 {
        fingerprint.wrapping_mul((2 * self.band as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    fn of_entry(self, entry: Entry) -> u64 {
        self.of(self.fingerprints[entry.node as usize])
    }

    /// How many of the sorted `entries` come before a key and a tie. Fingerprints are far away in
    /// memory, so they are read only among equal keys.
    fn rank(self, entries: &[Entry], key: u32, tie: impl FnOnce() -> u64) -> usize {
        let below = entries.partition_point(|entry| entry.key < key);
        if entries.get(below).is_none_or(|entry| entry.key != key) {
            return below;
        }
        let tie = tie();
        below
            + entries[below..]
                .partition_point(|&entry| entry.key == key && self.of_entry(entry) < tie)
    }
}

/// A sorted list, cut into leaves so that an insertion moves little.
#[derive(Default)]
pub(super) struct Band {
    /// None is empty.
    leaves: Vec<Vec<Entry>>,
    /// A copy of each leaf's last entry.
    lasts: Vec<Entry>,
}

impl Band {
    pub fn insert(&mut self, mut entries: Vec<Entry>, ties: Ties) {
        entries.sort_unstable_by_key(|entry| entry.key);
        for run in entries.chunk_by_mut(|one, other| one.key == other.key) {
            run.sort_unstable_by_key(|&entry| ties.of_entry(entry));
        }
        let mut rest = entries.as_slice();
        while let Some(&next) = rest.first() {
            if self.leaves.is_empty() {
                self.leaves.push(Vec::new());
                self.lasts.push(next);
            }
            let leaf = self.leaf_of(next.key, || ties.of_entry(next), ties);
            let last = self.lasts[leaf];
            let is_final = leaf + 1 == self.leaves.len();
            let count = if is_final {
                rest.len()
            } else {
                ties.rank(rest, last.key, || ties.of_entry(last))
            };
            merge(&mut self.leaves[leaf], &rest[..count], ties);
            self.settle(leaf);
            rest = &rest[count..];
        }
    }

    pub fn remove(&mut self, entry: Entry, ties: Ties) {
        let leaf = self.leaf_of(entry.key, || ties.of_entry(entry), ties);
        let position = ties.rank(&self.leaves[leaf], entry.key, || ties.of_entry(entry));
        let removed = self.leaves[leaf].remove(position);
        assert_eq!(removed, entry, "a band is out of order");
        self.settle(leaf);
    }

    /// The entries before a key and a tie, and those from there on, both starting with the nearest.
    pub fn around(
        &self,
        key: u32,
        tie: u64,
        ties: Ties,
    ) -> (impl Iterator<Item = &Entry>, impl Iterator<Item = &Entry>) {
        let (earlier, rest) = self.leaves.split_at(self.leaf_of(key, || tie, ties));
        let (leaf, later) =
            rest.split_first().map_or((&[][..], rest), |(leaf, later)| (leaf, later));
        let (before, after) = leaf.split_at(ties.rank(leaf, key, || tie));
        (
            before.iter().rev().chain(earlier.iter().flatten().rev()),
            after.iter().chain(later.iter().flatten()),
        )
    }

    fn leaf_of(&self, key: u32, tie: impl FnOnce() -> u64, ties: Ties) -> usize {
        ties.rank(&self.lasts, key, tie).min(self.leaves.len().saturating_sub(1))
    }

    /// Restores the invariants after a leaf has changed.
    fn settle(&mut self, leaf: usize) {
        let entries = &self.leaves[leaf];
        if (1..=LEAF_ENTRIES).contains(&entries.len()) {
            self.lasts[leaf] = entries[entries.len() - 1];
            return;
        }
        let size = entries.len().div_ceil(entries.len() / LEAF_ENTRIES + 1).max(1);
        let pieces: Vec<_> = entries.chunks(size).map(<[Entry]>::to_vec).collect();
        self.lasts.splice(leaf..=leaf, pieces.iter().filter_map(|piece| piece.last().copied()));
        self.leaves.splice(leaf..=leaf, pieces);
    }
}

/// Merges sorted entries into a leaf from the back, so that each old entry moves once.
fn merge(leaf: &mut Vec<Entry>, entries: &[Entry], ties: Ties) {
    let mut unmoved = leaf.len();
    leaf.reserve_exact((unmoved + entries.len()).next_multiple_of(LEAF_GROWTH) - unmoved);
    leaf.extend_from_slice(entries);
    for (earlier, &entry) in entries.iter().enumerate().rev() {
        if unmoved == 0 {
            leaf[..=earlier].copy_from_slice(&entries[..=earlier]);
            break;
        }
        let position = ties.rank(&leaf[..unmoved], entry.key, || ties.of_entry(entry));
        leaf.copy_within(position..unmoved, position + earlier + 1);
        leaf[position + earlier] = entry;
        unmoved = position;
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn any_run_of_writes_reads_as_a_sorted_list() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let fingerprints: Vec<u64> = (0..20_000).map(|_| random.random()).collect();
        let ties = Ties { fingerprints: &fingerprints, band: 3 };
        let (mut band, mut expected, mut nodes) = (Band::default(), Vec::new(), 0..);
        for (added, removed) in
            [(1, 1), (3000, 10), (1, 0), (700, 3500), (40, 231), (5000, 9), (900, 0)]
        {
            // Few keys, so that runs of equal ones span leaves.
            let entry = |node| Entry { key: random.random_range(0..12), node };
            let entries: Vec<_> = nodes.by_ref().take(added).map(entry).collect();
            expected.extend(&entries);
            band.insert(entries, ties);
            expected.shuffle(&mut random);
            expected.drain(..removed).for_each(|entry| band.remove(entry, ties));

            expected.sort_by_key(|&entry| (entry.key, ties.of_entry(entry)));
            for key in 0..13 {
                let tie = random.random();
                let split = expected
                    .partition_point(|&entry| (entry.key, ties.of_entry(entry)) < (key, tie));
                let (before, after) = band.around(key, tie, ties);
                assert!(before.eq(expected[..split].iter().rev()) && after.eq(&expected[split..]));
            }
        }
    }
}
