//! One writer at a time, among all handles and processes.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::connection::{check_regular, companion};
use crate::error::{Error, Result, error};
use crate::runtime::Owner;

/// A lock that the system releases if its process dies. It is on a file of its own, because on NFS
/// a lock on the database would shut its readers out.
pub(in crate::index) struct WriterLock {
    file: File,
    path: PathBuf,
    owner: Owner,
}

impl WriterLock {
    pub(super) fn acquire(index: &Path) -> Result<Self> {
        let path = companion(index, "-lock");
        check_regular(&path)?;
        let failure = |cause: io::Error| match cause.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                error!(ReadOnly, "its folder cannot be written: {cause}")
            }
            _ => Error::io(&path, cause),
        };
        loop {
            let file = File::options().append(true).create(true).open(&path).map_err(failure)?;
            file.try_lock().map_err(|refusal| match refusal {
                TryLockError::WouldBlock => error!(Busy, "the index is already open for writing"),
                TryLockError::Error(cause) => failure(cause),
            })?;
            // The last holder may have deleted the file between our opening and locking it.
            let locked = file.metadata().map_err(failure)?;
            match fs::metadata(&path) {
                Ok(named) if named.ino() == locked.ino() => {
                    return Ok(Self { file, path, owner: Owner::current() });
                }
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(failure(cause));
                }
                _ => {}
            }
        }
    }
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        // A forked child shares the lock. It only closes its copy; the parent unlocks for both.
        if self.owner.is_current()
            && let Err(cause) = fs::remove_file(&self.path).and(self.file.unlock())
        {
            log::debug!("{}: {cause}", self.path.display());
        }
    }
}
