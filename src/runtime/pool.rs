//! The private thread pool that all handles of a process share.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::process::PerProcess;
use crate::error::{Result, ensure, error};

/// The most threads that [`set_threads`] accepts.
pub const MAX_THREADS: usize = 1024;

/// A thread that waits for a nested job runs others meanwhile, on the same stack.
const STACK_BYTES: usize = 8 << 20;

static POOL: PerProcess<Mutex<Option<Arc<ThreadPool>>>> = PerProcess::new();

thread_local! {
    /// Whether this thread belongs to the shared pool, or to a long job's own.
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Sizes the pool; 0 means the process's CPU quota, the default. Calls in flight keep their threads.
pub fn set_threads(count: usize) -> Result<()> {
    ensure!(count <= MAX_THREADS, InvalidArgument, "{count} threads; the limit is {MAX_THREADS}");
    let pool = start(count)?;
    *POOL.get().lock() = Some(pool);
    Ok(())
}

/// The size of the pool.
pub fn threads() -> usize {
    let pool = POOL.get().lock();
    pool.as_ref().map_or_else(cpu_quota, |pool| pool.current_num_threads())
}

/// Runs `work` on the pool and waits. Parallel iterators inside it stay on the pool.
pub(crate) fn on_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if IS_WORKER.get() {
        return work();
    }
    let pool = {
        let mut slot = POOL.get().lock();
        match &*slot {
            Some(pool) => Arc::clone(pool),
            None => Arc::clone(slot.insert(start(0)?)),
        }
    };
    install(&pool, work)
}

/// As [`on_pool`], on as many threads of its own. It is for work that lasts minutes, which would keep
/// every other caller waiting; the system shares the cores between the two pools.
pub(crate) fn on_own_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if IS_WORKER.get() { work() } else { install(&*start(threads())?, work) }
}

fn install<T: Send>(pool: &ThreadPool, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if rayon::current_thread_index().is_none() {
        return pool.install(work);
    }
    // A worker of the host's own pool would run its other jobs while it waits, and one of those may
    // call us and wait for what this call holds. A plain thread only waits.
    std::thread::scope(|scope| {
        let waiter = std::thread::Builder::new().spawn_scoped(scope, || pool.install(work));
        let waiter = waiter.map_err(|cause| error!(Io, "cannot start a thread: {cause}"))?;
        waiter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn start(count: usize) -> Result<Arc<ThreadPool>> {
    ThreadPoolBuilder::new()
        .num_threads(if count == 0 { cpu_quota() } else { count })
        .stack_size(STACK_BYTES)
        .thread_name(|number| format!("relata-{number}"))
        .start_handler(|_| IS_WORKER.set(true))
        .build()
        .map(Arc::new)
        .map_err(|cause| error!(Io, "cannot start threads: {cause}"))
}

/// The standard library honours both the affinity mask and cgroup quotas.
fn cpu_quota() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}
