//! Statuses and owned errors.

use std::ffi::{CString, c_char};
use std::ptr;

use super::pointers::free;
use crate::error::{Error, ErrorKind};

/// How a call or an item ended. Later releases may add values.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelataStatus {
    /// Success.
    Ok = 0,
    /// The call itself is wrong: a null pointer, an option out of range.
    InvalidArgument = 1,
    /// An item is wrong: a bad span, invalid UTF-8.
    InvalidInput = 2,
    /// The operating system refused a read or a write.
    Io = 3,
    /// A stored model or index is cut off, inconsistent or not one of ours.
    Damaged = 4,
    /// Well formed, but beyond this build or this engine.
    Unsupported = 5,
    /// A stated limit on size was passed.
    Limit = 6,
    /// The GPU is missing or failed.
    Device = 7,
    /// The GPU has no room, even for the smallest batch. The next call may succeed.
    OutOfMemory = 8,
    /// The arithmetic overflowed, so there is no score to give.
    Numeric = 9,
    /// The call's `RelataCancel` was raised.
    Cancelled = 10,
    /// The handle was opened before a `fork`, and this is the child.
    Forked = 11,
    /// A bug in relata.
    Internal = 12,
    /// No stored example has that id.
    NotFound = 13,
    /// Another handle holds the index file, or a model's queue is full. Try again later.
    Busy = 14,
    /// A write to an index that is open for reading.
    ReadOnly = 15,
    /// An earlier fault left the handle unusable; open a new one.
    Failed = 16,
}

impl From<ErrorKind> for RelataStatus {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::InvalidArgument => Self::InvalidArgument,
            ErrorKind::InvalidInput => Self::InvalidInput,
            ErrorKind::Io => Self::Io,
            ErrorKind::Damaged => Self::Damaged,
            ErrorKind::Unsupported => Self::Unsupported,
            ErrorKind::Limit => Self::Limit,
            ErrorKind::Device => Self::Device,
            ErrorKind::OutOfMemory => Self::OutOfMemory,
            ErrorKind::Numeric => Self::Numeric,
            ErrorKind::Cancelled => Self::Cancelled,
            ErrorKind::Forked => Self::Forked,
            ErrorKind::Internal => Self::Internal,
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::Busy => Self::Busy,
            ErrorKind::ReadOnly => Self::ReadOnly,
            ErrorKind::Failed => Self::Failed,
        }
    }
}

/// A status and a message.
pub struct RelataError {
    status: RelataStatus,
    message: CString,
}

impl From<Error> for RelataError {
    fn from(error: Error) -> Self {
        Self { status: error.kind().into(), message: c_message(&error) }
    }
}

pub(super) fn c_message(message: &impl ToString) -> CString {
    CString::new(message.to_string().replace('\0', "\\0")).unwrap_or_default()
}

/// How each item of a batch ended.
#[derive(Default)]
pub(super) struct Outcomes {
    pub statuses: Vec<RelataStatus>,
    errors: Vec<Option<RelataError>>,
}

impl Outcomes {
    pub fn record<T>(&mut self, item: crate::Result<T>) -> Option<T> {
        let (value, error) = item.map_or_else(
            |error| (None, Some(RelataError::from(error))),
            |value| (Some(value), None),
        );
        self.statuses.push(error.as_ref().map_or(RelataStatus::Ok, |error| error.status));
        self.errors.push(error);
        value
    }

    pub fn error(&self, item: usize) -> *const RelataError {
        self.errors.get(item).and_then(Option::as_ref).map_or(ptr::null(), ptr::from_ref)
    }
}

/// The error's status; `RELATA_STATUS_OK` for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_error_status(error: *const RelataError) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe { error.as_ref() }.map_or(RelataStatus::Ok, |error| error.status)
}

/// A NUL-terminated UTF-8 message, which lives as long as the error; empty for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_error_message(error: *const RelataError) -> *const c_char {
    // SAFETY: the header's contract.
    unsafe { error.as_ref() }.map_or(c"", |error| &error.message).as_ptr()
}

/// Frees an error that a call stored through its `error` parameter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_error_free(error: *mut RelataError) {
    // SAFETY: the header's contract.
    unsafe { free(error) }
}
