//! Where the nodes of a batch of Huffman trees lie on the GPU. `kernels/bag.cuh` is the other side.
//!
//! Which nodes merge depends on the vectors, but how many merge at each level depends only on the
//! bags' sizes. So the host can lay out and queue every level without reading anything back.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::backend::ranges;

/// As in `kernels/bag.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bag {
    first: u32,
    count: u32,
    /// -1 if it has no tree.
    root: i32,
}

/// The bytes of a `Node` of `kernels/bag.cuh`, which only kernels read.
pub(super) type Node = [u32; 3];

impl Bag {
    pub fn sentences(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// One matrix holds all nodes: the sentences in the caller's order, then each level's parents.
pub(super) struct Forest {
    /// Largest first, so that the trees still growing at any level are the first of them.
    pub bags: Vec<Bag>,
    pub sentences: usize,
    /// For each level, its parents, counted from the first of all. Bag `i` makes the `i`th.
    pub levels: Vec<Range<usize>>,
}

impl Forest {
    pub fn new(sizes: &[usize], max_leaves: usize) -> Self {
        let sentences = sizes.iter().sum();
        let mut members = ranges(sizes.iter().copied());
        members.sort_by_key(|rows| Reverse(rows.len()));
        let merges = |rows: &Range<usize>| rows.len().min(max_leaves).saturating_sub(1);
        let growing = |level| members.partition_point(|rows| merges(rows) > level);
        let levels = ranges((0..members.first().map_or(0, merges)).map(growing));
        let bag = |(place, rows): (usize, &Range<usize>)| Bag {
            first: rows.start as u32,
            count: rows.len() as u32,
            root: (merges(rows).checked_sub(1))
                .map_or(-1, |last| (sentences + levels[last].start + place) as i32),
        };
        Self { bags: members.iter().enumerate().map(bag).collect(), sentences, levels }
    }

    pub fn parents(&self) -> usize {
        self.levels.last().map_or(0, |level| level.end)
    }

    pub fn nodes(&self) -> usize {
        self.sentences + self.parents()
    }

    /// The parents that `bags[place]` makes, from first to last.
    pub fn parents_of(&self, place: usize) -> impl Iterator<Item = usize> {
        self.levels.iter().map_while(move |level| level.clone().nth(place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_growing_trees_come_first_at_every_level() {
        let forest = Forest::new(&[2, 1, 9], 4);
        assert_eq!(forest.levels, [0..2, 2..3, 3..4]);
        let bags = [(3, 9, 12 + 3), (0, 2, 12 + 1), (2, 1, -1)];
        assert_eq!(forest.bags, bags.map(|(first, count, root)| Bag { first, count, root }));
        let parents = |place| forest.parents_of(place).collect::<Vec<_>>();
        assert_eq!([parents(0), parents(1), parents(2)], [vec![0, 2, 3], vec![1], vec![]]);
    }
}
