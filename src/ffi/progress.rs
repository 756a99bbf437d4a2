//! A training run's news, brought to the thread that started it.

use std::ffi::c_void;
use std::sync::mpsc;
use std::thread;

use crate::error::{Result, error};
use crate::runtime::Cancel;
use crate::train::Progress;

/// What has happened in a training run. Later releases may add values, which a caller can ignore.
#[repr(u32)]
pub enum RelataProgressKind {
    /// A step was taken. `count` is the number of its sentences.
    Step = 1,
    /// An epoch, which is one pass over the data, has ended.
    Epoch = 2,
    /// The run goes on from a checkpoint that was saved after `step` steps.
    Resumed = 3,
    /// `skip_bad_rows` left out `count` rows, because their entities do not fit the window.
    Skipped = 4,
    /// The encoder stays as it is, because the data has too few rows for `count` of the model's relations.
    EncoderFrozen = 5,
    /// This epoch is judged without `count` held-out bags, on which the arithmetic overflowed.
    Overflowed = 6,
}

/// News from a training run.
#[repr(C)]
pub struct RelataProgress {
    /// The struct's size in this release of the library.
    pub size: usize,
    /// What has happened.
    pub kind: RelataProgressKind,
    /// The steps taken so far.
    pub step: usize,
    /// The steps of the whole run; 0 until this call has taken one.
    pub steps: usize,
    /// The epoch that has ended, from 1; 0 for other kinds.
    pub epoch: usize,
    /// A number that `kind` explains.
    pub count: usize,
    /// The mean loss of the step or the epoch; NaN for other kinds.
    pub loss: f64,
    /// An epoch's AUC on the held-out data, as a percentage; NaN if there is none.
    pub validation_auc: f64,
}

/// Receives news that is valid during the call. It runs on the thread that called `relata_train`, while
/// the run waits, and may call relata. It returns true to go on. If it returns false, the run is
/// cancelled, and it is not called again.
pub type RelataProgressCallback =
    Option<unsafe extern "C" fn(context: *mut c_void, progress: *const RelataProgress) -> bool>;

impl RelataProgress {
    /// `position` is the step and the steps, which are carried from one piece of news to the next.
    fn new(news: Progress, position: &mut (usize, usize)) -> Self {
        use RelataProgressKind as Kind;
        let (mut ended, mut mean_loss, mut auc) = (0, None, None);
        let (kind, count) = match news {
            Progress::Step { taken, steps, sentences, loss } => {
                (*position, mean_loss) = ((taken, steps), Some(loss));
                (Kind::Step, sentences)
            }
            Progress::Epoch { epoch, loss, validation_auc } => {
                (ended, mean_loss, auc) = (epoch, Some(loss), validation_auc);
                (Kind::Epoch, 0)
            }
            Progress::Resumed { taken } => {
                position.0 = taken;
                (Kind::Resumed, 0)
            }
            Progress::Skipped { examples } => (Kind::Skipped, examples),
            Progress::EncoderFrozen { missing_relations } => {
                (Kind::EncoderFrozen, missing_relations)
            }
            Progress::Overflowed { bags } => (Kind::Overflowed, bags),
        };
        Self {
            size: size_of::<Self>(),
            kind,
            step: position.0,
            steps: position.1,
            epoch: ended,
            count,
            loss: mean_loss.unwrap_or(f64::NAN),
            validation_auc: auc.unwrap_or(f64::NAN),
        }
    }
}

/// Runs `run` on another thread, and `callback` on this one. The host's runtime knows this thread, so
/// a JVM need not attach another, and Python can handle signals.
pub(super) unsafe fn relay<T: Send>(
    callback: RelataProgressCallback,
    context: *mut c_void,
    cancel: &Cancel,
    run: impl FnOnce(&Cancel, &mut (dyn FnMut(Progress) + Send)) -> Result<T> + Send,
) -> Result<T> {
    // The callback stops this run alone, and not the other calls that share the caller's flag.
    let cancel = &cancel.child();
    thread::scope(|scope| {
        let ((tell, news), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
        let runner =
            thread::Builder::new().name("relata-train".into()).spawn_scoped(scope, move || {
                let mut wait_for_host = move |progress| {
                    // They fail only if the calling thread is unwinding.
                    let _ = tell.send(progress).map(|()| released.recv());
                };
                run(cancel, &mut wait_for_host)
            });
        let runner = runner.map_err(|cause| error!(Io, "cannot start a thread: {cause}"))?;
        let (mut callback, mut position) = (callback, (0, 0));
        for progress in news {
            let progress = RelataProgress::new(progress, &mut position);
            // SAFETY: the header's contract.
            if callback.is_some_and(|callback| !unsafe { callback(context, &progress) }) {
                cancel.cancel();
                callback = None;
            }
            let _ = release.send(());
        }
        runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
