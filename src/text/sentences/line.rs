//! What one line of a text looks like.

use super::punctuation::ends_at_stops;
use super::stop::is_stop;
use super::trailer::CLOSERS;
use super::words::{
    CONNECTIVES, GREETINGS, LEADING, first_word, is_lower_case, is_single_letter, last_word,
};
use crate::text::script::{is_invisible, is_line_break};

/// Nobody wraps text to more characters than this.
pub(super) const MAX_WRAP_WIDTH: usize = 200;

const BULLETS: &str = "•◦▪▫■□●○‣⁃·►▶➢➤→✓✔☐☑\u{f0b7}";

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(is_line_break).chain([(text.len(), "")]) {
        if !(mark == "\r" && text[at + 1..].starts_with('\n')) {
            lines.push(Line::new(&text[start..at], start));
            start = at + mark.len();
        }
        if mark == "\u{2029}" {
            lines.push(Line::new("", start));
        }
    }
    lines
}

pub(super) struct Line<'a> {
    /// Its first byte in the text.
    pub start: usize,
    /// Its words, without the indent or the `>` of a quoted mail.
    pub text: &'a str,
    /// The characters before its words, and up to their end.
    pub indent: usize,
    pub width: usize,
    /// Whether it is blank, a heading, a rule, or a table's row between bars.
    pub stands_alone: bool,
    /// Whether bars or tabs divide it.
    pub has_columns: bool,
    pub marker: Option<Marker>,
    /// Whether a sentence ends within it, and whether it has a stop at its end.
    pub has_inner_end: bool,
    pub has_final_stop: bool,
}

/// What starts an item of a list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marker {
    Bullet,
    /// A dash or a number, which wrapping can also bring to the start of a line.
    Ambiguous,
}

impl<'a> Line<'a> {
    fn new(whole: &'a str, start: usize) -> Self {
        let is_blank = |character: char| character.is_whitespace() || is_invisible(character);
        let whole = whole.trim_end_matches(|last| is_blank(last) && last != '\u{ad}');
        let text = whole.trim_start_matches(|first| is_blank(first) || first == '>');
        let indent = whole[..whole.len() - text.len()].chars().count();
        let is_between = |mark| text.starts_with(mark) && text.ends_with(mark);
        let is_heading = text.starts_with('#') && text.trim_start_matches('#').starts_with(' ')
            || is_between("==")
            || is_between("**") && text.matches("**").count() == 2;
        let is_rule = text.chars().all(|mark| "-=_*~#+|:─━═ ".contains(mark));
        let width = indent + text.chars().count();
        Self {
            start,
            text,
            indent,
            width,
            stands_alone: is_heading || is_rule || text.starts_with('|') || text.starts_with("```"),
            has_columns: text.contains(['|', '\t', '│']),
            marker: marker(text),
            has_inner_end: width <= MAX_WRAP_WIDTH && !ends_at_stops(text).is_empty(),
            has_final_stop: text.trim_end_matches(|last| CLOSERS.contains(last)).ends_with(is_stop),
        }
    }

    /// Whether it ends as no sentence or heading does: in "of", "Dr." or a comma, for example.
    pub fn is_unfinished(&self) -> bool {
        if let Some(text) = self.text.strip_suffix('.') {
            return LEADING.contains(last_word(text)) || is_single_letter(last_word(text));
        }
        if self.text.ends_with([',', '，', '、']) {
            let is_greeting =
                GREETINGS.contains(first_word(self.text)) && self.text.split(' ').nth(4).is_none();
            return !is_greeting;
        }
        let word = last_word(self.text);
        self.text.ends_with(['“', '-', '\u{ad}'])
            || self.text.rfind('(') > self.text.rfind(')')
            || CONNECTIVES.contains(word)
            || word.strip_suffix('s').is_some_and(|owner| owner.ends_with(['\'', '’']))
    }

    /// Whether it starts as no sentence or heading does.
    pub fn is_continuation(&self) -> bool {
        let text = self.text.trim_start_matches(['(', '"', '“', '\'', '‘']);
        self.marker.is_none() && is_lower_case(first_word(text))
            || self.text.starts_with([',', ';', ')', '&', '，', '。'])
    }
}

fn marker(line: &str) -> Option<Marker> {
    if line.starts_with(|first| BULLETS.contains(first)) {
        return Some(Marker::Bullet);
    }
    let (first, _) = line.split_once([' ', '\t'])?;
    let is_counter = |counter: &str| {
        counter.len() <= 3 && counter.parse::<u16>().is_ok()
            || (1..=4).contains(&counter.len()) && counter.chars().all(|one| "ivx".contains(one))
            // "A." is more often an initial.
            || is_single_letter(counter) && (first.ends_with(')') || is_lower_case(counter))
    };
    let counter = first.trim_start_matches(['(', '[']).strip_suffix(['.', ')', ']']);
    match first {
        "*" => Some(Marker::Bullet),
        "-" | "+" | "–" | "—" => Some(Marker::Ambiguous),
        _ => counter?.split('.').all(is_counter).then_some(Marker::Ambiguous),
    }
}
