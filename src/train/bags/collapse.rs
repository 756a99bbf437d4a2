//! Noticing that a run has flattened its encoder.
//!
//! A rate that is somewhat too high does not raise the loss. The encoder comes to give nearly the same
//! vector to every sentence, and the loss settles where the labels' frequencies alone would put it.
//! Hard data leaves such a loss too, so the vectors decide.

use super::corpus::distinct;
use super::dataset::Dataset;
use crate::backend::cpu::elementwise::{add_scaled, dot};
use crate::backend::{Device, Sentence};
use crate::error::{Result, ensure};
use crate::model::{Checkpoint, Model, TokenBag};
use crate::runtime::Cancel;
use crate::train::options::TrainOptions;
use crate::train::plan::Plan;

const SAMPLE_BAGS: usize = 64;
const SENTENCES_A_BAG: usize = 3;

/// A model has learnt if its loss is under this share of what the labels' frequencies give.
const LEARNT: f64 = 0.8;

/// Standard deviations of a vector's elements, which run from -1 to 1. An untrained head on a real
/// encoder gives over 0.1, and labels that are pure noise can bring that down to about 0.01.
const FLAT: f32 = 1e-3;
const NEARLY_FLAT: f32 = 0.02;

/// Vectors that vary in fewer directions than this carry only a bit or two. Few labels need no more,
/// so it is at most a third of their number.
const FEW_DIRECTIONS: f32 = 2.5;

/// Fewer sentences or steps than this are too few to tell a damaged encoder from an untrained one.
const ENOUGH: usize = 16;

/// Fails if `trained` has learnt next to nothing, and can no longer tell sentences apart.
pub(super) fn check(
    trained: &Checkpoint,
    dataset: &Dataset,
    plan: &Plan,
    cancel: &Cancel,
) -> Result<()> {
    let model = Model::new(trained.clone(), Device::Cpu, false, usize::MAX)?;
    let (mut bags, mut truths) = (Vec::new(), Vec::new());
    for (item, weight) in dataset.sample(SAMPLE_BAGS) {
        let records = distinct(item.records).take(SENTENCES_A_BAG);
        bags.push(records.map(|one| dataset.corpus.sentence(one)).collect::<Result<Vec<_>>>()?);
        truths.push((dataset.labels(&item), f64::from(weight)));
    }
    let mut sentences = bags.concat();
    sentences.sort();
    sentences.dedup();
    let (spread, directions) = variety(&model.encode_tokens(&sentences, cancel)?, model.width());

    let usual_rate = TrainOptions::default().rate_for(&trained.manifest.encoder);
    let is_suspect = plan.rate >= 2.0 * usual_rate && plan.steps.min(sentences.len()) >= ENOUGH;
    let few = FEW_DIRECTIONS.min(trained.manifest.labels.len() as f32 / 3.0);
    let has_collapsed = sentences.len() > 1 && spread < FLAT
        || is_suspect && (spread < NEARLY_FLAT || directions < few);
    ensure!(
        !has_collapsed || has_learnt(&model, bags, &truths, dataset, cancel)?,
        Numeric,
        "training collapsed to a flat model, which can hardly tell one sentence from another, so \
         none was written; try a lower rate, such as {:e}",
        usual_rate.min(plan.rate / 3.0)
    );
    Ok(())
}

/// The elements' standard deviation, and in how many directions the vectors vary: the participation
/// ratio of their covariance.
fn variety(vectors: &[f32], width: usize) -> (f32, f32) {
    let (count, mut mean) = ((vectors.len() / width) as f32, vec![0.0; width]);
    vectors.chunks(width).for_each(|vector| add_scaled(&mut mean, vector, count.recip()));
    let mut centred = Vec::from_iter(vectors.chunks(width).map(Vec::from));
    centred.iter_mut().for_each(|vector| add_scaled(vector, &mean, -1.0));
    let trace: f32 = centred.iter().map(|vector| dot(vector, vector)).sum();
    let products = centred.iter().flat_map(|a| centred.iter().map(|b| dot(a, b).powi(2)));
    ((trace / count / width as f32).sqrt(), trace.powi(2) / products.sum::<f32>())
}

/// `truths` has each bag's labels, and the number of bags that it stands for.
fn has_learnt(
    model: &Model,
    bags: Vec<Vec<Sentence>>,
    truths: &[(Vec<usize>, f64)],
    dataset: &Dataset,
    cancel: &Cancel,
) -> Result<bool> {
    let bags = bags.into_iter().map(|bag| Ok(TokenBag::of_sentences(bag))).collect();
    let predictions = model.score_tokens(bags, cancel)?.into_iter().collect::<Result<Vec<_>>>()?;
    let (labels, all) = (model.labels().names().len(), truths.iter().map(|one| one.1).sum::<f64>());
    let (untaught, mut loss, mut by_frequency) = (dataset.untaught(labels), 0.0, 0.0);
    for label in (0..labels).filter(|label| !untaught.contains(label)) {
        let holding = truths.iter().filter(|(gold, _)| gold.contains(&label));
        let frequency = holding.map(|(_, weight)| weight).sum::<f64>() / all;
        for (prediction, (gold, weight)) in predictions.iter().zip(truths) {
            let cost = |score: f64| {
                -weight * if gold.contains(&label) { score } else { 1.0 - score }.max(1e-7).ln()
            };
            loss += cost(prediction.scores[label].into());
            by_frequency += cost(frequency);
        }
    }
    Ok(loss < LEARNT * by_frequency)
}
