//! No panic crosses into the host, and none is printed.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::error::{Result, error};

/// Runs `body`, and gives its panic as an error.
pub(super) fn catch<T>(body: impl FnOnce() -> T) -> Result<T> {
    // The shared library has its own copy of the standard library, so the hook is ours alone.
    static QUIET: Once = Once::new();
    QUIET.call_once(|| panic::set_hook(Box::new(|panic| log::error!("{panic}"))));
    panic::catch_unwind(AssertUnwindSafe(body))
        .map_err(|payload| error!(Internal, "a bug in relata: {}", message(&*payload)))
}

/// Runs the body of an export that has no way to report failure. A panic is only logged.
pub(super) fn ignore(body: impl FnOnce()) {
    catch(body).unwrap_or_default();
}

fn message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}
