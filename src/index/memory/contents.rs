//! The examples in memory, and the changes to them.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::catalogue::{Catalogue, LabelId};
use super::corrections::Corrections;
use super::nodes::Nodes;
use super::signatures::Signatures;
use super::statistics::Statistics;
use crate::index::change::Change;
use crate::index::example::Record;
use crate::index::features::{Description, Identity};
use crate::index::lsh::{Forest, MinHasher, NodeId};
use crate::index::settings::{FeatureSet, Settings};
use crate::text::{Instance, NamePair, Schema, Signature};

/// The part of adding an example that needs no lock.
pub(in crate::index) struct Sketch {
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
#[derive(Clone)]
struct Placement {
    node: NodeId,
    label: LabelId,
    correction: bool,
    content: u64,
    revision: i64,
    signature: Arc<Signature>,
    names: NamePair,
}

/// One label of a correction.
pub(in crate::index) struct Correction {
    pub id: Arc<str>,
    pub label: LabelId,
    pub node: NodeId,
}

#[derive(Clone)]
pub(in crate::index) struct Memory {
    pub catalogue: Catalogue,
    pub nodes: Nodes,
    pub statistics: Statistics,
    pub forest: Forest,
    /// The number of the last write that it holds a row of, or once held.
    pub revision: i64,
    signatures: Signatures,
    /// Made when it is first asked for after a change, since it looks at every example.
    schema: OnceLock<Schema>,
    placements: HashMap<Arc<str>, Placement>,
    corrections: Corrections,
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
            revision: 0,
            signatures: Signatures::default(),
            schema: OnceLock::new(),
            placements: HashMap::default(),
            corrections: Corrections::default(),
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
        let learn = || {
            let mut schema = self.signatures.schema(&self.catalogue);
            let facts = (self.placements.values())
                .filter(|placement| Some(placement.label) != self.catalogue.negative())
                .map(|placement| (&**self.catalogue.name(placement.label), placement.names));
            schema.learn_symmetry(facts, |_| true);
            schema
        };
        self.schema.get_or_init(learn).clone()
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

    /// The latest correction that matches a query, with an entry for each of its labels, in their
    /// order. Corrections of one sentence belong together if their ids are `ID/LABEL`.
    pub fn correction(&self, query: Identity) -> Vec<Correction> {
        let Some(latest) = self.corrections.latest(query) else { return Vec::new() };
        let node = self.placements[latest].node;
        let entry = |id: &str, label| {
            let (id, placement) = self.placements.get_key_value(id)?;
            (placement.correction && placement.node == node && placement.label == label)
                .then(|| Correction { id: Arc::clone(id), label, node })
        };
        let member = |label| {
            let name = self.catalogue.name(label);
            let mut stems = latest.match_indices('/').map(|(slash, _)| &latest[..slash]);
            entry(latest, label)
                .or_else(|| stems.find_map(|stem| entry(&format!("{stem}/{name}"), label)))
        };
        let mut members: Vec<_> =
            self.nodes[node].groups.iter().filter_map(|group| member(group.label)).collect();
        if members.len() > 1 {
            members.retain(|member| Some(member.label) != self.catalogue.negative());
        }
        members.sort_unstable_by_key(|member| self.catalogue.position(member.label));
        members
    }

    /// `sketches` has one for each [`Change::Put`], in order. Call [`settle`](Self::settle) before
    /// the next query.
    pub fn apply(&mut self, changes: &[Change], sketches: Vec<Sketch>) {
        self.schema.take();
        self.placements.reserve(sketches.len());
        let mut sketches = sketches.into_iter();
        for change in changes {
            match change {
                Change::Put { old, new, instance } => {
                    if let Some(old) = old {
                        self.leave(old);
                    }
                    let node = self.node_for(sketches.next().expect("a sketch for each put"));
                    self.join(new, node, Arc::new(Signature::of(instance)), NamePair::of(instance));
                }
                Change::Relabel { old, new } => {
                    let (node, signature, names) = self.leave(old);
                    self.join(new, node, signature, names);
                }
                Change::Delete { old } => _ = self.leave(old),
            }
        }
    }

    /// Does the work that is cheaper once for many changes: updating the bands and the labels. It
    /// uses the pool only if it `may_wait` for it.
    pub fn settle(&mut self, hasher: &MinHasher, may_wait: bool) {
        self.forest.settle(self.nodes.fingerprints(), may_wait);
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

    fn is_untyped(&self, node: NodeId) -> bool {
        self.nodes.identity(node).types.contains(&None)
    }

    fn join(&mut self, record: &Record, node: NodeId, signature: Arc<Signature>, names: NamePair) {
        let Record { correction, content, revision, .. } = *record;
        self.revision = self.revision.max(revision);
        let label = self.catalogue.acquire(&record.label);
        if self.nodes[node].join(label, Arc::clone(&record.id)) {
            self.statistics.add(&self.nodes[node].features, label);
        }
        if correction {
            self.corrections.insert(self.nodes.identity(node), revision, Arc::clone(&record.id));
        }
        let signature =
            self.signatures.add((label, signature, correction && self.is_untyped(node)));
        let placement = Placement { node, label, correction, content, revision, signature, names };
        self.placements.insert(Arc::clone(&record.id), placement);
    }

    fn leave(&mut self, record: &Record) -> (NodeId, Arc<Signature>, NamePair) {
        let Placement { node, label, correction, revision, signature, names, .. } =
            self.placements.remove(&record.id).expect("a change names a stored example");
        if self.nodes[node].leave(label, &record.id) {
            self.statistics.subtract(&self.nodes[node].features, label);
        }
        if self.nodes[node].groups.is_empty() {
            self.emptied.insert(node);
        }
        self.corrections.remove(self.nodes.identity(node), revision);
        self.signatures.subtract((
            label,
            Arc::clone(&signature),
            correction && self.is_untyped(node),
        ));
        self.catalogue.release(label);
        (node, signature, names)
    }
}
