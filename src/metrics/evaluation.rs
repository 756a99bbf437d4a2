//! All metrics of one run, gathered a prediction at a time.

use std::collections::BTreeSet;

use serde::Serialize;

use super::DEFAULT_THRESHOLD;
use super::Decisions;
use super::counts::{Tally, percent};
use super::curve::{Curve, CurvePoint, Ranking};
use super::semeval::Semeval;
use crate::text::{EngineKind, Prediction};

/// Gathers predictions and their gold labels.
#[derive(Debug, Default)]
pub struct Evaluation {
    items: usize,
    right: usize,
    facts: usize,
    candidates: Ranking,
    best_label: Tally,
    at_half: Tally,
    accepted: Tally,
    by_index: usize,
    semeval: Semeval,
    unknown: BTreeSet<String>,
}

/// The outcome of an [`Evaluation`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of bags, or of rows scored alone.
    pub items: usize,
    /// The number of distinct (item, relation) pairs that are true.
    pub facts: usize,
    /// The area under the precision-recall curve.
    pub auc: f64,
    /// Precision among the 100 highest scores, if there are that many.
    pub p_at_100: Option<f64>,
    /// Likewise for 200.
    pub p_at_200: Option<f64>,
    /// Likewise for 300.
    pub p_at_300: Option<f64>,
    /// The mean of those three.
    pub p_at_m: Option<f64>,
    /// Micro F1 at the best point of the curve: the paper's µ-F1.
    pub max_micro_f1: f64,
    /// The share of items whose best label, the negative one included, is true.
    pub accuracy: f64,
    /// SemEval's official score, where the labels are SemEval's.
    pub semeval_f1: Option<f64>,
    /// Accepting each item's best label.
    #[serde(flatten)]
    pub best_label: Decisions,
    /// Accepting every relation that scores 0.5 or more.
    pub at_half: Decisions,
    /// Accepting what the engine's thresholds accept.
    pub accepted: Decisions,
    /// The share of items that the index answered, where both engines answered some.
    pub index_share: Option<f64>,
    /// Gold labels that the engine does not have. They count as missed.
    pub unknown_labels: Vec<String>,
    /// Enough points of the precision-recall curve to draw it, from the highest score down.
    #[serde(skip)]
    pub curve: Vec<CurvePoint>,
    /// Where on that curve micro F1 is highest, if any fact is on it.
    #[serde(skip)]
    pub best_point: Option<CurvePoint>,
}

impl Report {
    /// The headline figures that apply to this run, by their names for people.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let figures = [
            ("SemEval official F1", self.semeval_f1),
            ("AUC (precision-recall)", Some(self.auc)),
            ("P@100", self.p_at_100),
            ("P@200", self.p_at_200),
            ("P@300", self.p_at_300),
            ("P@M", self.p_at_m),
            ("micro F1, best threshold", Some(self.max_micro_f1)),
            ("micro F1, at 0.5", Some(self.at_half.micro_f1)),
            ("macro F1, at 0.5", Some(self.at_half.macro_f1)),
            ("precision, accepted", Some(self.accepted.precision)),
            ("recall, accepted", Some(self.accepted.recall)),
            ("micro F1, accepted", Some(self.accepted.micro_f1)),
            ("micro F1, best label", Some(self.best_label.micro_f1)),
            ("macro F1, best label", Some(self.best_label.macro_f1)),
            ("accuracy", Some(self.accuracy)),
            ("answered by the index", self.index_share),
        ];
        figures.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

impl Evaluation {
    /// Adds one item.
    pub fn add(&mut self, prediction: &Prediction, gold: &BTreeSet<&str>) {
        let labels = &*prediction.labels;
        let facts = labels.relations_among(gold.iter().copied());
        let unknown = facts.iter().filter(|fact| labels.position(fact).is_none());
        self.unknown.extend(unknown.map(|&fact| fact.to_owned()));

        let positions = (0..labels.names().len()).filter(|&position| labels.is_relation(position));
        let relations = positions.map(|at| (labels.names()[at].as_str(), &prediction.scores[at]));
        self.candidates
            .extend(relations.clone().map(|(name, &score)| (score, facts.contains(&name))));
        let accepted =
            relations.filter(|&(_, &score)| score >= DEFAULT_THRESHOLD).map(|(name, _)| name);
        self.at_half.add(accepted, &facts);
        self.accepted
            .add(prediction.accepted.iter().map(|&label| labels.names()[label].as_str()), &facts);
        self.by_index += usize::from(prediction.engine == EngineKind::Index);

        let answer = labels.relations_among(prediction.relation().into_iter()).pop();
        self.best_label.add(answer.into_iter(), &facts);
        self.semeval.add(answer, &facts);
        self.right += usize::from(answer.map_or(facts.is_empty(), |name| facts.contains(&name)));
        self.items += 1;
        self.facts += facts.len();
    }

    /// Computes the metrics.
    pub fn report(self) -> Report {
        let curve = Curve::new(self.candidates, self.facts);
        let precisions = [100, 200, 300].map(|rank| curve.precision_at(rank));
        let best_point = curve.best_point();
        Report {
            items: self.items,
            facts: self.facts,
            auc: curve.area(),
            p_at_100: precisions[0],
            p_at_200: precisions[1],
            p_at_300: precisions[2],
            p_at_m: precisions.into_iter().sum::<Option<f64>>().map(|sum| sum / 3.0),
            max_micro_f1: best_point.map_or(0.0, |point| point.f1()),
            accuracy: percent(self.right as f64, self.items),
            semeval_f1: self.semeval.f1(),
            best_label: self.best_label.decisions(),
            at_half: self.at_half.decisions(),
            accepted: self.accepted.decisions(),
            index_share: (1..self.items)
                .contains(&self.by_index)
                .then(|| percent(self.by_index as f64, self.items)),
            unknown_labels: self.unknown.into_iter().collect(),
            curve: curve.outline(),
            best_point,
        }
    }
}
