//! What a run remembers of its losses and its validation.

use serde::{Deserialize, Serialize};

use crate::metrics::Thresholds;

/// How many times worse than the start the recent loss may get.
const SOUND: f64 = 1.5;
const DIVERGED: f64 = 4.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct History {
    pub steps: usize,
    pub epochs: usize,
    /// Summed over this epoch's bags.
    pub epoch_loss: f64,
    /// The higher of the first step's loss and that of guessing.
    start_loss: f64,
    recent_loss: f64,
    highest_auc: f64,
    pub best: Option<Validated>,
}

/// An epoch's result on the held-out bags.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Validated {
    pub epoch: usize,
    pub auc: f64,
    /// The bags that were left out.
    #[serde(skip)]
    pub overflowed: usize,
    pub thresholds: Option<Thresholds>,
}

impl History {
    /// `loss` is the mean of a step's `bags`, where guessing would give `of_guessing`.
    pub fn add_step(&mut self, loss: f64, bags: usize, of_guessing: f64) {
        if self.steps == 0 {
            (self.start_loss, self.recent_loss) = (loss.max(of_guessing), loss);
        }
        self.steps += 1;
        self.epoch_loss += loss * bags as f64;
        // An average over some 160 bags, so that one hard bag cannot end a run.
        self.recent_loss += (loss - self.recent_loss) * (bags as f64 / 160.0).min(1.0);
    }

    /// Whether the weights are worth a checkpoint.
    pub fn is_sound(&self) -> bool {
        self.recent_loss <= SOUND * self.start_loss
    }

    pub fn has_diverged(&self) -> bool {
        !self.recent_loss.is_finite() || self.recent_loss > DIVERGED * self.start_loss
    }

    /// True if `latest` is now the epoch to keep. A later epoch has had a lower rate and is usually
    /// the better one, so it gives way only to an AUC that is higher by more than the standard error
    /// of so many held-out `bags`.
    pub fn add_validation(&mut self, latest: Validated, bags: usize) -> bool {
        let highest = self.highest_auc.max(latest.auc);
        let error = (highest * (100.0 - highest).max(0.0) / bags as f64).sqrt();
        let kept = highest - latest.auc <= error;
        self.highest_auc = highest;
        if kept {
            self.best = Some(latest);
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_epoch_wins_only_by_more_than_noise() {
        let is_kept = |auc, bags| {
            let mut history = History::default();
            history.add_validation(Validated { epoch: 1, auc: 80.0, ..Validated::default() }, bags);
            history.add_validation(Validated { epoch: 2, auc, ..Validated::default() }, bags)
        };
        assert!(is_kept(80.0, 2000) && is_kept(77.0, 50));
        assert!(!is_kept(77.0, 2000) && !is_kept(70.0, 50));
    }

    #[test]
    fn one_bad_step_is_no_divergence_but_a_run_of_them_is() {
        let mut history = History::default();
        [2.0, 1.0, 30.0].into_iter().for_each(|loss| history.add_step(loss, 16, 2.6));
        assert!(!history.is_sound() && !history.has_diverged());
        [30.0; 3].into_iter().for_each(|loss| history.add_step(loss, 16, 2.6));
        assert!(history.has_diverged());
    }
}
