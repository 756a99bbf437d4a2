//! Examples with the same features are one node, so that copies never crowd a query.

use std::io;

use bytemuck::{Pod, Zeroable};

use super::profile::Profile;
use super::table::Table;
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::index::features::{Feature, Phrase, Stance};
use crate::index::lsh::NodeId;

/// The features in one line of the processor's cache.
const FEATURES_A_LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// Where its features are.
    start: u64,
    phrase: Phrase,
    mass: u32,
    features: u16,
    tail_first: u8,
    denied: u8,
}

/// A node is *vacant* while it has no example. It keeps its number, and an example may fill it again.
#[derive(Clone, Default)]
pub(in crate::index) struct Nodes {
    entries: Vec<Entry>,
    fingerprints: Vec<u64>,
    profiles: Vec<Profile>,
    features: Vec<Feature>,
    by_fingerprint: Table,
    filled: usize,
}

impl Nodes {
    /// How many are not vacant.
    pub fn len(&self) -> usize {
        self.filled
    }

    /// Those that are not vacant.
    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        (0..self.entries.len() as NodeId).filter(|&id| !self.is_vacant(id))
    }

    pub fn features(&self, id: NodeId) -> &[Feature] {
        let Entry { start, features, .. } = self.entries[id as usize];
        &self.features[start as usize..][..features.into()]
    }

    /// The sum of the features' saliences.
    pub fn mass(&self, id: NodeId) -> u32 {
        self.entries[id as usize].mass
    }

    pub fn stance(&self, id: NodeId) -> Stance {
        let Entry { phrase, tail_first, denied, .. } = self.entries[id as usize];
        Stance { tail_first: tail_first != 0, denied: denied != 0, phrase }
    }

    /// By node.
    pub fn fingerprints(&self) -> &[u64] {
        &self.fingerprints
    }

    /// By node.
    pub fn profiles(&self) -> &[Profile] {
        &self.profiles
    }

    /// Reads a little of each node's features with no branch between, so that the cache misses
    /// overlap, which they would not when the nodes are compared one by one.
    pub fn prefetch(&self, ids: &[NodeId]) {
        let lists: Vec<_> = ids.iter().map(|&id| self.features(id)).collect();
        let touched = lists.iter().fold(0, |touched, list| {
            let line = |line: usize| list[(line * FEATURES_A_LINE).min(list.len() - 1)].0;
            (0..7).map(line).fold(touched, |touched, feature| touched ^ feature)
        });
        std::hint::black_box(touched);
    }

    /// The node with this fingerprint, unless it is vacant.
    pub fn find(&self, fingerprint: u64) -> Option<NodeId> {
        self.find_any(fingerprint).filter(|&id| !self.is_vacant(id))
    }

    pub(super) fn find_any(&self, fingerprint: u64) -> Option<NodeId> {
        let has_it = |id| self.fingerprints[id as usize] == fingerprint;
        self.by_fingerprint.get(&fingerprint.to_le_bytes(), has_it)
    }

    pub(super) fn is_vacant(&self, id: NodeId) -> bool {
        self.profiles[id as usize].is_vacant()
    }

    /// A vacant node, with a fingerprint that no other has.
    pub(super) fn create(
        &mut self,
        features: &[Feature],
        mass: u32,
        stance: Stance,
        fingerprint: u64,
    ) -> NodeId {
        let id = self.entries.len() as NodeId;
        self.entries.push(Entry {
            start: self.features.len() as u64,
            phrase: stance.phrase,
            mass,
            features: features.len() as u16,
            tail_first: stance.tail_first.into(),
            denied: stance.denied.into(),
        });
        self.features.extend_from_slice(features);
        self.fingerprints.push(fingerprint);
        self.profiles.push(Profile::default());
        self.by_fingerprint.set(&fingerprint.to_le_bytes(), id, |_| false);
        id
    }

    pub(super) fn fill(&mut self, id: NodeId) {
        self.profiles[id as usize] = Profile::new(self.features(id), self.mass(id));
        self.filled += 1;
    }

    pub(super) fn vacate(&mut self, id: NodeId) {
        self.profiles[id as usize] = Profile::default();
        self.filled -= 1;
    }

    /// Without the vacant nodes, and the new number of each old node.
    pub(super) fn compacted(&self) -> (Self, Vec<Option<NodeId>>) {
        let (mut nodes, mut numbers) = (Self::default(), vec![None; self.entries.len()]);
        nodes.features.reserve_exact(self.ids().map(|id| self.features(id).len()).sum());
        for old in self.ids() {
            let fingerprint = self.fingerprints[old as usize];
            let new =
                nodes.create(self.features(old), self.mass(old), self.stance(old), fingerprint);
            nodes.profiles[new as usize] = self.profiles[old as usize];
            numbers[old as usize] = Some(new);
        }
        (Self { filled: self.filled, ..nodes }, numbers)
    }

    pub(super) fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        to.array(&self.entries)?;
        to.array(&self.fingerprints)?;
        to.array(&self.profiles)?;
        to.array(&self.features)?;
        self.by_fingerprint.save(to)?;
        to.json(&self.filled)
    }

    pub(super) fn load(from: &mut ArrayReader) -> io::Result<Self> {
        Ok(Self {
            entries: from.array()?,
            fingerprints: from.array()?,
            profiles: from.array()?,
            features: from.array()?,
            by_fingerprint: Table::load(from)?,
            filled: from.json()?,
        })
    }
}
