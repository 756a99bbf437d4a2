//! How to open an engine.

use crate::backend::{Arithmetic, Device};
use crate::error::{Result, error};

/// How to open a model. An index has no use for any of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Where it runs.
    pub device: Device,
    /// On the CPU, multiply in 8 bits, even if the model did not pass [its check](crate::model::Int8Check).
    /// It is two to four times as fast as f32, and scores move a little.
    pub int8: bool,
    /// On the CPU, multiply in f32, even if the model passed that check.
    pub f32: bool,
    /// The most bytes of activations on that device at one time. The weights, and the calls' own
    /// inputs and outputs, come on top. It changes speed, never a result.
    pub memory_budget: Option<usize>,
    /// The most calls running or waiting. One more is refused as [`Busy`](crate::ErrorKind::Busy).
    pub max_calls: usize,
    /// Score a bag by its tree's root alone: see [`Model::with_paper_scores`].
    ///
    /// [`Model::with_paper_scores`]: crate::Model::with_paper_scores
    pub paper_scores: bool,
}

impl OpenOptions {
    /// What `int8` and `f32` ask for. It is an error to set both.
    pub fn arithmetic(&self) -> Result<Arithmetic> {
        match (self.int8, self.f32) {
            (false, false) => Ok(Arithmetic::Auto),
            (true, false) => Ok(Arithmetic::Int8),
            (false, true) => Ok(Arithmetic::F32),
            (true, true) => Err(error!(InvalidArgument, "ask for int8 or for f32, not for both")),
        }
    }
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self {
            device: Device::Auto,
            int8: false,
            f32: false,
            memory_budget: None,
            max_calls: 4096,
            paper_scores: false,
        }
    }
}

impl From<Device> for OpenOptions {
    fn from(device: Device) -> Self {
        Self { device, ..Self::default() }
    }
}
