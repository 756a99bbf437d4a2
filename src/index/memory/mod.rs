//! All that queries read. It is derived from the examples, and rebuilt whenever a file is opened.

mod catalogue;
mod nodes;
mod statistics;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

pub(super) use self::catalogue::{Catalogue, LabelId};
pub(super) use self::nodes::Nodes;
pub(super) use self::statistics::{Statistics, Tally};
use super::change::Change;
use super::example::Record;
use super::features::Description;
use super::lsh::{Forest, MinHasher, NodeId};
use super::{FeatureSet, Settings};
use crate::text::Instance;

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
}

pub(super) struct Memory {
    pub catalogue: Catalogue,
    pub nodes: Nodes,
    pub statistics: Statistics,
    pub forest: Forest,
    placements: HashMap<Arc<str>, Placement>,
    /// Ids by node and revision.
    corrections: BTreeMap<(NodeId, i64), Arc<str>>,
}

impl Memory {
    pub fn new(settings: &Settings) -> Self {
        Self {
            catalogue: Catalogue::new(settings.negative.clone()),
            nodes: Nodes::default(),
            statistics: Statistics::default(),
            forest: Forest::new(settings.bands),
            placements: HashMap::default(),
            corrections: BTreeMap::new(),
        }
    }

    pub fn examples(&self) -> usize {
        self.placements.len()
    }

    pub fn corrections(&self) -> usize {
        self.corrections.len()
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

    /// `sketches` has one for each [`Change::Put`], in order.
    pub fn apply(&mut self, changes: &[Change], sketches: Vec<Sketch>, hasher: &MinHasher) {
        self.placements.reserve(sketches.len());
        let mut sketches = sketches.into_iter();
        // The forest changes once, at the end, a band at a time: that keeps each band in cache.
        let (mut created, mut left) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::Put { old, new, .. } => {
                    left.extend(old.as_ref().map(|old| self.leave(old)));
                    let Sketch { description, keys } =
                        sketches.next().expect("a sketch for each put");
                    let node = self.nodes.find(description.fingerprint).unwrap_or_else(|| {
                        let node = self.nodes.create(description);
                        created.push((node, keys));
                        node
                    });
                    self.join(new, node);
                }
                Change::Relabel { old, new } => {
                    let node = self.leave(old);
                    self.join(new, node);
                }
                Change::Delete { old } => left.push(self.leave(old)),
            }
        }
        self.forest.insert(&created, self.nodes.fingerprints());
        left.sort_unstable();
        left.dedup();
        for node in left {
            if self.nodes[node].groups.is_empty() {
                let keys = hasher.keys(&self.nodes[node].features);
                self.forest.remove(node, &keys, self.nodes.fingerprints());
                self.nodes.remove(node);
            }
        }
        self.catalogue.publish();
    }

    fn join(&mut self, record: &Record, node: NodeId) {
        let Record { correction, content, revision, .. } = *record;
        let label = self.catalogue.acquire(&record.label);
        if self.nodes[node].join(label, Arc::clone(&record.id)) {
            self.statistics.add(&self.nodes[node].features, label);
        }
        if correction {
            self.corrections.insert((node, revision), Arc::clone(&record.id));
        }
        let placement = Placement { node, label, correction, content, revision };
        self.placements.insert(Arc::clone(&record.id), placement);
    }

    fn leave(&mut self, record: &Record) -> NodeId {
        let Placement { node, label, revision, .. } =
            self.placements.remove(&record.id).expect("a change names a stored example");
        if self.nodes[node].leave(label, &record.id) {
            self.statistics.subtract(&self.nodes[node].features, label);
        }
        self.corrections.remove(&(node, revision));
        self.catalogue.release(label);
        node
    }
}
