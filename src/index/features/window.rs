//! The words around and between two entities: a bounded view of a text of any length.

use std::ops::Range;

use super::lexicon::Role;
use super::words::{Shape, Split, Word};
use crate::text::Instance;

/// How many words are read on the outer side of each entity, and within how many bytes.
const OUTER_WORDS: usize = 12;
const OUTER_BYTES: usize = 512;

/// Of a longer stretch between the entities, half of this is read at each end.
const BETWEEN_BYTES: usize = 1024;

/// Five runs of words in the order of the text. Entities that overlap both have the shared words.
pub(super) struct Window<'a> {
    words: Vec<Word<'a>>,
    ends: [usize; 4],
    pub tail_first: bool,
    pub overlapping: bool,
    pub truncated: bool,
}

impl<'a> Window<'a> {
    pub fn new(instance: &'a Instance) -> Self {
        let (text, head, tail) = (instance.text(), instance.head(), instance.tail());
        let (first, second) = (head.span.min(tail.span), head.span.max(tail.span));
        let end = first.end.max(second.end);
        let before =
            &text[text.ceil_char_boundary(first.start.saturating_sub(OUTER_BYTES))..first.start];
        let after = &text[end..text.floor_char_boundary(end + OUTER_BYTES)];
        let between = text.get(first.end..second.start).unwrap_or_default();
        let truncated = between.len() > BETWEEN_BYTES;
        let (opening, closing) = if truncated {
            let resumes = between.ceil_char_boundary(between.len() - BETWEEN_BYTES / 2);
            (&between[..between.floor_char_boundary(BETWEEN_BYTES / 2)], &between[resumes..])
        } else {
            (between, "")
        };

        let mut lower = String::new();
        let mut word = |text| Word::new(text, &mut lower);
        let mut words = Vec::with_capacity(64);
        words.extend(Split(before).rev().take(OUTER_WORDS).map(&mut word));
        words.reverse();
        let ends = [[&text[first.range()], ""], [opening, closing], [&text[second.range()], ""]];
        let start = words.len();
        let [first_end, between_end, second_end] = ends.map(|pieces| {
            words.extend(pieces.into_iter().flat_map(Split).map(&mut word));
            words.len()
        });
        words.extend(Split(after).take(OUTER_WORDS).map(&mut word));
        Self {
            words,
            ends: [start, first_end, between_end, second_end],
            tail_first: tail.span < head.span,
            overlapping: second.start < first.end,
            truncated,
        }
    }

    pub fn words(&self) -> &[Word<'a>] {
        &self.words
    }

    /// Where the two entities stand among [`words`](Self::words), in the order of the text.
    pub fn entities(&self) -> [Range<usize>; 2] {
        [self.ends[0]..self.ends[1], self.ends[2]..self.ends[3]]
    }

    pub fn before(&self) -> &[Word<'a>] {
        &self.words[..self.ends[0]]
    }

    pub fn between(&self) -> &[Word<'a>] {
        &self.words[self.ends[1]..self.ends[2]]
    }

    /// The words between the entities as an aside and the link that it interrupts: ", who is 54,"
    /// and "founded". The aside is empty unless it follows the first entity, and a verb follows it.
    pub fn aside_and_link(&self) -> (&[Word<'a>], &[Word<'a>]) {
        let between = self.between();
        let is_verb = |word: &Word| word.role == Role::Auxiliary || word.is_participle();
        let closes =
            |&at: &usize| between[at].is_pause() && between[at + 1..].iter().take(2).any(is_verb);
        let opens = between.first().is_some_and(Word::is_pause);
        let end = opens.then(|| (1..between.len()).find(closes)).flatten();
        between.split_at(end.map_or(0, |end| end + 1))
    }

    pub fn after(&self) -> &[Word<'a>] {
        &self.words[self.ends[3]..]
    }

    /// Whether both entities have a capital letter or a digit.
    pub fn has_proper_names(&self) -> bool {
        let is_name = |word: &Word| matches!(word.shape, Shape::Capitalised | Shape::Code);
        self.entities().into_iter().all(|entity| self.words[entity].iter().any(is_name))
    }
}
