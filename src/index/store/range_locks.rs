//! SQLite's locking protocol, on open-file-description locks.
//!
//! SQLite's own POSIX locks belong to the process. A second copy of SQLite in the host cannot see
//! them, takes our journal for that of a dead writer, and undoes the commit. Closing the file
//! anywhere in the process drops them too. These locks belong to one descriptor instead, cover the
//! same bytes, and conflict with POSIX locks in every process, this one included.
#![allow(unsafe_code, reason = "neither std nor rustix has these locks")]

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

use libc::{F_OFD_GETLK, F_OFD_SETLK, F_RDLCK, F_UNLCK, F_WRLCK};
use rusqlite::ffi::{
    SQLITE_LOCK_NONE, SQLITE_LOCK_PENDING, SQLITE_LOCK_RESERVED, SQLITE_LOCK_SHARED,
};

// The "lock-byte page" of SQLite's file format.
const PENDING: Range<i64> = 1 << 30..(1 << 30) + 1;
const RESERVED: Range<i64> = PENDING.end..PENDING.end + 1;
const SHARED: Range<i64> = RESERVED.end..RESERVED.end + 510;
const ALL: Range<i64> = PENDING.start..SHARED.end;

/// How much one connection has locked: one of `SQLITE_LOCK_*`.
#[derive(Default)]
pub(super) struct Level(c_int);

impl Level {
    /// Fails with `WouldBlock` if another connection is in the way.
    pub fn raise(&mut self, file: &File, wanted: c_int) -> io::Result<()> {
        match wanted {
            _ if wanted <= self.0 => return Ok(()),
            SQLITE_LOCK_SHARED => {
                // A writer that is waiting for readers to leave keeps new ones out with PENDING.
                set(file, F_RDLCK, PENDING)?;
                let shared = set(file, F_RDLCK, SHARED);
                set(file, F_UNLCK, PENDING).and(shared)?;
            }
            SQLITE_LOCK_RESERVED => set(file, F_WRLCK, RESERVED)?,
            _ => {
                if self.0 == SQLITE_LOCK_RESERVED {
                    set(file, F_WRLCK, PENDING)?;
                    self.0 = SQLITE_LOCK_PENDING;
                }
                set(file, F_WRLCK, SHARED)?;
            }
        }
        self.0 = wanted;
        Ok(())
    }

    pub fn lower(&mut self, file: &File, wanted: c_int) -> io::Result<()> {
        match wanted {
            _ if wanted >= self.0 => return Ok(()),
            SQLITE_LOCK_NONE => set(file, F_UNLCK, ALL)?,
            _ => {
                set(file, F_RDLCK, SHARED)?;
                set(file, F_UNLCK, PENDING.start..RESERVED.end)?;
            }
        }
        self.0 = wanted;
        Ok(())
    }

    /// Whether this connection or any other has begun to write.
    pub fn has_writer(&self, file: &File) -> io::Result<bool> {
        Ok(self.0 > SQLITE_LOCK_SHARED || is_held(file, RESERVED)?)
    }
}

/// Whether any other connection is reading or writing.
pub(super) fn is_locked(file: &File) -> io::Result<bool> {
    is_held(file, ALL)
}

fn is_held(file: &File, bytes: Range<i64>) -> io::Result<bool> {
    Ok(fcntl(file, F_OFD_GETLK, F_WRLCK, bytes)? != F_UNLCK)
}

fn set(file: &File, kind: c_int, bytes: Range<i64>) -> io::Result<()> {
    fcntl(file, F_OFD_SETLK, kind, bytes).map(drop)
}

/// Gives the kind of lock that the system left in the request.
fn fcntl(file: &File, command: c_int, kind: c_int, bytes: Range<i64>) -> io::Result<c_int> {
    let mut request = libc::flock {
        l_type: kind as _,
        l_whence: libc::SEEK_SET as _,
        l_start: bytes.start,
        l_len: bytes.end - bytes.start,
        l_pid: 0,
    };
    // SAFETY: the descriptor is open, and both commands take a pointer to one `flock`.
    match unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut request) } {
        0 => Ok(request.l_type.into()),
        _ => Err(io::Error::last_os_error()),
    }
}
