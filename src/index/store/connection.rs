//! Connecting to SQLite, and putting its errors in our terms.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, ffi};

use super::{erasure, vfs};
use crate::error::{Error, ErrorKind, Result, ensure, error};

/// A commit waits for those who are reading the file, and they wait for a commit. Both poll this
/// often, this many times: SQLite's own back-off would rarely find the gap between two commits.
const POLL: Duration = Duration::from_millis(1);
const POLLS: i32 = 60_000;

/// The file's one true path, so that every name for it shares a lock and none reads as a URI. With
/// `create` the file need not exist, but its folder must.
pub(super) fn resolve(name: &Path, create: bool) -> Result<PathBuf> {
    let path = match (name.canonicalize(), name.file_name()) {
        (Err(cause), Some(file))
            if create && cause.kind() == io::ErrorKind::NotFound && !name.is_symlink() =>
        {
            let folder = name.parent().filter(|folder| !folder.as_os_str().is_empty());
            folder.unwrap_or(Path::new(".")).canonicalize().map(|folder| folder.join(file))
        }
        (path, _) => path,
    };
    let path = path.map_err(|cause| Error::caused_by(ErrorKind::Io, cause))?;
    ensure!(path.is_file() || !path.exists(), Io, "not a regular file");
    Ok(path)
}

/// The name of a file that is kept beside the index.
pub(super) fn companion(index: &Path, ending: &str) -> PathBuf {
    let mut path = index.as_os_str().to_owned();
    path.push(ending);
    path.into()
}

/// Opening a pipe would wait for ever.
pub(super) fn check_regular(path: &Path) -> Result<()> {
    let is_special = path.metadata().is_ok_and(|file| !file.is_file());
    ensure!(!is_special, Io, "{} is not a regular file", path.display());
    Ok(())
}

pub(super) fn connect(path: &Path) -> Result<Connection> {
    for ending in ["", "-journal", "-wal", "-shm"] {
        check_regular(&companion(path, ending))?;
    }
    // A reader asks for write access too, so that it can undo a killed writer's last transaction.
    // SQLite settles for reading where the file is protected.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags_and_vfs(path, flags, vfs::registered())?;
    connection.busy_handler(Some(|polls| {
        std::thread::sleep(POLL);
        polls < POLLS
    }))?;
    // A file may come from anywhere, and an index needs no code of the file's own to run.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.execute_batch(
        "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA foreign_keys = OFF;
         PRAGMA temp_store = MEMORY",
    )?;
    use_rollback_journal(&connection)?;
    Ok(connection)
}

pub(super) fn connect_writer(path: &Path) -> Result<Connection> {
    let connection = connect(path)?;
    ensure!(!connection.is_readonly(MAIN_DB)?, ReadOnly, "the file cannot be written");
    // Deleting the journal is the commit, and only EXTRA syncs that deletion.
    connection.execute_batch("PRAGMA synchronous = EXTRA")?;
    erasure::enable(&connection)?;
    Ok(connection)
}

/// Another tool may have switched the file to a write-ahead log. Our connections can open one only
/// with the file to themselves, which is enough to take in its contents and switch back.
pub(super) fn use_rollback_journal(connection: &Connection) -> Result<()> {
    let read_header = || connection.pragma_query_value(None, "schema_version", |_| Ok(()));
    match read_header() {
        Err(cause) if cause.sqlite_error_code() == Some(ErrorCode::CannotOpen) => {}
        outcome => return Ok(outcome?),
    }
    // Only a read tells the connection which mode the file is in.
    let switched = connection.execute_batch(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA schema_version; PRAGMA journal_mode = DELETE",
    );
    connection.execute_batch("PRAGMA locking_mode = NORMAL")?;
    // The exclusive lock is given up at the end of the next read.
    switched.and_then(|()| read_header()).map_err(|cause| {
        Error::from(cause).within("another program has put the file in WAL mode, and must close it")
    })
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        if let rusqlite::Error::InvalidColumnType(..) = cause {
            return error!(
                Damaged,
                "the index is damaged: a value is too long, or of the wrong type"
            );
        }
        let Some(&ffi::Error { code, extended_code }) = cause.sqlite_error() else {
            return error!(Damaged, "the index is damaged: {cause}");
        };
        match (code, extended_code.get()) {
            (_, ffi::SQLITE_READONLY_ROLLBACK) => {
                error!(
                    ReadOnly,
                    "a write was interrupted; open the index once where it can be written"
                )
            }
            (_, ffi::SQLITE_READONLY_DBMOVED) => {
                error!(Io, "the file was moved or deleted while open")
            }
            (ErrorCode::ReadOnly, _) => error!(ReadOnly, "{cause}"),
            (ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked, _) => error!(Busy, "{cause}"),
            (ErrorCode::NotADatabase, _) => error!(Damaged, "not a relata index"),
            // Our statements are fixed, so if SQLite rejects one, the tables are not ours.
            (
                ErrorCode::DatabaseCorrupt
                | ErrorCode::ConstraintViolation
                | ErrorCode::TooBig
                | ErrorCode::Unknown,
                _,
            ) => {
                error!(Damaged, "the index is damaged: {cause}")
            }
            _ => error!(Io, "{cause}"),
        }
    }
}
