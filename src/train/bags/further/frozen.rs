//! Teaching a model while its encoder stays as it is. Only the queries of the data's labels and of
//! "no relation" change, so every other relation keeps its scores to the bit.

use rand::Rng;
use rayon::prelude::*;

use super::cases::Cases;
use super::coverage::Coverage;
use super::logistic::{Change, Regression, log_sum_exp};
use super::teacher::Teacher;
use crate::backend::Device;
use crate::backend::cpu::elementwise::add_scaled;
use crate::error::Result;
use crate::heads::hfmre::Classifier;
use crate::model::Checkpoint;
use crate::runtime::Cancel;
use crate::train::bags::dataset::Dataset;

/// Fits the queries of `model` in place. Gives the number of sentences read, and a bag's mean loss.
pub(in crate::train::bags) fn fit_queries(
    model: &mut Checkpoint,
    dataset: &Dataset,
    coverage: &Coverage,
    device: Device,
    random: &mut impl Rng,
    cancel: &Cancel,
) -> Result<(usize, f64)> {
    let is_softmax = model.manifest.classifier == Classifier::Linear;
    let is_fitted = |&label: &usize| match Some(label) == coverage.negative {
        // In a softmax it gives way by itself, and any change to it would move every other score.
        true => !is_softmax || label >= coverage.old_labels,
        false => coverage.counts[label] > 0,
    };
    let fitted = Vec::from_iter((0..coverage.counts.len()).filter(is_fitted));
    let teacher = Teacher::new(model, coverage.old_labels, device, cancel)?;
    let Cases { vectors, list, sentences, .. } =
        Cases::new(&teacher, dataset, coverage, &fitted, random)?;
    let solve = |(column, &label): (usize, &usize)| {
        let offset = |row| log_odds(&teacher.logits(vectors.row(row)), label, is_softmax);
        let (offsets, is_negative) =
            ((0..vectors.rows).map(offset).collect(), Some(label) == coverage.negative);
        Regression { vectors: &vectors, cases: &list, column, offsets, is_negative }.solve(cancel)
    };
    let changes: Vec<Change> = fitted.par_iter().enumerate().map(solve).collect::<Result<_>>()?;

    let queries = &mut model.weights.head.queries;
    let width = queries.weight.columns;
    queries.weight.values[coverage.old_labels * width..].fill(0.0);
    queries.bias.values[coverage.old_labels..].fill(0.0);
    for (label, change) in fitted.into_iter().zip(&changes) {
        add_scaled(&mut queries.weight.values[label * width..][..width], &change.weight, 1.0);
        queries.bias.values[label] += change.bias;
    }
    Ok((sentences, changes.iter().map(|change| change.loss).sum()))
}

/// From the `logits` of the old labels. A new label starts from a logit of 0.
fn log_odds(logits: &[f32], label: usize, is_softmax: bool) -> f32 {
    let others = (0..logits.len()).filter(|&other| other != label).map(|other| logits[other]);
    let rivals =
        if is_softmax && others.clone().next().is_some() { log_sum_exp(others) } else { 0.0 };
    logits.get(label).unwrap_or(&0.0) - rivals
}
