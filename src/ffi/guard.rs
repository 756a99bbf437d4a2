//! No panic crosses into the host, and none is printed.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::error::{RelataError, RelataStatus};
use super::pointers::handle;
use crate::error::{Result, error};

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

/// Runs the body of an export that has no way to report failure.
pub(super) fn or_default<T: Default>(body: impl FnOnce() -> T) -> T {
    catch(body).unwrap_or_default()
}

fn catch<T>(body: impl FnOnce() -> T) -> Result<T> {
    // The shared library has its own copy of the standard library, so the hook is ours alone.
    static QUIET: Once = Once::new();
    QUIET.call_once(|| panic::set_hook(Box::new(|panic| log::error!("{panic}"))));
    panic::catch_unwind(AssertUnwindSafe(body))
        .map_err(|payload| error!(Internal, "a bug in relata: {}", message(&*payload)))
}

fn message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic")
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
            drop(panic::take_hook());
            assert_eq!(status, RelataStatus::Internal);
            assert_eq!(CStr::from_ptr(relata_error_message(error)), c"a bug in relata: on purpose");
            relata_error_free(error);
        }
    }
}
