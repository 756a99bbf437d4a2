//! The words around and between two entities: a bounded view of a text of any length.

use std::ops::Range;

use super::words::{Split, Word};
use crate::text::{Entity, Instance};

/// How many words are read on the outer side of each entity, and within how many bytes.
const OUTER_WORDS: usize = 12;
const OUTER_BYTES: usize = 512;

/// Of a longer stretch between the entities, half of this is read at each end.
const BETWEEN_BYTES: usize = 1024;

/// English first, then French, German, Dutch, Spanish, Portuguese, Russian and Chinese.
const NEGATIONS: [&str; 25] = [
    "not",
    "never",
    "no",
    "nor",
    "neither",
    "cannot",
    "pas",
    "jamais",
    "nicht",
    "nie",
    "niemals",
    "kein",
    "keine",
    "niet",
    "nooit",
    "nunca",
    "jamás",
    "não",
    "не",
    "никогда",
    "不",
    "没",
    "沒",
    "未",
    "非",
];

/// Five runs of words in the order of the text. Entities that overlap both have the shared words.
pub(super) struct Window<'a> {
    words: Vec<Word<'a>>,
    ends: [usize; 4],
    pub head: &'a Entity,
    pub tail: &'a Entity,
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
            head,
            tail,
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

    pub fn after(&self) -> &[Word<'a>] {
        &self.words[self.ends[3]..]
    }

    /// Whether a word between the entities denies something.
    pub fn is_negated(&self) -> bool {
        let between = self.between();
        let contracted = |run: &[Word]| {
            run[2].text == "t" && matches!(run[1].text, "'" | "’") && run[0].text.ends_with('n')
        };
        between.iter().any(|word| NEGATIONS.contains(&word.text))
            || between.windows(3).any(contracted)
    }
}
