//! One scored bag, as every section of the page sees it.

use std::collections::BTreeSet;

use crate::formats::Bag;
use crate::text::Prediction;

/// What the page calls the negative label, however the engine and the data spell it.
pub(super) const NO_RELATION: &str = "no relation";

/// A scored bag, judged as the metrics judge it.
pub(super) struct Item<'a> {
    pub bag: &'a Bag,
    pub prediction: &'a Prediction,
    /// The best label, unless it is the negative one.
    pub answer: Option<&'a str>,
    /// The true labels, without the negative one.
    pub facts: Vec<&'a str>,
}

impl<'a> Item<'a> {
    pub fn new(bag: &'a Bag, prediction: &'a Prediction, gold: BTreeSet<&'a str>) -> Self {
        let facts = prediction.labels.relations_among(gold.into_iter());
        let answer = prediction.labels.relations_among(prediction.relation().into_iter()).pop();
        Self { bag, prediction, answer, facts }
    }

    pub fn is_right(&self) -> bool {
        self.answer.map_or(self.facts.is_empty(), |answer| self.facts.contains(&answer))
    }

    /// The true label that scores highest, and its score. `None` is the negative label.
    pub fn best_truth(&self) -> (Option<&'a str>, f32) {
        let Prediction { labels, scores, .. } = self.prediction;
        let score = |position: Option<usize>| position.map_or(0.0, |position| scores[position]);
        let facts = self.facts.iter().map(|&fact| (Some(fact), score(labels.position(fact))));
        facts.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((None, score(labels.negative())))
    }
}
