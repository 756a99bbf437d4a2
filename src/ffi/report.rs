//! What a call that reads a corpus has to say: its figures, and its bad rows.

use serde::Serialize;
use serde_json::Value;

use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::{RelataText, TextList};
use super::pointers::{Growable, borrow, free, handle, lend};
use crate::error::{Error, ErrorKind, Result};

/// The most bad rows whose messages are kept.
const MESSAGES: usize = 20;

/// The outcome of training, evaluation, fitting or indexing.
pub struct RelataReport {
    json: String,
    /// Their names point into `_names`.
    figures: Vec<RelataFigure>,
    _names: TextList,
    bad_rows: usize,
    messages: TextList,
}

/// One number of a report.
#[repr(C)]
pub struct RelataFigure {
    /// Its key in the report's JSON. Those of nested objects are joined by dots: "accepted.precision".
    pub name: RelataText,
    /// A count, or a score such as an F1, which is a percentage.
    pub value: f64,
}

/// The contents of a `RelataReport`. They live as long as it does.
#[repr(C)]
pub struct RelataReportView {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// The whole report, as one JSON object.
    pub json: RelataText,
    /// The number of figures.
    pub figure_count: usize,
    /// Each number of the JSON that is not inside an array.
    pub figures: *const RelataFigure,
    /// How many bad rows were left out.
    pub bad_row_count: usize,
    /// The number of messages, at most 20.
    pub message_count: usize,
    /// Where each of the first bad rows is, and what is wrong with it.
    pub messages: *const RelataText,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataReportView {}

/// Gathers the bad rows of one call.
#[derive(Default)]
pub(super) struct BadRows {
    count: usize,
    messages: Vec<String>,
}

impl BadRows {
    pub fn add(&mut self, error: Error) {
        self.count += 1;
        if self.messages.len() < MESSAGES {
            self.messages.push(error.to_string());
        }
    }

    pub fn keep<T>(&mut self, row: Result<T>) -> Option<T> {
        row.map_err(|error| self.add(error)).ok()
    }

    /// A failed call gives no report, so if the data is to blame, its error names a bad row.
    pub fn report(self, outcome: Result<impl Serialize>) -> Result<*mut RelataReport> {
        let json = serde_json::json!(outcome.map_err(|error| match self.messages.first() {
            Some(first) if error.kind() == ErrorKind::InvalidInput => {
                error.advising(format_args!("the first bad row is {first}"))
            }
            _ => error,
        })?);
        let (names, values): (Vec<_>, Vec<_>) = numbers(&json).into_iter().unzip();
        let names = TextList::from(names);
        let figure = |(&name, value)| RelataFigure { name, value };
        Ok(handle(RelataReport {
            json: json.to_string(),
            figures: names.texts().iter().zip(values).map(figure).collect(),
            _names: names,
            bad_rows: self.count,
            messages: self.messages.into(),
        }))
    }
}

fn numbers(object: &Value) -> Vec<(String, f64)> {
    let mut found = Vec::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        found.extend(value.as_f64().map(|number| (key.clone(), number)));
        found.extend(numbers(value).into_iter().map(|(name, one)| (format!("{key}.{name}"), one)));
    }
    found
}

/// Lends the contents of `report`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_report_view(
    report: *const RelataReport,
    out: *mut RelataReportView,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let RelataReport { json, figures, bad_rows, messages, .. } = borrow(report, "report")?;
            RelataReportView {
                size: 0,
                json: RelataText::of(json),
                figure_count: figures.len(),
                figures: lend(figures),
                bad_row_count: *bad_rows,
                message_count: messages.texts().len(),
                messages: lend(messages.texts()),
            }
            .write(out)
        })
    }
}

/// Frees a report, and all that was lent from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_report_free(report: *mut RelataReport) {
    // SAFETY: the header's contract.
    unsafe { free(report) }
}
