//! The entity types and orders that the stored examples have, counted so that deleting undoes adding.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::catalogue::{Catalogue, LabelId};
use crate::text::{Schema, Signature};

/// A label, a signature, and whether its examples are corrections that lack a type.
type Key = (LabelId, Arc<Signature>, bool);

#[derive(Clone, Default)]
pub(super) struct Signatures(BTreeMap<Key, usize>);

impl Signatures {
    /// Gives the copy of the signature that all examples like this one share.
    pub fn add(&mut self, key: Key) -> Arc<Signature> {
        let entry = self.0.entry(key);
        let shared = Arc::clone(&entry.key().1);
        *entry.or_default() += 1;
        shared
    }

    pub fn subtract(&mut self, key: Key) {
        if let Entry::Occupied(mut count) = self.0.entry(key) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    /// A correction with no types is about its own sentence, and must not free its label from the
    /// types that it has everywhere else.
    pub fn schema(&self, catalogue: &Catalogue) -> Schema {
        let schema = |untyped: bool| {
            let keys = self.0.keys().filter(|key| key.2 == untyped);
            Schema::new(keys.map(|(label, seen, _)| (&**catalogue.name(*label), (**seen).clone())))
        };
        let (mut typed, untyped) = (schema(false), schema(true));
        typed.head_first &= untyped.head_first;
        typed.untyped_corrections = self
            .0
            .keys()
            .any(|&(label, _, untyped)| untyped && Some(label) != catalogue.negative());
        typed
    }
}
