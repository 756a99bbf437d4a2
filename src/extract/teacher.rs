//! Training data from an engine's own answers, so that a slow engine can teach a fast one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::distant::{LabelOptions, Labelled, check_candidates};
use super::journal::{Answer, Journal};
use super::pairs::{Candidate, candidates};
use super::reader::{EntityFinder, Reader};
use super::rules::Rules;
use super::sentence::Sentence;
use crate::engine::Engine;
use crate::error::{Result, ensure};
use crate::runtime::Cancel;
use crate::text::{Document, Instance, Notice, Prediction, Symmetry};

/// Pairs that are scored, and then saved, together.
const BATCH_PAIRS: usize = 256;

/// Labels each pair of entities in each sentence with the relations that an engine accepts there, or
/// else with its negative label. A pair is left out if the engine's types rule it out, or if a relation
/// scores half of its threshold without reaching it.
pub struct Teacher<'a> {
    engine: &'a Engine,
    options: &'a LabelOptions,
    cancel: &'a Cancel,
    rules: Rules,
    journal: Journal,
}

impl<'a> Teacher<'a> {
    /// Of the `options`, it has no use for `negatives`.
    pub fn new(engine: &'a Engine, options: &'a LabelOptions, cancel: &'a Cancel) -> Result<Self> {
        options.check()?;
        let (rules, journal) = (Rules::new(engine, &[])?, Journal::default());
        Ok(Self { engine, options, cancel, rules, journal })
    }

    /// Saves each answer in the file `journal`, and takes those that are already there without
    /// asking. Use a file with only one engine and one [`Acceptance`](crate::Acceptance).
    pub fn resuming(self, journal: &Path) -> Result<Self> {
        Ok(Self { journal: Journal::open(journal)?, ..self })
    }

    /// Each item has one instance. `report` hears of text that was passed over, and `progress` of how
    /// many pairs are labelled so far.
    pub fn label(
        mut self,
        finder: Option<&EntityFinder>,
        documents: impl Iterator<Item = Result<Document>>,
        mut report: impl FnMut(Notice),
        mut progress: impl FnMut(usize),
    ) -> Result<Vec<Labelled>> {
        let mut reader = Reader::new(finder, !self.options.unsplit, self.cancel);
        let (mut labelled, mut waiting) = (Vec::new(), Vec::new());
        for document in documents.map(Some).chain([None]) {
            let last = document.is_none();
            document.and_then(|document| reader.push(document)).into_iter().for_each(&mut report);
            let (sentences, notices) = reader.sentences(last)?;
            notices.into_iter().for_each(&mut report);
            for sentence in sentences.iter().map(Some).chain(last.then_some(None)) {
                if let Some(sentence) = sentence {
                    let wanted = |head: &_, tail: &_| self.rules.worth_asking(head, tail);
                    let (pairs, notice) = candidates(sentence, 1, wanted);
                    notice.into_iter().for_each(&mut report);
                    waiting.extend(pairs);
                }
                if waiting.len() >= BATCH_PAIRS || sentence.is_none() {
                    check_candidates(labelled.len() + waiting.len())?;
                    labelled.extend(self.answer(&std::mem::take(&mut waiting), &mut report)?);
                    progress(labelled.len());
                }
            }
        }
        ensure!(!labelled.is_empty(), InvalidInput, "no sentence has two entities to ask about");
        Ok(labelled)
    }

    fn answer(
        &mut self,
        pairs: &[Candidate],
        mut report: impl FnMut(Notice),
    ) -> Result<Vec<Labelled>> {
        let instances: Vec<Instance> =
            pairs.iter().map(Candidate::instance).collect::<Result<_>>()?;
        let is_new = |&at: &usize| self.journal.get(&instances[at]).is_none();
        let new = Vec::from_iter((0..pairs.len()).filter(is_new));
        let asked = Vec::from_iter(new.iter().map(|&at| std::slice::from_ref(&instances[at])));
        let mut predictions = IndexMap::new();
        for (at, answer) in new.into_iter().zip(self.engine.score(&asked, self.cancel)?) {
            match answer {
                Ok(prediction) => _ = predictions.insert(place_of(&pairs[at]), (at, prediction)),
                Err(error) => report(pairs[at].sentence.notice(error)),
            }
        }
        let answers = Vec::from_iter(predictions.values().map(|(at, prediction)| {
            let reverse = predictions.get(&place_of(&pairs[*at].clone().reversed()));
            (&instances[*at], self.labels(&pairs[*at], prediction, reverse.map(|(_, own)| own)))
        }));
        self.journal.add(answers)?;
        let labelled = |(pair, instance): (&Candidate, Instance)| {
            let (ids, labels) = (pair.ids(), self.journal.get(&instance)?.clone());
            if labels.is_empty() {
                return None;
            }
            let test = self.options.is_test(&ids);
            Some(Labelled { ids, labels, instances: vec![instance], test, representative: false })
        };
        Ok(pairs.iter().zip(instances).filter_map(labelled).collect())
    }

    /// `reverse` is the answer with head and tail swapped, which counts as it does in extraction.
    fn labels(
        &self,
        pair: &Candidate,
        prediction: &Prediction,
        reverse: Option<&Prediction>,
    ) -> Answer {
        let (labels, is_corrected) = (&prediction.labels, prediction.is_corrected(0));
        let mut own = accepted(prediction);
        for (name, score) in reverse.filter(|_| !is_corrected).map(accepted).unwrap_or_default() {
            match self.rules.symmetry(name) {
                Some(Symmetry::Symmetric) => _ = own.insert(name, score),
                Some(Symmetry::Asymmetric) if own.get(name).is_some_and(|&own| own <= score) => {
                    own.remove(name);
                }
                _ => {}
            }
        }
        let mut answer: Answer = (own.into_keys())
            .filter(|name| self.rules.allows(name, pair.head(), pair.tail(), is_corrected))
            .map(str::to_owned)
            .collect();
        // What the teacher nearly accepts is often true, and would teach the student to miss facts.
        let is_near = |at: usize| {
            labels.is_relation(at)
                && self.engine.accepts(&labels.names()[at], 2.0 * prediction.scores[at])
        };
        if answer.is_empty() && !(0..prediction.scores.len()).any(is_near) {
            answer.insert(labels.negative_name().unwrap_or("NA").to_owned());
        }
        answer
    }
}

fn place_of(pair: &Candidate) -> (*const Sentence, usize, usize) {
    (Arc::as_ptr(&pair.sentence), pair.head, pair.tail)
}

/// Each with its score.
fn accepted(Prediction { labels, scores, accepted, .. }: &Prediction) -> BTreeMap<&str, f32> {
    accepted.iter().map(|&label| (labels.names()[label].as_str(), scores[label])).collect()
}
