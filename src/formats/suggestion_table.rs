//! Suggestions as CSV for a spreadsheet, and what a person's answers in it mean.

use std::io::{self, Write};

use super::fact_table::{guard, guard_value};
use super::marked_pair::{MarkedEntity, MarkedPair};
use super::table::{Column, Record};
use crate::error::{Result, ensure, error};
use crate::text::{Instance, Suggestion};

pub(super) const GUESS: Column = &["guess"];

/// Without a byte order mark, Excel does not read the file as UTF-8.
const HEADER: &str = "\u{feff}rank,head,guess,tail,relation,marked,score,document,sentence,\
    head_id,head_type,head_start,head_end,tail_id,tail_type,tail_start,tail_end";

/// Answers that confirm the guess, that reject it without saying what holds, and that pass.
const CONFIRMING: [&str; 3] = ["ok", "y", "yes"];
const REJECTING: [&str; 4] = ["n", "no", "x", "wrong"];
const PASSING: [&str; 2] = ["?", "skip"];

/// Whether the row is from a table of suggestions, even one that has lost some of its columns.
pub(super) fn wrote(record: &Record) -> bool {
    record.has(GUESS) && record.has(&["sentence"])
}

pub(super) fn write(out: &mut impl Write, suggestions: &[Suggestion]) -> io::Result<()> {
    writeln!(out, "{HEADER}")?;
    let mut table = csv::Writer::from_writer(out);
    for (rank, Suggestion { instance, ids, document, guess, score }) in (1_usize..).zip(suggestions)
    {
        let MarkedPair { text, head, tail } = MarkedPair::of(instance);
        let cells = [
            rank.to_string(),
            guard(head.name),
            guard(guess.as_deref().unwrap_or_default()),
            guard(tail.name),
            String::new(),
            guard(&marked(instance)),
            guess.as_ref().map_or_else(String::new, |_| format!("{score:.2}")),
            guard(document),
            guard(text),
        ];
        let entities = [entity_cells(&head, &ids[0]), entity_cells(&tail, &ids[1])];
        table.write_record(cells.iter().chain(entities.iter().flatten()))?;
    }
    table.flush()
}

fn entity_cells(MarkedEntity { name, pos, kind }: &MarkedEntity, id: &str) -> [String; 4] {
    let id = if id == *name { "" } else { id };
    let [start, end] = pos.map(|at| at.to_string());
    [guard_value(id), guard_value(kind.unwrap_or_default()), start, end]
}

/// The text on one line, with the head in `[ ]` and the tail in `{ }`.
fn marked(instance: &Instance) -> String {
    let (text, head, tail) = (instance.text(), instance.head().span, instance.tail().span);
    let mut marks = [(head.end, ']'), (tail.end, '}'), (head.start, '['), (tail.start, '{')];
    marks.sort_by_key(|&(at, _)| at);
    let (mut marked, mut done) = (String::new(), 0);
    for (at, mark) in marks {
        marked.push_str(&text[done..at]);
        marked.push(mark);
        done = at;
    }
    marked.push_str(&text[done..]);
    Vec::from_iter(marked.split_whitespace()).join(" ")
}

/// The label that an `answer` to the `guess` stands for, if any.
pub(super) fn label<'a>(
    answer: Option<&'a str>,
    guess: Option<&'a str>,
) -> Result<Option<&'a str>> {
    let is_among =
        |words: &[&str], cell: &str| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    let Some(answer) = answer.filter(|answer| !is_among(&PASSING, answer)) else { return Ok(None) };
    // Some corpora have the two labels "yes" and "no".
    if guess.is_some_and(|guess| is_among(&CONFIRMING, guess) || is_among(&REJECTING, guess)) {
        return Ok(if answer.eq_ignore_ascii_case("ok") { guess } else { Some(answer) });
    }
    ensure!(
        !is_among(&REJECTING, answer),
        InvalidInput,
        "{answer:?} does not say what holds; write the right relation, or NA if there is none"
    );
    if !is_among(&CONFIRMING, answer) {
        return Ok(Some(answer));
    }
    let no_guess = || {
        error!(
            InvalidInput,
            "{answer:?} confirms a guess, but the row has none; write the relation"
        )
    };
    guess.ok_or_else(no_guess).map(Some)
}
