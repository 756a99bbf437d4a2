//! The fitted thresholds: one row of JSON, or none.

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::schema::{MAX_NUMBER_BYTES, select};
use crate::error::{Result, error};
use crate::index::settings::FeatureSet;
use crate::index::vote_shares;
use crate::metrics::Thresholds;

/// Enough for the most labels, each with the longest name.
const MAX_JSON_BYTES: usize = 64 << 20;

/// Stands in the JSON beside the thresholds, unless they were fitted to shares of the votes.
#[derive(Deserialize)]
struct Marker {
    #[serde(default)]
    probabilities: bool,
}

#[derive(Serialize)]
struct Marked<'a> {
    probabilities: bool,
    #[serde(flatten)]
    thresholds: &'a Thresholds,
}

pub(super) fn write(connection: &Connection, thresholds: &Thresholds) -> Result<()> {
    let json =
        serde_json::to_string(&Marked { probabilities: true, thresholds }).expect("plain data");
    let replace = "INSERT OR REPLACE INTO thresholds (rowid, json, checksum) VALUES (1, ?, ?)";
    connection.execute(replace, (&json, checksum(&json)))?;
    Ok(())
}

pub(super) fn read(connection: &Connection, set: FeatureSet) -> Result<Option<Thresholds>> {
    let columns = [("json", MAX_JSON_BYTES), ("checksum", MAX_NUMBER_BYTES)];
    let row = connection.query_row(&select(&columns, "thresholds"), [], |row| row.try_into());
    let checked = |(json, stored): (String, i64)| {
        let thresholds = parse(&json, set).ok().filter(|_| checksum(&json) == stored);
        thresholds
            .ok_or_else(|| error!(Damaged, "the index is damaged: its thresholds cannot be read"))
    };
    row.optional()?.map(checked).transpose()
}

/// The paper's features still score by shares of the votes.
fn parse(json: &str, set: FeatureSet) -> serde_json::Result<Thresholds> {
    let (Marker { probabilities }, thresholds) =
        (serde_json::from_str(json)?, serde_json::from_str(json)?);
    let is_current = probabilities || set == FeatureSet::Paper;
    Ok(if is_current { thresholds } else { vote_shares::as_probabilities(thresholds) })
}

fn checksum(json: &str) -> i64 {
    xxh3_64(json.as_bytes()) as i64
}
