//! The examples in memory, and the changes to them.

use std::io;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::bands::Bands;
use super::catalogue::{Catalogue, LabelId};
use super::corrections::Corrections;
use super::groups::{Group, Groups};
use super::inverted::InvertedIndex;
use super::nodes::Nodes;
use super::placements::{ExampleId, Placement, Placements};
use super::segment::Event;
use super::signatures::Signatures;
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::index::change::Change;
use crate::index::example::Record;
use crate::index::features::{Description, Feature, Identity, Stance};
use crate::index::lsh::NodeId;
use crate::index::settings::Settings;
use crate::text::{NamePair, Schema, Signature};

/// Memory is compacted when it holds this many removed examples, and half as many as stored ones.
const LEAST_REMOVED: usize = 1024;

/// A node, as a query sees one of its neighbours.
pub(in crate::index) struct Node<'a> {
    pub features: &'a [Feature],
    pub stance: Stance,
    /// In no order.
    pub groups: SmallVec<[Group; 1]>,
}

impl Node<'_> {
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
}

/// One label of a correction.
pub(in crate::index) struct Correction {
    pub example: ExampleId,
    pub label: LabelId,
    pub node: NodeId,
}

#[derive(Clone)]
pub(in crate::index) struct Memory {
    pub catalogue: Catalogue,
    pub nodes: Nodes,
    /// Empty with the paper's features, which have `bands` in its place.
    pub inverted: InvertedIndex,
    pub bands: Option<Bands>,
    /// The number of the last write that it holds a row of, or once held.
    pub revision: i64,
    placements: Placements,
    groups: Groups,
    corrections: Corrections,
    signatures: Signatures,
    /// Made when it is first asked for after a change, since it looks at every example.
    schema: OnceLock<Schema>,
}

impl Memory {
    pub fn new(settings: &Settings) -> Self {
        Self::of_nodes(Nodes::default(), settings)
    }

    pub fn examples(&self) -> usize {
        self.placements.len()
    }

    pub fn corrections(&self) -> usize {
        self.corrections.len()
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        let (features, stance) = (self.nodes.features(id), self.nodes.stance(id));
        Node { features, stance, groups: self.groups.of(id).collect() }
    }

    pub fn id(&self, example: ExampleId) -> &str {
        self.placements.id(example)
    }

    pub fn schema(&self) -> Schema {
        let learn = || {
            let mut schema = self.signatures.schema(&self.catalogue);
            let facts = (self.placements.iter())
                .filter(|(_, placement)| Some(placement.label) != self.catalogue.negative())
                .map(|(_, placement)| (&**self.catalogue.name(placement.label), placement.names));
            schema.learn_symmetry(facts, |_| true);
            schema
        };
        self.schema.get_or_init(learn).clone()
    }

    pub fn record(&self, id: &str) -> Option<Record> {
        let Placement { label, correction, content, revision, .. } =
            self.placements[self.placements.find(id)?];
        let label = Arc::clone(self.catalogue.name(label));
        Some(Record { id: id.into(), label, correction: correction != 0, content, revision })
    }

    /// Every id with its revision.
    pub fn revisions(&self) -> impl Iterator<Item = (&str, i64)> {
        self.placements.iter().map(|(example, placement)| (self.id(example), placement.revision))
    }

    /// The latest correction that matches a query, with an entry for each of its labels, in their
    /// order. Corrections of one sentence belong together if their ids are `ID/LABEL`.
    pub fn correction(&self, query: Identity) -> Vec<Correction> {
        let Some(latest) = self.corrections.latest(query) else { return Vec::new() };
        let (node, latest) = (self.placements[latest].node, self.id(latest));
        let entry = |id: &str, label| {
            let example = self.placements.find(id)?;
            let placement = &self.placements[example];
            (placement.correction != 0 && placement.node == node && placement.label == label)
                .then_some(Correction { example, label, node })
        };
        let member = |label| {
            let name = self.catalogue.name(label);
            let mut stems = latest.match_indices('/').map(|(slash, _)| &latest[..slash]);
            entry(latest, label)
                .or_else(|| stems.find_map(|stem| entry(&format!("{stem}/{name}"), label)))
        };
        let mut members: Vec<_> =
            self.groups.of(node).filter_map(|group| member(group.label)).collect();
        if members.len() > 1 {
            members.retain(|member| Some(member.label) != self.catalogue.negative());
        }
        members.sort_unstable_by_key(|member| self.catalogue.position(member.label));
        members
    }

    /// `descriptions` has one for each [`Change::Put`], in order. It uses the pool only if it
    /// `may_wait` for it. Publish the catalogue before the next query.
    pub fn apply(&mut self, changes: &[Change], descriptions: &[Description], may_wait: bool) {
        self.schema.take();
        let mut descriptions = descriptions.iter();
        for change in changes {
            match change {
                Change::Put { old, new, instance } => {
                    old.iter().for_each(|old| _ = self.leave(old));
                    let description = descriptions.next().expect("a description for each put");
                    let Description { features, mass, stance, fingerprint, .. } = description;
                    let known = self.nodes.find_any(*fingerprint);
                    let node = known.unwrap_or_else(|| {
                        self.nodes.create(features, *mass, *stance, *fingerprint)
                    });
                    let placement = Placement {
                        names: NamePair::of(instance),
                        signature: self.signatures.number(Signature::of(instance)),
                        node,
                        ..bytemuck::Zeroable::zeroed()
                    };
                    let correction = new.correction.then_some(description.identity);
                    self.join(new, placement, correction, known.is_none());
                }
                Change::Relabel { old, new } => {
                    let (placement, correction) = self.leave(old);
                    self.join(new, placement, correction, false);
                }
                Change::Delete { old } => _ = self.leave(old),
            }
        }
        match &mut self.bands {
            Some(bands) => bands.settle(&self.nodes, may_wait),
            None => self.inverted.settle(&self.nodes, may_wait),
        }
    }

    pub fn needs_compacting(&self) -> bool {
        self.placements.removed() >= LEAST_REMOVED.max(self.examples() / 2)
    }

    /// The same, with nothing left of any example that was removed.
    pub fn compacted(&self, settings: &Settings) -> Self {
        let (nodes, numbers) = self.nodes.compacted();
        let mut compacted = Self {
            catalogue: self.catalogue.clone(),
            inverted: self.inverted.renumbered(&numbers),
            revision: self.revision,
            ..Self::of_nodes(nodes, settings)
        };
        for (example, &placement) in self.placements.iter() {
            let node = numbers[placement.node as usize].expect("an example fills its node");
            let signature =
                compacted.signatures.number(self.signatures[placement.signature].clone());
            let correction = self.corrections.identity(example);
            compacted.place(
                self.id(example),
                Placement { node, signature, ..placement },
                correction,
            );
        }
        compacted
    }

    /// It leaves out all that is removed. Bands are not saved, but made again from the features.
    pub fn save(&self, settings: &Settings, to: &mut ArrayWriter) -> io::Result<()> {
        if self.placements.removed() > 0 {
            return self.compacted(settings).save(settings, to);
        }
        self.nodes.save(to)?;
        self.catalogue.save(to)?;
        self.inverted.save(to)?;
        to.json(&self.revision)?;
        self.placements.save(to)?;
        self.groups.save(to)?;
        self.corrections.save(to)?;
        self.signatures.save(to)
    }

    pub fn load(settings: &Settings, from: &mut ArrayReader) -> io::Result<Self> {
        let nodes = Nodes::load(from)?;
        Ok(Self {
            catalogue: Catalogue::load(settings.negative.clone(), from)?,
            inverted: InvertedIndex::load(from)?,
            revision: from.json()?,
            placements: Placements::load(from)?,
            groups: Groups::load(from)?,
            corrections: Corrections::load(from)?,
            signatures: Signatures::load(from)?,
            ..Self::of_nodes(nodes, settings)
        })
    }

    fn of_nodes(nodes: Nodes, settings: &Settings) -> Self {
        Self {
            catalogue: Catalogue::new(settings.negative.clone()),
            inverted: InvertedIndex::default(),
            bands: Bands::new(settings, &nodes),
            nodes,
            revision: 0,
            placements: Placements::default(),
            groups: Groups::default(),
            corrections: Corrections::default(),
            signatures: Signatures::default(),
            schema: OnceLock::new(),
        }
    }

    /// `placement` says what follows from the example's text, and `record` the rest.
    fn join(
        &mut self,
        record: &Record,
        placement: Placement,
        correction: Option<Identity>,
        is_new: bool,
    ) {
        let (content, revision, node) = (record.content, record.revision, placement.node);
        self.revision = self.revision.max(revision);
        if self.nodes.is_vacant(node) {
            self.bands.iter_mut().for_each(|bands| bands.touch(node, &self.nodes));
            self.nodes.fill(node);
        }
        let label = self.catalogue.acquire(&record.label);
        let flag = record.correction.into();
        let placement = Placement { label, content, revision, correction: flag, ..placement };
        if self.place(&record.id, placement, correction) && self.bands.is_none() {
            self.inverted.stage(Event { node, label, difference: 1, is_new });
        }
    }

    /// Says whether the example's label is new to its node.
    fn place(&mut self, id: &str, placement: Placement, correction: Option<Identity>) -> bool {
        let example = self.placements.insert(id, placement);
        if let Some(identity) = correction {
            self.corrections.insert(example, identity);
        }
        self.signatures.add((placement.label, placement.signature, is_untyped(correction)));
        self.groups.join(example, &self.placements)
    }

    /// Gives what the example was, and its identity if it was a correction.
    fn leave(&mut self, record: &Record) -> (Placement, Option<Identity>) {
        let example = self.placements.find(&record.id).expect("a change names a stored example");
        let placement @ Placement { node, label, signature, .. } = self.placements[example];
        self.placements.remove(example);
        if self.groups.leave(example, &self.placements) && self.bands.is_none() {
            self.inverted.stage(Event { node, label, difference: -1, is_new: false });
        }
        if self.groups.of(node).next().is_none() {
            self.bands.iter_mut().for_each(|bands| bands.touch(node, &self.nodes));
            self.nodes.vacate(node);
        }
        let correction = self.corrections.remove(example);
        self.signatures.subtract((label, signature, is_untyped(correction)));
        self.catalogue.release(label);
        (placement, correction)
    }
}

fn is_untyped(correction: Option<Identity>) -> bool {
    correction.is_some_and(|identity| identity.types.contains(&None))
}
