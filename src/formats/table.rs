//! CSV and TSV as spreadsheets save them: any usual separator, and a title above the header.

use std::io::{BufRead, BufReader, Read, Take};
use std::path::Path;
use std::sync::Arc;

use csv::{ByteRecord, ReaderBuilder, Terminator};
use serde_json::Value;

use super::input::{Input, MAX_LINE_BYTES, READING_STOPS, first_lines, has_ending, utf8};
use super::json::names_of;
use super::missing::is_missing;
use super::row::Origin;
use crate::error::{Error, ErrorKind, Result, ensure, error};

/// The headings that a column may have, the usual one first.
pub(super) type Column = &'static [&'static str];

pub(super) const HEAD: Column = &["head", "subject", "subj", "head_name", "entity1", "e1"];
pub(super) const TAIL: Column = &["tail", "object", "obj", "tail_name", "entity2", "e2"];
pub(super) const RELATION: Column =
    &["relation", "predicate", "relationship", "relation_type", "rel", "property", "label"];

/// Follows every table. It ends the last row as the others end, and is otherwise a blank row,
/// unless a quote that was never closed takes it in. The crate has no error for that.
const PADDING: &[u8] = b"\n\x0c\n";

/// How a table is laid out.
pub(super) struct Header {
    separator: u8,
    /// As [`plain`] gives them.
    headings: Vec<String>,
    /// The rows begin after this line. It is 0 if the table has no header.
    pub line: usize,
}

impl Header {
    /// The first line of `preview` that has all the `required` columns.
    pub fn find(file: &str, preview: &str, required: &[Column]) -> Option<Self> {
        // Splitting a line costs far more than looking for the headings in it.
        let may_be_header = |(_, text): &(_, &str)| {
            let letters = plain(text);
            required.iter().all(|column| column.iter().any(|name| letters.contains(&plain(name))))
        };
        first_lines(preview).filter(may_be_header).find_map(|(line, text)| {
            separators(file).into_iter().find_map(|separator| {
                let headings = split(text, separator).iter().map(|cell| plain(cell)).collect();
                let header = Self { separator, headings, line };
                required.iter().all(|column| header.position(column).is_some()).then_some(header)
            })
        })
    }

    /// The layout of a table that has no header and is known to hold `columns`.
    pub fn assume(file: &str, preview: &str, columns: &[Column]) -> Self {
        let fitting = |&separator: &u8| {
            let fits = |(_, text): &(_, &str)| {
                text.contains(char::from(separator))
                    && split(text, separator).len() == columns.len()
            };
            first_lines(preview).filter(fits).count()
        };
        // Of equals, `max_by_key` takes the last.
        let separator = separators(file).into_iter().rev().max_by_key(fitting).unwrap_or(b',');
        let headings = columns.iter().map(|column| plain(column[0])).collect();
        Self { separator, headings, line: 0 }
    }

    /// The layout of a table that has no header, if `columns` knows one by the cells of `row`.
    pub fn infer(
        file: &str,
        row: &str,
        columns: impl Fn(&[String]) -> Option<Vec<Column>>,
    ) -> Option<Self> {
        // Elsewhere a comma or a semicolon is more likely to be part of a sentence.
        let is_possible = |&separator: &u8| separator == b'\t' || has_ending(file, "csv");
        let layouts = separators(file).into_iter().filter(is_possible).filter_map(|separator| {
            let columns = columns(&split(row, separator))?;
            let headings = columns.iter().map(|column| plain(column[0])).collect();
            Some(Self { separator, headings, line: 0 })
        });
        layouts.rev().max_by_key(|header| header.headings.len())
    }

    /// Refuses a sheet that has no header, and whose widest row is too narrow for the columns.
    pub fn check_width(&self, widest: Option<usize>) -> Result<()> {
        ensure!(
            self.line > 0 || widest.is_none_or(|widest| widest >= self.headings.len()),
            InvalidInput,
            "found no header with the columns `{}`",
            self.headings.join("`, `")
        );
        Ok(())
    }

    fn position(&self, column: Column) -> Option<usize> {
        column.iter().find_map(|name| self.headings.iter().position(|own| is_plain(own, name)))
    }

    /// Files joined with `cat` repeat their header.
    fn is_repeated_in(&self, cells: &[String]) -> bool {
        self.line > 0
            && cells.len() == self.headings.len()
            && self.headings.iter().zip(cells).all(|(heading, cell)| is_plain(heading, cell))
    }
}

/// The likeliest first.
fn separators(file: &str) -> [u8; 4] {
    if has_ending(file, "csv") { *b",;\t|" } else { *b"\t,;|" }
}

/// A heading without its letter case, spaces and punctuation: `Head ID` is `head_id`.
fn plain(heading: &str) -> String {
    letters(heading).collect()
}

fn is_plain(plain: &str, heading: &str) -> bool {
    plain.chars().eq(letters(heading))
}

fn letters(heading: &str) -> impl Iterator<Item = char> {
    heading.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
}

fn reader<R: Read>(bytes: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        // With CRLF as a terminator too, the crate's line numbers lag.
        .terminator(Terminator::Any(b'\n'))
        // Most TSV is written without quoting, where a cell may well begin with a quote.
        .quoting(separator != b'\t')
        .from_reader(bytes)
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let record = reader(line.as_bytes(), separator).byte_records().flatten().next();
    record.and_then(|record| cells(&record, separator).ok()).unwrap_or_default()
}

/// A record's cells, without the blank ones at its end.
fn cells(record: &ByteRecord, separator: u8) -> Result<Vec<String>> {
    let cell = |bytes: &[u8]| {
        let cell = utf8(bytes.strip_suffix(b"\r").unwrap_or(bytes).to_vec())?;
        // The crate leaves the quotes on in TSV, and after the space of `a, "b"`.
        let still_quoted = separator == b'\t' || cell.starts_with(' ');
        Ok(if still_quoted { unquote(&cell).unwrap_or(cell) } else { cell })
    };
    let mut cells: Vec<_> = record.iter().map(cell).collect::<Result<_>>()?;
    while cells.pop_if(|cell| cell.trim().is_empty()).is_some() {}
    Ok(cells)
}

/// The content of a cell that is quoted from end to end, as a spreadsheet would quote it.
pub(super) fn unquote(cell: &str) -> Option<String> {
    let inner = cell.trim().strip_prefix('"')?.strip_suffix('"')?;
    (!inner.replace("\"\"", "").contains('"')).then(|| inner.replace("\"\"", "\""))
}

/// The rows of a table, each with its place.
pub(super) type Records = Box<dyn Iterator<Item = (Origin, Result<Record>)> + Send>;

/// Yields every row under the header that is not blank. A bad row is an error in its place; a
/// failed read is the last item.
pub(super) struct Table {
    reader: csv::Reader<Take<Box<dyn Read + Send>>>,
    header: Arc<Header>,
    file: Arc<str>,
    ended: bool,
}

impl Table {
    pub fn new(Input { file, bytes }: Input, header: Header) -> Result<Self> {
        let mut bytes = BufReader::new(bytes.chain(PADDING));
        // A title is skipped as lines, not as cells: it need not balance its quotes.
        for _ in 0..header.line {
            bytes.skip_until(b'\n').map_err(|cause| Error::io(Path::new(&*file), cause))?;
        }
        let bytes: Box<dyn Read + Send> = Box::new(bytes);
        let reader = reader(bytes.take(MAX_LINE_BYTES as u64), header.separator);
        Ok(Self { reader, header: Arc::new(header), file, ended: false })
    }

    fn read_record(&mut self) -> Option<(Origin, Result<Vec<String>>)> {
        if self.ended {
            return None;
        }
        let (mut record, earliest) = (ByteRecord::new(), self.reader.position().line() as usize);
        self.reader.get_mut().set_limit(MAX_LINE_BYTES as u64);
        let cells = match self.reader.read_byte_record(&mut record) {
            Ok(_) if self.reader.get_ref().limit() == 0 => {
                self.ended = true;
                Err(error!(Limit, "a row is longer than {MAX_LINE_BYTES} bytes; {READING_STOPS}"))
            }
            Ok(false) => return None,
            Ok(true) if record.iter().next_back().is_some_and(|cell| cell.ends_with(PADDING)) => {
                Err(error!(
                    InvalidInput,
                    "a quote is left open, so the row runs to the end of the file; {READING_STOPS}"
                ))
            }
            Ok(true) => cells(&record, self.header.separator),
            Err(cause) => Err(Error::caused_by(ErrorKind::Io, cause)),
        };
        // Counted back from the record's end, since its own position is before any blank lines.
        let breaks = 1 + record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        let line = (self.reader.position().line() as usize).saturating_sub(breaks).max(earliest);
        Some((Origin { file: Arc::clone(&self.file), line: self.header.line + line }, cells))
    }

    fn record(&self, cells: Vec<String>) -> Result<Record> {
        let (found, expected) = (cells.len(), self.header.headings.len());
        if found > expected {
            let advice = match char::from(self.header.separator) {
                '\t' => "no cell may hold a tab".to_owned(),
                separator => format!("a cell with {separator:?} in it needs quotes"),
            };
            let counts = format!("the row has {found} cells, and the table {expected} columns");
            return Err(error!(InvalidInput, "{counts}; {advice}"));
        }
        Ok(Record { cells, nested: Vec::new(), header: Arc::clone(&self.header) })
    }
}

impl Iterator for Table {
    type Item = (Origin, Result<Record>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (origin, cells) = self.read_record()?;
            if !cells.as_ref().is_ok_and(|own| own.is_empty() || self.header.is_repeated_in(own)) {
                return Some((origin, cells.and_then(|cells| self.record(cells))));
            }
        }
    }
}

/// A cell of a sheet as CSV would have it, unless it holds a list or a struct.
pub(super) fn cell_text(cell: &Value) -> Option<String> {
    match cell {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(cell.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

/// One row of a table.
pub(super) struct Record {
    cells: Vec<String>,
    /// The lists and structs of a sheet, by position. They are empty in `cells`.
    nested: Vec<(usize, Value)>,
    header: Arc<Header>,
}

impl Record {
    /// A row of a sheet, unless it is blank or repeats the header. Notes beside a table that has a
    /// header are no part of it.
    pub fn of_cells(mut values: Vec<Value>, header: &Arc<Header>) -> Option<Result<Self>> {
        let (found, expected) = (values.len(), header.headings.len());
        if header.line == 0 && found > expected {
            let counts = format!("the row has {found} cells, and the table {expected} columns");
            return Some(Err(error!(InvalidInput, "{counts}")));
        }
        values.truncate(expected);
        let (mut cells, mut nested) = (Vec::new(), Vec::new());
        for (position, value) in values.into_iter().enumerate() {
            let text = cell_text(&value);
            nested.extend(text.is_none().then_some((position, value)));
            cells.push(text.unwrap_or_default());
        }
        let is_blank = nested.is_empty() && cells.iter().all(|cell| cell.trim().is_empty());
        let is_row = !is_blank && !header.is_repeated_in(&cells);
        is_row.then(|| Ok(Self { cells, nested, header: Arc::clone(header) }))
    }

    /// The list or the struct that a cell holds.
    pub fn nested(&self, column: Column) -> Option<&Value> {
        let position = self.nested.first().and_then(|_| self.header.position(column))?;
        self.nested.iter().find(|(at, _)| *at == position).map(|(_, value)| value)
    }

    /// The items of a cell that holds a list.
    pub fn list(&self, column: Column) -> Result<Option<Vec<String>>> {
        self.nested(column).map(|list| names_of(Some(list.clone()), column[0])).transpose()
    }

    /// As [`raw`](Self::raw), but an error if the cell holds a list or a struct.
    pub fn text(&self, column: Column) -> Result<&str> {
        let name = column[0];
        ensure!(self.nested(column).is_none(), InvalidInput, "`{name}` holds a list or a struct");
        Ok(self.raw(column))
    }

    pub fn has(&self, column: Column) -> bool {
        self.header.position(column).is_some()
    }

    /// A cell as it stands; empty if the table has no such column.
    pub fn raw(&self, column: Column) -> &str {
        self.header.position(column).and_then(|at| self.cells.get(at)).map_or("", String::as_str)
    }

    /// A cell of one line, trimmed, unless it is blank.
    pub fn optional(&self, column: Column) -> Result<Option<&str>> {
        let cell = self.text(column)?.trim();
        ensure!(
            !cell.contains('\n'),
            InvalidInput,
            "`{}` runs over several lines; is a quote left open?",
            column[0]
        );
        Ok(Some(cell).filter(|cell| !cell.is_empty()))
    }

    /// As [`optional`](Self::optional), for a column in which `NA` and the like mean "not known".
    pub fn known(&self, column: Column) -> Result<Option<&str>> {
        Ok(self.optional(column)?.filter(|cell| !is_missing(cell)))
    }

    pub fn required(&self, column: Column) -> Result<&str> {
        self.optional(column)?.ok_or_else(|| error!(InvalidInput, "the row has no `{}`", column[0]))
    }
}
