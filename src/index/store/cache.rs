//! `FILE-cache`: a copy of a large index's memory, which is far quicker to read than to derive.
//!
//! It is never needed, and never believed until it has been checked against the file. Any handle may
//! write it, but only while it holds a lock that keeps out every commit. A commit that removes an
//! example removes the cache first. So no cache outlives an example that it holds.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::bounds::most_file_bytes;
use super::catch_up::Position;
use super::connection::{companion, connect};
use super::soundness::{check_rows, hash_of_file};
use super::{rows, schema};
use crate::error::{Error, Result, ensure};
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::index::change::Change;
use crate::index::derivation::DERIVATION;
use crate::index::memory::Memory;
use crate::index::settings::Settings;

const CACHE: &str = "-cache";
const DRAFT: &str = "-cache-draft";

/// A smaller index opens in a tenth of a second without one.
const LEAST_EXAMPLES: usize = 10_000;

/// It is written again once it lacks one change for this many examples.
const EXAMPLES_A_LACKING_CHANGE: usize = 256;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The state of the index that the cache holds.
    pub position: Position,
    /// The hash of the index's file, whose rows were all checked as the cache was written.
    pub sound_file: u64,
}

/// How many changes a cache lacks after some more, or `None` if there is none that may stay.
pub(super) fn lacking_after(lacking: Option<usize>, changes: &[Change]) -> Option<usize> {
    lacking.filter(|_| !changes.iter().any(Change::erases)).map(|lacking| lacking + changes.len())
}

pub(super) fn is_due(memory: &Memory, lacking: Option<usize>) -> bool {
    memory.examples() >= LEAST_EXAMPLES
        && lacking.is_none_or(|changes| changes * EXAMPLES_A_LACKING_CHANGE > memory.examples())
}

pub(super) fn exists(index: &Path) -> bool {
    companion(index, CACHE).exists()
}

/// What the cache of `index` holds, if it is whole and this build could have written it.
pub(super) fn read(index: &Path, settings: &Settings) -> Option<(Memory, Position)> {
    read_with(index, settings, |header, rest| Ok((Memory::load(settings, rest)?, header.position)))
}

pub(super) fn read_header(index: &Path, settings: &Settings) -> Option<Header> {
    read_with(index, settings, |header, _| Ok(header))
}

fn read_with<T>(
    index: &Path,
    settings: &Settings,
    read_rest: impl FnOnce(Header, &mut ArrayReader) -> io::Result<T>,
) -> Option<T> {
    let path = companion(index, CACHE);
    let read = || {
        let mut file = open(&path)?;
        let metadata = file.metadata()?;
        if !is_ours(&metadata, index) {
            return Err(io::Error::other("it is not a file of the index's owner"));
        }
        let mut from = ArrayReader::new(&mut file, metadata.len(), version(settings));
        read_rest(from.json()?, &mut from)
    };
    read().inspect_err(|cause| log::debug!("{} is not used: {cause}", path.display())).ok()
}

/// Says whether it could. `memory` must hold the state of `index` at `position`.
pub(super) fn write(
    index: &Path,
    settings: &Settings,
    memory: &Memory,
    position: Position,
) -> bool {
    let write = || {
        let connection = connect(index)?;
        let snapshot = connection.unchecked_transaction()?;
        let state = schema::state(&snapshot)?;
        let added = rows::checksum_after(&snapshot, position.revision)?;
        ensure!(position.digest.wrapping_add(added) == state.digest, Busy, "examples have changed");
        let fill = |bytes: &mut dyn Write| {
            let sound_file = check_rows(&snapshot, &state).and_then(|()| hash_of_file(index));
            let mut to = ArrayWriter::new(bytes, version(settings));
            to.json(&Header { position, sound_file: sound_file.map_err(io::Error::other)? })?;
            memory.save(settings, &mut to)
        };
        publish(index, fill).map_err(|cause| Error::io(&companion(index, DRAFT), cause))
    };
    write().inspect_err(|error| log::debug!("{} gets no cache: {error}", index.display())).is_ok()
}

/// It is an error only if something stays that could be a cache of ours.
pub(super) fn remove(index: &Path) -> Result<()> {
    [CACHE, DRAFT].map(|ending| companion(index, ending)).iter().try_for_each(|path| {
        let stays = || path.symlink_metadata().is_ok_and(|file| is_ours(&file, index));
        match fs::remove_file(path) {
            Err(cause) if stays() => Err(Error::io(path, cause)),
            _ => Ok(()),
        }
    })
}

/// Where several users share a folder, none but the index's owner may decide its answers.
fn is_ours(file: &Metadata, index: &Path) -> bool {
    file.is_file() && index.metadata().is_ok_and(|index| index.uid() == file.uid())
}

/// Follows no link, and does not wait for a pipe.
fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

fn version(settings: &Settings) -> u64 {
    xxh3_64_with_seed(&serde_json::to_vec(settings).expect("plain data"), DERIVATION)
}

/// Nothing is synced: a cache that a crash has torn fails its checksums.
fn publish(index: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let (draft, like) = (companion(index, DRAFT), index.metadata()?);
    // A draft that nobody has locked was left by a process that was killed.
    if open(&draft).is_ok_and(|file| file.try_lock().is_ok()) {
        fs::remove_file(&draft)?;
    }
    let file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
    let publish = || {
        file.try_lock()?;
        fchown(&file, Some(like.uid()), Some(like.gid()))?;
        file.set_permissions(Permissions::from_mode(like.mode() & 0o666))?;
        let mut bytes = BufWriter::new(Limited { file: &file, room: most_file_bytes() });
        fill(&mut bytes)?;
        bytes.flush()?;
        fs::rename(&draft, companion(index, CACHE))
    };
    publish().inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Stops short of the process's limit on the size of a file. The system would end it there.
struct Limited<'a> {
    file: &'a File,
    room: u64,
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.checked_sub(bytes.len() as u64).ok_or(ErrorKind::FileTooLarge)?;
        self.file.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
