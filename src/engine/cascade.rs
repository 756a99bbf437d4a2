//! Both engines as one: the index answers what it is sure of, and the model the rest.

use std::sync::Arc;

use super::acceptance::Acceptance;
use super::any_model::AnyModel;
use super::overlay::{CORRECTED, corrected_facts, overlay, widened};
use crate::error::Result;
use crate::index::Index;
use crate::runtime::Cancel;
use crate::text::{EngineKind, Instance, Labels, Prediction, Schema};

/// The score from which the index answers, unless the caller says otherwise.
pub const DEFAULT_SURE: f32 = 0.95;

#[derive(Clone)]
pub(super) struct Cascade {
    pub index: Arc<Index>,
    pub model: Arc<AnyModel>,
    pub sure: f32,
}

impl Cascade {
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        acceptance: Acceptance,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let sure = if self.trusts_votes(acceptance)? { self.sure } else { CORRECTED };
        let mut answers = self.index.score(bags, cancel)?;
        let labels = match answers.iter().flatten().next() {
            Some(prediction) => self.united(&prediction.labels)?,
            None => self.labels()?,
        };
        let is_sure = |answer: &Result<Prediction>| {
            answer.as_ref().is_ok_and(|answer| best_scores(answer).all(|score| score >= sure))
        };
        let doubtful: Vec<usize> = (0..bags.len()).filter(|&at| !is_sure(&answers[at])).collect();
        let kept: Vec<_> =
            doubtful.iter().map(|&at| uncorrected(&answers[at], bags[at].as_ref().len())).collect();
        let sentences = |(&at, kept): (&usize, &Vec<usize>)| -> Vec<_> {
            kept.iter().map(|&sentence| bags[at].as_ref()[sentence].clone()).collect()
        };
        let rest: Vec<_> = doubtful.iter().zip(&kept).map(sentences).collect();
        answers.iter_mut().flatten().for_each(|prediction| relabel(prediction, &labels));
        for ((at, kept), answer) in
            doubtful.into_iter().zip(kept).zip(self.model.score(&rest, cancel)?)
        {
            answers[at] = answer.map(|prediction| {
                let mut prediction = widened(prediction, &kept, bags[at].as_ref().len());
                relabel(&mut prediction, &labels);
                if let Ok(taught) = &answers[at] {
                    self.correct(&mut prediction, taught, acceptance);
                }
                prediction
            });
        }
        Ok(answers)
    }

    /// The index's answer for each instance that it is sure of.
    pub fn sure_answers(
        &self,
        instances: &[Instance],
        acceptance: Acceptance,
        cancel: &Cancel,
    ) -> Result<Vec<Option<Prediction>>> {
        let sure = if self.trusts_votes(acceptance)? { self.sure } else { CORRECTED };
        let if_sure =
            |answer: Result<Prediction>| answer.ok().filter(|answer| answer.score() >= sure);
        Ok(self.index.score(instances, cancel)?.into_iter().map(if_sure).collect())
    }

    /// Adds a bag's corrected facts to what the model found in its other sentences. The answer is the
    /// index's if the model found nothing more.
    fn correct(&self, prediction: &mut Prediction, taught: &Prediction, acceptance: Acceptance) {
        let facts = corrected_facts(taught);
        if facts.is_empty() {
            return;
        }
        overlay(prediction, &facts, taught);
        let fitted = self.model.thresholds();
        let is_new = |(name, &score): (&String, &f32)| {
            (acceptance.threshold(name, fitted)..CORRECTED).contains(&score)
        };
        if !prediction.labels.names().iter().zip(&prediction.scores).any(is_new) {
            // The index's thresholds now apply, and must not let in what the model's kept out.
            prediction.scores.iter_mut().for_each(|score| *score = score.floor());
            prediction.engine = EngineKind::Index;
        }
    }

    /// Corrections alone, or one label alone, are no sample of the text, so their scores mean little.
    /// And an index of unknown precision cannot keep a promise of one.
    fn trusts_votes(&self, acceptance: Acceptance) -> Result<bool> {
        let counts = self.index.counts()?;
        let unproven =
            matches!(acceptance, Acceptance::Precision(_)) && self.index.thresholds()?.is_none();
        Ok(counts.examples > counts.corrections && counts.labels.len() > 1 && !unproven)
    }

    pub fn labels(&self) -> Result<Arc<Labels>> {
        self.united(&*self.index.labels()?)
    }

    /// A pair is worth asking if either engine may have an answer.
    pub fn schema(&self) -> Result<Schema> {
        let (mut schema, taught) = (self.model.schema().clone(), self.index.schema()?);
        schema.head_first &= taught.head_first;
        schema.untyped_corrections = taught.untyped_corrections;
        for (label, types) in taught.types {
            // A label of the model's with no entry is unrestricted, and stays so.
            if schema.types.contains_key(&label) || self.model.labels().find(&label).is_none() {
                schema.types.entry(label).or_default().extend(types);
            }
        }
        let is_new = |(label, _): &(String, _)| self.model.labels().find(label).is_none();
        schema.symmetry.extend(taught.symmetry.into_iter().filter(is_new));
        Ok(schema)
    }

    /// The model's labels, then those that only the index has. The two negative labels are one.
    fn united(&self, taught: &Labels) -> Result<Arc<Labels>> {
        let trained = self.model.labels();
        let negative = trained.negative_name().or(taught.negative_name());
        let is_new = |name: &&String| {
            trained.find(name).is_none()
                && (Some(name.as_str()) != taught.negative_name() || trained.negative().is_none())
        };
        let names = trained.names().iter().chain(taught.names().iter().filter(is_new));
        Labels::new(names.cloned().collect(), negative).map(Arc::new)
    }
}

/// For each sentence of an index's answer, the score of its own best label.
fn best_scores(answer: &Prediction) -> impl Iterator<Item = f32> {
    (0..answer.evidence.sentences.len()).map(|sentence| {
        let scores = (0..answer.scores.len()).map(|label| answer.sentence_score(sentence, label));
        scores.fold(0.0, f32::max)
    })
}

/// The positions of a bag's sentences that no correction decided.
fn uncorrected(answer: &Result<Prediction>, size: usize) -> Vec<usize> {
    let Ok(answer) = answer else { return (0..size).collect() };
    let open = best_scores(answer).enumerate().filter(|&(_, score)| score < CORRECTED);
    open.map(|(sentence, _)| sentence).collect()
}

/// Restates a prediction over `labels`. Those that its engine lacks score 0.
fn relabel(prediction: &mut Prediction, labels: &Arc<Labels>) {
    let old = std::mem::replace(&mut prediction.labels, Arc::clone(labels));
    let place = |name: &String| {
        labels.find(name).or(labels.negative()).expect("only a negative label is renamed")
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
        evidence.sentence_scores.chunks(places.len().max(1)).flat_map(spread).collect();
    if !evidence.descriptions.is_empty() {
        // Only a model has them, and its labels come first.
        evidence.descriptions.resize(labels.names().len(), None);
    }
    evidence.neighbours.iter_mut().for_each(|neighbour| neighbour.label = places[neighbour.label]);
}
