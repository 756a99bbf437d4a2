//! What an index makes of one sentence.

use super::similarity::Match;
use crate::index::memory::Correction;

pub(super) struct Verdict {
    /// Scores by position among the published labels, in that order. Those left out are 0.
    pub scores: Vec<(usize, f32)>,
    /// Best first.
    pub matches: Vec<Match>,
    /// The correction that decided, with one entry for each of its labels. Usually there is none.
    pub corrections: Vec<Correction>,
    pub fingerprint: u64,
    pub truncated: bool,
}

impl Verdict {
    pub fn score(&self, position: usize) -> f32 {
        let found = self.scores.binary_search_by_key(&position, |score| score.0);
        found.map_or(0.0, |at| self.scores[at].1)
    }
}
