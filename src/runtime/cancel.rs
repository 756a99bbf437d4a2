//! Stopping a long call from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Result, ensure};

/// A flag that long calls look at between steps. Clones share it, and it is never reset.
///
/// ```
/// use relata::{Cancel, Device, Engine, ErrorKind, Instance};
///
/// let (engine, cancel) = (Engine::open("tests/fixtures/model-v1", Device::Cpu)?, Cancel::new());
/// cancel.clone().cancel();
/// let answer = engine.score(&[Instance::new("Ana founded Acme.", 0..3, 12..16)?], &cancel);
/// assert_eq!(answer.unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), relata::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not yet raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every call that was given this flag end soon with [`ErrorKind::Cancelled`].
    ///
    /// [`ErrorKind::Cancelled`]: crate::ErrorKind::Cancelled
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(!self.0.load(Ordering::Relaxed), Cancelled, "cancelled");
        Ok(())
    }
}
