//! Fitting an index's thresholds.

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
        let named = |(answer, example): (Result<_>, &Example)| {
            answer.map_err(|error| error.within(&example.name))
        };
        let predictions: Vec<Prediction> = index
            .score(examples, cancel)?
            .into_iter()
            .zip(examples)
            .map(named)
            .collect::<Result<_>>()?;
        let is_stored = |answer: &&Prediction| {
            answer.evidence.sentences.iter().all(|sentence| sentence.weight == 1.0)
        };
        ensure!(
            2 * predictions.iter().filter(is_stored).count() <= examples.len(),
            InvalidInput,
            "most of these examples are in the index; thresholds need data that is not"
        );
        let gold = examples.iter().map(|example| &example.labels);
        let too_few = || {
            error!(
                InvalidInput,
                "thresholds need at least {MIN_FACTS} facts of the index's relations"
            )
        };
        index.set_thresholds(Thresholds::fit(predictions.iter().zip(gold)).ok_or_else(too_few)?)
    }
}
