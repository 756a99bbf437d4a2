//! Working out the changes that bring memory up to the file.

use std::borrow::Cow;

use foldhash::HashSet;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::rows;
use super::schema::State;
use crate::error::{Result, ensure};
use crate::index::change::Change;
use crate::index::memory::Memory;
use crate::text::MAX_LABELS;

/// A step reads this many rows, or fewer if their texts have this many bytes.
const STEP_ROWS: usize = 4096;
const STEP_BYTES: usize = 8 << 20;

/// Which state of the file some memory holds.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Position {
    /// It has seen every row up to this one.
    pub revision: i64,
    pub digest: i64,
}

impl Position {
    pub fn after(self, changes: &[Change], revision: i64) -> Self {
        let differences = changes.iter().map(Change::checksum_difference);
        Self { revision, digest: differences.fold(self.digest, i64::wrapping_add) }
    }
}

/// The changes that bring `memory` from one position to a later one, and that position. It is the
/// file's `state`, unless a whole step of rows comes before the revision `stepping_to`.
pub(super) fn read_changes(
    snapshot: &Connection,
    state: &State,
    memory: &Memory,
    from: Position,
    stepping_to: i64,
) -> Result<(Vec<Change<'static>>, Position)> {
    let (mut changes, mut ids, mut labels) = (Vec::new(), HashSet::default(), HashSet::default());
    let (mut bytes, mut stopped_at) = (0, None);
    rows::read_after(snapshot, from.revision, |new, instance| {
        labels.insert(new.label.clone());
        ensure!(
            ids.insert(new.id.clone())
                && labels.len() <= MAX_LABELS
                && new.revision <= state.revision,
            Damaged,
            "the index is damaged: its rows contradict each other"
        );
        bytes += instance.text().len();
        let is_full = ids.len() >= STEP_ROWS || bytes >= STEP_BYTES;
        stopped_at = Some(new.revision).filter(|&last| is_full && last < stepping_to);
        changes.push(Change::Put {
            old: memory.record(&new.id),
            new,
            instance: Cow::Owned(instance),
        });
        Ok(stopped_at.is_none())
    })?;
    if let Some(revision) = stopped_at {
        let position = from.after(&changes, revision);
        return Ok((changes, position));
    }
    // A deletion leaves no row behind. It shows in the digest, and only then is it looked for.
    if from.after(&changes, state.revision).digest != state.digest {
        let deletions = deletions(&changes, &rows::revisions(snapshot)?, memory);
        changes.extend(deletions);
    }
    let position = from.after(&changes, state.revision);
    ensure!(
        position.digest == state.digest,
        Damaged,
        "the index has lost examples, or another index has replaced it"
    );
    Ok((changes, position))
}

/// What memory holds that is neither among the `stored` revisions nor replaced by one of `puts`.
fn deletions(puts: &[Change], stored: &[i64], memory: &Memory) -> Vec<Change<'static>> {
    let replaced: HashSet<i64> = (puts.iter())
        .filter_map(|put| match put {
            Change::Put { old: Some(old), .. } => Some(old.revision),
            _ => None,
        })
        .collect();
    (memory.revisions())
        .filter(|(_, revision)| stored.binary_search(revision).is_err())
        .filter(|(_, revision)| !replaced.contains(revision))
        .filter_map(|(id, _)| Some(Change::Delete { old: memory.record(id)? }))
        .collect()
}
