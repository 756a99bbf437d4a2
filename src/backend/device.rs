//! Choosing where a network runs.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::cuda::CallersContext;
use super::encoder::{Encoder, Network};
use super::{cpu, cuda};
use crate::error::{Error, ErrorKind, Result, error};

/// Where to run a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The first GPU, if it can run the model and this program does not already use it. Otherwise
    /// the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// This GPU, or an error.
    Cuda(usize),
}

impl Device {
    /// Call it on the host's thread, and keep the result while a model is opened on the pool. That
    /// lets `Auto` see whether this thread uses the GPU.
    pub(crate) fn note_caller(self) -> Option<CallersContext> {
        (self == Self::Auto).then(CallersContext::current)?
    }
}

/// Where an engine runs, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// Never [`Device::Auto`].
    pub device: Device,
    /// For people: the card's name, or what ruled out CUDA.
    pub reason: String,
    /// Whether its encoder multiplies in 8 bits.
    pub int8: bool,
}

impl Placement {
    /// `int8` applies if the CPU was chosen.
    pub(crate) fn with_int8(self, int8: bool) -> Self {
        Self { int8: int8 && self.device == Device::Cpu, ..self }
    }
}

/// Loads an encoder for a head that runs on the CPU. `int8` applies if the CPU is chosen.
pub(crate) fn open(
    device: Device,
    int8: bool,
    network: Network,
) -> Result<(Box<dyn Encoder>, Placement)> {
    let (encoder, placement) = place(device, network, cuda::open, |own| cpu::open(own, int8))?;
    Ok((encoder, placement.with_int8(int8)))
}

/// As [`open`], but on the CPU the encoder in int8 is kept if it `passes` beside the one in f32.
pub(crate) fn open_after_trial(
    device: Device,
    network: Network,
    passes: impl FnOnce(&dyn Encoder, &dyn Encoder) -> bool,
) -> Result<(Box<dyn Encoder>, Placement)> {
    let mut has_passed = false;
    let (encoder, placement) = place(device, network, cuda::open, |network| {
        let [float, int8] = cpu::open_both(network);
        has_passed = passes(&*float, &*int8);
        if has_passed { int8 } else { float }
    })?;
    Ok((encoder, placement.with_int8(has_passed)))
}

/// Loads `model` in the way that `device` calls for. `on_gpu` takes an ordinal, and also gives the
/// card's description.
pub(crate) fn place<M, T>(
    device: Device,
    model: M,
    on_gpu: impl Fn(usize, &M) -> Result<(T, String)>,
    on_cpu: impl FnOnce(M) -> T,
) -> Result<(T, Placement)> {
    let on_cuda = |ordinal| -> Result<_> {
        let (loaded, reason) = on_gpu(ordinal, &model)?;
        Ok((loaded, Placement { device: Device::Cuda(ordinal), reason, int8: false }))
    };
    // A GPU that should have served is worth a warning. A missing one is not.
    let warn = |cause: &Error| {
        if !matches!(cause.kind(), ErrorKind::Unsupported | ErrorKind::InvalidArgument) {
            log::warn!("using the CPU instead of cuda:0: {cause}");
        }
    };
    let reason = match device {
        Device::Cuda(ordinal) => return on_cuda(ordinal),
        Device::Cpu => "the CPU was asked for".to_owned(),
        Device::Auto => match cuda::check_free(0).and_then(|()| on_cuda(0).inspect_err(warn)) {
            Ok(opened) => return Ok(opened),
            Err(cause) if cause.kind() == ErrorKind::InvalidArgument => return Err(cause),
            Err(cause) => format!("CUDA is off: {cause}"),
        },
    };
    Ok((on_cpu(model), Placement { device: Device::Cpu, reason, int8: false }))
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "cpu" => Some(Self::Cpu),
            "cuda" => Some(Self::Cuda(0)),
            other => {
                other.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok()).map(Self::Cuda)
            }
        }
        .ok_or_else(|| {
            error!(InvalidArgument, "{name:?} is not a device: use auto, cpu, cuda or cuda:N")
        })
    }
}

impl Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => formatter.write_str("auto"),
            Self::Cpu => formatter.write_str("cpu"),
            Self::Cuda(ordinal) => write!(formatter, "cuda:{ordinal}"),
        }
    }
}
