//! A node's examples, grouped by label.
//!
//! A query wants a group's size and its smallest id. So a group's examples form a skew heap, ordered
//! by id, and one that is removed stays in the heap until it comes to the top.

use std::io;

use bytemuck::{Pod, Zeroable};

use super::catalogue::LabelId;
use super::placements::{ExampleId, Placement, Placements};
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::index::lsh::NodeId;

/// No group, or no example.
const NONE: u32 = u32::MAX;

/// A node's examples of one label.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::index) struct Group {
    pub label: LabelId,
    /// The one with the smallest id.
    pub first: ExampleId,
    examples: u32,
    /// The node's next group.
    next: u32,
}

impl Group {
    pub fn examples(&self) -> usize {
        self.examples as usize
    }
}

#[derive(Clone, Default)]
pub(super) struct Groups {
    /// By node: the start of its list of groups.
    lists: Vec<u32>,
    groups: Vec<Group>,
    /// By example: the two below it in its heap.
    children: Vec<[ExampleId; 2]>,
}

impl Groups {
    /// In no order.
    pub fn of(&self, node: NodeId) -> impl Iterator<Item = Group> {
        self.list(node).map(|at| self.groups[at])
    }

    /// Enters the example that was placed last, and says whether its label is new to its node.
    pub fn join(&mut self, example: ExampleId, placements: &Placements) -> bool {
        let Placement { node, label, .. } = placements[example];
        self.children.push([NONE; 2]);
        self.lists.resize(self.lists.len().max(node as usize + 1), NONE);
        let Some(at) = self.list(node).find(|&at| self.groups[at].label == label) else {
            let next = std::mem::replace(&mut self.lists[node as usize], self.groups.len() as u32);
            self.groups.push(Group { label, first: example, examples: 1, next });
            return true;
        };
        self.groups[at].first = self.meld(self.groups[at].first, example, placements);
        self.groups[at].examples += 1;
        false
    }

    /// Takes out an example that was just removed, and says whether it was the last of its group.
    pub fn leave(&mut self, example: ExampleId, placements: &Placements) -> bool {
        let Placement { node, label, .. } = placements[example];
        let at = self.list(node).find(|&at| self.groups[at].label == label);
        let at = at.expect("an example is in its node");
        self.groups[at].examples -= 1;
        if self.groups[at].examples == 0 {
            let before = self.list(node).find(|&other| self.groups[other].next as usize == at);
            let next = self.groups[at].next;
            match before {
                Some(before) => self.groups[before].next = next,
                None => self.lists[node as usize] = next,
            }
            return true;
        }
        while placements.is_removed(self.groups[at].first) {
            let [left, right] = self.children[self.groups[at].first as usize];
            self.groups[at].first = self.meld(left, right, placements);
        }
        false
    }

    pub fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        to.array(&self.lists)?;
        to.array(&self.groups)?;
        to.array(&self.children)
    }

    pub fn load(from: &mut ArrayReader) -> io::Result<Self> {
        Ok(Self { lists: from.array()?, groups: from.array()?, children: from.array()? })
    }

    fn list(&self, node: NodeId) -> impl Iterator<Item = usize> + use<'_> {
        let position = |at: u32| (at != NONE).then_some(at as usize);
        let first = position(self.lists[node as usize]);
        std::iter::successors(first, move |&at| position(self.groups[at].next))
    }

    /// Makes two heaps one, and gives its top.
    fn meld(&mut self, one: ExampleId, other: ExampleId, placements: &Placements) -> ExampleId {
        let ordered = |one: ExampleId, other: ExampleId| {
            let in_order =
                other == NONE || (one != NONE && placements.id(one) <= placements.id(other));
            if in_order { (one, other) } else { (other, one) }
        };
        let (top, mut rest) = ordered(one, other);
        let mut parent = top;
        while rest != NONE {
            let [left, right] = self.children[parent as usize];
            let smaller;
            (smaller, rest) = ordered(right, rest);
            self.children[parent as usize] = [smaller, left];
            parent = smaller;
        }
        top
    }
}
