//! Settings of the whole process: threads and logging.

use std::ffi::{c_char, c_void};

use log::{Level, LevelFilter, Log, Metadata, Record};
use parking_lot::RwLock;

use super::error::{RelataError, RelataStatus, c_message};
use super::{guard, panics};
use crate::runtime::{self, PerProcess};

/// How serious a log message is.
#[repr(u32)]
pub enum RelataLogLevel {
    /// A bug in relata, with the place where it arose.
    Error = 1,
    /// Something was worked around.
    Warning = 2,
    /// A choice was made, such as that of a device.
    Info = 3,
}

/// Receives a NUL-terminated message, valid during the call. It may run on any thread, on several at
/// once, and must not call relata.
pub type RelataLogCallback = Option<
    unsafe extern "C" fn(context: *mut c_void, level: RelataLogLevel, message: *const c_char),
>;

/// The callback, and the address of its context.
static SINK: PerProcess<RwLock<(RelataLogCallback, usize)>> = PerProcess::new();

struct HostLog;

impl Log for HostLog {
    /// Dependencies log too, and may quote the caller's text.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("relata")
    }

    fn log(&self, record: &Record) {
        let level = match record.level() {
            Level::Error => RelataLogLevel::Error,
            Level::Warn => RelataLogLevel::Warning,
            _ => RelataLogLevel::Info,
        };
        if self.enabled(record.metadata())
            && let (Some(callback), context) = *SINK.get().read()
        {
            // SAFETY: the host keeps both valid until it replaces them, which waits for this lock.
            unsafe { callback(context as *mut c_void, level, c_message(record.args()).as_ptr()) };
        }
    }

    fn flush(&self) {}
}

/// The library's version, such as "0.1.0". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn relata_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Sizes the one pool of CPU threads that all handles share. 0 means the process's CPU quota, which
/// is the default. Calls in flight keep their threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_set_threads(
    count: usize,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe { guard::call(error, || runtime::set_threads(count)) }
}

/// Sends log messages to `callback`, or nowhere if it is null, which is the default. `callback` and
/// `context` are kept until the next call of this function returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_set_log(callback: RelataLogCallback, context: *mut c_void) {
    panics::ignore(|| {
        *SINK.get().write() = (callback, context as usize);
        if log::set_logger(&HostLog).is_ok() {
            log::set_max_level(LevelFilter::Info);
        }
    });
}
