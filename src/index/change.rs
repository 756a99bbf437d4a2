//! The changes that the file and memory both make.

use std::borrow::Cow;

use super::example::Record;
use super::features::Description;
use super::settings::FeatureSet;
use super::spread::spread;
use crate::text::Instance;

/// One step from a state of the index to the next.
pub(super) enum Change<'a> {
    Put { old: Option<Record>, new: Record, instance: Cow<'a, Instance> },
    Relabel { old: Record, new: Record },
    Delete { old: Record },
}

/// A description of the example of each [`Change::Put`]: the part of a write that needs no lock.
pub(super) fn describe(changes: &[Change], set: FeatureSet) -> Vec<Description> {
    let instances = changes.iter().filter_map(|change| match change {
        Change::Put { instance, .. } => Some(&**instance),
        Change::Relabel { .. } | Change::Delete { .. } => None,
    });
    spread(instances, changes.len(), |instance| Description::new(instance, set))
}

impl Change<'_> {
    /// Whether it takes an example's text out of the index.
    pub fn erases(&self) -> bool {
        match self {
            Self::Put { old, new, .. } => {
                old.as_ref().is_some_and(|old| old.content != new.content)
            }
            Self::Relabel { .. } => false,
            Self::Delete { .. } => true,
        }
    }

    /// What the change adds to the sum of all rows' checksums.
    pub fn checksum_difference(&self) -> i64 {
        let (old, new) = match self {
            Self::Put { old, new, .. } => (old.as_ref(), Some(new)),
            Self::Relabel { old, new } => (Some(old), Some(new)),
            Self::Delete { old } => (Some(old), None),
        };
        new.map_or(0, Record::checksum).wrapping_sub(old.map_or(0, Record::checksum))
    }
}
