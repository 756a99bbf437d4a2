//! TACRED's JSON: words, and spans that include their last word.

use serde::Deserialize;
use serde_json::Value;

use super::json::{Offset, id_of, names_of, parse};
use super::row::{Argument, Origin, Row};
use super::treebank::restore_brackets;
use crate::error::Result;
use crate::text::OffsetMap;

#[derive(Deserialize)]
struct Record {
    id: Option<Value>,
    #[serde(alias = "tokens")]
    token: Vec<String>,
    subj_start: Offset,
    subj_end: Offset,
    subj_type: Option<String>,
    obj_start: Offset,
    obj_end: Offset,
    obj_type: Option<String>,
    relation: Option<Value>,
}

pub(super) fn row(object: &str, origin: &Origin) -> Result<Row> {
    let record: Record = parse(object)?;
    let words = restore_brackets(&record.token);
    let offsets = OffsetMap::words(&words);
    let resolve = |role: &str, Offset(first), Offset(last), kind| {
        let found = Argument::at(&offsets, [first, last.saturating_add(1)]);
        found.map(|found| Argument { kind, ..found }).map_err(|error| error.within(role))
    };
    let head = resolve("subj", record.subj_start, record.subj_end, record.subj_type)?;
    let tail = resolve("obj", record.obj_start, record.obj_end, record.obj_type)?;
    let labels = names_of(record.relation, "relation")?;
    let row = Row::new(words.join(" "), [head, tail], labels, origin)?;
    Ok(row.with_id(id_of(record.id)?))
}
