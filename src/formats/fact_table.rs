//! Facts as CSV, in a form that `spreadsheet` reads back exactly.

use std::io::{self, Write};

use super::missing::is_missing;
use super::table::Record;
use crate::text::{Fact, FactEntity, Location};

const HEADER: &str = "head,relation,tail,score,head_type,tail_type,engine,document,start,end,\
    sentence,head_id,head_text,head_start,head_end,tail_id,tail_text,tail_start,tail_end";

/// Whether the row is from a table of facts, even one that has lost some of its columns.
pub(super) fn wrote(record: &Record) -> bool {
    let has_all = |names: [&'static [&'static str]; 3]| names.iter().all(|name| record.has(name));
    has_all([&["engine"], &["document"], &["sentence"]])
        || has_all([&["head_text"], &["tail_text"], &["sentence"]])
}

pub(super) fn write_header(out: &mut impl Write, is_marked: bool) -> io::Result<()> {
    writeln!(out, "{HEADER}{}", if is_marked { ",known" } else { "" })
}

pub(super) fn write(out: &mut impl Write, fact: &Fact) -> io::Result<()> {
    let strongest = &fact.support[0];
    let sentence = &strongest.sentence;
    let kind = |entity: &FactEntity| guard_value(entity.kind.as_deref().unwrap_or_default());
    let mention = |entity: &FactEntity, place: &Location| {
        let words = &strongest.text[place.bytes.start - sentence.bytes.start..];
        let [start, end] = [place.code_points.start, place.code_points.end]
            .map(|at| (at - sentence.code_points.start).to_string());
        [guard_value(&entity.id), guard(&words[..place.bytes.range().len()]), start, end]
    };
    let cells = [
        guard(&fact.head.id),
        guard(&fact.relation),
        guard(&fact.tail.id),
        fact.score.to_string(),
        kind(&fact.head),
        kind(&fact.tail),
        fact.engine.to_string(),
        guard(&strongest.document.name),
        sentence.code_points.start.to_string(),
        sentence.code_points.end.to_string(),
        guard(&strongest.text),
    ];
    let mentions = [mention(&fact.head, &strongest.head), mention(&fact.tail, &strongest.tail)];
    let mut row = csv::Writer::from_writer(Vec::new());
    let known = fact.known.map(|known| known.to_string());
    row.write_record(cells.iter().chain(mentions.iter().flatten()).chain(&known))?;
    out.write_all(&row.into_inner().map_err(|cause| cause.into_error())?)
}

/// Puts a `'` before a cell that a spreadsheet would run as a formula, or a reader would trim. So
/// that [`unguard`] is exact, a cell that looks guarded already gets one more.
pub(super) fn guard(cell: &str) -> String {
    let needed = is_risky(cell) || unguard(cell) != cell;
    if needed { format!("'{cell}") } else { cell.to_owned() }
}

/// For a column in which a bare `NA` is a missing value.
pub(super) fn guard_value(cell: &str) -> String {
    if is_missing(cell) { format!("'{cell}") } else { guard(cell) }
}

pub(super) fn unguard(cell: &str) -> &str {
    let bare = cell.trim_start_matches('\'');
    cell.strip_prefix('\'').filter(|_| is_risky(bare) || is_missing(bare)).unwrap_or(cell)
}

fn is_risky(cell: &str) -> bool {
    cell.starts_with(['=', '+', '-', '@']) || cell.starts_with(char::is_whitespace)
}
