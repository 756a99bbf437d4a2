//! A thread that owns some state, and runs other threads' work on it one call at a time.
//!
//! CUDA's current context is a property of the thread. With every CUDA object made, used and
//! dropped here, no thread of the host ever has its context changed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use crate::error::{Error, ErrorKind, Result, error};

/// The driver may run its PTX compiler on this stack.
const STACK_BYTES: usize = 8 << 20;

type Job<'a, State> = Box<dyn FnOnce(&mut Guarded<State>) + Send + 'a>;

pub(super) struct Worker<State> {
    /// Taken only by `drop`.
    running: Option<(Sender<Job<'static, State>>, JoinHandle<()>)>,
}

/// The state, and the error after which it can no longer be trusted.
struct Guarded<State> {
    state: State,
    failure: Option<Error>,
}

impl<State> Guarded<State> {
    fn run<T>(&mut self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone().within("the GPU failed earlier"));
        }
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut self.state)))
            .unwrap_or_else(|_| Err(error!(Internal, "a panic on the GPU's thread")));
        if let Err(cause) = &result
            && matches!(cause.kind(), ErrorKind::Device | ErrorKind::Internal)
        {
            self.failure = Some(cause.clone());
        }
        result
    }
}

impl<State: 'static> Worker<State> {
    /// Starts the thread, and waits while it makes its state.
    pub fn start(
        name: String,
        make: impl FnOnce() -> Result<State> + Send + 'static,
    ) -> Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job<State>>();
        let (report, started) = mpsc::channel();
        let serve = move || match make() {
            Err(cause) => drop(report.send(Err(cause))),
            Ok(state) => {
                let _ = report.send(Ok(()));
                let mut guarded = Guarded { state, failure: None };
                queue.into_iter().for_each(|job| job(&mut guarded));
            }
        };
        let thread = thread::Builder::new().name(name).stack_size(STACK_BYTES).spawn(serve);
        let thread = thread.map_err(|cause| error!(Io, "cannot start a thread: {cause}"))?;
        let worker = Self { running: Some((jobs, thread)) };
        started.recv().map_err(|_| stopped())??;
        Ok(worker)
    }

    /// Runs `work` on the thread and waits. After a panic or an [`ErrorKind::Device`], which CUDA
    /// makes permanent, all later work is refused.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State) -> Result<T> + Send,
    ) -> Result<T> {
        let (reply, answer) = mpsc::channel();
        // A tuple drops in order, so even a job that never runs lets go of `work` before `reply`.
        let parts = (work, reply);
        let job: Job<'_, State> = Box::new(move |guarded| {
            let (work, reply) = { parts };
            let _ = reply.send(guarded.run(work));
        });
        // SAFETY: only the lifetime changes. This call returns once `reply` is used or dropped, and
        // by then `work`, which holds every borrow, is gone.
        let job = unsafe { std::mem::transmute::<Job<'_, State>, Job<'static, State>>(job) };
        let (jobs, _) = self.running.as_ref().expect("not yet dropped");
        jobs.send(job).map_err(|_| stopped())?;
        answer.recv().map_err(|_| stopped())?
    }
}

fn stopped() -> Error {
    error!(Internal, "the GPU's thread has stopped")
}

impl<State> Drop for Worker<State> {
    /// Waits for the state to be dropped, so that a closed handle holds no GPU memory.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worker() -> Worker<u32> {
        Worker::start("test".to_owned(), || Ok(7)).unwrap()
    }

    #[test]
    fn a_panic_fails_every_later_call() {
        let worker = worker();
        let first = worker.run::<()>(|_| panic!("on purpose")).unwrap_err();
        assert_eq!(first.kind(), ErrorKind::Internal);
        let later = worker.run(|state| Ok(*state)).unwrap_err();
        assert_eq!(later.to_string(), "the GPU failed earlier: a panic on the GPU's thread");
    }

    #[test]
    fn a_passing_error_leaves_the_worker_usable() {
        let worker = worker();
        for kind in [ErrorKind::OutOfMemory, ErrorKind::Cancelled, ErrorKind::Unsupported] {
            assert_eq!(worker.run::<()>(|_| Err(Error::new(kind, "no"))).unwrap_err().kind(), kind);
            assert_eq!(worker.run(|state| Ok(*state)), Ok(7));
        }
    }

    #[test]
    fn a_panic_while_starting_is_an_error() {
        let started = Worker::<u32>::start("test".to_owned(), || panic!("on purpose"));
        assert_eq!(started.err(), Some(stopped()));
    }
}
