//! A full stop, question mark or exclamation mark, and the words around it.

use icu_properties::CodePointSetData;
use icu_properties::props::SentenceTerminal;

use super::trailer::{OPENERS, past_trailer};
use super::words::{
    AFTER_COMPANY, first_word, is_capitalized, is_roman, last_word, opens_sentence,
};
use crate::text::script::is_invisible;

/// Whether a character can end a sentence, in any script.
pub(super) fn is_stop(character: char) -> bool {
    match character.is_ascii() {
        true => matches!(character, '.' | '!' | '?'),
        false => {
            character == '…' || CodePointSetData::new::<SentenceTerminal>().contains(character)
        }
    }
}

/// A place where a sentence may end, and what is around it.
pub(super) struct Stop<'a> {
    /// The sentence so far.
    pub before: &'a str,
    /// The last word of that.
    pub word: &'a str,
    /// One stop, or a run such as `?!` or `. . .`.
    pub marks: &'a str,
    /// Closing quotation marks and brackets, and references to notes.
    pub trailer: &'a str,
    /// Whether white space follows.
    pub spaced: bool,
    /// Whether the next word is in brackets.
    pub bracketed: bool,
    /// The text from the next word on.
    pub after: &'a str,
}

impl<'a> Stop<'a> {
    pub fn new(sentence: &'a str, at: usize) -> Self {
        let before = sentence[..at].trim_end();
        let word = last_word(before);
        let mut rest = sentence[at..].trim_start_matches(is_stop);
        while let Some(more) = rest.strip_prefix(' ').filter(|more| starts_with_lone_stop(more)) {
            rest = more.trim_start_matches(is_stop);
        }
        let (marks, trailed) = sentence[at..].split_at(sentence.len() - at - rest.len());
        let (trailer, rest) = trailed.split_at(trailed.len() - past_trailer(trailed, word).len());
        let is_gap = |next: char| next.is_whitespace() || is_invisible(next);
        let after =
            rest.trim_start_matches(|next| is_gap(next) || next == '>' || OPENERS.contains(next));
        let gap = &rest[..rest.len() - after.len()];
        let (spaced, bracketed) = (gap.starts_with(is_gap), gap.contains(['(', '[']));
        Self { before, word, marks, trailer, spaced, bracketed, after }
    }

    /// Whether two capitalized words come next, and the first is no job's title.
    pub fn starts_full_name(&self) -> bool {
        let next = first_word(self.after);
        !AFTER_COMPANY.contains(next)
            && !matches!(next, "Eastern" | "Central" | "Pacific")
            && is_capitalized(self.after[next.len()..].trim_start())
    }

    /// Whether the word may end a name, as in "on Mill Dr.", "by Amartya Sen." or "Peoria, Ill."
    pub fn follows_name(&self) -> bool {
        let before = self.before_word().trim_end().trim_end_matches(',');
        let previous = last_word(before);
        is_capitalized(self.word) && is_capitalized(previous) && !opens_sentence(previous)
    }

    /// Whether the sentence so far is only a number such as the "2.1" of "2.1. Methods".
    pub fn is_item_number(&self) -> bool {
        let is_counter =
            |part: &str| part.len() <= 3 && part.bytes().all(|one| one.is_ascii_digit());
        self.before_word().is_empty()
            && (self.word.split('.').all(is_counter) || is_roman(self.word))
    }

    pub fn previous_word(&self) -> &'a str {
        last_word(self.before_word().trim_end())
    }

    pub fn before_word(&self) -> &'a str {
        &self.before[..self.before.len() - self.word.len()]
    }
}

/// A stop that starts no word, as the one of ".NET" does.
fn starts_with_lone_stop(text: &str) -> bool {
    text.strip_prefix(is_stop).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}
