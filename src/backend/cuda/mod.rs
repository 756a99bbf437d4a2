//! The CUDA backend.

use super::{Backend, Network};
use crate::error::{Result, error};

/// Loads `network` on a GPU. Also gives the card's description.
pub(super) fn open(_ordinal: usize, _network: &Network) -> Result<(Box<dyn Backend>, String)> {
    Err(error!(Device, "this build has no CUDA kernels"))
}

/// A description of each GPU, or the reason why CUDA cannot be used.
pub fn cuda_devices() -> Result<Vec<String>> {
    Err(error!(Device, "this build has no CUDA kernels"))
}
