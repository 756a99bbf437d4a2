//! Finding the correction that decides a sentence.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::num::NonZeroU32;

use super::placements::ExampleId;
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::index::features::{Identity, Types};

/// Of two corrections, the later has the higher number.
#[derive(Clone, Default)]
pub(super) struct Corrections {
    by_identity: BTreeSet<(Identity, ExampleId)>,
    identities: BTreeMap<ExampleId, Identity>,
}

impl Corrections {
    pub fn len(&self) -> usize {
        self.identities.len()
    }

    /// What an example matches, if it is a correction.
    pub fn identity(&self, example: ExampleId) -> Option<Identity> {
        self.identities.get(&example).copied()
    }

    pub fn insert(&mut self, example: ExampleId, identity: Identity) {
        self.by_identity.insert((identity, example));
        self.identities.insert(example, identity);
    }

    pub fn remove(&mut self, example: ExampleId) -> Option<Identity> {
        let identity = self.identities.remove(&example)?;
        self.by_identity.remove(&(identity, example));
        Some(identity)
    }

    /// The latest correction that has the query's wording, and no type that contradicts it.
    pub fn latest(&self, query: Identity) -> Option<ExampleId> {
        let first = (Identity { types: [None; 2], ..query }, 0);
        let last = (Identity { types: [Some(NonZeroU32::MAX); 2], ..query }, ExampleId::MAX);
        // One step for each pair of types, however many corrections have it.
        let latest_by_types =
            std::iter::successors(self.by_identity.range(first..=last).next_back(), |found| {
                self.by_identity.range(first..(found.0, 0)).next_back()
            });
        let agreeing = latest_by_types.filter(|(stored, _)| agree(stored.types, query.types));
        agreeing.map(|&(_, example)| example).max()
    }

    pub fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        to.array(&self.identities.keys().copied().collect::<Vec<_>>())?;
        to.array(&self.identities.values().copied().collect::<Vec<_>>())
    }

    pub fn load(from: &mut ArrayReader) -> io::Result<Self> {
        let (examples, identities): (Vec<_>, Vec<_>) = (from.array()?, from.array()?);
        Ok(Self {
            by_identity: identities.iter().copied().zip(examples.iter().copied()).collect(),
            identities: examples.into_iter().zip(identities).collect(),
        })
    }
}

fn agree(one: Types, other: Types) -> bool {
    one.into_iter().zip(other).all(|(one, other)| one.is_none() || other.is_none() || one == other)
}
