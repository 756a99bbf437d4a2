//! One band's entries in sorted order.
//!
//! The standard B-tree would take twice the memory, and cannot order ties by data held elsewhere.

/// A node's number. Numbers are reused, and depend on the order of writes.
pub(in crate::index) type NodeId = u32;

/// A longer leaf is split.
const LEAF_ENTRIES: usize = 256;

/// Leaves grow by this much, not by doubling: they are most of an index's memory.
const LEAF_GROWTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub key: u32,
    pub node: NodeId,
}

/// Orders entries by key, and equal keys by content: differently in each band, so that the bands do
/// not all show a query the same part of a crowd.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub fingerprints: &'a [u64],
    pub band: usize,
}

impl Order<'_> {
    fn tie(self, entry: Entry) -> u64 {
        let odd = (2 * self.band as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.fingerprints[entry.node as usize].wrapping_mul(odd)
    }

    /// How many of the sorted `entries` come before `entry`. Fingerprints are far away in memory,
    /// so they are read only among equal keys.
    fn rank(self, entries: &[Entry], entry: Entry) -> usize {
        let below = entries.partition_point(|other| other.key < entry.key);
        if entries.get(below).is_none_or(|other| other.key != entry.key) {
            return below;
        }
        let earlier = |&other: &Entry| other.key == entry.key && self.tie(other) < self.tie(entry);
        below + entries[below..].partition_point(earlier)
    }
}

/// A sorted list, cut into leaves so that an insertion moves little.
#[derive(Clone, Default)]
pub(super) struct Band {
    /// None is empty.
    leaves: Vec<Vec<Entry>>,
    /// A copy of each leaf's last entry.
    lasts: Vec<Entry>,
}

/// Where a key belongs in a band.
#[derive(Clone, Copy)]
pub(super) struct Place {
    leaf: usize,
    position: usize,
}

impl Band {
    pub fn insert(&mut self, mut entries: Vec<Entry>, order: Order) {
        entries.sort_unstable_by_key(|entry| entry.key);
        for run in entries.chunk_by_mut(|one, other| one.key == other.key) {
            run.sort_unstable_by_key(|&entry| order.tie(entry));
        }
        let mut rest = entries.as_slice();
        while let Some(&next) = rest.first() {
            if self.leaves.is_empty() {
                self.leaves.push(Vec::new());
                self.lasts.push(next);
            }
            let final_leaf = self.leaves.len() - 1;
            let leaf = order.rank(&self.lasts[..final_leaf], next);
            let count =
                if leaf == final_leaf { rest.len() } else { order.rank(rest, self.lasts[leaf]) };
            merge(&mut self.leaves[leaf], &rest[..count], order);
            self.repair(leaf);
            rest = &rest[count..];
        }
    }

    pub fn remove(&mut self, entry: Entry, order: Order) {
        let leaf = order.rank(&self.lasts, entry);
        let position = order.rank(&self.leaves[leaf], entry);
        assert_eq!(self.leaves[leaf].remove(position), entry, "a band is out of order");
        self.repair(leaf);
    }

    /// The place of each key in its band, before any equal key. No band may be empty.
    pub fn locate(bands: &[Self], keys: &[u32]) -> Vec<Place> {
        let lasts: Vec<_> = bands.iter().map(|band| &band.lasts[..]).collect();
        let mut leaves = search_together(&lasts, keys);
        let entries: Vec<_> = (bands.iter().zip(&mut leaves))
            .map(|(band, leaf)| {
                *leaf = (*leaf).min(band.leaves.len() - 1);
                &band.leaves[*leaf][..]
            })
            .collect();
        let positions = search_together(&entries, keys);
        leaves.into_iter().zip(positions).map(|(leaf, position)| Place { leaf, position }).collect()
    }

    /// Up to `reach` entries from each side of a place, in order. They are put together in `spare`
    /// if they lie in several leaves.
    pub fn around<'a>(
        &'a self,
        Place { leaf, position }: Place,
        reach: usize,
        spare: &'a mut Vec<Entry>,
    ) -> &'a [Entry] {
        let (before, after) = self.leaves[leaf].split_at(position);
        if before.len() >= reach && after.len() >= reach {
            return &self.leaves[leaf][position - reach..position + reach];
        }
        spare.clear();
        for entries in self.leaves[..leaf].iter().map(Vec::as_slice).chain([before]).rev() {
            spare.extend(entries.iter().rev().take(reach - spare.len()));
            if spare.len() == reach {
                break;
            }
        }
        spare.reverse();
        let full = spare.len() + reach;
        for entries in [after].into_iter().chain(self.leaves[leaf + 1..].iter().map(Vec::as_slice))
        {
            spare.extend(entries.iter().take(full - spare.len()));
            if spare.len() == full {
                break;
            }
        }
        spare
    }

    /// Restores the invariants after a leaf has changed.
    fn repair(&mut self, leaf: usize) {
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

/// How many entries of each list are below its key. The binary searches take turns, step by step,
/// so that their cache misses overlap; in a large index those are most of a query's time.
fn search_together(lists: &[&[Entry]], keys: &[u32]) -> Vec<usize> {
    let mut below = vec![0; lists.len()];
    let longest = lists.iter().map(|list| list.len()).max().unwrap_or(1);
    for step in (0..=longest.ilog2()).rev() {
        for ((below, list), &key) in below.iter_mut().zip(lists).zip(keys) {
            let further = list.len().min(*below + (1 << step));
            *below = std::hint::select_unpredictable(list[further - 1].key < key, further, *below);
        }
    }
    below
}

/// Merges sorted entries into a leaf from the back, so that each old entry moves once.
fn merge(leaf: &mut Vec<Entry>, entries: &[Entry], order: Order) {
    let mut unmoved = leaf.len();
    leaf.reserve_exact((unmoved + entries.len()).next_multiple_of(LEAF_GROWTH) - unmoved);
    leaf.extend_from_slice(entries);
    for (earlier, &entry) in entries.iter().enumerate().rev() {
        if unmoved == 0 {
            leaf[..=earlier].copy_from_slice(&entries[..=earlier]);
            break;
        }
        let position = order.rank(&leaf[..unmoved], entry);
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
        let order = Order { fingerprints: &fingerprints, band: 3 };
        let (mut band, mut expected, mut nodes) = (Band::default(), Vec::new(), 0..);
        for (added, removed) in
            [(1, 1), (3000, 10), (1, 0), (700, 3500), (40, 231), (5000, 9), (900, 0)]
        {
            // Few keys, so that runs of equal ones span leaves.
            let entry = |node| Entry { key: random.random_range(0..12), node };
            let entries: Vec<_> = nodes.by_ref().take(added).map(entry).collect();
            expected.extend(&entries);
            band.insert(entries, order);
            expected.shuffle(&mut random);
            expected.drain(..removed).for_each(|entry| band.remove(entry, order));

            expected.sort_by_key(|&entry| (entry.key, order.tie(entry)));
            assert_eq!(band.leaves.concat(), expected);
            for (key, reach) in (0..13).zip([5, 300].repeat(7)).filter(|_| !expected.is_empty()) {
                let split = expected.partition_point(|entry| entry.key < key);
                let place = Band::locate(std::slice::from_ref(&band), &[key])[0];
                let window = split.saturating_sub(reach)..expected.len().min(split + reach);
                assert_eq!(band.around(place, reach, &mut Vec::new()), &expected[window]);
            }
        }
    }
}
