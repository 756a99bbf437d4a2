//! Descriptions of relations, and an entailment model behind a queue.

use std::path::Path;
use std::sync::Arc;

use super::options::OpenOptions;
use super::queue::{BATCHES_IN_FLIGHT, Queue};
use crate::backend::Sentence;
use crate::error::Result;
use crate::metrics::Thresholds;
use crate::model::{DescribedCheckpoint, EntailmentModel, Int8Check, Relations};
use crate::runtime::{Cancel, ProcessBound, on_pool};
use crate::text::{Description, Instance, Prediction};

pub(super) struct Described {
    pub model: Arc<EntailmentModel>,
    pub relations: Relations,
    pub descriptions: Vec<Description>,
    pub thresholds: Option<Thresholds>,
    queue: Arc<ProcessBound<Queue<Sentence, Result<f32>>>>,
}

impl Described {
    pub fn open(folder: &Path, options: &OpenOptions) -> Result<Self> {
        let described = Self::new(on_pool(|| DescribedCheckpoint::read(folder))?, options);
        let described = described.map_err(|error| error.within(folder.display()))?;
        let placement = &described.model.placement;
        log::info!("{} runs on {}: {}", folder.display(), placement.device, placement.reason);
        Ok(described)
    }

    pub fn new(checkpoint: DescribedCheckpoint, options: &OpenOptions) -> Result<Self> {
        let OpenOptions { device, memory_budget, max_calls, .. } = *options;
        let int8 = options.arithmetic()?.is_int8(Int8Check::has_passed(checkpoint.manifest.int8));
        let relations = Relations::new(&checkpoint.manifest.descriptions)?;
        let _caller = device.note_caller();
        let model = on_pool(|| {
            EntailmentModel::new(checkpoint, device, int8, memory_budget, BATCHES_IN_FLIGHT)
        })?;
        Ok(Self {
            relations,
            descriptions: model.manifest.descriptions.clone(),
            thresholds: model.manifest.thresholds.clone(),
            queue: Arc::new(ProcessBound::new(Queue::for_device(
                model.placement.device,
                max_calls,
            ))),
            model: Arc::new(model),
        })
    }

    /// The same model and queue. Thresholds were fitted to other words, so they are dropped.
    pub fn with(&self, descriptions: &[Description]) -> Result<Self> {
        Ok(Self {
            model: Arc::clone(&self.model),
            relations: Relations::new(descriptions)?,
            descriptions: descriptions.to_vec(),
            thresholds: None,
            queue: Arc::clone(&self.queue),
        })
    }

    pub fn score(&self, bags: &[&[Instance]], cancel: &Cancel) -> Result<Vec<Result<Prediction>>> {
        let call = self.queue.get()?.admit()?;
        let ask = |questions: &[&Sentence]| {
            call.run(
                questions,
                |question| question.ids.len(),
                |&question| question.clone(),
                cancel,
                |questions, cancel| self.model.answer(questions, cancel),
            )
        };
        self.model.score(bags, &self.relations, ask, cancel)
    }
}
