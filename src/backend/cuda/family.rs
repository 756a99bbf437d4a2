//! Which kernels compute the encoder's matrix products.

use std::env;

use crate::error::{Result, error};

/// The environment variable that overrides [`PREFERRED`].
const VARIABLE: &str = "RELATA_CUDA_KERNELS";

/// Emulation cannot prove the fences of the Hopper kernels, so they wait for a run on a GPU.
const PREFERRED: Family = Family::Portable;

const TURING_CAPABILITY: usize = 75;
/// Code for sm_90a runs on this capability alone.
const HOPPER_CAPABILITY: usize = 90;

/// Two families need not round alike, so a network keeps to one for every batch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Family {
    /// `kernels/gemm_sm80.cu`, with tiles for the T4's smaller shared memory.
    Turing,
    /// `kernels/gemm_sm80.cu`.
    Portable,
    /// `kernels/gemm_sm90.cu`.
    Hopper,
}

impl Family {
    /// The family for a card of this capability. Only Hopper cards have a choice.
    pub fn choose(capability: usize) -> Result<Self> {
        let preferred = match env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
            None => PREFERRED,
            Some(name) => [Self::Portable, Self::Hopper]
                .into_iter()
                .find(|family| name == family.name())
                .ok_or_else(|| {
                    error!(InvalidArgument, "{VARIABLE} is {name:?}: use portable or hopper")
                })?,
        };
        Ok(match capability {
            TURING_CAPABILITY => Self::Turing,
            HOPPER_CAPABILITY => preferred,
            _ => Self::Portable,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Turing => "turing",
            Self::Portable => "portable",
            Self::Hopper => "hopper",
        }
    }
}
