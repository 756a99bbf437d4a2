//! The index file: an SQLite database of examples, checked whole when it is opened.
//!
//! It uses a rollback journal, not a write-ahead log. Queries never touch the file, so a log would
//! gain little, and without one an idle handle holds no SQLite lock and no shared memory: the index
//! is one plain file that opens on read-only media, and a forked child inherits nothing stale.

mod bounds;
mod cache;
mod catch_up;
mod connection;
mod descriptors;
mod draft;
mod erasure;
mod loading;
mod lock;
mod range_locks;
mod rows;
mod schema;
mod snapshot;
mod soundness;
mod texts;
mod thresholds;
mod vfs;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, TransactionBehavior};

use self::catch_up::{Position, read_changes};
use self::connection::{connect, connect_writer};
use self::descriptors::{FileId, InUse};
use self::loading::Loaded;
pub(super) use self::lock::WriterLock;
pub use self::schema::FORMAT_VERSION;
pub(super) use self::snapshot::snapshot;
pub(super) use self::texts::Texts;
use super::change::Change;
use super::memory::Memory;
use super::settings::{Access, Settings};
use crate::error::{Error, ErrorKind, Result};
use crate::metrics::Thresholds;

pub(super) struct Store {
    /// As the caller named it, for messages.
    name: PathBuf,
    path: PathBuf,
    /// A reader connects afresh for each refresh, so that it follows the path, not a replaced file.
    writer: Option<Connection>,
    settings: Settings,
    /// Where the file was when it last held what memory holds.
    position: Position,
    /// How many changes the cache lacks, if there is one.
    uncached: Option<usize>,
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
    ) -> Result<(Self, Memory, Option<WriterLock>)> {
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
            let state = schema::state(&connection)?;
            let Loaded { memory, position, thresholds, uncached } =
                loading::load(&connection, &path, &state)?;
            let mut store = Self {
                name: name.to_owned(),
                path,
                writer: writes.then_some(connection),
                settings: state.settings,
                position,
                uncached,
                thresholds: thresholds.map(Arc::new),
                _in_use,
            };
            store.erase_leftovers();
            store.update_cache(&memory);
            Ok((store, memory, lock))
        };
        open().map_err(|error: Error| error.within(name.display()))
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The number of the last write that memory has seen.
    pub fn revision(&self) -> i64 {
        self.position.revision
    }

    pub fn texts(&self) -> Texts {
        Texts::File { name: self.name.clone(), path: self.path.clone() }
    }

    /// Writes the cache if it is missing or far behind, and that is possible.
    pub fn update_cache(&mut self, memory: &Memory) {
        if cache::is_due(memory, self.uncached)
            && cache::write(&self.path, &self.settings, memory, self.position)
        {
            self.uncached = Some(0);
        }
    }

    /// What gives a copy of the file a cache, later and without this store.
    pub fn cache_for_copy(&self, memory: Arc<Memory>) -> impl FnOnce(&Path) + use<> {
        let (settings, position) = (self.settings.clone(), self.position);
        move |copy| {
            _ = cache::is_due(&memory, None) && cache::write(copy, &settings, &memory, position)
        }
    }

    /// Makes the changes durable, all or none. `revision` is that of the last.
    pub fn commit(&mut self, changes: &[Change], revision: i64) -> Result<()> {
        let connection = self.writer.as_mut().expect("only a writer commits");
        if changes.is_empty() {
            return Ok(());
        }
        let (position, erases) =
            (self.position.after(changes, revision), changes.iter().any(Change::erases));
        let mut commit = || {
            connection::use_rollback_journal(connection)?;
            if !changes.iter().all(|change| matches!(change, Change::Put { old: None, .. })) {
                erasure::erase_leftovers(connection)?;
            }
            // Only an exclusive lock waits for a handle that is writing the cache.
            let lock = if erases {
                TransactionBehavior::Exclusive
            } else {
                TransactionBehavior::Immediate
            };
            let transaction = connection.transaction_with_behavior(lock)?;
            let is_clean = erasure::is_marked_clean(&transaction)?;
            schema::advance(&transaction, self.position.digest, position.digest, revision)?;
            if erases {
                self.uncached = None;
                cache::remove(&self.path)?;
            }
            rows::write(&transaction, changes)?;
            if is_clean {
                erasure::mark_clean(&transaction)?;
            }
            Ok(transaction.commit()?)
        };
        commit().map_err(|error: Error| error.within(self.name.display()))?;
        (self.position, self.uncached) = (position, cache::lacking_after(self.uncached, changes));
        Ok(())
    }

    pub fn commit_thresholds(&self, thresholds: &Thresholds) -> Result<()> {
        let connection = self.writer.as_ref().expect("only a writer commits");
        connection::use_rollback_journal(connection)
            .and_then(|()| thresholds::write(connection, thresholds))
            .map_err(|error| error.within(self.name.display()))
    }

    /// The changes that bring `memory` up to the file.
    pub fn catch_up(&mut self, memory: &Memory) -> Result<Vec<Change<'static>>> {
        let read = |connection: &Connection| {
            connection::use_rollback_journal(connection)?;
            let snapshot = connection.unchecked_transaction()?;
            let state = schema::state(&snapshot)?;
            let found = read_changes(&snapshot, &state, memory, self.position, 0)?;
            Ok((found, thresholds::read(&snapshot, self.settings.features)?))
        };
        let found = match &self.writer {
            Some(connection) => read(connection),
            None => connect(&self.path).and_then(|connection| read(&connection)),
        };
        let ((changes, position), thresholds) =
            found.map_err(|error: Error| error.within(self.name.display()))?;
        (self.position, self.thresholds) = (position, thresholds.map(Arc::new));
        self.uncached = cache::lacking_after(self.uncached, &changes);
        self.erase_leftovers();
        Ok(changes)
    }

    /// Call it only after reading the file, so that a damaged one is left as it is. If it fails, a
    /// deletion will try again.
    fn erase_leftovers(&self) {
        if let Some(Err(error)) = self.writer.as_ref().map(erasure::erase_leftovers) {
            log::warn!("{}: cannot erase deleted text yet: {error}", self.name.display());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use super::*;
    use crate::index::Example;
    use crate::{ErrorKind, Instance};

    #[test]
    fn a_full_database_refuses_a_batch_and_takes_it_once_there_is_room() {
        let folder = tempfile::tempdir().unwrap();
        let (path, settings) = (folder.path().join("full.index"), Settings::default());
        let (mut store, _, _lock) = Store::open(&path, Access::ReadWrite, Some(&settings)).unwrap();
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
