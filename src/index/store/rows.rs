//! Examples to and from their rows.

use std::sync::LazyLock;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};

use super::bounds::with_value_limit;
use super::schema::{MAX_NUMBER_BYTES, select};
use crate::error::{Result, ensure, error};
use crate::index::change::Change;
use crate::index::example::{Record, checksum, content_hash, hash_of_parts};
use crate::index::features;
use crate::index::limits::{MAX_EXAMPLES, MAX_NAME_BYTES};
use crate::text::{Entity, Instance, MAX_TEXT_BYTES, Span};

const COLUMNS: [(&str, usize); 12] = [
    ("revision", MAX_NUMBER_BYTES),
    ("id", MAX_NAME_BYTES),
    ("label", MAX_NAME_BYTES),
    ("correction", MAX_NUMBER_BYTES),
    ("checksum", MAX_NUMBER_BYTES),
    ("text", MAX_TEXT_BYTES),
    ("head_start", MAX_NUMBER_BYTES),
    ("head_end", MAX_NUMBER_BYTES),
    ("head_type", MAX_NAME_BYTES),
    ("tail_start", MAX_NUMBER_BYTES),
    ("tail_end", MAX_NUMBER_BYTES),
    ("tail_type", MAX_NAME_BYTES),
];

pub(super) fn write(connection: &Connection, changes: &[Change]) -> Result<()> {
    let mut insert =
        connection.prepare_cached("INSERT INTO examples VALUES (?,?,?,?,?,?,?,?,?,?,?,?)")?;
    let mut delete = connection.prepare_cached("DELETE FROM examples WHERE revision = ?")?;
    let mut update = connection.prepare_cached(
        "UPDATE examples SET revision = ?, label = ?, checksum = ? WHERE revision = ?",
    )?;
    let found = |rows: usize| {
        ensure!(rows == 1, Damaged, "the index is damaged: an example is missing");
        Ok(())
    };
    for change in changes {
        match change {
            Change::Put { old, new, instance } => {
                if let Some(old) = old {
                    found(delete.execute([old.revision])?)?;
                }
                let (head, tail) = (instance.head(), instance.tail());
                insert.execute((
                    new.revision,
                    &*new.id,
                    &*new.label,
                    new.correction,
                    new.checksum(),
                    instance.text(),
                    head.span.start as i64,
                    head.span.end as i64,
                    &head.kind,
                    tail.span.start as i64,
                    tail.span.end as i64,
                    &tail.kind,
                ))?;
            }
            Change::Relabel { old, new } => {
                found(update.execute((
                    new.revision,
                    &*new.label,
                    new.checksum(),
                    old.revision,
                ))?)?;
            }
            Change::Delete { old } => found(delete.execute([old.revision])?)?,
        }
    }
    Ok(())
}

/// Visits the examples written after `revision`, oldest first, for as long as `visit` says so. Each
/// is checked against its checksum.
pub(super) fn read_after(
    connection: &Connection,
    revision: i64,
    mut visit: impl FnMut(Record, Instance) -> Result<bool>,
) -> Result<()> {
    scan(connection, &select(&COLUMNS, "examples"), revision, |row| {
        let (record, instance) = read(row)?;
        visit(record, instance)
    })
}

pub(super) fn read_one(
    connection: &Connection,
    revision: i64,
) -> Result<Option<(Record, Instance)>> {
    static QUERY: LazyLock<String> =
        LazyLock::new(|| select(&COLUMNS, "examples WHERE revision = ?"));
    connection.prepare_cached(&QUERY)?.query_and_then([revision], read)?.next().transpose()
}

/// In order.
pub(super) fn revisions(connection: &Connection) -> Result<Vec<i64>> {
    let mut revisions = Vec::new();
    scan(connection, "SELECT revision FROM examples", 0, |row| {
        revisions.push(row.get(0)?);
        Ok(true)
    })?;
    Ok(revisions)
}

/// The sum of the checksums of the rows after `revision`, each checked against its row. It is several
/// times quicker than reading them: it copies nothing, and has SQLite bound all values at once.
pub(super) fn checksum_after(connection: &Connection, revision: i64) -> Result<i64> {
    let mut sum = 0_i64;
    let add = |row: &Row| {
        let checksum = verified_checksum(row);
        sum = sum.wrapping_add(checksum.ok_or_else(|| error!(Damaged, "a row is damaged"))?);
        Ok(true)
    };
    let scan = || scan(connection, "SELECT * FROM examples", revision, add);
    with_value_limit(connection, MAX_TEXT_BYTES as i32, scan).map(|()| sum)
}

fn verified_checksum(row: &Row) -> Option<i64> {
    let number = |column: usize| row.get_ref(column).ok()?.as_i64().ok();
    let text = |column: usize| match row.get_ref(column).ok()? {
        ValueRef::Text(bytes) => Some(bytes),
        ValueRef::Null => Some(&[][..]),
        _ => None,
    };
    let entity = |column: usize| {
        let offset = |column| Some(u32::try_from(number(column)?).ok()? as usize);
        Some((Span { start: offset(column)?, end: offset(column + 1)? }, text(column + 2)?))
    };
    let content = hash_of_parts(text(5)?, [entity(6)?, entity(9)?]);
    let expected = checksum(text(1)?, text(2)?, number(3)? != 0, content, number(0)?);
    number(4).filter(|&stored| stored == expected)
}

/// Pages that lead to one page many times make a small file endless, so revisions must rise.
fn scan(
    connection: &Connection,
    select: &str,
    after: i64,
    mut visit: impl FnMut(&Row) -> Result<bool>,
) -> Result<()> {
    let mut query =
        connection.prepare(&format!("{select} WHERE revision > ? ORDER BY revision"))?;
    let (mut rows, mut last, mut count) = (query.query([after])?, after, 0);
    while let Some(row) = rows.next()? {
        let revision = row.get(0)?;
        ensure!(revision > last, Damaged, "the index is damaged: its rows are out of order");
        (last, count) = (revision, count + 1);
        ensure!(count <= MAX_EXAMPLES, Limit, "the index has over {MAX_EXAMPLES} examples");
        if !visit(row)? {
            break;
        }
    }
    Ok(())
}

fn read(row: &Row) -> Result<(Record, Instance)> {
    let entity = |column: usize| -> Result<_> {
        let [start, end] = [row.get::<_, u32>(column)?, row.get(column + 1)?].map(|at| at as usize);
        Ok(Entity { span: Span { start, end }, kind: row.get(column + 2)? })
    };
    let revision = row.get(0)?;
    let damaged =
        || error!(Damaged, "the index is damaged: example {revision} is not as it was written");
    let instance =
        Instance::new(row.get::<_, String>(5)?, entity(6)?, entity(9)?).map_err(|_| damaged())?;
    let content = content_hash(&instance);
    let record =
        Record { id: row.get(1)?, label: row.get(2)?, correction: row.get(3)?, content, revision };
    let intact = record.checksum() == row.get::<_, i64>(4)? && features::check(&instance).is_ok();
    intact.then_some((record, instance)).ok_or_else(damaged)
}
