//! A consistent copy of an index file.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::descriptors::FileId;
use super::lock::WriterLock;
use super::{connection, draft, schema};
use crate::error::{Error, ErrorKind, Result, ensure};

/// Copies the index at `source`, as of its last commit, and then moves the copy to `to`. Gives
/// the true path of the copy.
pub(in crate::index) fn snapshot(source: &Path, to: &Path) -> Result<PathBuf> {
    copy(source, to).map_err(|error| {
        error.within(format_args!("copying {} to {}", source.display(), to.display()))
    })
}

fn copy(source: &Path, to: &Path) -> Result<PathBuf> {
    let failure = |cause| Error::caused_by(ErrorKind::Io, cause);
    let to = connection::resolve(to, true)?;
    let is_source = FileId::at(&to).ok() == Some(FileId::at(source).map_err(failure)?);
    ensure!(!is_source, InvalidArgument, "they are the same file");
    // No more people can read the copy than the original, and its owner can write to it.
    let mode = source.metadata().map_err(failure)?.permissions().mode() & 0o666 | 0o600;
    draft::publish(&to, &WriterLock::acquire(&to)?, mode, |draft| {
        let connection = connection::connect(source)?;
        schema::state(&connection)?;
        // Unlike a copy of the pages, this takes no deleted text along.
        connection.execute("VACUUM INTO CAST(? AS TEXT)", [draft.as_os_str().as_bytes()])?;
        Ok(())
    })?;
    Ok(to)
}
