//! Tables in files that are not text, such as workbooks. The host program supplies their reader.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::input::{Input, PREVIEW_BYTES, PREVIEW_ROWS, READING_STOPS};
use super::row::Origin;
use super::table::{Header, Record, Records, Table, cell_text};
use crate::error::{Error, Result};

/// One row of a sheet, which is one table of a file that may have several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SheetRow {
    /// What errors call the sheet. A sheet's rows follow one another.
    pub sheet: String,
    /// What errors call the row. Row 0, if there is one, has the names of the columns.
    pub number: usize,
    /// `null` is an empty cell.
    pub cells: Vec<Value>,
}

impl SheetRow {
    /// The row `number` of `sheet`.
    pub fn new(sheet: impl Into<String>, number: usize, cells: Vec<Value>) -> Self {
        Self { sheet: sheet.into(), number, cells }
    }

    fn origin(&self) -> Origin {
        Origin { file: self.sheet.as_str().into(), line: self.number }
    }
}

/// The rows of a file that are not blank. An error is the last item.
pub type SheetRows = Box<dyn Iterator<Item = Result<SheetRow>> + Send>;

/// Opens a path, or gives `None` if it is not of a kind that this reader knows.
pub type SheetReader = fn(&Path) -> Result<Option<SheetRows>>;

static READER: OnceLock<SheetReader> = OnceLock::new();

/// Lets every function that reads a table read more kinds of file. This is how the `relata` command
/// reads Parquet and xlsx, whose parsers the library leaves out. Only the first call has an effect.
///
/// ```
/// use relata::formats::{SheetRow, read_names, set_sheet_reader};
///
/// set_sheet_reader(|path| {
///     if !path.ends_with("staff.ods") {
///         return Ok(None);
///     }
///     let row = |(number, cell): (usize, &str)| Ok(SheetRow::new("staff", number, vec![cell.into()]));
///     Ok(Some(Box::new([(1, "name"), (2, "Ana Lund")].into_iter().map(row))))
/// });
/// assert_eq!(read_names("staff.ods".as_ref())?[0].id, "Ana Lund");
/// # Ok::<(), relata::Error>(())
/// ```
pub fn set_sheet_reader(reader: SheetReader) {
    READER.get_or_init(|| reader);
}

/// Tells a table's layout from its name and its first lines, or says why it is not the table wanted.
pub(super) type FindHeader = fn(&str, &str) -> Result<Header>;

/// The rows of a table in any kind of file.
pub(super) fn open_table(path: &Path, find_header: FindHeader) -> Result<Records> {
    if let Some(sheets) = Sheets::open(path)? {
        return sheets.records(find_header);
    }
    let (input, preview) = Input::open_with_preview(path)?;
    let header = find_header(&input.file, &preview)?;
    Ok(Box::new(Table::new(input, header)?))
}

/// A file's rows, a sheet at a time.
pub(super) struct Sheets {
    rows: Peekable<SheetRows>,
    /// The first rows of the sheet, which were read to find its header.
    ahead: VecDeque<SheetRow>,
    /// The sheet, and the last row that was taken from it.
    origin: Origin,
}

impl Sheets {
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let Some(rows) = READER.get().map(|open| open(path)).transpose()?.flatten() else {
            return Ok(None);
        };
        let origin = Origin { file: path.to_string_lossy().into(), line: 0 };
        let mut sheets = Self { rows: rows.peekable(), ahead: VecDeque::new(), origin };
        sheets.next_sheet();
        match sheets.rows.next_if(|row| row.is_err() && sheets.ahead.len() < 2) {
            Some(Err(error)) => Err(error.within(path.display())),
            _ => Ok(Some(sheets)),
        }
    }

    /// Whether there is another. The rows of the last one must all have been taken.
    fn next_sheet(&mut self) -> bool {
        let Some(Ok(first)) = self.rows.peek() else { return false };
        self.origin = first.origin();
        let mut bytes = 0;
        while self.ahead.len() < PREVIEW_ROWS && bytes < PREVIEW_BYTES as usize {
            let Some(row) = self.read_row() else { break };
            bytes += row.cells.iter().map(|cell| cell.to_string().len()).sum::<usize>();
            self.ahead.push_back(row);
        }
        true
    }

    fn read_row(&mut self) -> Option<SheetRow> {
        self.rows.next_if(|row| row.as_ref().is_ok_and(|row| row.sheet == *self.origin.file))?.ok()
    }

    fn next_row(&mut self) -> Option<SheetRow> {
        let row = self.ahead.pop_front().or_else(|| self.read_row())?;
        self.origin.line = row.number;
        Some(row)
    }

    /// Why the rows ended, if the file had more.
    fn failure(&mut self) -> Option<(Origin, Error)> {
        let error = self.rows.next()?.err()?;
        let origin = Origin { line: self.origin.line + 1, ..self.origin.clone() };
        Some((origin, error.advising(READING_STOPS)))
    }

    /// The start of the sheet as TSV, so that its header is found just as in a text file.
    pub fn preview(&self) -> String {
        let cell =
            |cell: &Value| cell_text(cell).unwrap_or_default().replace(['\t', '\r', '\n'], " ");
        let line = |row: &SheetRow| Vec::from_iter(row.cells.iter().map(cell)).join("\t") + "\n";
        self.ahead.iter().map(line).collect()
    }

    /// Whether its first rows have lists or structs in their cells.
    pub fn is_nested(&self) -> bool {
        self.ahead.iter().flat_map(|row| &row.cells).any(|cell| cell_text(cell).is_none())
    }

    /// Moves to the first row of the sheet's table, or else past the whole sheet.
    fn take_header(&mut self, find_header: FindHeader) -> Result<Arc<Header>> {
        let header = find_header(&self.origin.file, &self.preview()).and_then(|header| {
            let widths = self.ahead.iter().map(|row| row.cells.len());
            header.check_width(widths.max()).map_err(|error| error.within(&self.origin.file))?;
            Ok(header)
        });
        match &header {
            Ok(header) => {
                let has_names = self.ahead.front().is_some_and(|row| row.number == 0);
                self.ahead.drain(..header.line.max(has_names.into()));
            }
            Err(_) => while self.next_row().is_some() {},
        }
        header.map(Arc::new)
    }

    /// The rows of every sheet that has the header. It is an error if none has.
    pub fn records(mut self, find_header: FindHeader) -> Result<Records> {
        let warn = |refusal: &Error| log::warn!("{refusal}; this sheet is not read");
        let mut refusals = Vec::new();
        let mut header = loop {
            match self.take_header(find_header) {
                Ok(header) => break Some(header),
                Err(refusal) => refusals.push(refusal),
            }
            if !self.next_sheet() {
                let failure = self.failure().map(|(origin, error)| error.within(origin));
                return Err(failure.unwrap_or_else(|| refusals.swap_remove(0)));
            }
        };
        refusals.iter().for_each(warn);
        Ok(Box::new(std::iter::from_fn(move || {
            loop {
                if let Some((row, header)) = self.next_row().zip(header.as_ref()) {
                    let Some(record) = Record::of_cells(row.cells, header) else { continue };
                    return Some((self.origin.clone(), record));
                }
                if !self.next_sheet() {
                    return self.failure().map(|(origin, error)| (origin, Err(error)));
                }
                header = self.take_header(find_header).inspect_err(warn).ok();
            }
        })))
    }

    /// Each row as a JSON object, whose fields are the columns.
    pub fn objects(mut self) -> impl Iterator<Item = (Origin, Result<String>)> + Send {
        let mut names = Vec::new();
        std::iter::from_fn(move || {
            loop {
                match self.next_row() {
                    Some(SheetRow { number: 0, cells, .. }) => names = cells,
                    Some(SheetRow { cells, .. }) => {
                        let names = names.iter().map(|name| cell_text(name).unwrap_or_default());
                        // A column that a row has no use for is null, where JSON would leave it out.
                        let fields = names.zip(cells).filter(|(_, cell)| !cell.is_null());
                        let object = Value::from(Map::from_iter(fields)).to_string();
                        return Some((self.origin.clone(), Ok(object)));
                    }
                    None if self.next_sheet() => {}
                    None => return self.failure().map(|(origin, error)| (origin, Err(error))),
                }
            }
        })
    }
}
