//! An epoch's weights on the held-out bags.

use std::collections::BTreeSet;

use super::corpus::distinct;
use super::dataset::{Dataset, Item};
use crate::backend::{Device, split_by_size};
use crate::error::{ErrorKind, Result};
use crate::metrics::{Evaluation, Thresholds, Validation};
use crate::model::{BATCH_SENTENCES, Checkpoint, Int8Check, Model, TokenBag};
use crate::runtime::Cancel;
use crate::text::{Evidence, MAX_BAG_SENTENCES, Prediction};
use crate::train::history::Validated;

/// It scores with the inference code, so the AUC and the thresholds are those of the model as it
/// will be served. Labels that the data never mentions are not judged by it.
pub(super) fn validate(
    checkpoint: Checkpoint,
    epoch: usize,
    dataset: &Dataset,
    device: Device,
    cancel: &Cancel,
) -> Result<Validated> {
    let model = Model::new(checkpoint, device, false, usize::MAX)?;
    let read = |item: &Item| {
        let records = distinct(item.records).take(MAX_BAG_SENTENCES);
        let sentences = records.map(|record| dataset.corpus.sentence(record));
        sentences.collect::<Result<_>>().map(TokenBag::of_sentences)
    };
    let (labels, mut predictions, mut gold) = (model.labels().names(), Vec::new(), Vec::new());
    let mut validation = Validation::default();
    let untaught = dataset.untaught(labels.len());
    for items in split_by_size(&dataset.validation, BATCH_SENTENCES, |item| item.records.len()) {
        let answers = model.score_tokens(items.iter().map(read).collect(), cancel)?;
        for (item, answer) in items.iter().zip(answers) {
            // The same weights would overflow on it again, so failing here would fail every resumption.
            if answer.as_ref().is_err_and(|error| error.kind() == ErrorKind::Numeric) {
                continue;
            }
            let mut prediction = Prediction { evidence: Evidence::default(), ..answer? };
            untaught.iter().for_each(|&label| prediction.scores[label] = 0.0);
            let truth =
                BTreeSet::from_iter(dataset.labels(item).into_iter().map(|at| labels[at].clone()));
            let content = distinct(item.records).fold(0, |content, record| content ^ record.key);
            validation.add(content, Some(item.records[0].names), &prediction, &truth);
            predictions.push(prediction);
            gold.push(truth);
        }
    }
    let overflowed = dataset.validation.len() - predictions.len();
    let mut evaluation = Evaluation::default();
    for (prediction, gold) in predictions.iter().zip(&gold) {
        evaluation.add(prediction, &gold.iter().map(String::as_str).collect());
    }
    // Few digits, so that it comes back from a checkpoint's JSON exactly.
    let auc = (evaluation.report().auc * 1e4).round() / 1e4;
    Ok(Validated { epoch, auc, overflowed, thresholds: validation.fit(&Thresholds::unfitted()) })
}

/// On the start of some held-out bags, and of training bags of every label. The sample is small beside
/// an epoch.
pub(super) fn check_int8(checkpoint: &Checkpoint, dataset: &Dataset) -> Result<Int8Check> {
    let each = (dataset.training.len() / 16).clamp(24, 128);
    let training = dataset.sample(each).into_iter().map(|(item, _)| item);
    let items = dataset.validation.iter().copied().take(each).chain(training);
    checkpoint.check_int8(items.map(|item| {
        distinct(item.records).take(2).map(|record| dataset.corpus.sentence(record)).collect()
    }))
}
