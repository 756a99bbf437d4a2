//! All that queries read. It is derived from the examples, and rebuilt whenever a file is opened.

mod catalogue;
mod nodes;
mod signatures;
mod statistics;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

pub(super) use self::catalogue::{Catalogue, LabelId};
pub(super) use self::nodes::{Node, Nodes};
use self::signatures::Signatures;
pub(super) use self::statistics::{Statistics, Tally};
use super::change::Change;
use super::example::Record;
use super::features::Description;
use super::lsh::{Forest, MinHasher, NodeId};
use super::{FeatureSet, Settings};
use crate::metrics::Thresholds;
use crate::text::{Instance, Schema, Signature};

/// The part of adding an example that needs no lock.
pub(super) struct Sketch {
    description: Description,
    keys: Box<[u32]>,
}

impl Sketch {
    pub fn new(instance: &Instance, set: FeatureSet, hasher: &MinHasher) -> Self {
        let description = Description::new(instance, set);
        Self { keys: hasher.keys(&description.features), description }
    }
}

/// A [`Record`], with numbers in place of names.
struct Placement {
    node: NodeId,
    label: LabelId,
    correction: bool,
    content: u64,
    revision: i64,
    signature: Arc<Signature>,
}

pub(super) struct Memory {
    pub catalogue: Catalogue,
    pub nodes: Nodes,
    pub statistics: Statistics,
    pub forest: Forest,
    pub thresholds: Option<Arc<Thresholds>>,
    signatures: Signatures,
    placements: HashMap<Arc<str>, Placement>,
    /// Ids by node and revision.
    corrections: BTreeMap<(NodeId, i64), Arc<str>>,
    /// Nodes that have been without an example since the last settling.
    emptied: BTreeSet<NodeId>,
}

impl Memory {
    pub fn new(settings: &Settings) -> Self {
        Self {
            catalogue: Catalogue::new(settings.negative.clone()),
            nodes: Nodes::default(),
            statistics: Statistics::default(),
            forest: Forest::new(settings.bands),
            thresholds: None,
            signatures: Signatures::default(),
            placements: HashMap::default(),
            corrections: BTreeMap::new(),
            emptied: BTreeSet::new(),
        }
    }

    pub fn examples(&self) -> usize {
        self.placements.len()
    }

    pub fn corrections(&self) -> usize {
        self.corrections.len()
    }

    pub fn schema(&self) -> Schema {
        self.signatures.schema(&self.catalogue)
    }

    pub fn record(&self, id: &str) -> Option<Record> {
        let (id, &Placement { label, correction, content, revision, .. }) =
            self.placements.get_key_value(id)?;
        let label = Arc::clone(self.catalogue.name(label));
        Some(Record { id: Arc::clone(id), label, correction, content, revision })
    }

    /// Every id with its revision, in no order.
    pub fn revisions(&self) -> impl Iterator<Item = (&str, i64)> {
        self.placements.iter().map(|(id, placement)| (&**id, placement.revision))
    }

    /// The id and label of a node's latest correction.
    pub fn correction(&self, node: NodeId) -> Option<(&Arc<str>, LabelId)> {
        let (_, id) = self.corrections.range((node, 0)..=(node, i64::MAX)).next_back()?;
        Some((id, self.placements[id].label))
    }

    /// `sketches` has one for each [`Change::Put`], in order. Call [`settle`](Self::settle) before
    /// the next query.
    pub fn apply(&mut self, changes: &[Change], sketches: Vec<Sketch>) {
        self.placements.reserve(sketches.len());
        let mut sketches = sketches.into_iter();
        for change in changes {
            match change {
                Change::Put { old, new, instance } => {
                    if let Some(old) = old {
                        self.leave(old);
                    }
                    let node = self.node_for(sketches.next().expect("a sketch for each put"));
                    self.join(new, node, Arc::new(Signature::of(instance)));
                }
                Change::Relabel { old, new } => {
                    let (node, signature) = self.leave(old);
                    self.join(new, node, signature);
                }
                Change::Delete { old } => _ = self.leave(old),
            }
        }
    }

    /// Does the work that is cheaper once for many changes: updating the bands and the labels.
    pub fn settle(&mut self, hasher: &MinHasher) {
        self.forest.settle(self.nodes.fingerprints());
        for node in std::mem::take(&mut self.emptied) {
            if self.nodes[node].groups.is_empty() {
                let keys = hasher.keys(&self.nodes[node].features);
                self.forest.remove(node, &keys, self.nodes.fingerprints());
                self.nodes.remove(node);
            }
        }
        self.catalogue.publish();
    }

    fn node_for(&mut self, Sketch { description, keys }: Sketch) -> NodeId {
        self.nodes.find(description.fingerprint).unwrap_or_else(|| {
            let node = self.nodes.create(description);
            self.forest.stage(node, &keys);
            node
        })
    }

    fn join(&mut self, record: &Record, node: NodeId, signature: Arc<Signature>) {
        let Record { correction, content, revision, .. } = *record;
        let label = self.catalogue.acquire(&record.label);
        if self.nodes[node].join(label, Arc::clone(&record.id)) {
            self.statistics.add(&self.nodes[node].features, label);
        }
        if correction {
            self.corrections.insert((node, revision), Arc::clone(&record.id));
        }
        let signature = self.signatures.add(label, signature);
        let placement = Placement { node, label, correction, content, revision, signature };
        self.placements.insert(Arc::clone(&record.id), placement);
    }

    fn leave(&mut self, record: &Record) -> (NodeId, Arc<Signature>) {
        let Placement { node, label, revision, signature, .. } =
            self.placements.remove(&record.id).expect("a change names a stored example");
        if self.nodes[node].leave(label, &record.id) {
            self.statistics.subtract(&self.nodes[node].features, label);
        }
        if self.nodes[node].groups.is_empty() {
            self.emptied.insert(node);
        }
        self.corrections.remove(&(node, revision));
        self.signatures.subtract(label, &signature);
        self.catalogue.release(label);
        (node, signature)
    }
}
