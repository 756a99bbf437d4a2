//! A joint model behind a queue.

use std::path::Path;

use super::options::OpenOptions;
use super::queue::{BATCHES_IN_FLIGHT, Call, Queue};
use crate::error::Result;
use crate::model::{Answer, JointModel, Question, Reading, Text};
use crate::runtime::{Cancel, ProcessBound};
use crate::text::{Instance, Prediction};

/// A joint model whose callers' windows are merged into shared batches.
pub(super) struct SharedJoint {
    pub model: JointModel,
    queue: ProcessBound<Queue<Question, Result<Answer>>>,
}

impl SharedJoint {
    pub fn open(folder: &Path, options: &OpenOptions) -> Result<Self> {
        let OpenOptions { device, memory_budget, .. } = *options;
        let model = JointModel::open(
            folder,
            device,
            options.arithmetic()?,
            memory_budget,
            BATCHES_IN_FLIGHT,
        )?;
        let queue = Queue::for_device(model.placement().device, options.max_calls);
        Ok(Self { model, queue: ProcessBound::new(queue) })
    }

    pub fn score(&self, bags: &[&[Instance]], cancel: &Cancel) -> Result<Vec<Result<Prediction>>> {
        let call = self.queue.get()?.admit()?;
        self.model.score(bags, |questions: &[&Question]| self.ask(&call, questions, cancel), cancel)
    }

    pub fn read(&self, texts: Vec<Text>, cancel: &Cancel) -> Result<Vec<Result<Reading>>> {
        let call = self.queue.get()?.admit()?;
        let ask = |questions: &[&Question]| self.ask(&call, questions, cancel);
        self.model.read(texts, true, ask, cancel)
    }

    fn ask(
        &self,
        call: &Call<Question, Result<Answer>>,
        questions: &[&Question],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Answer>>> {
        call.run(
            questions,
            |question| question.tokens.ids.len(),
            |&question| question.clone(),
            cancel,
            |questions, cancel| self.model.answer(questions, cancel),
        )
    }
}
