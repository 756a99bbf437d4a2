//! The few words between two entities, whichever entity comes first.

use bytemuck::{Pod, Zeroable};

use super::words::{Shape, Word};

/// Longer wording seldom recurs whole. It is also where one band of the distance feature ends, so two
/// examples with the same features have the same phrase.
const MAX_WORDS: usize = 6;

/// A bit for each word's stem. It is empty if there are no words, or too many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::index) struct Phrase(u64);

impl Phrase {
    pub(super) fn new(words: &[Word]) -> Self {
        let short = if words.len() <= MAX_WORDS { words } else { &[] };
        let words = short.iter().filter(|word| word.shape != Shape::Punctuation);
        Self(words.fold(0, |bits, word| bits | 1 << (word.stem % 64)))
    }

    /// The Jaccard similarity of their words.
    pub fn likeness(self, other: Self) -> f32 {
        (self.0 & other.0).count_ones() as f32 / (self.0 | other.0).count_ones().max(1) as f32
    }
}
