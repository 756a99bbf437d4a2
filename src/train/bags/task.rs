//! HFMRE and its bags, as the training loop sees them.

use rand_xoshiro::Xoshiro256PlusPlus;

use super::dataset::Dataset;
use super::schedule::{Draw, Schedule};
use super::validation::validate;
use crate::backend::{Dropout, Id, Ops, Tensor};
use crate::error::Result;
use crate::heads::hfmre::{self, Head, Objective, Sample, Weights};
use crate::model::{Checkpoint, Manifest, Vocabulary, layout};
use crate::runtime::Cancel;
use crate::train::history::Validated;
use crate::train::options::TrainOptions;
use crate::train::task::{Loss, Task};

pub(super) struct BagTask<'a> {
    pub manifest: Manifest,
    pub vocabulary: Vocabulary,
    ids: Weights<Id>,
    dataset: &'a Dataset<'a>,
    options: &'a TrainOptions,
    /// The model's labels that the data never mentions.
    untaught: Vec<usize>,
    /// Where the schedule's randomness starts.
    random: Xoshiro256PlusPlus,
}

impl<'a> BagTask<'a> {
    pub fn new(
        manifest: Manifest,
        vocabulary: Vocabulary,
        dataset: &'a Dataset<'a>,
        options: &'a TrainOptions,
        random: Xoshiro256PlusPlus,
    ) -> Self {
        let (ids, untaught) = (layout(&manifest).ids(), dataset.untaught(manifest.labels.len()));
        Self { manifest, vocabulary, ids, dataset, options, untaught, random }
    }

    /// Those that start from nothing.
    pub fn fresh_parameters(&self) -> Vec<Id> {
        let Head { project, queries, .. } = &self.ids.head;
        match self.options.further {
            true => vec![queries.weight, queries.bias],
            false => vec![queries.weight, queries.bias, project.weight, project.bias],
        }
    }

    pub fn model(&self, mut weights: Vec<Tensor>) -> Checkpoint {
        let weights = self.ids.map(|&id| std::mem::take(&mut weights[id]));
        Checkpoint { manifest: self.manifest.clone(), vocabulary: self.vocabulary.clone(), weights }
    }
}

impl<'a> Task for BagTask<'a> {
    type Batch = Vec<Draw<'a>>;

    fn batches(&self, pass_tokens: usize) -> impl Iterator<Item = Self::Batch> {
        Schedule {
            items: self.dataset.training.clone(),
            random: self.random.clone(),
            batch: self.options.batch,
            leaves: self.manifest.fusion.map_or(1, |fusion| fusion.leaves),
            pass_tokens,
            shown: 0,
        }
    }

    fn accumulate(&self, ops: &mut impl Ops, draws: &Self::Batch, cancel: &Cancel) -> Result<Loss> {
        let Self { manifest, dataset, .. } = self;
        let examples = draws.iter().map(|draw| draw.bags.len()).sum();
        let negative =
            manifest.labels.iter().position(|label| Some(label) == manifest.negative.as_ref());
        let objective =
            Objective { scale: (examples as f32).recip(), untaught: &self.untaught, negative };
        let (mut mean, mut sentences) = (0.0, 0);
        for Draw { bags, dropout_seed } in draws {
            cancel.check()?;
            let mut samples = Vec::new();
            for (item, records) in bags {
                let read = records.iter().map(|record| dataset.corpus.sentence(record));
                let labels = dataset.labels(item);
                samples.push(Sample { sentences: read.collect::<Result<_>>()?, labels });
                sentences += records.len();
            }
            let dropout = Dropout { rate: self.options.dropout, seed: *dropout_seed };
            let model = (manifest.encoder, manifest.head(), &self.ids);
            mean += hfmre::accumulate(ops, model, &samples, dropout, objective)?;
        }
        let of_guessing = (manifest.labels.len() as f64).ln() + 1.0;
        Ok(Loss { mean, of_guessing, examples, sentences })
    }

    fn validate(&self, weights: Vec<Tensor>, epoch: usize, cancel: &Cancel) -> Result<Validated> {
        validate(self.model(weights), epoch, self.dataset, self.options.chosen_device(), cancel)
    }
}
