//! A model behind a queue.

use std::borrow::Borrow;
use std::path::Path;

use super::OpenOptions;
use super::pieces::Pieces;
use super::queue::{BATCHES_IN_FLIGHT, Queue};
use crate::backend::Device;
use crate::error::{Result, ensure};
use crate::model::{Model, SentenceVector};
use crate::runtime::{Cancel, ProcessBound, threads};
use crate::text::{Instance, Prediction};

/// Sentences in a batch: enough to keep the device busy, few enough not to keep others waiting.
const GPU_BATCH: usize = 2048;
const CPU_BATCH_PER_THREAD: usize = 32;

/// A model whose callers' sentences are merged into shared batches.
pub(super) struct SharedModel {
    pub model: Model,
    queue: ProcessBound<Queue<Job, Answer>>,
}

enum Job {
    Score(Vec<Instance>),
    Encode(Instance),
}

enum Answer {
    Scored(Result<Prediction>),
    Encoded(Result<SentenceVector>),
}

impl SharedModel {
    pub fn open(folder: &Path, options: &OpenOptions) -> Result<Self> {
        ensure!(options.max_calls > 0, InvalidArgument, "the queue must have room for one call");
        let model = Model::open_within(
            folder,
            options.device,
            options.int8,
            options.memory_budget,
            BATCHES_IN_FLIGHT,
        )?;
        let (capacity, pieces) = match model.placement().device {
            Device::Cuda(_) => (GPU_BATCH, Pieces::Overlapped),
            _ => (CPU_BATCH_PER_THREAD * threads(), Pieces::InTurn),
        };
        Ok(Self {
            model,
            queue: ProcessBound::new(Queue::new(capacity, options.max_calls, pieces)),
        })
    }

    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]>],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let answers = self.queue.get()?.run(
            &bags.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
            |bag| bag.len(),
            |bag| Job::Score(bag.to_vec()),
            cancel,
            |jobs, cancel| self.work(jobs, cancel),
        )?;
        let scored =
            |answer| if let Answer::Scored(prediction) = answer { Some(prediction) } else { None };
        Ok(answers.into_iter().filter_map(scored).collect())
    }

    pub fn encode(
        &self,
        instances: &[impl Borrow<Instance>],
        cancel: &Cancel,
    ) -> Result<Vec<Result<SentenceVector>>> {
        let answers = self.queue.get()?.run(
            &instances.iter().map(Borrow::borrow).collect::<Vec<&Instance>>(),
            |_| 1,
            |&instance| Job::Encode(instance.clone()),
            cancel,
            |jobs, cancel| self.work(jobs, cancel),
        )?;
        let encoded =
            |answer| if let Answer::Encoded(vector) = answer { Some(vector) } else { None };
        Ok(answers.into_iter().filter_map(encoded).collect())
    }

    fn work(&self, jobs: &[&Job], cancel: &Cancel) -> Result<Vec<Answer>> {
        let (mut bags, mut instances) = (Vec::new(), Vec::new());
        for job in jobs {
            match job {
                Job::Score(bag) => bags.push(bag),
                Job::Encode(instance) => instances.push(instance),
            }
        }
        let mut predictions =
            if bags.is_empty() { Vec::new() } else { self.model.score(&bags, cancel)? }.into_iter();
        let mut vectors = if instances.is_empty() {
            Vec::new()
        } else {
            self.model.encode(&instances, cancel)?
        }
        .into_iter();
        let answer = |job: &&Job| match job {
            Job::Score(_) => predictions.next().map(Answer::Scored),
            Job::Encode(_) => vectors.next().map(Answer::Encoded),
        };
        Ok(jobs.iter().filter_map(answer).collect())
    }
}
