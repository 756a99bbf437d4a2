//! HFMRE: a vector for each sentence, relation queries, and the ways to take a bag together.

mod backprop;
mod cpu;
mod cuda;
mod logits;
mod loss;
mod root;
mod scorer;
mod settings;
mod tree;
mod weights;

pub(crate) use self::backprop::{Sample, accumulate};
use self::cpu::CpuHfmre;
pub(crate) use self::loss::Objective;
pub(crate) use self::scorer::{BagScores, Scorer};
pub use self::settings::{Aggregator, Classifier, Fusion, Pooling};
pub(crate) use self::settings::{Settings, is_default};
pub(crate) use self::weights::{Head, Weights};
use crate::backend::{self, Device, Network, Placement, Tensor};
use crate::error::Result;

/// Loads an encoder and this head. `int8` applies if the CPU is chosen.
pub(crate) fn open(
    device: Device,
    int8: bool,
    (network, head): (Network, Head<Tensor>),
    settings: Settings,
) -> Result<(Box<dyn Scorer>, Placement)> {
    let on_cpu = |encoder, head| Box::new(CpuHfmre::new(encoder, head, settings)) as _;
    if !settings.has_kernels() {
        let (encoder, placement) = backend::open(device, int8, network)?;
        return Ok((on_cpu(encoder, head), placement));
    }
    backend::place(
        device,
        (network, head),
        |ordinal, (network, head)| cuda::open(ordinal, network, head, settings.fusion),
        |(network, head)| on_cpu(backend::cpu::open(network, int8), head),
    )
}
