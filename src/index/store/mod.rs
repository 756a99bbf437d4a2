//! The index file: an SQLite database of examples, read whole when it is opened.
//!
//! It uses a rollback journal, not a write-ahead log. Queries never touch the file, so a log would
//! gain little, and without one an idle handle holds no SQLite lock and no shared memory: the index
//! is one plain file that opens on read-only media, and a forked child inherits nothing stale.

mod connection;
mod descriptors;
mod draft;
mod erasure;
mod lock;
mod range_locks;
mod rows;
mod schema;
mod snapshot;
mod texts;
mod thresholds;
mod vfs;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rusqlite::{Connection, TransactionBehavior};

use self::connection::{connect, connect_writer};
use self::descriptors::{FileId, InUse};
pub(super) use self::lock::WriterLock;
pub use self::schema::FORMAT_VERSION;
use self::schema::State;
pub(super) use self::snapshot::snapshot;
pub(super) use self::texts::Texts;
use super::change::Change;
use super::memory::Memory;
use super::settings::{Access, Settings};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::metrics::Thresholds;
use crate::text::MAX_LABELS;

pub(super) struct Store {
    /// As the caller named it, for messages.
    name: PathBuf,
    path: PathBuf,
    /// A reader connects afresh for each refresh, so that it follows the path, not a replaced file.
    writer: Option<Connection>,
    settings: Settings,
    /// The file's digest when it last held what memory holds.
    digest: i64,
    /// As of the last [`catch_up`](Self::catch_up).
    pub thresholds: Option<Arc<Thresholds>>,
    _in_use: InUse,
}

impl Store {
    /// With `create`, a missing or empty file becomes an index with those settings.
    pub fn open(
        name: &Path,
        access: Access,
        create: Option<&Settings>,
    ) -> Result<(Self, Option<WriterLock>)> {
        let open = || {
            let path = connection::resolve(name, create.is_some())?;
            let writes = access == Access::ReadWrite;
            let lock = writes.then(|| WriterLock::acquire(&path)).transpose()?;
            if let Some((settings, lock)) = create.zip(lock.as_ref())
                && !path.exists()
            {
                draft::publish(&path, lock, 0o666, |draft| {
                    schema::create_if_empty(&mut connect_writer(draft)?, draft, settings)
                })?;
            }
            let id = FileId::at(&path).map_err(|cause| Error::caused_by(ErrorKind::Io, cause))?;
            let _in_use = InUse::new(id);
            let mut connection = if writes { connect_writer(&path)? } else { connect(&path)? };
            if let Some(settings) = create {
                schema::create_if_empty(&mut connection, &path, settings)?;
            }
            let State { settings, empty_digest: digest, .. } = schema::state(&connection)?;
            let (name, writer) = (name.to_owned(), writes.then_some(connection));
            Ok((Self { name, path, writer, settings, digest, thresholds: None, _in_use }, lock))
        };
        open().map_err(|error: Error| error.within(name.display()))
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn texts(&self) -> Texts {
        Texts::File { name: self.name.clone(), path: self.path.clone() }
    }

    /// Makes the changes durable, all or none. `revision` is that of the last.
    pub fn commit(&mut self, changes: &[Change], revision: i64) -> Result<()> {
        let connection = self.writer.as_mut().expect("only a writer commits");
        if changes.is_empty() {
            return Ok(());
        }
        let digest = digest_after(self.digest, changes);
        let mut commit = || {
            connection::use_rollback_journal(connection)?;
            if !changes.iter().all(|change| matches!(change, Change::Put { old: None, .. })) {
                erasure::erase_leftovers(connection)?;
            }
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let is_clean = erasure::is_marked_clean(&transaction)?;
            schema::advance(&transaction, self.digest, digest, revision)?;
            rows::write(&transaction, changes)?;
            if is_clean {
                erasure::mark_clean(&transaction)?;
            }
            Ok(transaction.commit()?)
        };
        commit().map_err(|error: Error| error.within(self.name.display()))?;
        self.digest = digest;
        Ok(())
    }

    pub fn commit_thresholds(&self, thresholds: &Thresholds) -> Result<()> {
        let connection = self.writer.as_ref().expect("only a writer commits");
        connection::use_rollback_journal(connection)
            .and_then(|()| thresholds::write(connection, thresholds))
            .map_err(|error| error.within(self.name.display()))
    }

    /// The changes that bring `memory`, as of `revision`, up to the file; and the file's revision.
    pub fn catch_up(
        &mut self,
        memory: &Memory,
        revision: i64,
    ) -> Result<(Vec<Change<'static>>, i64)> {
        let read = || match &self.writer {
            Some(connection) => {
                connection::use_rollback_journal(connection)?;
                let found = self.read_changes(connection, memory, revision)?;
                // Only now, so that a damaged file is left as it is. A deletion will try again.
                if let Err(error) = erasure::erase_leftovers(connection) {
                    log::warn!("{}: cannot erase deleted text yet: {error}", self.name.display());
                }
                Ok(found)
            }
            None => self.read_changes(&connect(&self.path)?, memory, revision),
        };
        let (changes, state, thresholds) =
            read().map_err(|error| error.within(self.name.display()))?;
        (self.digest, self.thresholds) = (state.digest, thresholds.map(Arc::new));
        Ok((changes, state.revision))
    }

    fn read_changes(
        &self,
        connection: &Connection,
        memory: &Memory,
        revision: i64,
    ) -> Result<(Vec<Change<'static>>, State, Option<Thresholds>)> {
        let snapshot = connection.unchecked_transaction()?;
        let state = schema::state(&snapshot)?;
        let mut written = Vec::new();
        rows::read_after(&snapshot, revision, |record, instance| {
            written.push((record, instance));
            Ok(true)
        })?;
        let ids: HashSet<_> = written.iter().map(|(record, _)| &record.id).collect();
        let labels: HashSet<_> = written.iter().map(|(record, _)| &record.label).collect();
        ensure!(
            ids.len() == written.len()
                && labels.len() <= MAX_LABELS
                && written.last().is_none_or(|(record, _)| record.revision <= state.revision),
            Damaged,
            "the index is damaged: its rows contradict each other"
        );
        let mut changes: Vec<_> = (written.into_iter())
            .map(|(new, instance)| Change::Put {
                old: memory.record(&new.id),
                new,
                instance: Cow::Owned(instance),
            })
            .collect();
        // A deletion leaves no row behind. It shows in the digest, and only then is it looked for.
        if digest_after(self.digest, &changes) != state.digest {
            let deletions = deletions(&changes, &rows::revisions(&snapshot)?, memory);
            changes.extend(deletions);
        }
        ensure!(
            digest_after(self.digest, &changes) == state.digest,
            Damaged,
            "the index has lost examples, or another index has replaced it"
        );
        Ok((changes, state, thresholds::read(&snapshot, self.settings.features)?))
    }
}

/// What memory holds that is neither among the `stored` revisions nor replaced by one of `puts`.
fn deletions(puts: &[Change], stored: &HashSet<i64>, memory: &Memory) -> Vec<Change<'static>> {
    let replaced: HashSet<i64> = (puts.iter())
        .filter_map(|put| match put {
            Change::Put { old: Some(old), .. } => Some(old.revision),
            _ => None,
        })
        .collect();
    (memory.revisions())
        .filter(|(_, revision)| !stored.contains(revision) && !replaced.contains(revision))
        .filter_map(|(id, _)| Some(Change::Delete { old: memory.record(id)? }))
        .collect()
}

fn digest_after(digest: i64, changes: &[Change]) -> i64 {
    changes.iter().map(Change::checksum_difference).fold(digest, i64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::Example;
    use crate::{ErrorKind, Instance};

    #[test]
    fn a_full_database_refuses_a_batch_and_takes_it_once_there_is_room() {
        let folder = tempfile::tempdir().unwrap();
        let (path, settings) = (folder.path().join("full.index"), Settings::default());
        let (mut store, _lock) = Store::open(&path, Access::ReadWrite, Some(&settings)).unwrap();
        let instance = Instance::new("long ".repeat(20_000), 0..4, 5..9).unwrap();
        let new = Example::new(instance.clone(), "NA").record(1).unwrap();
        let changes = [Change::Put { old: None, new, instance: Cow::Owned(instance) }];
        let allow = |store: &Store, pages: i64| {
            store.writer.as_ref().unwrap().pragma_update(None, "max_page_count", pages).unwrap();
        };

        allow(&store, 8);
        let error = store.commit(&changes, 1).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io);
        assert!(error.to_string().ends_with("disk is full"), "{error}");
        allow(&store, 1000);
        store.commit(&changes, 1).unwrap();
    }
}
