//! The LSH bands of an index with the paper's features, kept in step with its nodes.

use std::collections::BTreeMap;

use super::nodes::Nodes;
use crate::index::lsh::{Forest, MinHasher, NodeId};
use crate::index::settings::{FeatureSet, Settings};
use crate::index::spread::spread;

/// Keys are computed for this many nodes at a time, which bounds the memory that they borrow.
const STEP: usize = 8192;

#[derive(Clone)]
pub(in crate::index) struct Bands {
    pub forest: Forest,
    pub hasher: MinHasher,
    /// The nodes that were filled or vacated since the last settling, and whether they were vacant then.
    touched: BTreeMap<NodeId, bool>,
}

impl Bands {
    /// The bands of `nodes`, if the settings call for any.
    pub(super) fn new(settings: &Settings, nodes: &Nodes) -> Option<Self> {
        (settings.features == FeatureSet::Paper).then(|| {
            let mut bands = Self {
                forest: Forest::new(settings.bands),
                hasher: MinHasher::new(settings),
                touched: nodes.ids().map(|node| (node, true)).collect(),
            };
            bands.settle(nodes, true);
            bands
        })
    }

    /// Call it before a node is filled or vacated.
    pub(super) fn touch(&mut self, node: NodeId, nodes: &Nodes) {
        self.touched.entry(node).or_insert(nodes.is_vacant(node));
    }

    /// It uses the pool only if it `may_wait` for it.
    pub(super) fn settle(&mut self, nodes: &Nodes, may_wait: bool) {
        let Self { forest, hasher, touched } = self;
        let changed = |&(node, was_vacant): &_| nodes.is_vacant(node) != was_vacant;
        let changed: Vec<_> = std::mem::take(touched).into_iter().filter(changed).collect();
        for step in changed.chunks(STEP) {
            let work = if may_wait { step.len() } else { 0 };
            let keys = spread(step, work, |&(node, _)| hasher.keys(nodes.features(node)));
            for (&(node, was_vacant), keys) in step.iter().zip(keys) {
                match was_vacant {
                    true => forest.stage(node, &keys),
                    false => forest.remove(node, &keys, nodes.fingerprints()),
                }
            }
        }
        forest.settle(nodes.fingerprints(), may_wait);
    }
}
