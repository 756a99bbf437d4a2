//! Filling memory from a file: from its cache as far as that goes, and from its rows for the rest.

use std::path::Path;
use std::thread;

use rusqlite::Connection;

use super::cache::{self, Header};
use super::catch_up::{Position, read_changes};
use super::connection::use_rollback_journal;
use super::schema::{self, State};
use super::soundness::{check_rows, hash_of_file};
use super::thresholds;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::index::change::describe;
use crate::index::memory::Memory;
use crate::metrics::Thresholds;
use crate::runtime::threads;
use crate::text::MAX_LABELS;

pub(super) struct Loaded {
    pub memory: Memory,
    pub position: Position,
    pub thresholds: Option<Thresholds>,
    /// How many changes the cache lacks, if there is one.
    pub uncached: Option<usize>,
}

/// `state` is the file's as of a moment ago.
pub(super) fn load(connection: &Connection, path: &Path, state: &State) -> Result<Loaded> {
    let had_cache = cache::exists(path);
    let cached = had_cache.then(|| from_cache(connection, path, state));
    let loaded = match cached.and_then(Result::transpose) {
        Some(Ok(loaded)) => loaded,
        Some(Err(error)) if error.kind() != ErrorKind::Damaged => return Err(error),
        // If the file is at fault, and not the cache, reading it will say so.
        _ => {
            let position = Position { revision: 0, digest: state.empty_digest };
            let memory = Memory::new(&state.settings);
            let empty = Loaded { memory, position, thresholds: None, uncached: None };
            let mut loaded = catch_up(connection, state, empty)?;
            loaded.memory.inverted = loaded.memory.inverted.merged();
            loaded
        }
    };
    // It may hold an example that a version without caches has deleted.
    if had_cache
        && loaded.uncached.is_none()
        && let Err(error) = cache::remove(path)
    {
        log::debug!("{error}");
    }
    Ok(loaded)
}

/// A cache spares the work of describing the rows, but a file whose rows are damaged is still refused.
/// With a second thread, one is read while the others are checked.
fn from_cache(connection: &Connection, path: &Path, state: &State) -> Result<Option<Loaded>> {
    let Some(header) = cache::read_header(path, &state.settings) else { return Ok(None) };
    let read = || cache::read(path, &state.settings);
    let (cached, latest) = thread::scope(|scope| {
        let reader = (threads() > 1).then(|| thread::Builder::new().spawn_scoped(scope, read).ok());
        let latest = check_file(connection, path, &header)?;
        let cached = reader.flatten().map_or_else(read, |reader| reader.join().unwrap_or_default());
        Ok::<_, Error>((cached, latest))
    })?;
    let Some((memory, position)) = cached.filter(|(_, position)| position.revision <= latest)
    else {
        return Ok(None);
    };
    let loaded = Loaded { memory, position, thresholds: None, uncached: Some(0) };
    catch_up(connection, state, loaded).map(Some)
}

/// Gives the number of the file's last write.
fn check_file(connection: &Connection, path: &Path, cached: &Header) -> Result<i64> {
    let snapshot = connection.unchecked_transaction()?;
    let state = schema::state(&snapshot)?;
    if state.digest != cached.position.digest || hash_of_file(path)? != cached.sound_file {
        check_rows(&snapshot, &state)?;
    }
    Ok(state.revision)
}

/// It reads a step at a time, which bounds the memory that it borrows and lets a writer in between.
fn catch_up(connection: &Connection, opened: &State, mut loaded: Loaded) -> Result<Loaded> {
    let Loaded { memory, position, thresholds, uncached } = &mut loaded;
    loop {
        use_rollback_journal(connection)?;
        let snapshot = connection.unchecked_transaction()?;
        let state = schema::state(&snapshot)?;
        let (changes, reached) =
            read_changes(&snapshot, &state, memory, *position, opened.revision)?;
        let is_last = reached.revision == state.revision;
        if is_last {
            *thresholds = thresholds::read(&snapshot, state.settings.features)?;
        }
        drop(snapshot);

        *position = reached;
        *uncached = cache::lacking_after(*uncached, &changes);
        memory.inverted = memory.inverted.tidied();
        memory.apply(&changes, &describe(&changes, opened.settings.features), true);
        if is_last {
            let labels = memory.catalogue.len();
            ensure!(labels <= MAX_LABELS, Damaged, "the index is damaged: it has {labels} labels");
            memory.catalogue.publish();
            return Ok(loaded);
        }
    }
}
