//! The tables, and the one row that describes the whole file.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use xxhash_rust::xxh3::xxh3_64;

use super::erasure;
use crate::error::{Result, ensure, error};
use crate::index::limits::MAX_NAME_BYTES;
use crate::index::settings::Settings;

/// The version of the file format that this build reads and writes.
pub const FORMAT_VERSION: i32 = 1;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"rlta");

/// Memory knows each id's revision, so `id` needs no index and adding only appends.
pub(super) const TABLES: &str = "
CREATE TABLE state (
    settings TEXT NOT NULL,
    revision INTEGER NOT NULL,
    digest INTEGER NOT NULL
) STRICT;
CREATE TABLE examples (
    revision INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    label TEXT NOT NULL,
    correction INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    text TEXT NOT NULL,
    head_start INTEGER NOT NULL,
    head_end INTEGER NOT NULL,
    head_type TEXT,
    tail_start INTEGER NOT NULL,
    tail_end INTEGER NOT NULL,
    tail_type TEXT
) STRICT;
CREATE TABLE thresholds (
    json TEXT NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;";

/// JSON may spell each byte of the negative label with six.
const MAX_SETTINGS_BYTES: usize = 8 * MAX_NAME_BYTES;

/// The digits of any integer.
pub(super) const MAX_NUMBER_BYTES: usize = 20;

pub(super) struct State {
    pub settings: Settings,
    /// The number of the last write. Numbers are never reused.
    pub revision: i64,
    /// `empty_digest` plus every row's checksum. SQLite itself would not notice a lost row.
    pub digest: i64,
    /// A hash of the settings as stored.
    pub empty_digest: i64,
}

pub(super) fn create_if_empty(
    connection: &mut Connection,
    path: &Path,
    settings: &Settings,
) -> Result<()> {
    // Counting pages undoes an interrupted creation. SQLite also counts none in a file of one byte.
    if header(connection, "page_count")? > 0 || path.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    let settings = serde_json::to_string(settings).map_err(|cause| error!(Internal, "{cause}"))?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    transaction.execute_batch(TABLES)?;
    transaction.execute("INSERT INTO state VALUES (?, 0, ?)", (&settings, digest_of(&settings)))?;
    erasure::mark_clean(&transaction)?;
    Ok(transaction.commit()?)
}

pub(super) fn state(connection: &Connection) -> Result<State> {
    check_format(connection)?;
    let columns = [
        ("settings", MAX_SETTINGS_BYTES),
        ("revision", MAX_NUMBER_BYTES),
        ("digest", MAX_NUMBER_BYTES),
    ];
    let (text, revision, digest): (String, i64, i64) =
        connection.query_row(&select(&columns, "state"), [], |row| row.try_into())?;
    let settings = serde_json::from_str::<Settings>(&text).ok();
    let settings = settings
        .filter(|settings| settings.check().is_ok() && (0..i64::MAX / 2).contains(&revision))
        .ok_or_else(|| error!(Damaged, "the index is damaged: its settings cannot be read"))?;
    Ok(State { settings, revision, digest, empty_digest: digest_of(&text) })
}

/// A query for columns of at most so many bytes each. SQLite tells a longer value by its header, and
/// does not load it; it comes as an empty blob, which no column may hold.
pub(super) fn select(columns: &[(&str, usize)], from: &str) -> String {
    let bounded = |(name, bytes): &_| format!("iif(octet_length({name}) > {bytes}, x'', {name})");
    format!("SELECT {} FROM {from}", columns.iter().map(bounded).collect::<Vec<_>>().join(", "))
}

fn check_format(connection: &Connection) -> Result<()> {
    let application = header(connection, "application_id")?;
    let version = header(connection, "user_version")?;
    // An SQL dump keeps the tables, but neither number.
    let is_restored = (application, version) == (0, 0) && has_our_tables(connection)?;
    if !is_restored {
        ensure!(application == i64::from(APPLICATION_ID), Damaged, "not a relata index");
        ensure!(
            version == i64::from(FORMAT_VERSION),
            Unsupported,
            "the index has format {version}, and this build reads format {FORMAT_VERSION}"
        );
        let unchanged = has_our_tables(connection)?;
        ensure!(unchanged, Damaged, "the index is damaged: its tables were changed");
    }
    check_sql_indexes(connection)
}

/// Other definitions could compute a column, at any cost, each time it is read or written. Tables
/// that we never read, such as the statistics of `ANALYZE`, do no harm.
fn has_our_tables(connection: &Connection) -> Result<bool> {
    let mut ours: Vec<_> = TABLES.split_terminator(';').map(str::trim).collect();
    let rows = "sqlite_schema WHERE lower(name) IN ('state', 'examples', 'thresholds')";
    let mut query = connection.prepare(&select(&[("sql", TABLES.len())], rows))?;
    let found = query.query_map([], |row| Ok(row.get::<_, String>(0).unwrap_or_default()))?;
    let mut found = found.take(ours.len() + 1).collect::<Result<Vec<_>, _>>()?;
    ours.sort_unstable();
    found.sort_unstable();
    Ok(found == ours)
}

/// A host may add an SQL index for its own queries, unless that could refuse our writes, compute
/// something, or keep a copy of deleted text.
fn check_sql_indexes(connection: &Connection) -> Result<()> {
    let harmful = r#"
        SELECT list.name
        FROM (VALUES ('state'), ('examples'), ('thresholds')) AS ours,
            pragma_index_list(ours.column1) AS list, pragma_index_info(list.name) AS part
        WHERE list."unique" OR list.partial OR part.name IS NULL OR part.name = 'text'"#;
    match connection.query_row(harmful, [], |row| row.get::<_, String>(0)).optional()? {
        None => Ok(()),
        Some(name) => Err(error!(
            Damaged,
            "the index is damaged: its tables were changed; drop the SQL index {name:?}"
        )),
    }
}

/// Records a write, provided that the file is as the writer left it. It may not be, after a commit
/// that reported failure but reached the disk.
pub(super) fn advance(connection: &Connection, from: i64, to: i64, revision: i64) -> Result<()> {
    let update = "UPDATE state SET digest = ?, revision = ? WHERE digest = ?";
    let updated = connection.prepare_cached(update)?.execute((to, revision, from))?;
    ensure!(updated == 1, Busy, "the file has changed behind this handle; refresh it first");
    Ok(())
}

fn header(connection: &Connection, field: &str) -> Result<i64> {
    Ok(connection.pragma_query_value(None, field, |row| row.get(0))?)
}

fn digest_of(settings: &str) -> i64 {
    xxh3_64(settings.as_bytes()) as i64
}
