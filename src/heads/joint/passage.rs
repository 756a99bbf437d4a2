//! What the head knows of a passage besides its words' states.

use std::ops::Range;

/// Mentions with more than this many others between them are not paired. So the work for a page
/// that lists names grows with their number, and not with its square.
const MAX_GAP: usize = 64;

/// Distances are told apart up to 2 to this power.
const REACH: usize = 6;
pub(super) const DISTANCES: usize = 2 * REACH + 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Word {
    /// A hash of its letters, in lower case.
    pub spelling: u32,
    /// The number of its sentence.
    pub sentence: u32,
    pub is_punctuation: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mention {
    /// Never empty.
    pub words: Range<usize>,
    /// The position of its type. `None` leaves that to the tagger.
    pub kind: Option<usize>,
}

/// A passage, and the pairs that are asked of it.
#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    pub words: &'a [Word],
    /// Each has its type.
    pub mentions: &'a [Mention],
    /// A head and a tail, as positions in `mentions`.
    pub pairs: &'a [[usize; 2]],
}

/// The ordered pairs that are asked of `count` mentions in text order.
pub(crate) fn nearby_pairs(count: usize) -> Vec<[usize; 2]> {
    let tails = |head: usize| head.saturating_sub(MAX_GAP + 1)..count.min(head + MAX_GAP + 2);
    let pairs = (0..count).flat_map(|head| tails(head).map(move |tail| [head, tail]));
    pairs.filter(|[head, tail]| head != tail).collect()
}

/// One of [`DISTANCES`] classes for the way from `from` to `to`, each twice as wide as the last.
pub(super) fn distance(from: usize, to: usize) -> usize {
    let size = ((from.abs_diff(to) + 1).ilog2() as usize).min(REACH);
    if to < from { REACH - size } else { REACH + size }
}

impl Mention {
    /// The class of the way from its nearer end to `word`.
    pub(super) fn distance_to(&self, word: usize) -> usize {
        distance(word.clamp(self.words.start, self.words.end - 1), word)
    }

    /// The words between the two. Empty if they touch or overlap.
    pub(super) fn gap(&self, other: &Self) -> Range<usize> {
        let end = self.words.start.max(other.words.start);
        self.words.end.min(other.words.end).min(end)..end
    }
}

impl Passage<'_> {
    /// 2 if the two mentions have the same words, 1 if one has all of the other's, and otherwise 0.
    pub(super) fn likeness(&self, pair: [usize; 2]) -> usize {
        let [head, tail] = pair.map(|at| &self.words[self.mentions[at].words.clone()]);
        let within = |some: &[Word], all: &[Word]| {
            some.iter().all(|word| all.iter().any(|other| other.spelling == word.spelling))
        };
        usize::from(within(head, tail)) + usize::from(within(tail, head))
    }
}
