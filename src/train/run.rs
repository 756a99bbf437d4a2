//! The training loop.

use std::path::Path;

use rand::seq::{SliceRandom, index};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::dataset::{self, Dataset, Item};
use super::optimiser::Optimiser;
use super::pass::{Parameters, Sample};
use super::{Example, TrainOptions, initial};
use crate::backend::cpu::CpuOps;
use crate::backend::{Device, Dropout, Ops, split_by_size};
use crate::error::Result;
use crate::metrics::{Evaluation, Thresholds};
use crate::model::{Checkpoint, Destination, Manifest, Marker, Model, Pretrained, Training};
use crate::runtime::{Cancel, on_pool};

/// A step is taken in passes of about this many tokens, which bounds the activations kept.
const PASS_TOKENS: usize = 1024;

/// News from a training run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// One more step was taken.
    Step {
        /// Steps so far.
        taken: usize,
        /// Steps in the whole run.
        steps: usize,
        /// The sentences of this step.
        sentences: usize,
        /// Its mean loss for a bag.
        loss: f64,
    },
    /// An epoch ended.
    Epoch {
        /// From 1.
        epoch: usize,
        /// Its mean loss for a bag.
        loss: f64,
        /// The AUC on the held-out bags, if there are any.
        validation_auc: Option<f64>,
    },
}

/// Fine-tunes the BERT in the folder `encoder` on `examples`, and writes a model folder at `out`.
///
/// `out` appears whole or not at all. It may replace an earlier model, but no other files.
pub fn train(
    encoder: &Path,
    examples: &[Example],
    out: &Path,
    options: &TrainOptions,
    cancel: &Cancel,
    mut progress: impl FnMut(Progress) + Send,
) -> Result<Manifest> {
    options.check()?;
    let labels = dataset::labels(examples, options.negative.as_deref())?;
    let destination = Destination::new(out)?;
    on_pool(|| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(options.seed);
        let mut start =
            initial::checkpoint(Pretrained::read(encoder)?, &labels, options, &mut random)?;
        let marker = Marker::new(start.vocabulary.clone(), &start.manifest);
        let held_out = options.held_out_of(examples.len());
        let dataset = Dataset::new(examples, &marker, &labels, held_out, options.seed, cancel)?;
        if dataset.training.iter().all(|item| item.sentences.len() == 1) {
            (start.manifest.fusion, start.weights.head.merge) = (None, None);
        }
        start.manifest.schema = dataset::schema(examples);
        let run = Run { ops: CpuOps, options, cancel, random, progress: &mut progress };
        let trained = run.fit(start, dataset)?;
        destination.write(&trained)?;
        Ok(trained.manifest)
    })
}

struct Run<'a, O> {
    ops: O,
    options: &'a TrainOptions,
    cancel: &'a Cancel,
    random: Xoshiro256PlusPlus,
    progress: &'a mut dyn FnMut(Progress),
}

impl<O: Ops> Run<'_, O> {
    fn fit(
        mut self,
        start: Checkpoint,
        Dataset { mut training, validation }: Dataset,
    ) -> Result<Checkpoint> {
        let Checkpoint { manifest, vocabulary, weights } = start;
        let TrainOptions { batch, seed, .. } = *self.options;
        let (rate, epochs) =
            (self.options.rate_for(&manifest.encoder), self.options.epochs_for(training.len()));
        let steps = epochs * training.len().div_ceil(batch);
        let mut parameters = Parameters::new(&self.ops, weights);
        let mut optimiser = Optimiser::new(&self.ops, &parameters, &manifest, rate, steps);

        let (mut best, mut highest, mut taken) = (None, 0.0, 0);
        for epoch in 1..=epochs {
            training.shuffle(&mut self.random);
            let mut total = 0.0;
            for items in training.chunks(batch) {
                let (loss, sentences) = self.accumulate(&mut parameters, &manifest, items)?;
                optimiser.step(&self.ops, &mut parameters)?;
                (taken, total) = (taken + 1, total + loss * items.len() as f64);
                (self.progress)(Progress::Step { taken, steps, sentences, loss });
            }

            let mut snapshot = Checkpoint {
                manifest: manifest.clone(),
                vocabulary: vocabulary.clone(),
                weights: parameters.weights(&self.ops),
            };
            let auc = (!validation.is_empty())
                .then(|| validate(&mut snapshot, &validation, self.cancel))
                .transpose()?;
            highest = auc.unwrap_or(0.0).max(highest);
            if auc.is_none_or(|auc| is_as_good(auc, highest, validation.len())) {
                best = Some((epoch, auc, snapshot));
            }
            (self.progress)(Progress::Epoch {
                epoch,
                loss: total / training.len() as f64,
                validation_auc: auc,
            });
        }

        let (best_epoch, validation_auc, mut trained) = best.expect("there is at least one epoch");
        trained.manifest.training = Some(Training {
            examples: training.len(),
            validation_examples: validation.len(),
            seed,
            rate,
            batch,
            epochs,
            best_epoch,
            validation_auc,
        });
        Ok(trained)
    }

    /// The gradient of one step. Gives its loss and the number of its sentences.
    fn accumulate(
        &mut self,
        parameters: &mut Parameters<O>,
        manifest: &Manifest,
        items: &[Item],
    ) -> Result<(f64, usize)> {
        let leaves = manifest.fusion.map_or(1, |fusion| fusion.leaves);
        let bags: Vec<_> =
            items.iter().map(|item| sample(item, leaves, &mut self.random)).collect();
        let tokens = |bag: &Sample| bag.sentences.iter().map(|sentence| sentence.ids.len()).sum();
        let mut loss = 0.0;
        for part in split_by_size(&bags, PASS_TOKENS, tokens) {
            self.cancel.check()?;
            let dropout = Dropout { rate: self.options.dropout, seed: self.random.random() };
            loss += parameters.accumulate(
                &self.ops,
                manifest,
                part,
                dropout,
                (bags.len() as f32).recip(),
            );
        }
        Ok((loss, bags.iter().map(|bag| bag.sentences.len()).sum()))
    }
}

/// A later epoch has had a lower rate and is usually the better one, so it gives way only to an AUC
/// that is higher by more than the standard error of so many held-out `examples`.
fn is_as_good(auc: f64, highest: f64, examples: usize) -> bool {
    highest - auc <= (highest * (100.0 - highest).max(0.0) / examples as f64).sqrt()
}

/// A large bag shows a different few of its sentences in each epoch.
fn sample<'a>(item: &'a Item, leaves: usize, random: &mut impl Rng) -> Sample<'a> {
    let mut chosen =
        index::sample(random, item.sentences.len(), leaves.min(item.sentences.len())).into_vec();
    chosen.sort_unstable();
    Sample {
        sentences: chosen.into_iter().map(|at| &item.sentences[at]).collect(),
        labels: &item.labels,
    }
}

/// Gives the AUC, and fits the checkpoint's thresholds. It scores with the inference code, so both are
/// those of the model as it will be served.
fn validate(checkpoint: &mut Checkpoint, examples: &[&Example], cancel: &Cancel) -> Result<f64> {
    let model = Model::new(checkpoint.clone(), Device::Cpu, usize::MAX)?;
    let predictions: Vec<_> = model.score(examples, cancel)?.into_iter().collect::<Result<_>>()?;
    let scored = predictions.iter().zip(examples.iter().map(|example| &example.labels));
    checkpoint.manifest.thresholds = Thresholds::fit(scored.clone());
    let mut evaluation = Evaluation::default();
    scored.for_each(|(prediction, gold)| {
        evaluation.add(prediction, &gold.iter().map(String::as_str).collect())
    });
    Ok(evaluation.report().auc)
}

#[cfg(test)]
mod tests {
    use super::is_as_good;

    #[test]
    fn an_earlier_epoch_wins_only_by_more_than_noise() {
        assert!(is_as_good(80.0, 80.0, 2000) && is_as_good(77.0, 80.0, 50));
        assert!(!is_as_good(77.0, 80.0, 2000) && !is_as_good(70.0, 80.0, 50));
    }
}
