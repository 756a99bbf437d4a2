//! Which full stops, question marks and exclamation marks end a sentence.

use icu_properties::CodePointSetData;
use icu_properties::props::SentenceTerminal;

use super::words::{
    AFTER_COMPANY, BEFORE_LETTER, BEFORE_NUMBER, LEADING, LEGAL_FORMS, NAME_SUFFIXES, SUBJECTS,
    TRAILING, first_word, is_abbreviation, is_capitalized, is_lower_case, is_single_letter,
    last_word, opens_sentence, takes_exclamation_mark,
};
use crate::text::script::{is_invisible, is_superscript_digit, is_unspaced};

/// A remark in brackets stays in its sentence, unless it is longer than this.
const MAX_ASIDE_BYTES: usize = 300;

/// The longest reference to a note, such as `[citation needed]`.
const MAX_REFERENCE_BYTES: usize = 32;

/// A word with more letters is not taken for an unlisted abbreviation.
const MAX_ABBREVIATION_LETTERS: usize = 6;

/// Quotation marks, brackets and Markdown's emphasis.
const OPENERS: &str = "\"'`“‘„‚«‹»([{¿¡*_「『《（";
pub(super) const CLOSERS: &str = "\"'”’»›)]}*_」』》）";

/// Whether a character can end a sentence, in any script.
pub(super) fn is_stop(character: char) -> bool {
    match character.is_ascii() {
        true => matches!(character, '.' | '!' | '?'),
        false => {
            character == '…' || CodePointSetData::new::<SentenceTerminal>().contains(character)
        }
    }
}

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

/// A place where a sentence may end, and what is around it.
struct Stop<'a> {
    /// The sentence so far.
    before: &'a str,
    /// The last word of that.
    word: &'a str,
    /// One stop, or a run such as `?!` or `. . .`.
    marks: &'a str,
    /// Closing quotation marks and brackets, and references to notes.
    trailer: &'a str,
    /// Whether white space follows.
    spaced: bool,
    /// Whether the next word is in brackets.
    bracketed: bool,
    /// The text from the next word on.
    after: &'a str,
}

impl<'a> Stop<'a> {
    fn new(sentence: &'a str, at: usize) -> Self {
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
        let (earlier, later) = (self.before_word(), &self.after[next.len()..]);
        let is_address = self.word.contains('.')
            || earlier.ends_with(['/', '\\', '@', '=', '_'])
            || later.starts_with(['/', '@', '(', '=', '_'])
            || later.strip_prefix('.').is_some_and(|more| more.starts_with(char::is_alphanumeric));
        let is_plain_word = is_capitalized(next)
            && next.chars().nth(1).is_some_and(char::is_lowercase)
            && !next.chars().skip(1).any(|letter| letter.is_uppercase() || letter.is_numeric());
        (is_plain_word || opens_sentence(self.after))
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
        let goes_on =
            !self.trailer.is_empty() || is_capitalized(self.word) && self.marks.len() == 1;
        !(is_lower_case(next) && goes_on && (!self.trailer.is_empty() || !SUBJECTS.contains(next)))
    }

    fn full_stop_ends(&self) -> bool {
        let (word, next) = (self.word, first_word(self.after));
        if LEADING.contains(word) && !(self.follows_name() && opens_sentence(self.after))
            || self.is_item_number()
        {
            return false;
        }
        if BEFORE_NUMBER.contains(word.to_lowercase().as_str()) && is_number(next) {
            return false;
        }
        if is_abbreviation(word) {
            return self.abbreviation_ends();
        }
        if is_lower_case(next) {
            // Where sentences start with capitals, a word without one goes on from an abbreviation.
            return !is_capitalized(self.before)
                || SUBJECTS.contains(next)
                || self.trailer.is_empty() && word.chars().count() > MAX_ABBREVIATION_LETTERS;
        }
        !LEGAL_FORMS.contains(next)
    }

    /// The full stop of an abbreviation can also be the sentence's.
    fn abbreviation_ends(&self) -> bool {
        let (word, next) = (self.word, first_word(self.after));
        if self.bracketed {
            return false;
        }
        if opens_sentence(self.after) {
            // One initial is no sentence, as in "J. He founded it".
            return word.len() < self.before.len();
        }
        if !is_capitalized(next) || LEGAL_FORMS.contains(next) {
            return false;
        }
        let previous = last_word(self.before_word().trim_end());
        if is_lower_case(word) && !word.contains('.') && previous.ends_with(char::is_numeric) {
            // A unit, as in "16 mm."
            return true;
        }
        if is_single_letter(word) {
            return BEFORE_LETTER.contains(previous.to_lowercase().as_str());
        }
        let is_acronym = !next.contains(char::is_lowercase);
        match word {
            "Co" | "CO" => self.starts_full_name(),
            _ if TRAILING.contains(word) => self.follows_name() && self.starts_full_name(),
            _ if LEGAL_FORMS.contains(word) => !AFTER_COMPANY.contains(next),
            "etc" => true,
            "a.m" | "p.m" => !is_acronym && self.starts_full_name(),
            _ => self.trailer.contains(|mark: char| mark.is_numeric()),
        }
    }

    /// Whether two capitalized words come next, and the first is no job's title.
    fn starts_full_name(&self) -> bool {
        let next = first_word(self.after);
        !AFTER_COMPANY.contains(next)
            && !matches!(next, "Eastern" | "Central" | "Pacific")
            && is_capitalized(self.after[next.len()..].trim_start())
    }

    /// Whether the word may end a name, as in "on Mill Dr.", "by Amartya Sen." or "Peoria, Ill."
    fn follows_name(&self) -> bool {
        let before = self.before_word().trim_end().trim_end_matches(',');
        let previous = last_word(before);
        is_capitalized(self.word) && is_capitalized(previous) && !opens_sentence(previous)
    }

    /// Whether the sentence so far is only a number such as the "2.1" of "2.1. Methods".
    fn is_item_number(&self) -> bool {
        let is_counter =
            |part: &str| part.len() <= 3 && part.bytes().all(|one| one.is_ascii_digit());
        self.before_word().is_empty()
            && (self.word.split('.').all(is_counter) || is_roman(self.word))
    }

    fn before_word(&self) -> &'a str {
        &self.before[..self.before.len() - self.word.len()]
    }
}

/// A stop that starts no word, as the one of ".NET" does.
fn starts_with_lone_stop(text: &str) -> bool {
    text.strip_prefix(is_stop).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// Passes the closing marks and the references to notes that follow the stop after `word`.
fn past_trailer<'a>(mut text: &'a str, word: &str) -> &'a str {
    loop {
        let closed =
            text.trim_start_matches(|next| CLOSERS.contains(next) || is_superscript_digit(next));
        let rest = past_reference(closed)
            .or_else(|| past_note_number(closed, word))
            .or_else(|| past_spaced_closer(closed))
            .unwrap_or(closed);
        if rest.len() == text.len() {
            return text;
        }
        text = rest;
    }
}

/// Passes a closing mark that stands between spaces, as in tokenised text.
fn past_spaced_closer(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(' ')?.strip_prefix(['"', '”', ')'])?;
    rest.chars().next().is_none_or(char::is_whitespace).then_some(rest)
}

/// Passes `[7]`, `[^a]` or `[citation needed]`. After a space, only a number in brackets is one.
fn past_reference(text: &str) -> Option<&str> {
    let unspaced = text.strip_prefix(' ');
    let inside = unspaced.unwrap_or(text).strip_prefix('[')?;
    let length = inside[..inside.floor_char_boundary(MAX_REFERENCE_BYTES)].find(']')?;
    let is_numbers = inside[..length].chars().all(is_in_note_number);
    (unspaced.is_none() || is_numbers).then(|| &inside[length + 1..])
}

/// Passes the "12" of "Acme.12 Then", which was a superscript before the text lost its layout.
fn past_note_number<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let near = &text[..text.floor_char_boundary(MAX_REFERENCE_BYTES)];
    let number = &near[..near.find(|next| next == ' ' || !is_in_note_number(next))?];
    let is_year =
        word.len() == 4 && word.parse().is_ok_and(|year: u16| (1500..2100).contains(&year));
    let takes_number = is_single_letter(word)
        || word.len() == 2 && word.chars().all(char::is_uppercase)
        || BEFORE_NUMBER.contains(word.to_lowercase().as_str())
        || word.ends_with(char::is_numeric) && !is_year;
    let is_note =
        number.split(|next: char| !next.is_ascii_digit()).all(|one| (1..=3).contains(&one.len()));
    let rest = &text[number.len()..];
    let opens = rest.trim_start().trim_start_matches(|next| OPENERS.contains(next));
    let is_end = rest.starts_with(char::is_whitespace) && is_capitalized(opens);
    (is_note && is_end && !takes_number).then_some(rest)
}

fn is_in_note_number(character: char) -> bool {
    character.is_ascii_digit() || ", -–".contains(character)
}

/// Also a code such as "A-113" or "IV".
fn is_number(word: &str) -> bool {
    word.contains(char::is_numeric) || word != "I" && is_roman(word)
}

fn is_roman(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| "IVX".contains(letter))
}
