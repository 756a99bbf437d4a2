//! Both engines as one: the index answers what it is sure of, and the model the rest.

use std::sync::Arc;

use super::Acceptance;
use super::shared_model::SharedModel;
use crate::error::Result;
use crate::index::Index;
use crate::runtime::Cancel;
use crate::text::{Instance, Labels, Prediction, Schema};

/// The score from which the index answers, unless the caller says otherwise.
pub const DEFAULT_SURE: f32 = 0.98;

#[derive(Clone)]
pub(super) struct Cascade {
    pub index: Arc<Index>,
    pub model: Arc<SharedModel>,
    pub sure: f32,
}

impl Cascade {
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        acceptance: Acceptance,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        // An index of unknown precision cannot keep a promise of one, so only its corrections count.
        let unproven =
            matches!(acceptance, Acceptance::Precision(_)) && self.index.thresholds()?.is_none();
        let sure = if unproven { 1.0 } else { self.sure };

        let mut answers = self.index.score(bags, cancel)?;
        let labels = match answers.iter().flatten().next() {
            Some(prediction) => self.united(&prediction.labels)?,
            None => self.labels()?,
        };
        let is_sure = |answer: &Result<Prediction>| {
            answer.as_ref().is_ok_and(|answer| answer.score() >= sure)
        };
        let doubtful: Vec<usize> = (0..bags.len()).filter(|&at| !is_sure(&answers[at])).collect();
        let rest: Vec<_> = doubtful.iter().map(|&at| bags[at].as_ref()).collect();
        for (at, answer) in doubtful.into_iter().zip(self.model.score(&rest, cancel)?) {
            answers[at] = answer;
        }
        answers.iter_mut().flatten().for_each(|prediction| relabel(prediction, &labels));
        Ok(answers)
    }

    pub fn labels(&self) -> Result<Arc<Labels>> {
        self.united(&*self.index.labels()?)
    }

    /// A pair is worth asking if either engine may have an answer.
    pub fn schema(&self) -> Result<Schema> {
        let (mut schema, taught) =
            (self.model.model.manifest().schema.clone(), self.index.schema()?);
        schema.head_first &= taught.head_first;
        for (label, types) in taught.types {
            // A label of the model's with no entry is unrestricted, and stays so.
            if schema.types.contains_key(&label)
                || self.model.model.labels().position(&label).is_none()
            {
                schema.types.entry(label).or_default().extend(types);
            }
        }
        Ok(schema)
    }

    /// The model's labels, then those that only the index has. The two negative labels are one.
    fn united(&self, taught: &Labels) -> Result<Arc<Labels>> {
        let trained = self.model.model.labels();
        let negative = trained.negative_name().or(taught.negative_name());
        let is_new = |name: &&String| {
            trained.position(name).is_none()
                && (Some(name.as_str()) != taught.negative_name() || trained.negative().is_none())
        };
        let names = trained.names().iter().chain(taught.names().iter().filter(is_new));
        Labels::new(names.cloned().collect(), negative).map(Arc::new)
    }
}

/// Restates a prediction over `labels`. Those that its engine lacks score 0.
fn relabel(prediction: &mut Prediction, labels: &Arc<Labels>) {
    let old = std::mem::replace(&mut prediction.labels, Arc::clone(labels));
    let place = |name: &String| {
        labels.position(name).or(labels.negative()).expect("only a negative label is renamed")
    };
    let places: Vec<usize> = old.names().iter().map(place).collect();
    let spread = |scores: &[f32]| {
        let mut spread = vec![0.0_f32; labels.names().len()];
        places
            .iter()
            .zip(scores)
            .for_each(|(&place, &score)| spread[place] = spread[place].max(score));
        spread
    };
    let Prediction { scores, best, evidence, .. } = prediction;
    (*scores, *best) = (spread(scores), best.map(|best| places[best]));
    evidence.sentence_scores =
        evidence.sentence_scores.chunks(places.len()).flat_map(spread).collect();
    evidence.neighbours.iter_mut().for_each(|neighbour| neighbour.label = places[neighbour.label]);
}
