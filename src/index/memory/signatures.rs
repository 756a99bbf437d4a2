//! The entity types and orders that the stored examples have, counted so that deleting undoes adding.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::{Catalogue, LabelId};
use crate::text::{Schema, Signature};

#[derive(Default)]
pub(super) struct Signatures(BTreeMap<(LabelId, Arc<Signature>), usize>);

impl Signatures {
    /// Gives the copy that all examples like this one share.
    pub fn add(&mut self, label: LabelId, signature: Arc<Signature>) -> Arc<Signature> {
        let entry = self.0.entry((label, signature));
        let shared = Arc::clone(&entry.key().1);
        *entry.or_default() += 1;
        shared
    }

    pub fn subtract(&mut self, label: LabelId, signature: &Arc<Signature>) {
        if let Entry::Occupied(mut count) = self.0.entry((label, Arc::clone(signature))) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    pub fn schema(&self, catalogue: &Catalogue) -> Schema {
        Schema::new(
            self.0
                .keys()
                .map(|(label, signature)| (&**catalogue.name(*label), (**signature).clone())),
        )
    }
}
