//! A knowledge base as a table of facts, or as N-Triples.

use std::path::Path;

use super::graph::{Graph, Triple};
use super::input::Input;
use super::ntriples;
use super::sheets::Sheets;
use super::table::{Column, HEAD, Header, RELATION, Record, Records, TAIL, Table};
use crate::error::{Result, ensure};

const COLUMNS: [Column; 3] = [HEAD, RELATION, TAIL];

/// Reads the facts of N-Triples, a CSV or a TSV. A header may put `head` (or `subject`), `relation` (`predicate`)
/// and `tail` (`object`) in any order; without one they come in that order.
///
/// Fails on the first bad row, with its file and line.
pub fn read_triples(path: &Path) -> Result<Vec<Triple>> {
    Ok(read_graph(path)?.triples)
}

pub(crate) fn read_graph(path: &Path) -> Result<Graph> {
    if let Some(sheets) = Sheets::open(path)? {
        return from_table(sheets.records(header)?);
    }
    let (input, preview) = Input::open_with_preview(path)?;
    if ntriples::is_rdf(&input.file, &preview) {
        return ntriples::read(input);
    }
    let header = header(&input.file, &preview)?;
    from_table(Box::new(Table::new(input, header)?))
}

fn from_table(table: Records) -> Result<Graph> {
    let triples = table.map(|(origin, record)| {
        record.and_then(|record| triple(&record)).map_err(|error| error.within(origin))
    });
    Ok(Graph { triples: triples.collect::<Result<_>>()?, ..Graph::default() })
}

fn header(file: &str, preview: &str) -> Result<Header> {
    if let Some(header) = Header::find(file, preview, &COLUMNS) {
        return Ok(header);
    }
    // Otherwise a header that is only partly understood would be read as a fact.
    let first_line = preview.trim_start().lines().next().unwrap_or_default();
    let has = |columns: &[Column]| Header::find(file, first_line, columns).is_some();
    ensure!(
        !has(&[&["relation", "predicate"]]) && !has(&[HEAD, TAIL]),
        InvalidInput,
        "{file}: the header needs the columns `head`, `relation` and `tail`"
    );
    Ok(Header::assume(file, preview, &COLUMNS))
}

fn triple(record: &Record) -> Result<Triple> {
    let [head, relation, tail] = COLUMNS.map(|column| record.required(column).map(str::to_owned));
    Ok(Triple { head: head?, relation: relation?, tail: tail? })
}
