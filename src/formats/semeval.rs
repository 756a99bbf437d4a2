//! SemEval-2010 task 8: a numbered sentence with `<e1>` and `<e2>` tags, then its label, if any.

use super::lines::Lines;
use super::row::{Entries, Origin, Row};
use super::tags::{has_tags, remove_tags};
use crate::error::{Result, error};

pub(super) fn is_sentence(line: &str) -> bool {
    has_tags(line) && split_number(line).is_some()
}

/// As [`is_sentence`], but not for a row of a table, nor for a text that starts with a number.
pub(super) fn is_surely_sentence(line: &str) -> bool {
    let is_alone =
        |rest: &str| !rest.contains('\t') && (rest.starts_with('"') || line.contains('\t'));
    has_tags(line) && split_number(line).is_some_and(|(_, rest)| is_alone(rest))
}

pub(super) fn read(lines: Lines) -> Entries {
    let is_comment = |line: &str| line.trim_start().starts_with("Comment");
    let mut lines =
        lines.filter(move |(_, line)| !line.as_deref().is_ok_and(is_comment)).peekable();
    Box::new(std::iter::from_fn(move || {
        let (origin, sentence) = lines.next()?;
        let label = lines.next_if(|(_, line)| line.as_deref().is_ok_and(is_label));
        let labels = label.and_then(|(_, label)| Some(label.ok()?.trim().to_owned()));
        let row = sentence.and_then(|line| row(&line, Vec::from_iter(labels), &origin));
        Some((origin, row))
    }))
}

/// A sentence that has lost its number or its tags is still no label.
fn is_label(line: &str) -> bool {
    split_number(line).is_none() && !has_tags(line)
}

fn split_number(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let (number, rest) = line.split_once(char::is_whitespace)?;
    number.bytes().all(|byte| byte.is_ascii_digit()).then_some((number, rest.trim_start()))
}

fn row(line: &str, labels: Vec<String>, origin: &Origin) -> Result<Row> {
    let (number, quoted) = split_number(line).ok_or_else(|| {
        error!(InvalidInput, "expected a number, a tab and a sentence with <e1> and <e2> tags")
    })?;
    // Quotes inside the sentence are not escaped.
    let tagged = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(quoted);
    let (text, arguments) = remove_tags(tagged)?;
    Ok(Row::new(text, arguments, labels, origin)?.with_id(Some(number.to_owned())))
}
