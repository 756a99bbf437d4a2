//! The CUDA backend: our own kernels (`kernels/`), launched through the driver API.
//!
//! From the bottom: [`driver`] finds the GPUs; [`gpu`], [`memory`], [`staging`] and [`graph`] wrap
//! one of them; [`launch`] has a function for each kernel; [`encoder`] chains those, and [`network`]
//! cuts large batches to fit. All but the first run only on the GPU's [`worker`] thread, where
//! [`resident`] keeps what is loaded. [`train`] is training's half.
#![allow(unsafe_code)]

pub(crate) mod check;
mod driver;
pub(crate) mod encoder;
pub(crate) mod family;
pub(crate) mod gpu;
pub(crate) mod graph;
pub(crate) mod kernel;
#[macro_use]
pub(crate) mod launch;
pub(crate) mod memory;
pub(crate) mod network;
mod resident;
mod staging;
pub(crate) mod tables;
mod train;
mod worker;

pub use self::driver::cuda_devices;
pub(crate) use self::network::check_spec;
pub(crate) use self::resident::OnGpu;
pub(super) use self::resident::open;
pub(crate) use self::train::{OpenGpu, TrainingGpu};
