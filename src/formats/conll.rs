//! CoNLL's columns: a word and its entity tag on each line, and a blank line after each sentence.

use std::iter::{Peekable, once};

use super::annotations::Annotations;
use super::input::first_lines;
use super::lines::Lines;
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use super::treebank::restore_brackets;
use crate::error::{Result, error};
use crate::text::{OffsetMap, check_length};

/// Where a line has its word and its tag.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    word: usize,
    tag: usize,
}

/// A word's tag, unless it is `O`.
struct Tag<'a> {
    begins: bool,
    ends: bool,
    kind: &'a str,
}

/// `None` if the cell is no tag.
fn tag(cell: &str) -> Option<Option<Tag<'_>>> {
    if cell.eq_ignore_ascii_case("O") {
        return Some(None);
    }
    let (mark, kind) = cell.split_once(['-', '_']).unwrap_or((cell, ""));
    let (begins, ends) = match &*mark.to_ascii_uppercase() {
        "B" => (true, false),
        "I" | "M" => (false, false),
        "E" | "L" => (false, true),
        "S" | "U" => (true, true),
        _ => return None,
    };
    Some(Some(Tag { begins, ends, kind }))
}

fn cells(line: &str) -> Vec<&str> {
    let line = line.trim_start_matches('\u{feff}').trim();
    match line.contains('\t') {
        true => line.split('\t').map(str::trim).collect(),
        false => line.split_whitespace().collect(),
    }
}

/// A comment, or the start of a document. `#` with a tag is a word.
fn is_markup(line: &str, columns: Option<Columns>) -> bool {
    let cells = cells(line);
    let is_tagged = |cell: &&str| tag(cell).is_some();
    let has_tag = match columns {
        Some(columns) => cells.get(columns.tag).is_some_and(is_tagged),
        None => cells.last().is_some_and(is_tagged),
    };
    cells.first().is_none_or(|first| {
        first.eq_ignore_ascii_case("-DOCSTART-") || (first.starts_with('#') && !has_tag)
    })
}

/// If most lines have a word and a tag, the number of the first that does not, such as a title.
pub(super) fn line_without_tag(preview: &str) -> Option<usize> {
    let lines = first_lines(preview).filter(|(_, line)| !is_markup(line, None));
    let has_tag = |(_, line): &(usize, &str)| cells(line)[1..].iter().any(|one| tag(one).is_some());
    let (tagged, others): (Vec<_>, Vec<_>) = lines.partition(has_tag);
    others.first().filter(|_| tagged.len() > others.len()).map(|&(number, _)| number)
}

impl Columns {
    /// The tags are the last column that has nothing else. The words come first, or after a count.
    pub fn find(preview: &str) -> Option<Self> {
        let lines = first_lines(preview).filter(|(_, line)| !is_markup(line, None));
        let rows: Vec<_> = lines.map(|(_, line)| cells(line)).collect();
        let has_tags = |&column: &usize| {
            rows.iter().all(|row| row.get(column).is_some_and(|cell| tag(cell).is_some()))
        };
        let tag = (1..rows.first()?.len()).rfind(has_tags)?;
        let is_counted = tag > 1 && rows.iter().all(|row| row[0].parse::<usize>().is_ok());
        Some(Self { word: usize::from(is_counted), tag })
    }
}

/// Each sentence is a text of its own.
pub(super) fn read<T: Record>(lines: Lines, columns: Columns) -> Entries<T> {
    let is_word = move |(_, line): &(Origin, Result<String>)| {
        !line.as_ref().is_ok_and(|line| is_markup(line, Some(columns)))
    };
    let mut lines = lines.filter(is_word).peekable();
    Box::new(
        std::iter::from_fn(move || Some(sentence(lines.next()?, &mut lines, columns))).flatten(),
    )
}

fn sentence<T: Record>(
    first: (Origin, Result<String>),
    lines: &mut Peekable<impl Iterator<Item = (Origin, Result<String>)>>,
    columns: Columns,
) -> Entries<T> {
    let (start, mut next, mut bytes) = (first.0.clone(), Some(first), 0);
    let (mut words, mut tags, mut failure) = (Vec::new(), Vec::new(), None);
    while let Some((origin, line)) = next {
        let cells = line.and_then(|line| {
            let cells = cells(&line);
            let own = cells.get(columns.tag).filter(|cell| tag(cell).is_some());
            let own = own.ok_or_else(|| {
                error!(
                    InvalidInput,
                    "expected a word, and in column {} a tag such as B-PER or O",
                    columns.tag + 1
                )
            })?;
            bytes += cells[columns.word].len() + 1;
            check_length(bytes)?;
            Ok((cells[columns.word].to_owned(), own.to_string()))
        });
        next = lines.next_if(|(following, _)| following.line == origin.line + 1);
        match cells {
            Ok((word, tag)) => {
                words.push(word);
                tags.push(tag);
            }
            Err(error) => failure = failure.or(Some((origin, Err(error)))),
        }
    }
    if let Some(failure) = failure {
        return Box::new(once(failure));
    }

    let words = restore_brackets(&words);
    let (mut annotations, offsets) = (Annotations::default(), OffsetMap::words(&words));
    let (tags, mut at) = (Vec::from_iter(tags.iter().map(|cell| tag(cell).flatten())), 0);
    let goes_on = |tag: &Option<Tag>, next: &Option<Tag>| matches!((tag, next), (Some(tag), Some(next)) if tag.kind == next.kind && !tag.ends && !next.begins);
    for run in tags.chunk_by(goes_on) {
        if let Some(Tag { kind, .. }) = run[0] {
            let found = Argument::at(&offsets, [at, at + run.len()]);
            let entity = found.map(|found| Argument { kind: Some(kind.to_owned()), ..found });
            annotations.add_entity(&start, &format!("at word {}", at + 1), entity);
        }
        at += run.len();
    }
    T::of_text(annotations.of_sentence(words.join(" "), None, &start).tokenised())
}
