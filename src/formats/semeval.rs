//! SemEval-2010 task 8: a numbered sentence with `<e1>` and `<e2>` tags, then its label, if any.

use super::lines::Lines;
use super::row::{Argument, Entries, Origin, Row};
use crate::error::{Result, ensure, error};
use crate::text::Span;

const TAGS: [&str; 4] = ["<e1>", "</e1>", "<e2>", "</e2>"];

pub(super) fn is_sentence(line: &str) -> bool {
    line.contains(TAGS[0]) && split_number(line).is_some()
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
    split_number(line).is_none() && !TAGS.iter().any(|tag| line.contains(tag))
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
    let (text, [e1, e1_end, e2, e2_end]) = remove_tags(tagged)?;
    ensure!(e1 < e1_end && e2 < e2_end, InvalidInput, "a pair of tags is empty or reversed");
    let arguments = [e1..e1_end, e2..e2_end].map(|at| Argument::at_bytes(&text, Span::from(at)));
    Ok(Row::new(text, arguments, labels, origin)?.with_id(Some(number.to_owned())))
}

/// The plain text, and where in it each of [`TAGS`] stood.
fn remove_tags(tagged: &str) -> Result<(String, [usize; 4])> {
    let mut found = Vec::new();
    for (which, tag) in TAGS.into_iter().enumerate() {
        let count = tagged.matches(tag).count();
        ensure!(count == 1, InvalidInput, "the sentence has {count} {tag} tags, and needs one");
        found.extend(tagged.find(tag).map(|at| (at, which)));
    }
    found.sort_unstable();
    let (mut text, mut edges, mut done) = (String::new(), [0; 4], 0);
    for (at, which) in found {
        text.push_str(&tagged[done..at]);
        edges[which] = text.len();
        done = at + TAGS[which].len();
    }
    text.push_str(&tagged[done..]);
    Ok((text, edges))
}
