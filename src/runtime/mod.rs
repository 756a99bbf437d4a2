//! Living in someone else's process: threads, cancellation and `fork`.
//!
//! Logging goes through the `log` crate; the library itself never prints.

mod cancel;
mod pool;
mod process;

pub use cancel::Cancel;
pub use pool::{MAX_THREADS, set_threads, threads};
pub(crate) use pool::{on_own_pool, on_pool};
pub(crate) use process::{Owner, PerProcess, ProcessBound};
