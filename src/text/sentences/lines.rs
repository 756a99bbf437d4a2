//! Which line breaks end a sentence. Most of those in hard-wrapped prose do not; those around a
//! heading, an item of a list, a row of a table or a line that stands alone do.

use super::stops::{CLOSERS, ends_at_stops, is_stop};
use super::words::{
    CONNECTIVES, GREETINGS, LEADING, first_word, is_capitalized, is_lower_case, is_single_letter,
    last_word, opens_sentence,
};
use crate::text::script::{is_invisible, is_line_break, is_unspaced};

/// Nobody wraps text to more characters than this.
const MAX_WRAP_WIDTH: usize = 200;

/// Nor to fewer than this, so a shorter line is weak evidence of wrapping.
const USUAL_WRAP_WIDTH: usize = 56;

/// A break is judged by this many lines on either side of it.
const NEIGHBOURS: usize = 4;

const BULLETS: &str = "•◦▪▫■□●○‣⁃·►▶➢➤→✓✔☐☑\u{f0b7}";

/// Where the text's layout ends a sentence: at the start of a line.
pub(super) fn ends_at_lines(text: &str) -> Vec<usize> {
    let lines = lines(text);
    let mut ends = Vec::new();
    for paragraph in lines.chunk_by(|line, next| !line.stands_alone && !next.stands_alone) {
        if is_lower_case_list(paragraph) {
            ends.extend(paragraph.iter().map(|line| line.start));
            continue;
        }
        ends.push(paragraph[0].start);
        // The indent of the list item that the last line belongs to.
        let mut item_indent = paragraph[0].marker.map(|_| paragraph[0].indent);
        for at in 1..paragraph.len() {
            let (before, after) = paragraph.split_at(at);
            let around = Break {
                before: &before[at.saturating_sub(NEIGHBOURS)..],
                after: &after[..after.len().min(NEIGHBOURS)],
            };
            if around.ends_sentence(item_indent) {
                ends.push(after[0].start);
                item_indent = after[0].marker.map(|_| after[0].indent);
            }
        }
    }
    ends
}

fn lines(text: &str) -> Vec<Line<'_>> {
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

struct Line<'a> {
    /// Its first byte in the text.
    start: usize,
    /// Its words, without the indent or the `>` of a quoted mail.
    text: &'a str,
    /// The characters before its words, and up to their end.
    indent: usize,
    width: usize,
    /// Whether it is blank, a heading, a rule, or a table's row between bars.
    stands_alone: bool,
    /// Whether bars or tabs divide it.
    has_columns: bool,
    marker: Option<Marker>,
    /// Whether a sentence ends within it, and whether it has a stop at its end.
    has_inner_end: bool,
    has_final_stop: bool,
}

/// What starts an item of a list.
#[derive(Clone, Copy, PartialEq)]
enum Marker {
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
    fn is_unfinished(&self) -> bool {
        if let Some(text) = self.text.strip_suffix('.') {
            return LEADING.contains(last_word(text));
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
    fn is_continuation(&self) -> bool {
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

/// A line break within a paragraph, and the nearest lines on each side.
struct Break<'a> {
    before: &'a [Line<'a>],
    after: &'a [Line<'a>],
}

impl Break<'_> {
    fn ends_sentence(&self, item_indent: Option<usize>) -> bool {
        let (line, next) = (self.line(), &self.after[0]);
        if line.has_columns && next.has_columns
            || next.marker.is_some() && self.starts_item(item_indent)
        {
            return true;
        }
        if line.is_unfinished() || item_indent.is_some_and(|indent| next.indent > indent) {
            return false;
        }
        if next.is_continuation() {
            return line.has_final_stop && !self.is_full();
        }
        line.width > MAX_WRAP_WIDTH || !self.is_full() || !self.is_in_prose()
    }

    fn line(&self) -> &Line<'_> {
        &self.before[self.before.len() - 1]
    }

    fn lines(&self) -> impl Iterator<Item = &Line<'_>> + Clone {
        self.before.iter().chain(self.after)
    }

    /// Whether the marker on the next line is one. In prose, it would follow a full line and be alone.
    fn starts_item(&self, item_indent: Option<usize>) -> bool {
        let (line, next) = (self.line(), &self.after[0]);
        let is_sibling = |other: &Line| {
            other.marker.is_some()
                && other.text.starts_with(char::is_alphanumeric)
                    == next.text.starts_with(char::is_alphanumeric)
        };
        next.marker == Some(Marker::Bullet)
            || item_indent.is_some()
            || line.text.ends_with(':')
            || self.after[1..].iter().any(is_sibling)
            || !self.is_full()
    }

    /// Whether the line ends because the next word would not fit on it.
    fn is_full(&self) -> bool {
        let (line, next) = (self.line(), &self.after[0]);
        let next_word = match next.text.starts_with(is_unspaced) {
            true => 1,
            false => next.text.chars().take_while(|&character| character != ' ').count(),
        };
        // A line of one word, such as an address, may be wider than the rest.
        let wrapped = self.lines().filter(|one| {
            one.width <= MAX_WRAP_WIDTH && (one.text.contains(' ') || !one.text.is_ascii())
        });
        let width = wrapped.map(|one| one.width).max().unwrap_or(0);
        let width = if next.width > MAX_WRAP_WIDTH { width.max(USUAL_WRAP_WIDTH) } else { width };
        // Letters differ in width, and people wrap by eye. They get more slack after a word that
        // is unlikely to end a sentence.
        let word = last_word(line.text);
        let percent = match is_lower_case(word) && !line.has_final_stop {
            _ if opens_sentence(next.text) => 95,
            true if word.ends_with("ed") => 50,
            true => 70,
            false => 80,
        };
        100 * (line.width + 1 + next_word) >= percent * width
    }

    /// Lines of like length are not yet prose: they may be a list without markers.
    fn is_in_prose(&self) -> bool {
        let (line, next) = (self.line(), &self.after[0]);
        let runs_on = |(line, next): (&Line, &Line)| line.is_unfinished() || next.is_continuation();
        if self.lines().zip(self.lines().skip(1)).any(runs_on)
            || self.lines().any(|one| one.has_inner_end)
        {
            return true;
        }
        // Every line starts as a sentence might, so only one that soon reaches a stop was wrapped.
        let Some(lines_to_stop) = self.after.iter().position(|one| one.has_final_stop) else {
            return false;
        };
        if opens_sentence(next.text) {
            return false;
        }
        let word = last_word(line.text.trim_end_matches('.'));
        if !word.starts_with(|first: char| first.is_uppercase() || first.is_numeric()) {
            return lines_to_stop <= 1 || !is_lower_case(word);
        }
        // The break is between two capitals: in one name, or between the names of two sentences.
        let later = &next.text[first_word(next.text).len()..];
        let second_word = first_word(later.trim_start());
        let ends_name = !later.starts_with(' ')
            || !is_capitalized(next.text)
            || CONNECTIVES.contains(second_word);
        let follows_unpunctuated =
            self.before.iter().rev().nth(1).is_some_and(|one| !one.has_final_stop);
        let is_wide = line.width >= USUAL_WRAP_WIDTH;
        let is_fragment = next.text.split(' ').nth(2).is_none();
        match (line.has_final_stop, lines_to_stop) {
            (true, _) => ends_name || is_single_letter(word),
            (false, 0) => {
                ends_name
                    || is_wide
                    || is_fragment
                    || !is_capitalized(second_word) && !follows_unpunctuated
            }
            (false, 1) => ends_name || is_wide,
            (false, _) => ends_name,
        }
    }
}

/// Whether these are short, separate lines by someone who uses neither capitals nor stops.
fn is_lower_case_list(paragraph: &[Line]) -> bool {
    let is_bare =
        |line: &Line| !line.has_final_stop && !line.has_inner_end && !line.is_unfinished();
    let is_item =
        |line: &Line| is_bare(line) && line.is_continuation() && line.width < USUAL_WRAP_WIDTH;
    paragraph.iter().all(is_item)
}
