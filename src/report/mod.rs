//! An evaluation as one HTML page that needs no network and no scripts.
//!
//! All markup comes from `maud` templates, which escape every value: users' text stays text.

mod confusion;
mod curve;
mod excerpt;
mod facts;
mod file;
mod mistakes;
mod page;
mod tree;

use std::collections::BTreeSet;

use self::confusion::Confusion;
pub use self::file::ReportFile;
use self::mistakes::Mistakes;
use self::tree::ExampleTree;
use crate::error::Result;
use crate::formats::Bag;
use crate::text::Prediction;

/// What the page calls the negative label, however the engine and the data spell it.
const NO_RELATION: &str = "no relation";

/// Gathers what the page shows beside the metrics. Its size does not grow with the number of bags.
#[derive(Debug, Default)]
pub struct Findings {
    /// How many rows could not be used. The page says that it leaves them out.
    pub bad_rows: usize,
    confusion: Confusion,
    mistakes: Mistakes,
    tree: ExampleTree,
}

impl Findings {
    /// Adds one item; an error if a row of it has no label.
    pub fn add(&mut self, bag: &Bag, prediction: &Prediction) -> Result<()> {
        let item = Item::new(bag, prediction, bag.labels()?);
        self.confusion.add(&item);
        self.mistakes.add(&item);
        self.tree.add(&item);
        Ok(())
    }
}

/// A scored bag, judged as the metrics judge it.
struct Item<'a> {
    bag: &'a Bag,
    prediction: &'a Prediction,
    /// The best label, unless it is the negative one.
    answer: Option<&'a str>,
    /// The true labels, without the negative one.
    facts: Vec<&'a str>,
}

impl<'a> Item<'a> {
    fn new(bag: &'a Bag, prediction: &'a Prediction, gold: BTreeSet<&'a str>) -> Self {
        let facts = prediction.labels.relations_among(gold.into_iter());
        let answer = prediction.labels.relations_among(prediction.relation().into_iter()).pop();
        Self { bag, prediction, answer, facts }
    }

    fn is_right(&self) -> bool {
        self.answer.map_or(self.facts.is_empty(), |answer| self.facts.contains(&answer))
    }

    /// The true label that scores highest, and its score. `None` is the negative label.
    fn best_truth(&self) -> (Option<&'a str>, f32) {
        let Prediction { labels, scores, .. } = self.prediction;
        let score = |position: Option<usize>| position.map_or(0.0, |position| scores[position]);
        let facts = self.facts.iter().map(|&fact| (Some(fact), score(labels.position(fact))));
        facts.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((None, score(labels.negative())))
    }
}
