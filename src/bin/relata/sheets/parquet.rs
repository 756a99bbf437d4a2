//! The rows of a Parquet file.

use std::fs::File;
use std::path::Path;

use parquet::basic::{Compression, LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use percent_encoding::percent_decode_str;
use relata::formats::SheetRow;
use serde::Deserialize;
use serde_json::Value;

use super::class_labels::name_class_labels;
use crate::outcome::Outcome;

/// Gives `print` the names of the columns, and then the rows. `file` is `table`, or a part of it.
pub fn read(file: &Path, table: &Path, print: &mut dyn FnMut(SheetRow) -> Outcome) -> Outcome {
    let name = file.display().to_string();
    let subject = if file == table { "it" } else { &name };
    let damaged = |cause: ParquetError| {
        // The crate may quote all the bytes of a bad value.
        format!("{subject} is not Parquet, or is damaged ({:.200})", cause.to_string())
    };
    let reader = SerializedFileReader::new(File::open(file)?).map_err(damaged)?;
    let mut chunks = reader.metadata().row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO))
    {
        return Err(format!(
            "{subject} has Brotli or LZO compression; use Snappy, Zstandard, gzip or LZ4"
        )
        .into());
    }

    let metadata = reader.metadata().file_metadata();
    let (columns, features) =
        (metadata.schema().get_fields(), described_by(metadata, "huggingface"));
    let index = RangeIndex::of(metadata);
    let (keys, partition): (Vec<_>, Vec<_>) = partition(file, table).unzip();
    let names = columns
        .iter()
        .map(|column| column.name())
        .chain(keys)
        .chain(index.iter().map(|index| &*index.name));
    print(SheetRow::new(&name, 0, names.map(Value::from).collect()))?;
    for (position, row) in reader.get_row_iter(None).map_err(damaged)?.enumerate() {
        let row = row.map_err(damaged)?;
        let cells = row.get_column_iter().zip(columns).map(|((name, field), column)| {
            let mut cell = cell(field, column.get_basic_info().logical_type_ref());
            name_class_labels(&mut cell, &features["info"]["features"][name]);
            cell
        });
        let index = index.as_ref().map(|index| index.at(position).into());
        print(SheetRow::new(
            &name,
            position + 1,
            cells.chain(partition.clone()).chain(index).collect(),
        ))?;
    }
    Ok(())
}

/// The JSON in which a `writer` describes the table; `null` if there is none.
fn described_by(metadata: &FileMetaData, writer: &str) -> Value {
    let entry =
        metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == writer);
    entry.and_then(|entry| serde_json::from_str(entry.value.as_deref()?).ok()).unwrap_or_default()
}

/// A column of evenly spaced numbers. As a frame's index, pandas stores it only as this description.
#[derive(Deserialize)]
struct RangeIndex {
    name: String,
    start: i64,
    step: i64,
}

impl RangeIndex {
    fn of(metadata: &FileMetaData) -> Option<Self> {
        Self::deserialize(&described_by(metadata, "pandas")["index_columns"][0]).ok()
    }

    fn at(&self, position: usize) -> i64 {
        self.start.saturating_add(self.step.saturating_mul(position as i64))
    }
}

/// The columns that a partitioned table keeps in the names of its folders, as `relation=founded`.
fn partition<'a>(file: &'a Path, table: &Path) -> impl Iterator<Item = (&'a str, Value)> {
    let folders = file.strip_prefix(table).ok().and_then(Path::parent).into_iter().flatten();
    folders.filter_map(|folder| {
        let (key, value) = folder.to_str()?.split_once('=')?;
        let is_known = value != "__HIVE_DEFAULT_PARTITION__";
        Some((key, is_known.then(|| percent_decode_str(value).decode_utf8_lossy()).into()))
    })
}

/// The crate's fields do not tell these two types from plain numbers and bytes.
fn cell(field: &Field, kind: Option<&LogicalType>) -> Value {
    match (field, kind) {
        (Field::Long(nanoseconds), Some(LogicalType::Timestamp(kind)))
            if kind.unit == TimeUnit::NANOS =>
        {
            value(&Field::TimestampMicros(nanoseconds.div_euclid(1000)))
        }
        (Field::Bytes(bytes), Some(LogicalType::Uuid)) => {
            let digits = |(at, byte): (usize, &u8)| {
                format!("{}{byte:02x}", if [4, 6, 8, 10].contains(&at) { "-" } else { "" })
            };
            String::from_iter(bytes.data().iter().enumerate().map(digits)).into()
        }
        _ => value(field),
    }
}

fn value(field: &Field) -> Value {
    let object = |fields: &mut dyn Iterator<Item = (String, &Field)>| {
        let known =
            fields.map(|(name, field)| (name, value(field))).filter(|(_, own)| !own.is_null());
        Value::Object(known.collect())
    };
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => text.as_str().into(),
        // Older writers do not mark their strings as such. Other bytes, such as a picture's, are of no use.
        Field::Bytes(bytes) => bytes.as_utf8().ok().into(),
        Field::Float16(half) => number(half.to_f64()),
        Field::Float(single) => number(single.to_string().parse().unwrap_or(f64::NAN)),
        Field::Double(double) => number(*double),
        Field::Decimal(_) => field.to_string().trim_end_matches('.').into(),
        Field::Date(_) => field.to_string().into(),
        Field::TimeMillis(_)
        | Field::TimeMicros(_)
        | Field::TimestampMillis(_)
        | Field::TimestampMicros(_) => {
            let text = field.to_string();
            let text = text.trim_end_matches(" +00:00").trim_end_matches('0').trim_end_matches('.');
            text.trim_end_matches(" 00:00:00").into()
        }
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        Field::Group(row) => {
            object(&mut row.get_column_iter().map(|(name, own)| (name.clone(), own)))
        }
        Field::MapInternal(map) => {
            let name =
                |key: &Field| value(key).as_str().map_or_else(|| key.to_string(), str::to_owned);
            object(&mut map.entries().iter().map(|(key, own)| (name(key), own)))
        }
        // Booleans and whole numbers.
        _ => field.to_string().parse().unwrap_or_default(),
    }
}

/// pandas keeps the whole numbers of a column with gaps as floats, and the gaps as NaN.
fn number(number: f64) -> Value {
    let whole = number as i64;
    if whole as f64 == number { whole.into() } else { number.into() }
}
