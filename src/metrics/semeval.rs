//! The official score of SemEval-2010 task 8.

use super::counts::{Counts, macro_f1};

const RELATIONS: [&str; 9] = [
    "Cause-Effect",
    "Component-Whole",
    "Content-Container",
    "Entity-Destination",
    "Entity-Origin",
    "Instrument-Agency",
    "Member-Collection",
    "Message-Topic",
    "Product-Producer",
];

/// The tallies behind the score, for as long as every gold label is SemEval's.
#[derive(Debug, Default)]
pub(super) struct Semeval {
    relations: [Counts; RELATIONS.len()],
    foreign: bool,
}

impl Semeval {
    /// `facts` leaves out `Other`.
    pub fn add(&mut self, answer: Option<&str>, facts: &[&str]) {
        if let Some(relation) = answer.and_then(undirected) {
            self.relations[relation].predicted += 1;
        }
        for &fact in facts {
            let Some(relation) = undirected(fact) else {
                self.foreign = true;
                continue;
            };
            self.relations[relation].gold += 1;
            self.relations[relation].correct += usize::from(answer == Some(fact));
        }
    }

    pub fn f1(&self) -> Option<f64> {
        let applies = !self.foreign && self.relations.iter().any(|counts| counts.gold > 0);
        applies.then(|| macro_f1(self.relations.into_iter()))
    }
}

fn undirected(label: &str) -> Option<usize> {
    let name = label.strip_suffix("(e1,e2)").or_else(|| label.strip_suffix("(e2,e1)"))?;
    RELATIONS.iter().position(|&relation| relation == name)
}

/// Macro F1 over the nine relations, from (answer, gold label) pairs. A wrong direction is wrong,
/// and `Other` does not count. `None` if the gold labels are not SemEval's.
pub fn semeval_f1<'a>(rows: impl IntoIterator<Item = (Option<&'a str>, &'a str)>) -> Option<f64> {
    let mut tally = Semeval::default();
    for (answer, gold) in rows {
        tally.add(answer, (gold != "Other").then_some(gold).as_slice());
    }
    tally.f1()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_direction_costs_precision_and_recall() {
        let rows = [
            (Some("Cause-Effect(e1,e2)"), "Cause-Effect(e1,e2)"),
            (Some("Cause-Effect(e1,e2)"), "Cause-Effect(e2,e1)"),
            (Some("Entity-Origin(e1,e2)"), "Other"),
            (None, "Message-Topic(e1,e2)"),
        ];
        // Cause-Effect 50, Message-Topic 0; Entity-Origin is not in the key.
        assert_eq!(semeval_f1(rows), Some(25.0));
        assert_eq!(semeval_f1([(None, "founded")]), None);
    }
}
