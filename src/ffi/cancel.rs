//! Cancellation.

use super::pointers::{free, handle};
use crate::runtime::Cancel;

/// A flag that stops the calls it is passed to. It is never reset.
pub struct RelataCancel(Cancel);

/// The flag behind a pointer that may be null.
pub(super) unsafe fn flag(cancel: *const RelataCancel) -> Cancel {
    // SAFETY: the header's contract.
    unsafe { cancel.as_ref() }.map(|cancel| cancel.0.clone()).unwrap_or_default()
}

/// A flag that is not yet raised. Free it with `relata_cancel_free`.
#[unsafe(no_mangle)]
pub extern "C" fn relata_cancel_new() -> *mut RelataCancel {
    handle(RelataCancel(Cancel::new()))
}

/// Makes every call that was given this flag end soon with `RELATA_STATUS_CANCELLED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_cancel_raise(cancel: *const RelataCancel) {
    // SAFETY: the header's contract.
    unsafe { flag(cancel) }.cancel();
}

/// Frees a flag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_cancel_free(cancel: *mut RelataCancel) {
    // SAFETY: the header's contract.
    unsafe { free(cancel) }
}
