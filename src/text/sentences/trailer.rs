//! What follows a stop and still belongs to its sentence: closing marks, and references to notes.

use super::words::{BEFORE_NUMBER, is_capitalized, is_single_letter};
use crate::text::script::is_superscript_digit;

/// The longest reference to a note, such as `[citation needed]`.
const MAX_REFERENCE_BYTES: usize = 32;

/// Quotation marks, brackets and Markdown's emphasis.
pub(super) const OPENERS: &str = "\"'`“‘„‚«‹»([{¿¡*_「『《（";
pub(super) const CLOSERS: &str = "\"'”’»›)]}*_」』》）";

/// Passes the closing marks and the references to notes that follow the stop after `word`.
pub(super) fn past_trailer<'a>(mut text: &'a str, word: &str) -> &'a str {
    loop {
        let closed = text.trim_start_matches(|next| CLOSERS.contains(next) || is_note_mark(next));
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

/// Also emoji, which cling to a stop in the same way.
fn is_note_mark(character: char) -> bool {
    is_superscript_digit(character)
        || "†‡§™®".contains(character)
        || matches!(character, '☀'..='➿' | '🌀'..='🫸')
}

/// Passes a closing mark that stands between spaces, as in tokenised text.
fn past_spaced_closer(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(' ')?.strip_prefix(['"', '”', ')'])?;
    rest.chars().next().is_none_or(char::is_whitespace).then_some(rest)
}

/// Passes `[7]`, `[^a]` or `[citation needed]`, or `(7)`. After a space, only the first is one.
fn past_reference(text: &str) -> Option<&str> {
    let unspaced = text.strip_prefix(' ');
    let is_square = !text.starts_with('(');
    let inside = unspaced.unwrap_or(text).strip_prefix(if is_square { '[' } else { '(' })?;
    let length = inside[..inside.floor_char_boundary(MAX_REFERENCE_BYTES)].find([']', ')'])?;
    let is_numbers = inside[..length].chars().all(is_in_note_number);
    (is_numbers || is_square && unspaced.is_none()).then(|| &inside[length + 1..])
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
