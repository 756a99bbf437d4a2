//! Fitting thresholds on labelled examples.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::handle::Engine;
use crate::error::{Error, Result, ensure, error};
use crate::formats::Bag;
use crate::metrics::{MIN_FACTS, Thresholds, Validation};
use crate::runtime::Cancel;
use crate::text::example::Example;
use crate::text::{Instance, NamePair, Prediction};

impl Engine {
    /// Fits the index's thresholds on `examples`, which must not be in it, and stores them with it.
    /// A threshold for the best F1 moves only where the examples show a clear gain.
    pub fn fit_thresholds(&self, examples: &[Example], cancel: &Cancel) -> Result<()> {
        self.index()?.set_thresholds(self.refit(examples, cancel)?.0)
    }

    /// As [`fit_thresholds`](Self::fit_thresholds), on a corpus's `bags`. `bad` hears of those that
    /// cannot be used, and the number of the others is returned.
    ///
    /// A knowledge base lacks some true facts. So [representative](crate::formats::Source::representative)
    /// rows can show that a threshold has a precision, but not that it lacks it, and it is not raised
    /// to suit them.
    pub fn fit_thresholds_on_corpus(
        &self,
        bags: impl Iterator<Item = Result<Bag>>,
        cancel: &Cancel,
        mut bad: impl FnMut(Error),
    ) -> Result<usize> {
        let (mut examples, mut is_distant) = (Vec::new(), true);
        for bag in bags {
            is_distant &= bag.iter().flat_map(Bag::sources).all(|row| row.representative);
            examples.extend(bag.and_then(Example::try_from).map_err(&mut bad).ok());
        }
        let (mut fitted, earlier) = self.refit(&examples, cancel)?;
        if is_distant {
            fitted = fitted.no_stricter_than(&earlier).borne_out_by_scores();
        }
        self.index()?.set_thresholds(fitted)?;
        Ok(examples.len())
    }

    /// The new thresholds, and the present ones.
    fn refit(
        &self,
        examples: &[Example],
        cancel: &Cancel,
    ) -> Result<(Thresholds, Arc<Thresholds>)> {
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
        let earlier = index.thresholds()?.unwrap_or_else(|| Thresholds::unfitted().into());
        Ok((fit(&predictions, examples, &earlier)?, earlier))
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

pub(super) fn fit(
    predictions: &[Prediction],
    examples: &[Example],
    earlier: &Thresholds,
) -> Result<Thresholds> {
    let mut validation = Validation::default();
    for (prediction, Example { instances, labels, .. }) in predictions.iter().zip(examples) {
        add_answer(&mut validation, instances, prediction, labels);
    }
    validation.fit(earlier).ok_or_else(|| {
        error!(InvalidInput, "thresholds need at least {MIN_FACTS} facts of the engine's relations")
    })
}

pub(super) fn add_answer(
    validation: &mut Validation,
    bag: &[Instance],
    prediction: &Prediction,
    gold: &BTreeSet<String>,
) {
    let mut content = Xxh3Default::new();
    bag.iter().for_each(|one| (one.text(), one.head().span, one.tail().span).hash(&mut content));
    validation.add(content.finish(), bag.first().map(NamePair::of), prediction, gold);
}
