//! Scoring bags without the sentences that would fail them.

use super::handle::Engine;
use crate::error::{Error, Result, answer_valid};
use crate::runtime::Cancel;
use crate::text::{Instance, Prediction, check_bag};

/// One bag's answer from [`Engine::score_skipping_bad`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SalvagedBag {
    /// The answer for the bag as if the skipped sentences had never been in it, so its evidence
    /// lists only the others. If every sentence was skipped, the first one's error.
    pub prediction: Result<Prediction>,
    /// The position in the bag of each skipped sentence, in order, and why it was skipped.
    pub skipped: Vec<(usize, Error)>,
}

impl Engine {
    /// As [`score`](Self::score), but a bad sentence is skipped and the rest of its bag is scored.
    /// A sentence is bad if it is given as an error, or if the engine cannot score it alone.
    pub fn score_skipping_bad(
        &self,
        mut bags: Vec<Vec<Result<Instance>>>,
        cancel: &Cancel,
    ) -> Result<Vec<SalvagedBag>> {
        let mut predictions = self.score_good_sentences(bags.iter(), cancel)?;
        let may_have_bad_sentences =
            |&at: &usize| predictions[at].is_err() && check_bag(bags[at].len()).is_ok();
        let failed: Vec<usize> = (0..bags.len()).filter(may_have_bad_sentences).collect();
        for &at in &failed {
            bags[at] = answer_valid(
                std::mem::take(&mut bags[at]),
                |sentences| self.score(sentences, cancel),
                |sentence, alone| alone.map(|_| sentence),
            )?;
        }
        let retried = self.score_good_sentences(failed.iter().map(|&at| &bags[at]), cancel)?;
        for (at, prediction) in failed.into_iter().zip(retried) {
            predictions[at] = prediction;
        }
        let salvaged = |(bag, prediction): (Vec<Result<Instance>>, _)| {
            let errors = bag.into_iter().enumerate().filter_map(|(at, one)| Some((at, one.err()?)));
            SalvagedBag { prediction, skipped: errors.collect() }
        };
        Ok(bags.into_iter().zip(predictions).map(salvaged).collect())
    }

    fn score_good_sentences<'a>(
        &self,
        bags: impl Iterator<Item = &'a Vec<Result<Instance>>>,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let good = |bag: &Vec<Result<Instance>>| {
            check_bag(bag.len())?;
            let good: Vec<Instance> = bag.iter().flatten().cloned().collect();
            match &bag[0] {
                Err(error) if good.is_empty() => Err(error.clone()),
                _ => Ok(good),
            }
        };
        answer_valid(bags.map(good).collect(), |bags| self.score(bags, cancel), |_, answer| answer)
    }
}
