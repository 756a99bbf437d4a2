//! A model behind a queue.

use std::borrow::Borrow;
use std::path::Path;

use super::options::OpenOptions;
use super::queue::{BATCHES_IN_FLIGHT, Queue};
use crate::backend::Sentence;
use crate::error::Result;
use crate::model::{Model, SentenceVector};
use crate::runtime::{Cancel, ProcessBound};
use crate::text::{Instance, Prediction};

/// A model whose callers' sentences are merged into shared batches.
pub(super) struct SharedModel {
    pub model: Model,
    queue: ProcessBound<Queue<Job, Answer>>,
}

enum Job {
    Score(Vec<Instance>),
    Encode(Instance),
    /// One sentence of a bag that is too large for one batch.
    EncodeTokens(Sentence),
}

enum Answer {
    Scored(Result<Prediction>),
    Encoded(Result<SentenceVector>),
    EncodedTokens(Vec<f32>),
}

impl SharedModel {
    pub fn open(folder: &Path, options: &OpenOptions) -> Result<Self> {
        let model = Model::open_within(
            folder,
            options.device,
            options.arithmetic()?,
            options.memory_budget,
            BATCHES_IN_FLIGHT,
        )?;
        let model = if options.paper_scores { model.with_paper_scores() } else { model };
        let queue = Queue::for_device(model.placement().device, options.max_calls);
        Ok(Self { model, queue: ProcessBound::new(queue) })
    }

    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]>],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        self.score_with(bags, cancel, &|jobs, cancel| self.work(jobs, cancel))
    }

    fn score_with(
        &self,
        bags: &[impl AsRef<[Instance]>],
        cancel: &Cancel,
        work: &(impl Fn(&[&Job], &Cancel) -> Result<Vec<Answer>> + Sync),
    ) -> Result<Vec<Result<Prediction>>> {
        let call = self.queue.get()?.admit()?;
        let score = |bags: &[&[Instance]]| {
            let size = |bag: &&[Instance]| self.model.expected_tokens(bag);
            let answers = call.run(bags, size, |bag| Job::Score(bag.to_vec()), cancel, work)?;
            let scored = |answer| if let Answer::Scored(one) = answer { Some(one) } else { None };
            Ok(answers.into_iter().filter_map(scored).collect())
        };
        let encode = |sentences: &[Sentence]| {
            let job = |sentence: &Sentence| Job::EncodeTokens(sentence.clone());
            let answers = call.run(sentences, |sentence| sentence.ids.len(), job, cancel, work)?;
            let vector =
                |answer| if let Answer::EncodedTokens(one) = answer { one } else { vec![] };
            Ok(answers.into_iter().flat_map(vector).collect())
        };
        let bags = Vec::from_iter(bags.iter().map(AsRef::as_ref));
        self.model.score_by_size(&bags, cancel, score, encode)
    }

    pub fn encode(
        &self,
        instances: &[impl Borrow<Instance>],
        cancel: &Cancel,
    ) -> Result<Vec<Result<SentenceVector>>> {
        let answers = self.queue.get()?.admit()?.run(
            &instances.iter().map(Borrow::borrow).collect::<Vec<&Instance>>(),
            |&instance| self.model.expected_tokens(instance.as_ref()),
            |&instance| Job::Encode(instance.clone()),
            cancel,
            |jobs, cancel| self.work(jobs, cancel),
        )?;
        let encoded = |answer| if let Answer::Encoded(one) = answer { Some(one) } else { None };
        Ok(answers.into_iter().filter_map(encoded).collect())
    }

    fn work(&self, jobs: &[&Job], cancel: &Cancel) -> Result<Vec<Answer>> {
        let (mut bags, mut instances, mut sentences) = (Vec::new(), Vec::new(), Vec::new());
        for job in jobs {
            match job {
                Job::Score(bag) => bags.push(&bag[..]),
                Job::Encode(instance) => instances.push(instance),
                Job::EncodeTokens(sentence) => sentences.push(sentence.clone()),
            }
        }
        let mut predictions = self.model.score_in_pieces(&bags, cancel)?.into_iter();
        let mut vectors = self.model.encode(&instances, cancel)?.into_iter();
        let values = self.model.encode_tokens(&sentences, cancel)?;
        let mut values = values.chunks(self.model.width()).map(Vec::from);
        let answer = |job: &&Job| match job {
            Job::Score(_) => predictions.next().map(Answer::Scored),
            Job::Encode(_) => vectors.next().map(Answer::Encoded),
            Job::EncodeTokens(_) => values.next().map(Answer::EncodedTokens),
        };
        Ok(jobs.iter().filter_map(answer).collect())
    }
}

#[cfg(test)]
mod tests {
    use parking_lot::Mutex;

    use super::*;
    use crate::backend::Device;

    /// Each batch is a turn in the queue and a job on the pool, and others get in between those.
    #[test]
    fn no_batch_of_a_long_call_has_more_tokens_than_a_piece() {
        let folder = Path::new("tests/fixtures/pytorch/entities");
        let shared = SharedModel::open(folder, &Device::Cpu.into()).unwrap();
        let (model, cancel) = (&shared.model, Cancel::new());
        let sentence = |number: usize| {
            let words = (0..20).map(|bit| ["left ", "joined "][number >> bit & 1]);
            Instance::new(format!("Ana Acme {}", String::from_iter(words)), 0..3, 4..8).unwrap()
        };
        let sentences = Vec::from_iter((0..model.piece_tokens() / 5).map(sentence));
        let whole = vec![crate::model::TokenBag::new(&model.marker, &sentences)];
        let whole = crate::runtime::on_pool(|| model.score_tokens(whole, &cancel)).unwrap();

        for bag_size in [1, 7, sentences.len()] {
            let (bags, batches) = (Vec::from_iter(sentences.chunks(bag_size)), Mutex::new(vec![]));
            let tokens = |job: &&Job| match job {
                Job::Score(bag) => {
                    bag.iter().map(|one| model.marker.mark(one).unwrap().sentence.ids.len()).sum()
                }
                Job::EncodeTokens(sentence) => sentence.ids.len(),
                Job::Encode(_) => unreachable!(),
            };
            let answers = shared.score_with(&bags, &cancel, &|jobs, cancel| {
                batches.lock().push(jobs.iter().map(tokens).sum::<usize>());
                shared.work(jobs, cancel)
            });
            let batches = batches.into_inner();
            assert!(batches.len() > 4, "{batches:?}");
            assert!(batches.iter().all(|&tokens| tokens <= model.piece_tokens()), "{batches:?}");
            assert!(bags.len() > 1 || answers.as_ref() == Ok(&whole));
        }
    }
}
