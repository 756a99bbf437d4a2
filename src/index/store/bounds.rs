//! Two limits on size: SQLite's on a value, and the system's on a file.
#![allow(unsafe_code, reason = "each is one call to C")]

use rusqlite::{Connection, ffi};

/// Runs `read`, in which a value of more than `bytes` is an error before it is loaded.
pub(super) fn with_value_limit<T>(
    connection: &Connection,
    bytes: i32,
    read: impl FnOnce() -> T,
) -> T {
    // SAFETY: the connection is open, and no other thread is using it.
    let set =
        |bytes| unsafe { ffi::sqlite3_limit(connection.handle(), ffi::SQLITE_LIMIT_LENGTH, bytes) };
    let usual = set(bytes);
    let outcome = read();
    set(usual);
    outcome
}

/// The system ends a process that makes a file larger than this.
pub(super) fn most_file_bytes() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` can be written.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &raw mut limit) };
    limit.rlim_cur
}
