//! A batch's answers as flat arrays.

use std::ptr;
use std::sync::Arc;

use super::error::{Outcomes, RelataError, RelataStatus};
use super::evidence::{RelataEvidence, StoredEvidence};
use super::guard;
use super::input::RelataText;
use super::pointers::{Growable, borrow, free, lend};
use crate::engine::{Engine, SalvagedBag};
use crate::error::{Result, error};
use crate::text::{EngineKind, Labels, Prediction};

/// Which engine answered.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum RelataEngineKind {
    /// Neither: the item failed.
    None = 0,
    /// The index.
    Index = 1,
    /// The model.
    Model = 2,
}

impl From<EngineKind> for RelataEngineKind {
    fn from(kind: EngineKind) -> Self {
        if kind == EngineKind::Index { Self::Index } else { Self::Model }
    }
}

/// The answers to one call.
pub struct RelataPredictions {
    labels: Arc<Labels>,
    names: Vec<RelataText>,
    outcomes: Outcomes,
    best: Vec<i32>,
    scores: Vec<f32>,
    accepted: Vec<bool>,
    engines: Vec<RelataEngineKind>,
    evidence: Vec<StoredEvidence>,
}

/// The arrays of a `RelataPredictions`. They live as long as it does.
#[repr(C)]
pub struct RelataPredictionsView {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// The number of items.
    pub count: usize,
    /// The number of labels.
    pub label_count: usize,
    /// Their names.
    pub labels: *const RelataText,
    /// The position of the label that means "no relation", or -1.
    pub negative: isize,
    /// How each item ended. `relata_predictions_error` says more.
    pub statuses: *const RelataStatus,
    /// The position of each item's best label, the negative one included. It is -1 if the item
    /// failed, or if the engine had nothing to go on.
    pub best: *const i32,
    /// `count` rows of `label_count` scores from 0 to 1. A failed item's are NaN.
    pub scores: *const f32,
    /// Laid out as `scores`: whether each relation reaches its threshold. The negative label never does.
    pub accepted: *const bool,
    /// Which engine answered each item.
    pub engines: *const RelataEngineKind,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataPredictionsView {}

impl RelataPredictions {
    pub(super) fn new(answers: Vec<Result<Prediction>>, engine: &Engine) -> Result<Self> {
        let labels = match answers.iter().flatten().next() {
            Some(prediction) => Arc::clone(&prediction.labels),
            None => engine.labels()?,
        };
        let names: Vec<_> = labels.names().iter().map(|name| RelataText::of(name)).collect();
        let (mut outcomes, mut best, mut evidence) = (Outcomes::default(), Vec::new(), Vec::new());
        let mut scores = Vec::with_capacity(answers.len() * names.len());
        let (mut accepted, mut engines) = (vec![false; answers.len() * names.len()], Vec::new());
        for answer in answers {
            let prediction = outcomes.record(answer);
            prediction
                .iter()
                .flat_map(|prediction| &prediction.accepted)
                .for_each(|label| accepted[scores.len() + label] = true);
            engines.push(
                prediction
                    .as_ref()
                    .map_or(RelataEngineKind::None, |prediction| prediction.engine.into()),
            );
            match &prediction {
                Some(prediction) => scores.extend(&prediction.scores),
                None => scores.extend(std::iter::repeat_n(f32::NAN, names.len())),
            }
            best.push(
                prediction
                    .as_ref()
                    .and_then(|prediction| prediction.best)
                    .map_or(-1, |best| best as i32),
            );
            evidence
                .push(prediction.map(|prediction| prediction.evidence).unwrap_or_default().into());
        }
        if engine.shows_neighbour_texts() {
            evidence.iter_mut().for_each(StoredEvidence::add_neighbour_instances);
        }
        Ok(Self { labels, names, outcomes, best, scores, accepted, engines, evidence })
    }

    pub(super) fn of_salvaged(bags: Vec<SalvagedBag>, engine: &Engine) -> Result<Self> {
        let (answers, skipped): (_, Vec<_>) =
            bags.into_iter().map(|bag| (bag.prediction, bag.skipped)).unzip();
        let mut all = Self::new(answers, engine)?;
        for (evidence, skipped) in all.evidence.iter_mut().zip(skipped) {
            skipped.iter().for_each(|(sentence, error)| evidence.add_skipped(*sentence, error));
        }
        Ok(all)
    }
}

/// Lends the arrays of `predictions`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_predictions_view(
    predictions: *const RelataPredictions,
    out: *mut RelataPredictionsView,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let RelataPredictions {
                labels, names, outcomes, best, scores, accepted, engines, ..
            } = borrow(predictions, "predictions")?;
            let view = RelataPredictionsView {
                size: 0,
                count: best.len(),
                label_count: names.len(),
                labels: lend(names),
                negative: labels.negative().map_or(-1, |negative| negative as isize),
                statuses: lend(&outcomes.statuses),
                best: lend(best),
                scores: lend(scores),
                accepted: lend(accepted),
                engines: lend(engines),
            };
            view.write(out)
        })
    }
}

/// Lends the evidence of one item. A failed item's is empty, except for what was `skipped`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_predictions_evidence(
    predictions: *const RelataPredictions,
    item: usize,
    out: *mut RelataEvidence,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let all = &borrow(predictions, "predictions")?.evidence;
            let missing = || error!(InvalidArgument, "item {item} of {}", all.len());
            all.get(item).ok_or_else(missing)?.view().write(out)
        })
    }
}

/// The error of one item, or null if it has none. It belongs to `predictions`: do not free it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_predictions_error(
    predictions: *const RelataPredictions,
    item: usize,
) -> *const RelataError {
    // SAFETY: the header's contract.
    unsafe { predictions.as_ref() }
        .map_or(ptr::null(), |predictions| predictions.outcomes.error(item))
}

/// Frees predictions, and all that was lent from them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_predictions_free(predictions: *mut RelataPredictions) {
    // SAFETY: the header's contract.
    unsafe { free(predictions) }
}
