//! Both engines as one: the index answers what it is sure of, and the model the rest.

use std::sync::Arc;

use super::acceptance::Acceptance;
use super::shared_model::SharedModel;
use crate::error::Result;
use crate::index::Index;
use crate::runtime::Cancel;
use crate::text::{Instance, Labels, Place, Prediction, Schema, SentenceEvidence};

/// The score from which the index answers, unless the caller says otherwise.
pub const DEFAULT_SURE: f32 = 0.98;

/// What a correction scores. No vote does.
const CORRECTED: f32 = 1.0;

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
        let sure = if self.trusts_votes(acceptance)? { self.sure } else { CORRECTED };
        let mut answers = self.index.score(bags, cancel)?;
        let labels = match answers.iter().flatten().next() {
            Some(prediction) => self.united(&prediction.labels)?,
            None => self.labels()?,
        };
        let is_sure = |answer: &Result<Prediction>| {
            answer.as_ref().is_ok_and(|answer| least_score(answer) >= sure)
        };
        let doubtful: Vec<usize> = (0..bags.len()).filter(|&at| !is_sure(&answers[at])).collect();
        let kept: Vec<_> =
            doubtful.iter().map(|&at| uncorrected(&answers[at], bags[at].as_ref().len())).collect();
        let sentences = |(&at, kept): (&usize, &Vec<usize>)| -> Vec<_> {
            kept.iter().map(|&sentence| bags[at].as_ref()[sentence].clone()).collect()
        };
        let rest: Vec<_> = doubtful.iter().zip(&kept).map(sentences).collect();
        for ((at, kept), answer) in
            doubtful.into_iter().zip(kept).zip(self.model.score(&rest, cancel)?)
        {
            answers[at] =
                answer.map(|prediction| widened(prediction, &kept, bags[at].as_ref().len()));
        }
        answers.iter_mut().flatten().for_each(|prediction| relabel(prediction, &labels));
        Ok(answers)
    }

    /// Votes among corrections alone, or for one label, only measure how many neighbours there are.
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

/// The best label's score. "No relation" takes that of the least sure sentence, even one that the index
/// knows nothing like.
fn least_score(prediction: &Prediction) -> f32 {
    match prediction.best.filter(|&best| Some(best) == prediction.labels.negative()) {
        Some(_) => prediction
            .evidence
            .sentences
            .iter()
            .map(|sentence| sentence.score)
            .fold(CORRECTED, f32::min),
        None => prediction.score(),
    }
}

/// The positions of a bag's sentences, but for those corrected to "no relation".
fn uncorrected(answer: &Result<Prediction>, size: usize) -> Vec<usize> {
    let is_corrected = |sentence| {
        let Ok(prediction) = answer else { return false };
        prediction
            .labels
            .negative()
            .is_some_and(|negative| prediction.sentence_score(sentence, negative) >= CORRECTED)
    };
    (0..size).filter(|&sentence| !is_corrected(sentence)).collect()
}

/// Restates a prediction for the `kept` sentences of a bag as one for all `size` of them.
fn widened(mut prediction: Prediction, kept: &[usize], size: usize) -> Prediction {
    if kept.len() == size {
        return prediction;
    }
    let labels = prediction.scores.len();
    let left_out =
        SentenceEvidence { score: 0.0, weight: 0.0, place: Place::LeftOut, truncated: false };
    let (mut sentences, mut scores) = (vec![left_out; size], vec![0.0; size * labels]);
    for (old, &new) in kept.iter().enumerate() {
        sentences[new] = prediction.evidence.sentences[old];
        if let Place::Duplicate { of } = &mut sentences[new].place {
            *of = kept[*of];
        }
        (0..labels)
            .for_each(|label| scores[new * labels + label] = prediction.sentence_score(old, label));
    }
    let evidence = &mut prediction.evidence;
    for node in evidence.merges.iter_mut().flat_map(|merge| [&mut merge.heavy, &mut merge.light]) {
        *node = kept.get(*node).copied().unwrap_or_else(|| *node - kept.len() + size);
    }
    (evidence.sentences, evidence.sentence_scores) = (sentences, scores);
    prediction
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
