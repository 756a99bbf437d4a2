//! Networks that stay loaded on a GPU, and the handles that other threads reach them by.

use std::any::Any;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::check::KnownStates;
use super::driver::cuda_devices;
use super::family::Family;
use super::gpu::Gpu;
use super::network::{CudaNetwork, check_spec};
use super::worker::Worker;
use crate::backend::{Encoder, Keep, Network, Sentence, Tensor};
use crate::error::{Result, error};
use crate::runtime::{Cancel, PerProcess};

/// Scratch memory that is kept from one call to the next: a full piece of bert-large fits.
const KEPT_SCRATCH_BYTES: u64 = 512 << 20;

/// The worker of each GPU, by ordinal. It lives as long as some handle uses it.
static WORKERS: PerProcess<Mutex<HashMap<usize, Weak<Worker<Resident>>>>> = PerProcess::new();

/// What a worker owns.
struct Resident {
    gpu: Rc<Gpu>,
    loaded: HashMap<u64, Box<dyn Any>>,
    last_key: u64,
}

/// A handle to a `T` that a GPU's worker holds: an encoder, with or without a head's kernels.
pub(crate) struct OnGpu<T> {
    worker: Arc<Worker<Resident>>,
    key: u64,
    loaded: PhantomData<fn() -> T>,
}

/// Loads an encoder alone. Also gives the card's description.
pub(in crate::backend) fn open(
    ordinal: usize,
    network: &Network,
) -> Result<(Box<dyn Encoder>, String)> {
    let (encoder, description) = OnGpu::open(ordinal, network, Ok)?;
    Ok((Box::new(encoder), description))
}

impl<T: 'static> OnGpu<T> {
    /// Checks the GPU on an encoder of this shape, loads `network`, and keeps what `add_head` makes
    /// of it. Also gives the card's description, with the family of kernels.
    pub fn open(
        ordinal: usize,
        network: &Network,
        add_head: impl FnOnce(CudaNetwork) -> Result<T> + Send,
    ) -> Result<(Self, String)> {
        let description = describe(ordinal)?;
        check_spec(&network.spec)?;
        let worker = worker_for(ordinal)?;
        let known = KnownStates::new(&network.spec)?;
        let (key, family) = worker.run(|resident| {
            let family = Family::choose(resident.gpu.card.capability()?)?;
            known.verify(&resident.gpu, family)?;
            let loaded = add_head(CudaNetwork::load(&resident.gpu, family, network)?)?;
            resident.last_key += 1;
            resident.loaded.insert(resident.last_key, Box::new(loaded));
            Ok((resident.last_key, family))
        })?;
        let description = format!("{description}, {} kernels", family.name());
        Ok((Self { worker, key, loaded: PhantomData }, description))
    }

    /// Runs `work` on the worker's thread, and waits.
    pub fn run<U: Send + 'static>(&self, work: impl FnOnce(&T) -> Result<U> + Send) -> Result<U> {
        self.worker.run(|resident| {
            work(resident.loaded[&self.key].downcast_ref().expect("the key is this handle's"))
        })
    }
}

impl<T: AsRef<CudaNetwork> + 'static> Encoder for OnGpu<T> {
    fn states(&self, sentences: &[Sentence], keep: Keep, cancel: &Cancel) -> Result<Tensor> {
        self.run(|loaded| loaded.as_ref().states(sentences, keep, cancel))
    }
}

impl<T> Drop for OnGpu<T> {
    fn drop(&mut self) {
        // A failed worker refuses this, and frees everything when its last handle goes.
        let _ = self.worker.run(|resident| {
            resident.loaded.remove(&self.key);
            Ok(())
        });
    }
}

pub(super) fn describe(ordinal: usize) -> Result<String> {
    let description = cuda_devices()?.into_iter().nth(ordinal);
    description.ok_or_else(|| error!(Device, "there is no GPU {ordinal}"))
}

fn worker_for(ordinal: usize) -> Result<Arc<Worker<Resident>>> {
    let mut workers = WORKERS.get().lock();
    if let Some(worker) = workers.get(&ordinal).and_then(Weak::upgrade) {
        return Ok(worker);
    }
    let worker = Arc::new(Worker::start(format!("relata-cuda-{ordinal}"), move || {
        let gpu = Rc::new(Gpu::open(ordinal, KEPT_SCRATCH_BYTES)?);
        Ok(Resident { gpu, loaded: HashMap::new(), last_key: 0 })
    })?);
    workers.insert(ordinal, Arc::downgrade(&worker));
    Ok(worker)
}
