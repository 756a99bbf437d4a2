//! How our connections reach the database file: a VFS, in SQLite's terms.
//!
//! It is SQLite's `unix` VFS but for the database itself, which is locked by `range_locks`, opened
//! by `descriptors` and written through `erasure`. Other connections in the process are untouched.
#![allow(unsafe_code, reason = "SQLite calls these functions through C pointers")]

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Once;
use std::{ptr, slice};

use rusqlite::ffi::{self, sqlite3_file, sqlite3_filename, sqlite3_io_methods, sqlite3_vfs};

use super::descriptors::{Descriptor, FileId};
use super::erasure::without_stale_rows;
use super::range_locks::Level;

const NAME: &CStr = c"relata";

/// The name to open a connection with.
pub(super) fn registered() -> &'static CStr {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        // SAFETY: the built-in VFS lives for ever, and so does the leaked copy.
        unsafe {
            let unix = *unix();
            let ours = sqlite3_vfs {
                szOsFile: unix.szOsFile.max(size_of::<Database>() as c_int),
                zName: NAME.as_ptr(),
                xOpen: Some(open),
                ..unix
            };
            ffi::sqlite3_vfs_register(Box::leak(Box::new(ours)), 0);
        }
    });
    NAME
}

fn unix() -> *mut sqlite3_vfs {
    // SAFETY: the name is a C string.
    unsafe { ffi::sqlite3_vfs_find(c"unix".as_ptr()) }
}

/// Lives in memory that SQLite provides, from `open` to `close`.
#[repr(C)]
struct Database {
    base: sqlite3_file,
    path: PathBuf,
    descriptor: Descriptor,
    level: Level,
}

/// Version 1 has no shared memory, so SQLite cannot use a write-ahead log beside other connections.
static METHODS: sqlite3_io_methods = sqlite3_io_methods {
    iVersion: 1,
    xClose: Some(close),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xSync: Some(sync),
    xFileSize: Some(size),
    xLock: Some(lock),
    xUnlock: Some(unlock),
    xCheckReservedLock: Some(has_writer),
    xFileControl: Some(control),
    xSectorSize: Some(sector_size),
    xDeviceCharacteristics: Some(characteristics),
    xShmMap: None,
    xShmLock: None,
    xShmBarrier: None,
    xShmUnmap: None,
    xFetch: None,
    xUnfetch: None,
};

unsafe extern "C" fn open(
    _: *mut sqlite3_vfs,
    name: sqlite3_filename,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: SQLite gives `szOsFile` aligned bytes at `file`, and a C string or null as `name`.
    unsafe {
        if flags & ffi::SQLITE_OPEN_MAIN_DB == 0 || name.is_null() {
            let open = (*unix()).xOpen.expect("every VFS opens files");
            return open(unix(), name, file, flags, granted);
        }
        let path = PathBuf::from(OsStr::from_bytes(CStr::from_ptr(name).to_bytes()));
        let Ok(descriptor) = Descriptor::open(&path) else {
            (*file).pMethods = ptr::null();
            return ffi::SQLITE_CANTOPEN;
        };
        if let Some(granted) = granted.as_mut() {
            let read_only = flags & !ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_READONLY;
            *granted = if descriptor.writable { flags } else { read_only };
        }
        let base = sqlite3_file { pMethods: &raw const METHODS };
        file.cast::<Database>().write(Database { base, path, descriptor, level: Level::default() });
    }
    ffi::SQLITE_OK
}

/// Runs `act` on the database at `file`, and gives SQLite's code for the outcome.
///
/// # Safety
/// `file` was filled by `open`, and no other call is using it.
unsafe fn run(
    file: *mut sqlite3_file,
    failure: c_int,
    act: impl FnOnce(&mut Database) -> io::Result<()>,
) -> c_int {
    // SAFETY: the caller's promise.
    match act(unsafe { &mut *file.cast() }).map_err(|cause| cause.kind()) {
        Ok(()) => ffi::SQLITE_OK,
        Err(ErrorKind::WouldBlock) => ffi::SQLITE_BUSY,
        Err(ErrorKind::UnexpectedEof) => ffi::SQLITE_IOERR_SHORT_READ,
        Err(ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => ffi::SQLITE_FULL,
        Err(_) => failure,
    }
}

unsafe extern "C" fn close(file: *mut sqlite3_file) -> c_int {
    // SAFETY: `open` filled it, and SQLite does not use it again.
    unsafe {
        let code = unlock(file, ffi::SQLITE_LOCK_NONE);
        file.cast::<Database>().drop_in_place();
        code
    }
}

unsafe extern "C" fn read(file: *mut sqlite3_file, to: *mut c_void, len: c_int, at: i64) -> c_int {
    // SAFETY: `open` filled `file`, and `to` has room for `len` bytes.
    unsafe {
        // SQLite requires zeros for whatever lies past the end of the file.
        to.write_bytes(0, len as usize);
        let bytes = slice::from_raw_parts_mut(to.cast(), len as usize);
        run(file, ffi::SQLITE_IOERR_READ, |database| {
            database.descriptor.file().read_exact_at(bytes, at as u64)
        })
    }
}

unsafe extern "C" fn write(
    file: *mut sqlite3_file,
    from: *const c_void,
    len: c_int,
    at: i64,
) -> c_int {
    // SAFETY: `open` filled `file`, and `from` holds `len` bytes.
    unsafe {
        let page = without_stale_rows(slice::from_raw_parts(from.cast(), len as usize));
        run(file, ffi::SQLITE_IOERR_WRITE, |database| {
            database.descriptor.file().write_all_at(&page, at as u64)
        })
    }
}

unsafe extern "C" fn truncate(file: *mut sqlite3_file, len: i64) -> c_int {
    let truncate = |database: &mut Database| database.descriptor.file().set_len(len as u64);
    // SAFETY: `open` filled `file`.
    unsafe { run(file, ffi::SQLITE_IOERR_TRUNCATE, truncate) }
}

unsafe extern "C" fn sync(file: *mut sqlite3_file, _: c_int) -> c_int {
    // SAFETY: `open` filled `file`.
    unsafe { run(file, ffi::SQLITE_IOERR_FSYNC, |database| database.descriptor.file().sync_all()) }
}

unsafe extern "C" fn size(file: *mut sqlite3_file, len: *mut i64) -> c_int {
    // SAFETY: `open` filled `file`, and `len` can be written.
    unsafe {
        run(file, ffi::SQLITE_IOERR_FSTAT, |database| {
            database.descriptor.file().metadata().map(|file| len.write(file.len() as i64))
        })
    }
}

unsafe extern "C" fn lock(file: *mut sqlite3_file, wanted: c_int) -> c_int {
    let raise = |database: &mut Database| database.level.raise(database.descriptor.file(), wanted);
    // SAFETY: `open` filled `file`.
    unsafe { run(file, ffi::SQLITE_IOERR_LOCK, raise) }
}

unsafe extern "C" fn unlock(file: *mut sqlite3_file, wanted: c_int) -> c_int {
    let lower = |database: &mut Database| database.level.lower(database.descriptor.file(), wanted);
    // SAFETY: `open` filled `file`.
    unsafe { run(file, ffi::SQLITE_IOERR_UNLOCK, lower) }
}

unsafe extern "C" fn has_writer(file: *mut sqlite3_file, answer: *mut c_int) -> c_int {
    // SAFETY: `open` filled `file`, and `answer` can be written.
    unsafe {
        run(file, ffi::SQLITE_IOERR_CHECKRESERVEDLOCK, |database| {
            let found = database.level.has_writer(database.descriptor.file());
            found.map(|found| answer.write(found.into()))
        })
    }
}

unsafe extern "C" fn control(file: *mut sqlite3_file, request: c_int, to: *mut c_void) -> c_int {
    if request != ffi::SQLITE_FCNTL_HAS_MOVED {
        return ffi::SQLITE_NOTFOUND;
    }
    // SAFETY: `open` filled `file`, and this request points to an int.
    unsafe {
        let Database { path, descriptor, .. } = &*file.cast();
        to.cast::<c_int>().write((FileId::at(path).ok() != Some(descriptor.id())).into());
    }
    ffi::SQLITE_OK
}

extern "C" fn sector_size(_: *mut sqlite3_file) -> c_int {
    4096
}

/// As the `unix` VFS says of Linux.
extern "C" fn characteristics(_: *mut sqlite3_file) -> c_int {
    ffi::SQLITE_IOCAP_POWERSAFE_OVERWRITE
}
