//! Finding the correction that decides a sentence.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use crate::index::features::{Identity, Types};

/// The ids of the corrections, by what they match and by revision.
#[derive(Clone, Default)]
pub(super) struct Corrections(BTreeMap<(Identity, i64), Arc<str>>);

impl Corrections {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn insert(&mut self, identity: Identity, revision: i64, id: Arc<str>) {
        self.0.insert((identity, revision), id);
    }

    pub fn remove(&mut self, identity: Identity, revision: i64) {
        self.0.remove(&(identity, revision));
    }

    /// The id of the latest correction that has the query's wording, and no type that contradicts it.
    pub fn latest(&self, query: Identity) -> Option<&Arc<str>> {
        let first = (Identity { types: [None; 2], ..query }, i64::MIN);
        let last = (Identity { types: [Some(NonZeroU32::MAX); 2], ..query }, i64::MAX);
        // One step for each pair of types, however many corrections have it.
        let latest_by_types =
            std::iter::successors(self.0.range(first..=last).next_back(), |found| {
                self.0.range(first..(found.0.0, i64::MIN)).next_back()
            });
        let agreeing = latest_by_types.filter(|((stored, _), _)| agree(stored.types, query.types));
        agreeing.max_by_key(|((_, revision), _)| *revision).map(|(_, id)| id)
    }
}

fn agree(one: Types, other: Types) -> bool {
    one.into_iter().zip(other).all(|(one, other)| one.is_none() || other.is_none() || one == other)
}
