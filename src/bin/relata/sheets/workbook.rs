//! The rows of an xlsx workbook.

use std::mem::take;
use std::path::Path;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use relata::formats::SheetRow;
use serde_json::Value;

use super::source::mixes_splits;
use crate::outcome::Outcome;

/// Excel's own limit.
const MAX_COLUMNS: usize = 16_384;

/// Gives `print` the rows of the `chosen` sheet, or else of all that are not hidden.
pub fn read(
    file: &Path,
    chosen: Option<&str>,
    print: &mut dyn FnMut(SheetRow) -> Outcome,
) -> Outcome {
    let damaged = |cause: XlsxError| format!("not an xlsx workbook, or a damaged one ({cause})");
    let mut workbook: Xlsx<_> = calamine::open_workbook(file).map_err(damaged)?;
    let sheets = sheet_names(workbook.sheets_metadata(), chosen)?;
    for sheet in &sheets {
        let name = match chosen.is_some() || sheets.len() > 1 {
            true => format!("{}#{sheet}", file.display()),
            false => file.display().to_string(),
        };
        let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        let (mut number, mut row) = (1, Vec::new());
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let (line, column) = cell.get_position();
            let (line, column) = (line as usize + 1, column as usize);
            if line != number {
                print(SheetRow::new(&name, number, take(&mut row)))?;
                number = line;
            }
            if column >= MAX_COLUMNS {
                return Err(format!("a row has over {MAX_COLUMNS} columns").into());
            }
            // A cell that has only a style may be far from the table.
            if let Some(text) = text(cell.get_value()) {
                row.resize(row.len().max(column + 1), Value::Null);
                row[column] = text.into();
            }
        }
        print(SheetRow::new(&name, number, row))?;
    }
    Ok(())
}

fn sheet_names(sheets: &[calamine::Sheet], chosen: Option<&str>) -> Outcome<Vec<String>> {
    let tables = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let is_meant = |sheet: &&calamine::Sheet| match chosen {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    };
    let names = Vec::from_iter(tables.clone().filter(is_meant).map(|sheet| sheet.name.clone()));
    let all = Vec::from_iter(tables.map(|sheet| &sheet.name));
    if all.is_empty() {
        return Err("not an xlsx workbook, or one without sheets".into());
    }
    if names.is_empty() {
        return Err(format!("the workbook has no such sheet; it has {all:?}").into());
    }
    if mixes_splits(names.iter().map(String::as_str)) {
        let advice = "choose one by adding `#` and its name to the file's";
        return Err(format!("it has both training and test sheets, {names:?}; {advice}").into());
    }
    Ok(names)
}

/// A formula has the value that was saved with it.
fn text(cell: &DataRef) -> Option<String> {
    Some(match cell {
        DataRef::Empty => return None,
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTimeIso(text) => text.trim_end_matches("T00:00:00").replace('T', " "),
        DataRef::DateTime(time) => date_and_time(time),
        DataRef::Bool(is_true) => is_true.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
    })
}

/// `2024-03-01`, `09:30:00`, or both.
fn date_and_time(time: &ExcelDateTime) -> String {
    if time.is_duration() || time.as_f64() < 1.0 {
        let seconds = (time.as_f64() * 86_400.0).round() as u64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let text = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
    text.trim_end_matches(" 00:00:00").to_owned()
}
