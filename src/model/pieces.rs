//! Cutting a long call into pieces of about equal work, so that other callers get in between.

use rayon::prelude::*;

use super::bag::TokenBag;
use super::budget::piece_tokens;
use super::scoring::Model;
use crate::backend::{Sentence, split_by_size};
use crate::error::Result;
use crate::runtime::{Cancel, on_pool};
use crate::text::{Instance, Prediction, check_bag};

/// The sentences of a long call that are tokenised in one job on the pool.
pub(super) const TOKENISED_TOGETHER: usize = 256;

impl Model {
    /// Scores each bag, or each lone [`Instance`]. A bag's scores do not depend on the others, on
    /// the order of its sentences or on the number of threads.
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        self.check_process()?;
        self.score_by_size(
            &Vec::from_iter(bags.iter().map(AsRef::as_ref)),
            cancel,
            |bags| self.score_in_pieces(bags, cancel),
            |sentences| self.encode_tokens(sentences, cancel),
        )
    }

    pub(crate) fn piece_tokens(&self) -> usize {
        piece_tokens(self.placement().device)
    }

    /// About how many tokens `instances` will have, without the cost of tokenising them.
    pub(crate) fn expected_tokens(&self, instances: &[Instance]) -> usize {
        instances.iter().map(|one| expected_tokens(one.text(), self.manifest.window)).sum()
    }

    /// Scores `bags` in order. Each run of bags that fit a piece goes to `score`. A larger bag's
    /// distinct sentences go to `encode`, and their vectors are fused, which gives the same bits.
    pub(crate) fn score_by_size(
        &self,
        bags: &[&[Instance]],
        cancel: &Cancel,
        score: impl Fn(&[&[Instance]]) -> Result<Vec<Result<Prediction>>>,
        encode: impl Fn(&[Sentence]) -> Result<Vec<f32>>,
    ) -> Result<Vec<Result<Prediction>>> {
        let most = self.piece_tokens();
        let is_large = |bag: &[Instance]| bag.len() > 1 && self.expected_tokens(bag) > most;
        let mut predictions = Vec::with_capacity(bags.len());
        for run in bags.chunk_by(|a, b| !is_large(a) && !is_large(b)) {
            if !is_large(run[0]) {
                predictions.extend(score(run)?);
                continue;
            }
            predictions.push(match self.tokenise_in_pieces(run[0], cancel)? {
                Ok(bag) => {
                    let (vectors, size) = (encode(&bag.sentences)?, bag.sentences.len());
                    let mut scores =
                        self.with_backend(|backend| backend.fuse(&vectors, &[size], cancel))?;
                    bag.prediction(scores.remove(0), &self.rule)
                }
                Err(error) => Err(error),
            });
        }
        Ok(predictions)
    }

    /// Scores bags that each fit a piece. The pool is free for others between two pieces.
    pub(crate) fn score_in_pieces(
        &self,
        bags: &[&[Instance]],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let mut predictions = Vec::with_capacity(bags.len());
        for piece in split_by_size(bags, self.piece_tokens(), |bag| self.expected_tokens(bag)) {
            cancel.check()?;
            let tokenised = piece.par_iter().map(|bag| TokenBag::new(&self.marker, bag));
            predictions.extend(on_pool(|| self.score_tokens(tokenised.collect(), cancel))?);
        }
        Ok(predictions)
    }

    /// The vectors of tokenised sentences, end to end.
    pub(crate) fn encode_tokens(
        &self,
        sentences: &[Sentence],
        cancel: &Cancel,
    ) -> Result<Vec<f32>> {
        let mut vectors = Vec::with_capacity(sentences.len() * self.width());
        for piece in split_by_size(sentences, self.piece_tokens(), |sentence| sentence.ids.len()) {
            vectors.extend(self.with_backend(|backend| backend.encode(piece, cancel))?);
        }
        Ok(vectors)
    }

    /// The outer error is the call's, and the inner one the bag's.
    fn tokenise_in_pieces(&self, bag: &[Instance], cancel: &Cancel) -> Result<Result<TokenBag>> {
        if let Err(error) = check_bag(bag.len()) {
            return Ok(Err(error));
        }
        let mut marked = Vec::with_capacity(bag.len());
        for piece in bag.chunks(TOKENISED_TOGETHER) {
            cancel.check()?;
            let each = piece.par_iter().map(|instance| self.marker.mark(instance));
            marked.append(&mut on_pool(|| Ok(each.collect()))?);
        }
        let locate = |(position, marked): (usize, Result<_>)| {
            marked.map_err(|error| error.in_bag(position, bag.len()))
        };
        Ok(marked.into_iter().enumerate().map(locate).collect::<Result<_>>().map(TokenBag::of))
    }
}

/// English runs to about four letters a token. Any other character may be a token by itself.
fn expected_tokens(text: &str, window: usize) -> usize {
    const MARKERS: usize = 6;
    let quarters = |one: char| if one.is_ascii_alphabetic() || one == ' ' { 1 } else { 4 };
    (MARKERS + text.chars().take(4 * window).map(quarters).sum::<usize>() / 4).min(window)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_follows_the_text_up_to_the_window() {
        let texts = ["Ana founded Acme.", "東京大学の教授", "1,2,3,4,5", &"word ".repeat(1000)];
        assert_eq!(texts.map(|text| expected_tokens(text, 128)), [11, 13, 15, 128]);
    }
}
