//! The CUDA backend: our own kernels (`kernels/`), launched through the driver API.
//!
//! From the bottom:
//!
//! - [`libcuda`] and [`driver`] load the driver and find the GPUs.
//! - [`context`], [`image`], [`staging`], [`recording`], [`gpu`], [`memory`] and [`graph`] wrap one GPU.
//! - [`launch`] has a function for each kernel, [`encoder`] chains those, and [`network`] cuts large
//!   batches to fit.
//! - [`resident`] keeps what is loaded on the GPU's [`worker`] thread, where all but the first run.
//! - [`train`] is training's half.
#![allow(unsafe_code)]

pub(crate) mod check;
mod context;
mod driver;
pub(crate) mod encoder;
pub(crate) mod family;
pub(crate) mod gpu;
pub(crate) mod graph;
mod image;
pub(crate) mod kernel;
#[macro_use]
pub(crate) mod launch;
mod libcuda;
pub(crate) mod memory;
pub(crate) mod network;
pub(crate) mod recording;
mod resident;
mod staging;
pub(crate) mod tables;
mod train;
mod worker;

pub(crate) use self::context::CallersContext;
pub(super) use self::context::check_free;
pub use self::driver::cuda_devices;
pub(crate) use self::network::check_spec;
pub(crate) use self::resident::OnGpu;
pub(super) use self::resident::open;
pub(crate) use self::train::{OpenGpu, TrainingGpu};
