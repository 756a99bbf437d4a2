//! Precision, recall and F1 from yes-or-no decisions.

use std::collections::BTreeMap;

use serde::Serialize;

/// Tallies for one relation, or for all together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub gold: usize,
    pub predicted: usize,
    pub correct: usize,
}

impl Counts {
    pub fn precision(self) -> f64 {
        percent(self.correct as f64, self.predicted)
    }

    pub fn recall(self) -> f64 {
        percent(self.correct as f64, self.gold)
    }

    pub fn f1(self) -> f64 {
        percent(2.0 * self.correct as f64, self.gold + self.predicted)
    }
}

/// The mean F1 of the relations that have a gold fact.
pub(super) fn macro_f1(relations: impl Iterator<Item = Counts>) -> f64 {
    let scores: Vec<_> = relations.filter(|counts| counts.gold > 0).map(Counts::f1).collect();
    scores.iter().fold(0.0, |sum, f1| sum + f1) / scores.len().max(1) as f64
}

/// 0 where there is nothing to count.
pub(super) fn percent(part: f64, whole: usize) -> f64 {
    100.0 * part / whole.max(1) as f64
}

/// How one rule for accepting relations fares. The negative label is not a relation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decisions {
    /// Over all accepted relations.
    pub precision: f64,
    /// Over all gold facts.
    pub recall: f64,
    /// The harmonic mean of those two.
    pub micro_f1: f64,
    /// The mean F1 of the relations that have a gold fact.
    pub macro_f1: f64,
    /// Each relation that was accepted or true at least once, by name.
    pub relations: Vec<RelationScore>,
}

/// One row of the per-relation table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RelationScore {
    /// Its name.
    pub relation: String,
    /// How often it is true.
    pub gold: usize,
    /// How often it was accepted.
    pub predicted: usize,
    /// The share of those that are true.
    pub precision: f64,
    /// The share of its gold facts that were accepted.
    pub recall: f64,
    /// The harmonic mean of those two.
    pub f1: f64,
}

/// Counts by relation.
#[derive(Debug, Default)]
pub(super) struct Tally(BTreeMap<String, Counts>);

impl Tally {
    pub fn add<'a>(&mut self, accepted: impl Iterator<Item = &'a str>, facts: &[&str]) {
        for relation in accepted {
            let counts = self.0.entry(relation.to_owned()).or_default();
            counts.predicted += 1;
            counts.correct += usize::from(facts.contains(&relation));
        }
        for &fact in facts {
            self.0.entry(fact.to_owned()).or_default().gold += 1;
        }
    }

    pub fn decisions(&self) -> Decisions {
        let total = self.0.values().fold(Counts::default(), |total, counts| Counts {
            gold: total.gold + counts.gold,
            predicted: total.predicted + counts.predicted,
            correct: total.correct + counts.correct,
        });
        let row = |(relation, counts): (&String, &Counts)| RelationScore {
            relation: relation.clone(),
            gold: counts.gold,
            predicted: counts.predicted,
            precision: counts.precision(),
            recall: counts.recall(),
            f1: counts.f1(),
        };
        Decisions {
            precision: total.precision(),
            recall: total.recall(),
            micro_f1: total.f1(),
            macro_f1: macro_f1(self.0.values().copied()),
            relations: self.0.iter().map(row).collect(),
        }
    }
}
