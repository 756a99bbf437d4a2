//! Whether a model gives the same answers in int8 as in f32.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::error::Result;

/// The most that int8 may change of a model that is to use it by default.
const MOST_CHANGED: f64 = 0.05;

/// The score of each answer, under the number of its text and its own name. One that is absent is 0.
pub(super) type Scores = BTreeMap<(usize, String), f32>;

/// How a model's answers in int8 compared with those in f32.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Int8Check {
    /// Whether the model runs in int8 by default.
    pub passed: bool,
    /// Of the facts that either found, the share that the other did not. Every threshold from 0 to 1
    /// counts alike. It is 1 if neither found any, since that proves nothing.
    pub changed: f64,
}

impl Int8Check {
    /// `scores` is told whether to multiply in 8 bits.
    pub(super) fn run(scores: impl Fn(bool) -> Result<Scores>) -> Result<Self> {
        Ok(Self::new(&scores(false)?, &scores(true)?))
    }

    pub(super) fn new(float: &Scores, int8: &Scores) -> Self {
        let changed = share_changed(float, int8);
        Self { passed: changed <= MOST_CHANGED, changed }
    }

    /// A model that was never checked has not passed.
    pub(crate) fn has_passed(check: Option<Self>) -> bool {
        check.is_some_and(|check| check.passed)
    }
}

impl Display for Int8Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.passed { "passed" } else { "failed" };
        match 100.0 * self.changed {
            100.0 => write!(formatter, "{verdict} its check: it had no fact in common with f32"),
            percent => {
                write!(formatter, "{verdict} its check: it changed {percent:.1}% of the facts")
            }
        }
    }
}

/// A threshold that is drawn from 0 to 1 falls between two scores with the probability of their
/// difference, and below either with that of the higher.
pub(super) fn share_changed(before: &Scores, after: &Scores) -> f64 {
    let total = |scores: &Scores| scores.values().copied().map(f64::from).sum::<f64>();
    let shared = before.iter().filter_map(|(key, score)| Some(score.min(*after.get(key)?)));
    let both = shared.map(f64::from).sum::<f64>();
    let either = total(before) + total(after) - both;
    // Few digits, so that it comes back from JSON exactly.
    if either > 0.0 { ((1.0 - both / either).max(0.0) * 1e4).round() / 1e4 } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_that_changed_worked_by_hand() {
        let scores = |own: &[(&str, f32)]| -> Scores {
            own.iter().map(|&(name, score)| ((0, name.into()), score)).collect()
        };
        let before = scores(&[("kept", 1.0), ("moved", 0.5), ("lost", 0.25)]);
        let after = scores(&[("kept", 1.0), ("moved", 0.25), ("gained", 0.25)]);
        assert_eq!(Int8Check::new(&before, &after), Int8Check { passed: false, changed: 0.375 });
        assert_eq!(Int8Check::new(&before, &before), Int8Check { passed: true, changed: 0.0 });
        assert!(!Int8Check::new(&scores(&[]), &scores(&[])).passed);
        assert!(!Int8Check::new(&before, &scores(&[("kept", f32::NAN)])).passed);
    }
}
