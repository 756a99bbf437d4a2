//! Training on a GPU: bf16 operands, with f32 for sums, the residual path and the master weights.
//!
//! [`launch`] has a function for each kernel, [`parameters`] and [`activations`] hold what they work
//! on, and [`linear`], [`attention`] and [`ops`] chain them.

mod activations;
mod attention;
mod launch;
mod linear;
mod ops;
mod parameters;

use std::rc::Rc;

use self::launch::product::Products;
use self::linear::CudaOps;
use super::driver::Card;
use super::gpu::Gpu;
use super::resident::describe;
use super::worker::Worker;
use crate::backend::{Ops, Tensor};
use crate::error::{Result, ensure};

/// Tensor cores have bf16 from here on.
const BF16_CAPABILITY: usize = 80;

/// A run's own thread, stream and memory pool on a GPU. So it holds up neither the worker that
/// serves models there, nor a thread of the CPU's pool.
pub(crate) struct TrainingGpu(Worker<OpenGpu>);

/// The GPU, as that thread sees it.
pub(crate) struct OpenGpu(Rc<Gpu>);

impl TrainingGpu {
    pub fn open(ordinal: usize) -> Result<Self> {
        let description = describe(ordinal)?;
        let open = move || {
            let card = Card::at(ordinal)?;
            card.check_age()?;
            ensure!(
                card.capability()? >= BF16_CAPABILITY,
                Unsupported,
                "{description} can score but not train: that needs bf16, from sm_{BF16_CAPABILITY} on"
            );
            // Each step needs about what the last did, so the pool gives nothing back until the end.
            Ok(OpenGpu(Rc::new(Gpu::open(ordinal, u64::MAX)?)))
        };
        Worker::start(format!("relata-train-{ordinal}"), open).map(Self)
    }

    /// Runs `work` on the thread and waits.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&OpenGpu) -> Result<T> + Send,
    ) -> Result<T> {
        self.0.run(|gpu| work(gpu))
    }
}

impl OpenGpu {
    /// The encoder must have passed [`check_spec`](super::check_spec).
    pub fn load(&self, weights: &[&Tensor]) -> Result<impl Ops + use<>> {
        CudaOps::new(&self.0, Products::new(self.0.multiprocessors), weights)
    }

    /// The same, with products that reach all their kernels on the known-answer check's small network.
    pub fn load_for_check(&self, weights: &[&Tensor]) -> Result<impl Ops + use<>> {
        CudaOps::new(&self.0, Products::FOR_CHECK, weights)
    }
}
