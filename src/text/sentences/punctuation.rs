//! Which full stops, question marks and exclamation marks end a sentence.

use super::stop::{Stop, is_stop};
use super::words::{
    NAME_SUFFIXES, SUBJECTS, first_word, is_abbreviation, is_capitalized, is_lower_case,
    opens_sentence, starts_clause, takes_exclamation_mark,
};
use crate::text::script::is_unspaced;

/// A remark in brackets stays in its sentence, unless it is longer than this.
const MAX_ASIDE_BYTES: usize = 300;

/// Where the sentences of a paragraph end, except the last. An end is just past the stop and what
/// clings to it.
pub(super) fn ends_at_stops(paragraph: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    let (mut at, mut aside_end) = (0, 0);
    // Where the sentence's first word starts.
    let mut start = None;
    while let Some(character) = paragraph[at..].chars().next() {
        match start {
            None if character.is_alphanumeric() => start = Some(at),
            Some(_) if at >= aside_end && "([（".contains(character) => {
                aside_end = at + aside_length(&paragraph[at..]);
            }
            Some(first) if is_stop(character) => {
                let stop = Stop::new(&paragraph[first..], at - first);
                at += stop.marks.len() + stop.trailer.len();
                if at >= aside_end && stop.ends_sentence() {
                    ends.push(at);
                    start = None;
                }
                continue;
            }
            _ => {}
        }
        at += character.len_utf8();
    }
    ends
}

/// The bytes from an opening bracket to its partner, or 0 if that is not near.
fn aside_length(text: &str) -> usize {
    let closer = match text.chars().next() {
        Some('(') => ')',
        Some('[') => ']',
        _ => '）',
    };
    text[..text.floor_char_boundary(MAX_ASIDE_BYTES)].find(closer).map_or(0, |at| at + 1)
}

impl Stop<'_> {
    fn ends_sentence(&self) -> bool {
        let Some(next) = self.after.chars().next() else { return false };
        let is_emoticon = self.spaced && self.after[next.len_utf8()..].starts_with([')', '(', '-']);
        if ",;:，、".contains(next) && !is_emoticon {
            return false;
        }
        if self.marks.contains(|mark: char| !mark.is_ascii() && !"…．".contains(mark)) {
            // In Japanese, these particles tie a quotation to its verb.
            return self.trailer.is_empty() || !"とっ".contains(next);
        }
        if !self.spaced {
            return self.ends_without_space();
        }
        match self.marks {
            "." => self.full_stop_ends(),
            marks if marks.contains(['!', '?']) => self.exclamation_ends(),
            _ => !next.is_lowercase() && !next.is_numeric() && first_word(self.after) != "I",
        }
    }

    /// Tells a lost space, as in "Acme.The", from a name such as "ASP.NET" or an address.
    fn ends_without_space(&self) -> bool {
        let next = first_word(self.after);
        if next.starts_with(is_unspaced) {
            let follows_unspaced = self.before.ends_with(is_unspaced);
            return follows_unspaced && !self.marks.contains('…') && !self.marks.contains("..");
        }
        // Korean statements end in this syllable.
        if self.before.ends_with('다') {
            return true;
        }
        let (earlier, later) = (self.before_word(), &self.after[next.len()..]);
        let is_address = self.word.contains('.')
            || earlier.ends_with(['/', '\\', '@', '=', '_'])
            || later.starts_with(['/', '@', '(', '=', '_'])
            || later.strip_prefix('.').is_some_and(|more| more.starts_with(char::is_alphanumeric));
        let is_plain_word = is_capitalized(next)
            && next.chars().nth(1).is_some_and(char::is_lowercase)
            && !next.chars().skip(1).any(|letter| letter.is_uppercase() || letter.is_numeric());
        // Between two capitals, the dot is more often part of a name: "System.Drawing".
        let is_new_start =
            !is_capitalized(self.word) || starts_clause(self.after) || self.starts_full_name();
        (is_plain_word && is_new_start || opens_sentence(self.after))
            && !is_address
            && !NAME_SUFFIXES.contains(next)
            && !is_abbreviation(self.word)
            && !self.marks.contains("..")
            && !self.is_item_number()
    }

    fn exclamation_ends(&self) -> bool {
        let next = first_word(self.after);
        if takes_exclamation_mark(self.word) {
            return opens_sentence(self.after);
        }
        // As in `"Why?" she asked` and `Jeopardy! is a quiz`.
        let ends_name = is_capitalized(self.word) && self.marks.len() == 1;
        let goes_on = !self.trailer.is_empty() || ends_name && !SUBJECTS.contains(next);
        !(is_lower_case(next) && goes_on)
    }
}
