//! The entity types and orders that the stored examples have, counted so that deleting undoes adding.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;
use std::ops::Index;

use indexmap::IndexSet;

use super::catalogue::{Catalogue, LabelId};
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::text::{Schema, Signature};

/// A signature's number. It depends on the order of writes.
pub(super) type SignatureId = u32;

/// A label, a signature, and whether its examples are corrections that lack a type.
type Key = (LabelId, SignatureId, bool);

#[derive(Clone, Default)]
pub(super) struct Signatures {
    seen: IndexSet<Signature, foldhash::fast::RandomState>,
    counts: BTreeMap<Key, usize>,
}

impl Signatures {
    pub fn number(&mut self, signature: Signature) -> SignatureId {
        self.seen.insert_full(signature).0 as SignatureId
    }

    pub fn add(&mut self, key: Key) {
        *self.counts.entry(key).or_default() += 1;
    }

    pub fn subtract(&mut self, key: Key) {
        if let Entry::Occupied(mut count) = self.counts.entry(key) {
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
            let keys = self.counts.keys().filter(|key| key.2 == untyped);
            Schema::new(
                keys.map(|&(label, seen, _)| (&**catalogue.name(label), self[seen].clone())),
            )
        };
        let (mut typed, untyped) = (schema(false), schema(true));
        typed.head_first &= untyped.head_first;
        typed.untyped_corrections = self
            .counts
            .keys()
            .any(|&(label, _, untyped)| untyped && Some(label) != catalogue.negative());
        typed
    }

    pub fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        to.json(&(Vec::from_iter(&self.seen), Vec::from_iter(&self.counts)))
    }

    pub fn load(from: &mut ArrayReader) -> io::Result<Self> {
        let (seen, counts): (Vec<_>, Vec<_>) = from.json()?;
        Ok(Self { seen: seen.into_iter().collect(), counts: counts.into_iter().collect() })
    }
}

impl Index<SignatureId> for Signatures {
    type Output = Signature;

    fn index(&self, signature: SignatureId) -> &Signature {
        &self.seen[signature as usize]
    }
}
