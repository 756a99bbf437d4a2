//! Examples with the same features are one node, so that copies never crowd a query.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::catalogue::LabelId;
use crate::index::features::{Description, Feature, Identity, Stance};
use crate::index::lsh::NodeId;

/// A node's examples of one label.
#[derive(Clone)]
pub(in crate::index) struct Group {
    pub label: LabelId,
    /// The smallest id. It is apart from the others because most groups have no other.
    pub id: Arc<str>,
    others: BTreeSet<Arc<str>>,
}

impl Group {
    pub fn examples(&self) -> usize {
        1 + self.others.len()
    }
}

#[derive(Clone, Default)]
pub(in crate::index) struct Node {
    pub features: Box<[Feature]>,
    pub mass: u32,
    pub stance: Stance,
    /// In no order. Empty in a vacant node.
    pub groups: SmallVec<[Group; 1]>,
}

impl Node {
    /// How far its examples say that `label` holds, from 0 to 1. A sentence with several relations
    /// is one example for each, so relations do not compete. Only the `negative` label contradicts.
    pub fn share(&self, label: LabelId, negative: Option<LabelId>) -> f32 {
        if let [only] = &self.groups[..] {
            return f32::from(only.label == label);
        }
        let (mut own, mut stating, mut denying) = (0, 0, 0);
        for group in &self.groups {
            if group.label == label {
                own = group.examples();
            }
            if Some(group.label) == negative {
                denying = group.examples();
            } else {
                stating = stating.max(group.examples());
            }
        }
        own as f32 / (stating + denying) as f32
    }

    /// Says whether the label is new to the node.
    pub(super) fn join(&mut self, label: LabelId, mut id: Arc<str>) -> bool {
        let Some(group) = self.groups.iter_mut().find(|group| group.label == label) else {
            self.groups.push(Group { label, id, others: BTreeSet::new() });
            return true;
        };
        if id < group.id {
            std::mem::swap(&mut id, &mut group.id);
        }
        group.others.insert(id);
        false
    }

    /// Says whether that was the node's last example of the label.
    pub(super) fn leave(&mut self, label: LabelId, id: &str) -> bool {
        let position = self.groups.iter().position(|group| group.label == label);
        let position = position.expect("an example is in its node");
        let group = &mut self.groups[position];
        if group.others.remove(id) {
            false
        } else if let Some(next) = group.others.pop_first() {
            group.id = next;
            false
        } else {
            self.groups.swap_remove(position);
            true
        }
    }
}

#[derive(Clone, Default)]
pub(in crate::index) struct Nodes {
    nodes: Vec<Node>,
    fingerprints: Vec<u64>,
    identities: Vec<Identity>,
    by_fingerprint: HashMap<u64, NodeId>,
    vacant: Vec<NodeId>,
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.by_fingerprint.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (0..).zip(&self.nodes).filter(|(_, node)| !node.groups.is_empty())
    }

    /// Reads a little of each node's features with no branch between, so that the cache misses
    /// overlap, which they would not when the nodes are compared one by one.
    pub fn prefetch(&self, ids: &[NodeId]) {
        let lists: Vec<_> = ids.iter().map(|&id| &*self[id].features).collect();
        let touched = lists.iter().fold(0, |touched, list| {
            (0..4).fold(touched, |touched, part| touched ^ list[(list.len() - 1) * part / 3].0)
        });
        std::hint::black_box(touched);
    }

    /// By node.
    pub fn fingerprints(&self) -> &[u64] {
        &self.fingerprints
    }

    pub(super) fn identity(&self, id: NodeId) -> Identity {
        self.identities[id as usize]
    }

    pub fn find(&self, fingerprint: u64) -> Option<NodeId> {
        self.by_fingerprint.get(&fingerprint).copied()
    }

    pub(super) fn create(&mut self, description: Description) -> NodeId {
        let Description { features, identity, fingerprint, mass, stance, .. } = description;
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.nodes.push(Node::default());
            self.fingerprints.push(0);
            self.identities.push(identity);
            (self.nodes.len() - 1) as NodeId
        });
        self[id] = Node { features, mass, stance, groups: SmallVec::new() };
        self.fingerprints[id as usize] = fingerprint;
        self.identities[id as usize] = identity;
        self.by_fingerprint.insert(fingerprint, id);
        id
    }

    pub(super) fn remove(&mut self, id: NodeId) {
        self.by_fingerprint.remove(&self.fingerprints[id as usize]);
        self[id] = Node::default();
        self.vacant.push(id);
    }
}

impl Index<NodeId> for Nodes {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl IndexMut<NodeId> for Nodes {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }
}
