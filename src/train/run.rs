//! The training loop, for any head: a batch gives a loss, and AdamW takes a step.

use std::time::Instant;

use super::history::History;
use super::optimiser::Optimiser;
use super::options::TrainOptions;
use super::plan::Plan;
use super::progress::Progress;
use super::resume::{Resume, Set};
use super::task::{Loss, Task};
use crate::backend::cpu::CpuOps;
use crate::backend::cuda::TrainingGpu;
use crate::backend::{Ops, Role, Tensor};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::metrics::Thresholds;
use crate::model::Training;
use crate::runtime::{Cancel, on_own_pool};

/// What a checkpoint keeps of each parameter, in the order of its sets.
const SAVED_ROLES: [Role; 3] = [Role::Value, Role::FirstMoment, Role::SecondMoment];

/// What a run needs besides a device and weights.
pub(super) struct Job<'a, T> {
    pub task: &'a T,
    pub plan: Plan,
    pub optimiser: Optimiser,
    pub resume: &'a Resume<'a>,
    pub options: &'a TrainOptions,
    pub cancel: &'a Cancel,
    pub progress: &'a mut (dyn FnMut(Progress) + Send),
}

/// The epoch that was kept.
pub(super) struct Fitted {
    /// In the order of the layout.
    pub weights: Vec<Tensor>,
    pub training: Training,
    pub thresholds: Option<Thresholds>,
}

/// Trains on `gpu`, or else on the CPU. `list` gives the parameters of `start`, which is freed as
/// soon as the device has them.
pub(super) fn fit<W: Send>(
    gpu: Option<TrainingGpu>,
    start: W,
    list: fn(&W) -> Vec<&Tensor>,
    job: Job<impl Task>,
) -> Result<Fitted> {
    let parameters = list(&start).len();
    match gpu {
        Some(gpu) => gpu.run(|gpu| {
            let ops = gpu.load(&list(&start))?;
            drop(start);
            Run::new(ops, parameters, job).fit()
        }),
        None => on_own_pool(|| {
            let ops = CpuOps::new(&list(&start));
            drop(start);
            Run::new(ops, parameters, job).fit()
        }),
    }
}

struct Run<'a, O, T> {
    ops: O,
    parameters: usize,
    job: Job<'a, T>,
    history: History,
    /// The weights of `history.best`, in the order of the layout.
    best: Vec<Tensor>,
    /// The step that the checkpoint on disk has reached.
    saved: Option<usize>,
}

impl<'a, O: Ops, T: Task> Run<'a, O, T> {
    fn new(ops: O, parameters: usize, job: Job<'a, T>) -> Self {
        Self { ops, parameters, job, history: History::default(), best: Vec::new(), saved: None }
    }

    /// Takes the steps that are left, and gives the model.
    fn fit(mut self) -> Result<Fitted> {
        self.restore()?;
        let weights = self.take_steps().and_then(|()| match self.history.best {
            Some(_) => Ok(std::mem::take(&mut self.best)),
            None => self.weights(),
        });
        let weights = weights.map_err(|error| self.stop(error))?;

        let Job { plan, options, .. } = &self.job;
        let best = self.history.best.take();
        let training = Training {
            examples: plan.examples,
            validation_examples: plan.held_out,
            seed: options.seed,
            rate: plan.rate,
            batch: options.batch,
            epochs: plan.epochs,
            best_epoch: best.as_ref().map_or(plan.epochs, |best| best.epoch),
            validation_auc: best.as_ref().map(|best| best.auc),
        };
        Ok(Fitted { weights, training, thresholds: best.and_then(|best| best.thresholds) })
    }

    fn take_steps(&mut self) -> Result<()> {
        let Job { task, options, plan: Plan { steps, steps_per_epoch, .. }, .. } = self.job;
        let mut last_saved = Instant::now();
        for (step, batch) in (1..=steps).zip(task.batches(O::PASS_TOKENS)) {
            if step > self.history.steps {
                self.step(&batch)?;
            }
            if step / steps_per_epoch > self.history.epochs {
                self.end_epoch()?;
            }
            let is_due = step < steps && last_saved.elapsed() >= options.checkpoint_every;
            if is_due && self.history.is_sound() {
                self.save()?;
                last_saved = Instant::now();
            }
        }
        Ok(())
    }

    fn step(&mut self, batch: &T::Batch) -> Result<()> {
        let Loss { mean: loss, of_guessing, examples, sentences } =
            self.job.task.accumulate(&mut self.ops, batch, self.job.cancel)?;

        // Before the step counts, so that a run that fails here can still be saved.
        let norm = self.ops.gradient_norm()?;
        self.history.add_step(loss, examples, of_guessing);
        let taken = self.history.steps;
        ensure!(
            norm.is_finite() && !self.history.has_diverged(),
            Numeric,
            "training diverged at step {taken}, with a loss of {loss:.3}; try a rate below {:e}",
            self.job.plan.rate
        );
        self.ops.adamw(&self.job.optimiser.steps(taken, norm))?;
        (self.job.progress)(Progress::Step { taken, steps: self.job.plan.steps, sentences, loss });
        Ok(())
    }

    fn end_epoch(&mut self) -> Result<()> {
        let (&Job { task, plan, cancel, .. }, epoch) = (&self.job, self.history.epochs + 1);
        let mut validation_auc = None;
        if plan.held_out > 0 {
            let weights = self.weights()?;
            let validated = on_own_pool(|| task.validate(weights, epoch, cancel));
            if validated.is_err() && self.history.is_sound() {
                // The epoch's work is still good, and the failure to report is the validation's.
                let _ = self.save();
            }
            let validated = validated?;
            validation_auc = Some(validated.auc);
            if validated.overflowed > 0 {
                (self.job.progress)(Progress::Overflowed { bags: validated.overflowed });
            }
            // On a copy, so that a failure leaves the history and the best weights in step.
            let mut history = self.history.clone();
            if history.add_validation(validated, plan.held_out) {
                self.best = self.weights()?;
            }
            self.history = history;
        }
        let loss = std::mem::take(&mut self.history.epoch_loss) / plan.examples as f64;
        self.history.epochs = epoch;
        (self.job.progress)(Progress::Epoch { epoch, loss, validation_auc });
        Ok(())
    }

    fn weights(&self) -> Result<Vec<Tensor>> {
        (0..self.parameters).map(|id| self.ops.read(Role::Value, id)).collect()
    }

    /// Saves a run whose weights are still sound, and says in `error` what there is to go on from.
    fn stop(&mut self, error: Error) -> Error {
        if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::OutOfMemory)
            && self.history.is_sound()
            && let Err(unsaved) = self.save()
        {
            return unsaved.within(format_args!("{error}, and no checkpoint could be saved"));
        }
        let Some(step) = self.saved else {
            return match error.kind() {
                ErrorKind::OutOfMemory => error.advising("try a smaller batch"),
                _ => error,
            };
        };
        let folder = self.job.resume.folder.display();
        let advice = match error.kind() {
            ErrorKind::Numeric => "is the last good checkpoint, and opens as a model",
            ErrorKind::OutOfMemory => {
                "is where the same command will resume once more memory is free; a smaller batch \
                 must start afresh"
            }
            _ => "is where the same command will resume",
        };
        error.advising(format_args!("{folder}, at step {step}, {advice}"))
    }

    fn save(&mut self) -> Result<()> {
        if self.history.steps == self.saved.unwrap_or(0) {
            return Ok(());
        }
        let ops = &self.ops;
        let [value, first, second] = SAVED_ROLES.map(|role| move |id| ops.read(role, id));
        let sets: [Set; 4] = [&value, &first, &second, &|id| Ok(self.best[id].clone())];
        let sets = &sets[..if self.history.best.is_some() { 4 } else { 3 }];
        self.job.resume.save(&self.history, sets)?;
        self.saved = Some(self.history.steps);
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        let Some(saved) = self.job.resume.find()? else { return Ok(()) };
        for id in 0..self.parameters {
            for (set, role) in SAVED_ROLES.into_iter().enumerate() {
                self.ops.write(role, id, saved.tensor(set, id)?)?;
            }
            if saved.history.best.is_some() {
                self.best.push(saved.tensor(3, id)?);
            }
        }
        (self.saved, self.history) = (Some(saved.history.steps), saved.history);
        (self.job.progress)(Progress::Resumed { taken: self.history.steps });
        Ok(())
    }
}
