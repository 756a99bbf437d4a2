//! A table of relations that are described in words.

use std::path::Path;

use super::sheets::open_table;
use super::table::{Column, Header, RELATION, Record};
use crate::error::{Result, ensure, error};
use crate::text::Description;

const DESCRIPTION: Column = &["description", "template", "hypothesis", "sentence"];
const HEAD_TYPE: Column = &["head_type", "subject_type", "subj_type"];
const TAIL_TYPE: Column = &["tail_type", "object_type", "obj_type"];
const SYMMETRIC: Column = &["symmetric", "symmetrical"];

/// Reads a table with the columns `relation` and `description`, and optionally `head_type`,
/// `tail_type` and `symmetric`.
///
/// Fails on the first bad row, with its file and line.
///
/// ```
/// let descriptions = relata::formats::read_descriptions("examples/sample/relations.csv".as_ref())?;
/// assert!(descriptions.iter().all(|one| one.text.contains("{head}")));
/// # Ok::<(), relata::Error>(())
/// ```
pub fn read_descriptions(path: &Path) -> Result<Vec<Description>> {
    let rows = open_table(path, header)?.map(|(origin, record)| {
        record.and_then(|record| description(&record)).map_err(|error| error.within(origin))
    });
    let descriptions: Vec<_> = rows.collect::<Result<_>>()?;
    ensure!(!descriptions.is_empty(), InvalidInput, "{}: the table has no rows", path.display());
    Ok(descriptions)
}

fn header(file: &str, preview: &str) -> Result<Header> {
    Header::find(file, preview, &[RELATION, DESCRIPTION]).ok_or_else(|| {
        error!(
            InvalidInput,
            "{file}: found no header with the columns `relation` and `description`"
        )
    })
}

fn description(record: &Record) -> Result<Description> {
    let mut description =
        Description::new(record.required(RELATION)?, record.required(DESCRIPTION)?);
    description.head_type = record.known(HEAD_TYPE)?.map(String::from);
    description.tail_type = record.known(TAIL_TYPE)?.map(String::from);
    description.symmetric = match record.known(SYMMETRIC)?.map(str::to_lowercase).as_deref() {
        None | Some("no" | "n" | "false" | "0") => false,
        Some("yes" | "y" | "true" | "1" | "x") => true,
        Some(other) => {
            return Err(error!(InvalidInput, "`symmetric` is {other:?}; write yes or no"));
        }
    };
    description.template()?;
    Ok(description)
}
