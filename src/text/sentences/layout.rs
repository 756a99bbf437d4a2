//! Which line breaks end a sentence. Most of those in hard-wrapped prose do not; those around a
//! heading, an item of a list, a row of a table or a line that stands alone do.

use super::line::{Line, MAX_WRAP_WIDTH, Marker, lines};
use super::words::{
    CONNECTIVES, ends_in_abbreviation, first_word, has_verb, is_capitalized, is_lower_case,
    is_single_letter, last_word, opens_sentence, starts_clause,
};
use crate::text::script::is_unspaced;

/// Nobody wraps text to fewer characters than this.
const MIN_WRAP_WIDTH: usize = 24;

/// Most wrapped lines are at least this wide, so a shorter one is weak evidence of wrapping.
const USUAL_WRAP_WIDTH: usize = 56;

/// A break is judged by this many lines on either side of it.
const NEIGHBOURS: usize = 4;

/// Where the text's layout ends a sentence: at the start of a line.
pub(super) fn ends_at_lines(text: &str) -> Vec<usize> {
    let mut lines = lines(text);
    lines.dedup_by(|line, before| line.text.is_empty() && before.text.is_empty());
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
            let is_closed =
                line.has_final_stop && !ends_in_abbreviation(line.text.trim_end_matches('.'));
            return is_closed && !self.is_full();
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
        let word = last_word(line.text);
        let least = match next.width > MAX_WRAP_WIDTH {
            true => USUAL_WRAP_WIDTH,
            false if is_capitalized(word) => MIN_WRAP_WIDTH,
            false => 0,
        };
        // Letters differ in width, and people wrap by eye. They get more slack after a word that
        // is unlikely to end a sentence.
        let percent = match is_lower_case(word) && !line.has_final_stop {
            _ if opens_sentence(next.text) => 95,
            true if word.ends_with("ed") => 50,
            true => 70,
            false => 80,
        };
        100 * (line.width + 1 + next_word) >= percent * width.max(least)
    }

    /// Lines of like length are not yet prose: they may be a list without markers.
    fn is_in_prose(&self) -> bool {
        let (line, next) = (self.line(), &self.after[0]);
        let is_wide = line.width >= USUAL_WRAP_WIDTH;
        let lines_to_stop =
            self.after.iter().position(|one| one.has_final_stop || one.has_inner_end);
        let is_unpunctuated = lines_to_stop.is_none() && self.after.len() < NEIGHBOURS;
        let runs_on = |(line, next): (&Line, &Line)| line.is_unfinished() || next.is_continuation();
        let is_wrapped_nearby = self.lines().zip(self.lines().skip(1)).any(runs_on)
            || self.lines().any(|one| one.has_inner_end);
        if is_wrapped_nearby && is_wide {
            return true;
        }
        let are_two_clauses =
            !line.has_inner_end && has_verb(line.text) && starts_clause(next.text);
        if is_wrapped_nearby {
            return !is_unpunctuated
                && (!are_two_clauses
                    || self.before.iter().rev().nth(1).is_some_and(|one| runs_on((one, line))));
        }
        // Every line starts as a sentence might, so only one that soon reaches a stop was wrapped.
        let Some(lines_to_stop) = lines_to_stop else { return false };
        if opens_sentence(next.text) || are_two_clauses && !is_wide {
            return false;
        }
        let word = last_word(line.text.trim_end_matches('.'));
        if !word.starts_with(|first: char| first.is_uppercase() || first.is_numeric()) {
            return lines_to_stop <= 1 || !is_lower_case(word);
        }
        // The break is between two capitals: in one name, or between the names of two sentences.
        let later = &next.text[first_word(next.text).len()..];
        let second_word = first_word(later.trim_start());
        let ends_name = !later.starts_with([' ', ':'])
            || !is_capitalized(next.text)
            || CONNECTIVES.contains(second_word);
        let follows_unpunctuated =
            self.before.iter().rev().nth(1).is_some_and(|one| !one.has_final_stop);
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
