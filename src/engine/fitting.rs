//! Fitting thresholds on labelled examples.

use super::handle::Engine;
use crate::error::{Result, ensure, error};
use crate::metrics::{MIN_FACTS, Thresholds};
use crate::runtime::Cancel;
use crate::text::Prediction;
use crate::text::example::Example;

impl Engine {
    /// Fits the index's thresholds on `examples`, which must not be in it, and stores them with it.
    pub fn fit_thresholds(&self, examples: &[Example], cancel: &Cancel) -> Result<()> {
        let index = self.index()?;
        let predictions = named(index.score(examples, cancel)?, examples)?;
        let is_stored = |answer: &&Prediction| {
            answer.evidence.sentences.iter().all(|sentence| sentence.weight == 1.0)
        };
        ensure!(
            2 * predictions.iter().filter(is_stored).count() <= examples.len(),
            InvalidInput,
            "most of these examples are in the index; thresholds need data that is not"
        );
        index.set_thresholds(fit(&predictions, examples)?)
    }
}

/// The first error, with the name of its example, or else all the predictions.
pub(super) fn named(
    answers: Vec<Result<Prediction>>,
    examples: &[Example],
) -> Result<Vec<Prediction>> {
    let name = |(answer, example): (Result<_>, &Example)| {
        answer.map_err(|error| error.within(&example.name))
    };
    answers.into_iter().zip(examples).map(name).collect()
}

pub(super) fn fit(predictions: &[Prediction], examples: &[Example]) -> Result<Thresholds> {
    let gold = examples.iter().map(|example| &example.labels);
    Thresholds::fit(predictions.iter().zip(gold)).ok_or_else(|| {
        error!(InvalidInput, "thresholds need at least {MIN_FACTS} facts of the engine's relations")
    })
}
