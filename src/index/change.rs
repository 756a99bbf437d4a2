//! The changes that the file and memory both make.

use std::borrow::Cow;

use super::example::Record;
use crate::text::Instance;

/// One step from a state of the index to the next.
pub(super) enum Change<'a> {
    Put { old: Option<Record>, new: Record, instance: Cow<'a, Instance> },
    Relabel { old: Record, new: Record },
    Delete { old: Record },
}

impl Change<'_> {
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
