//! TACRED's JSON: words, and spans that include their last word.

use serde::Deserialize;
use serde_json::Value;

use super::json::{name_of, names_of, parse};
use super::row::Argument;
use super::{Origin, Row};
use crate::error::Result;
use crate::text::OffsetMap;

#[derive(Deserialize)]
struct Record {
    id: Option<Value>,
    #[serde(alias = "tokens")]
    token: Vec<String>,
    subj_start: usize,
    subj_end: usize,
    subj_type: Option<String>,
    obj_start: usize,
    obj_end: usize,
    obj_type: Option<String>,
    relation: Option<Value>,
}

pub(super) fn row(object: &str, origin: &Origin) -> Result<Row> {
    let record: Record = parse(object)?;
    let offsets = OffsetMap::words(&record.token);
    let resolve = |role: &str, first, last: usize, kind| {
        let found = Argument::at(&offsets, [first, last.saturating_add(1)]);
        found.map(|found| Argument { kind, ..found }).map_err(|error| error.within(role))
    };
    let head = resolve("subj", record.subj_start, record.subj_end, record.subj_type)?;
    let tail = resolve("obj", record.obj_start, record.obj_end, record.obj_type)?;
    let labels = names_of(record.relation, "relation")?;
    let row = Row::new(record.token.join(" "), [head, tail], labels, origin)?;
    Ok(row.with_id(name_of(record.id, "id")?))
}
