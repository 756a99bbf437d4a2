//! A joint model and its windows, as the training loop sees them.

use rand::Rng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::inventory::Inventory;
use super::validation::{finds_a_mention, validate};
use crate::backend::{Device, Dropout, Id, Ops, Tensor, split_by_size};
use crate::error::{Result, ensure};
use crate::heads::joint::{self, Head, Sample, Weights};
use crate::heads::weights::Parameters;
use crate::model::{JointCheckpoint, JointManifest, JointModel, Vocabulary};
use crate::runtime::Cancel;
use crate::text::AnnotatedText;
use crate::train::history::Validated;
use crate::train::options::TrainOptions;
use crate::train::plan::Plan;
use crate::train::task::{Loss, Task};

/// A shorter run may have found no entity yet, and is not judged.
const ENOUGH_STEPS: usize = 100;
const CHECKED_TEXTS: usize = 32;

pub(super) struct JointTask<'a> {
    pub manifest: &'a JointManifest,
    pub vocabulary: &'a Vocabulary,
    pub ids: &'a Weights<Id>,
    pub inventory: &'a Inventory,
    pub samples: &'a [Sample],
    pub training: &'a [AnnotatedText],
    pub held_out: &'a [AnnotatedText],
    pub options: &'a TrainOptions,
    /// About what an untrained head loses on a window.
    pub of_guessing: f64,
    /// Where the schedule's randomness starts.
    pub random: Xoshiro256PlusPlus,
}

/// The windows that go through the encoder together.
pub(super) struct Pass<'a> {
    samples: Vec<&'a Sample>,
    dropout_seed: u64,
}

impl JointTask<'_> {
    /// Those that start from nothing.
    pub fn fresh_parameters(&self) -> Vec<Id> {
        let Weights { encoder, head } = self.ids;
        match self.options.further {
            true => {
                vec![head.tagger.weight, head.tagger.bias, head.output.weight, head.output.bias]
            }
            false => {
                head.list().into_iter().chain([&encoder.embeddings.token_types]).copied().collect()
            }
        }
    }

    /// Those that learn while the encoder is frozen. A relation that is left out of the loss gets no
    /// gradient, so its row stays too.
    pub fn last_layers(&self, has_new_types: bool) -> Vec<Id> {
        let Head { tagger, output, .. } = &self.ids.head;
        let of_types = [tagger.weight, tagger.bias].into_iter().filter(|_| has_new_types);
        [output.weight, output.bias].into_iter().chain(of_types).collect()
    }

    /// A rate that is somewhat too high flattens the encoder without raising the loss. Such a model
    /// finds no mention, even in the texts that it learnt from. The check cannot be cancelled, since the
    /// run's last steps are in no checkpoint.
    pub fn check_learnt(&self, weights: &[Tensor], plan: &Plan) -> Result<()> {
        if plan.steps < ENOUGH_STEPS {
            return Ok(());
        }
        let model = JointModel::new(self.model(weights.to_vec()), Device::Cpu, false, usize::MAX)?;
        let marked = self.training.iter().filter(|text| !text.mentions.is_empty());
        ensure!(
            finds_a_mention(&model, marked.take(CHECKED_TEXTS), &Cancel::new())?,
            Numeric,
            "training collapsed to a flat model, which finds no entity in its own data, so none was \
             written; try a rate below {:e}",
            plan.rate
        );
        Ok(())
    }

    pub fn model(&self, mut weights: Vec<Tensor>) -> JointCheckpoint {
        JointCheckpoint {
            manifest: self.manifest.clone(),
            vocabulary: self.vocabulary.clone(),
            weights: self.ids.map(|&id| std::mem::take(&mut weights[id])),
        }
    }
}

impl<'a> Task for JointTask<'a> {
    type Batch = Vec<Pass<'a>>;

    fn batches(&self, pass_tokens: usize) -> impl Iterator<Item = Self::Batch> {
        let (mut random, mut samples) = (self.random.clone(), Vec::from_iter(self.samples));
        let epoch = move || {
            samples.shuffle(&mut random);
            let step = |samples| {
                let passes =
                    split_by_size(samples, pass_tokens, |one: &&Sample| one.tokens.ids.len());
                let pass =
                    |own: &[_]| Pass { samples: own.to_vec(), dropout_seed: random.random() };
                passes.into_iter().map(pass).collect()
            };
            samples.chunks(self.options.batch).map(step).collect::<Vec<_>>()
        };
        std::iter::repeat_with(epoch).flatten()
    }

    fn accumulate(
        &self,
        ops: &mut impl Ops,
        passes: &Self::Batch,
        cancel: &Cancel,
    ) -> Result<Loss> {
        let examples: usize = passes.iter().map(|pass| pass.samples.len()).sum();
        let (model, mut mean) = ((self.manifest.encoder, self.ids), 0.0);
        for Pass { samples, dropout_seed } in passes {
            cancel.check()?;
            let dropout = Dropout { rate: self.options.dropout, seed: *dropout_seed };
            mean += joint::accumulate(ops, model, samples, dropout, (examples as f32).recip())?;
        }
        let all = || passes.iter().flat_map(|pass| &pass.samples);
        let sentences =
            all().map(|one| one.words.chunk_by(|a, b| a.sentence == b.sentence).count());
        Ok(Loss { mean, of_guessing: self.of_guessing, examples, sentences: sentences.sum() })
    }

    fn validate(&self, weights: Vec<Tensor>, epoch: usize, cancel: &Cancel) -> Result<Validated> {
        let device = self.options.chosen_device();
        let model = JointModel::new(self.model(weights), device, false, usize::MAX)?;
        validate(&model, epoch, self.held_out, self.inventory, cancel)
    }
}
