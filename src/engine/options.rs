//! How to open an engine.

use crate::backend::Device;

/// How to open a model. An index has no use for any of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Where it runs.
    pub device: Device,
    /// On the CPU, multiply in 8 bits. It is two to four times as fast, and scores move a little.
    pub int8: bool,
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

impl Default for OpenOptions {
    fn default() -> Self {
        Self {
            device: Device::Auto,
            int8: false,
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
