//! The compiled kernels that `build.rs` embeds, and which of them a card runs.

use std::io::Read;

use flate2::read::GzDecoder;

/// The T4's. Older cards lack `ldmatrix`.
pub(super) const OLDEST_CAPABILITY: usize = 75;

macro_rules! embedded {
    ($target:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $target, ".gz"))
    };
}

/// What `cuModuleLoadData` takes, for a card of at least [`OLDEST_CAPABILITY`].
pub(super) fn for_capability(capability: usize) -> Vec<u8> {
    let packed: &[u8] = match capability {
        OLDEST_CAPABILITY => embedded!("sm_75"),
        // Not 8.7, a Jetson, for which NVIDIA does not promise that this code runs.
        80 | 86 | 89 => embedded!("sm_80"),
        90 => embedded!("sm_90a"),
        _ => embedded!("compute_80"),
    };
    let mut image = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut image).expect("build.rs packed it");
    // PTX is read as a C string.
    image.push(0);
    image
}
