//! A new index file, which gets its name only once it is whole.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::cache;
use super::connection::companion;
use super::lock::WriterLock;
use crate::error::{Error, ErrorKind, Result};

/// Has `fill` make an index of an empty file, and moves that to `path`. The lock on `path` lets the
/// draft have a fixed name, so the next attempt clears away that of a killed process.
pub(super) fn publish(
    path: &Path,
    _lock: &WriterLock,
    mode: u32,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let failure = |cause| Error::caused_by(ErrorKind::Io, cause);
    let draft = companion(path, "-relata-draft");
    let discard = || remove(&draft, &["", "-journal"]);
    discard().map_err(failure)?;
    let file = File::options().write(true).create_new(true).mode(mode).open(&draft);
    let published = file.map_err(failure).and_then(|file| {
        fill(&draft)?;
        file.sync_all().map_err(failure)?;
        drop(file);
        rename(&draft, path).map_err(failure)
    });
    published.and(discard().map_err(failure))
}

fn rename(draft: &Path, path: &Path) -> io::Result<()> {
    // The journal of an earlier file of that name would be played back into the new one.
    remove(path, &["-journal", "-wal"])?;
    // Its cache holds examples that are no more.
    cache::remove(path).map_err(io::Error::other)?;
    fs::rename(draft, path)?;
    File::open(path.parent().expect("a true path is absolute"))?.sync_all()
}

fn remove(path: &Path, endings: &[&str]) -> io::Result<()> {
    endings.iter().try_for_each(|ending| match fs::remove_file(companion(path, ending)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    })
}
