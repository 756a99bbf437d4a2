//! Telling which JSON format a corpus has. Each may come one object a line or as an array.

use std::collections::HashMap;
use std::iter::once;

use serde::de::IgnoredAny;

use super::input::{Input, PREVIEW_ROWS};
use super::json::{begins_object, parse};
use super::lines::Lines;
use super::objects::Objects;
use super::row::{Entries, Origin, Row};
use super::{fact_lines, label_studio, opennre, spert, tacred};
use crate::error::{Result, ensure, error};

/// How a format turns one object into rows.
#[derive(Clone, Copy)]
enum Schema {
    OneRow(fn(&str, &Origin) -> Result<Row>),
    ManyRows(fn(&str, &Origin) -> Result<Entries>),
}

impl Schema {
    fn of(object: &str) -> Result<Self> {
        let fields: HashMap<String, IgnoredAny> = parse(object)?;
        let has = |field| fields.contains_key(field);
        if has("h") && has("evidence") && has("engine") && !has("scores") {
            Ok(Self::ManyRows(fact_lines::rows))
        } else if has("h") || has("t") {
            Ok(Self::OneRow(opennre::row))
        } else if has("subj_start") {
            Ok(Self::OneRow(tacred::row))
        } else if has("tokens") && has("entities") {
            Ok(Self::ManyRows(spert::rows))
        } else if has("data") && has("annotations") {
            Ok(Self::ManyRows(label_studio::rows))
        } else {
            Err(error!(
                InvalidInput,
                "JSON in no known format: expected the fields `h` and `t` (OpenNRE), `subj_start` \
                 (TACRED), `tokens` and `entities` (SpERT), or `data` and `annotations` (Label \
                 Studio's full JSON export)"
            ))
        }
    }

    fn rows(self, origin: Origin, object: Result<String>) -> Entries {
        let row = match self {
            Self::OneRow(read) => object.and_then(|object| read(&object, &origin)),
            Self::ManyRows(read) => match object.and_then(|object| read(&object, &origin)) {
                Ok(rows) => return rows,
                Err(error) => Err(error),
            },
        };
        Box::new(once((origin, row)))
    }
}

pub(super) fn read_lines(input: Input) -> Result<Entries> {
    let records = by_schema(Lines::from(input).map(|(origin, line)| {
        let object = line.and_then(|line| {
            ensure!(begins_object(&line), InvalidInput, "expected one JSON object on each line");
            Ok(line)
        });
        (origin, object)
    }))?;
    Ok(Box::new(records.flatten()))
}

/// A whole array is often one line, so errors also count the records.
pub(super) fn read_objects(input: Input) -> Result<Entries> {
    let records = (1_usize..).zip(by_schema(Objects::from(input))?);
    Ok(Box::new(records.flat_map(|(number, rows)| {
        rows.map(move |(origin, row)| {
            (origin, row.map_err(|error| error.within(format_args!("record {number}"))))
        })
    })))
}

/// The rows of each object, read in the format of the first one that has a known format.
fn by_schema(
    mut objects: impl Iterator<Item = (Origin, Result<String>)>,
) -> Result<impl Iterator<Item = Entries>> {
    let first: Vec<_> = objects.by_ref().take(PREVIEW_ROWS).collect();
    let schemas = first.iter().map(|(origin, object)| {
        object.clone().and_then(|object| Schema::of(&object)).map_err(|error| error.within(origin))
    });
    let schema = schemas.reduce(|first, next| first.or_else(|error| next.or(Err(error))));
    let schema = schema.transpose()?;
    let objects = first.into_iter().chain(objects);
    Ok(objects.filter_map(move |(origin, object)| Some(schema?.rows(origin, object))))
}
