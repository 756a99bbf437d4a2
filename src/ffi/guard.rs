//! Turning the result of an export's body into a status and an error.

use super::error::{RelataError, RelataStatus};
use super::panics::catch;
use super::pointers::handle;
use crate::error::Result;

/// Runs the body of an export. On failure, stores an error at `error` unless that is null.
pub(super) unsafe fn call(
    error: *mut *mut RelataError,
    body: impl FnOnce() -> Result<()>,
) -> RelataStatus {
    let Err(failure) = catch(body).flatten() else { return RelataStatus::Ok };
    let status = failure.kind().into();
    if !error.is_null() {
        // SAFETY: the caller gave a place for one pointer.
        unsafe { error.write(handle(RelataError::from(failure))) };
    }
    status
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::super::error::{relata_error_free, relata_error_message};
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let mut error = std::ptr::null_mut();
        // SAFETY: `error` is a place for a pointer, and is freed once.
        unsafe {
            let status = call(&mut error, || panic!("on purpose"));
            // The other tests of this program want their failures printed.
            drop(std::panic::take_hook());
            assert_eq!(status, RelataStatus::Internal);
            assert_eq!(CStr::from_ptr(relata_error_message(error)), c"a bug in relata: on purpose");
            relata_error_free(error);
        }
    }
}
