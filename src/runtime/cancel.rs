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
pub struct Cancel {
    raised: Arc<AtomicBool>,
    parent: Option<Arc<Self>>,
}

impl Cancel {
    /// A flag that is not yet raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every call that was given this flag end soon with [`ErrorKind::Cancelled`].
    ///
    /// [`ErrorKind::Cancelled`]: crate::ErrorKind::Cancelled
    pub fn cancel(&self) {
        self.raised.store(true, Ordering::Relaxed);
    }

    /// A flag that is raised with this one, and can also be raised alone.
    pub(crate) fn child(&self) -> Self {
        Self { raised: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(!self.raised.load(Ordering::Relaxed), Cancelled, "cancelled");
        self.parent.as_ref().map_or(Ok(()), |parent| parent.check())
    }
}
