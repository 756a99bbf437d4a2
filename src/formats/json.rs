//! What the readers of JSON share.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, Unexpected, Visitor};
use serde_json::Value;

use super::missing::is_missing;
use super::row::unless_blank;
use crate::error::{Result, error};

/// A position in a text or a list. Python writes those of a column with gaps as `8.0`.
#[derive(Clone, Copy)]
pub(super) struct Offset(pub usize);

impl<'de> Deserialize<'de> for Offset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OffsetVisitor)
    }
}

struct OffsetVisitor;

impl Visitor<'_> for OffsetVisitor {
    type Value = Offset;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a whole number, 0 or more")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Offset, E> {
        Ok(Offset(number as usize))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Offset, E> {
        let refusal = |_| E::invalid_value(Unexpected::Signed(number), &self);
        number.try_into().map(Offset).map_err(refusal)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Offset, E> {
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        let refusal = || E::invalid_value(Unexpected::Float(number), &self);
        is_whole.then_some(Offset(number as usize)).ok_or_else(refusal)
    }

    fn visit_str<E: de::Error>(self, digits: &str) -> Result<Offset, E> {
        digits.parse().map(Offset).map_err(|_| E::invalid_value(Unexpected::Str(digits), &self))
    }
}

pub(super) fn begins_object(line: &str) -> bool {
    trim(line).starts_with('{')
}

/// Whether these first lines of a file are JSON, and reach as far as its first record.
pub(super) fn is_settled(lines: &str) -> bool {
    let is_record = |line: &str| begins_object(line) && !line.trim_end().ends_with(['{', '[']);
    let opens_array = trim(lines).strip_prefix('[').is_some_and(begins_object);
    let closes_indented = begins_object(lines) && lines.lines().any(|line| line.starts_with('}'));
    opens_array || closes_indented || lines.lines().any(is_record)
}

/// Files joined with `cat` carry their byte order marks into the middle.
fn trim(object: &str) -> &str {
    object.trim_start_matches('\u{feff}').trim()
}

pub(super) fn parse<T: DeserializeOwned>(object: &str) -> Result<T> {
    serde_json::from_str(trim(object)).map_err(|cause| {
        let (line, column) = (cause.line(), cause.column());
        let complaint = match python_word_at(trim(object), &cause) {
            Some(word) => format!(
                "Python's `{word}` is not JSON; write `null` for a missing value, \
                 at line {line} column {column}"
            ),
            None => cause.to_string(),
        };
        match line {
            1 => error!(InvalidInput, "{}", complaint.replace(" line 1 column ", " column ")),
            _ => error!(InvalidInput, "{complaint} of the record"),
        }
    })
}

fn python_word_at(object: &str, cause: &serde_json::Error) -> Option<&'static str> {
    let line = object.lines().nth(cause.line().checked_sub(1)?)?;
    let rest = line.get(cause.column().checked_sub(1)?..)?;
    ["NaN", "Infinity", "None"].into_iter().find(|word| cause.is_syntax() && rest.starts_with(word))
}

/// An id, unless it is a word such as `NaN` that stands for none.
pub(super) fn id_of(value: Option<Value>) -> Result<Option<String>> {
    Ok(name_of(value, "id")?.filter(|id| !is_missing(id)))
}

/// Ids and labels come as strings or as numbers. A blank one is a missing one.
pub(super) fn name_of(value: Option<Value>, field: &str) -> Result<Option<String>> {
    match value {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(name)) => Ok(unless_blank(&name)),
        Some(Value::Number(number)) => Ok(Some(number.to_string())),
        Some(_) => Err(error!(InvalidInput, "`{field}` must be a string or a number")),
    }
}

/// One name, or a list of them.
pub(super) fn names_of(value: Option<Value>, field: &str) -> Result<Vec<String>> {
    let values = match value {
        Some(Value::Array(values)) => values,
        other => other.into_iter().collect(),
    };
    values.into_iter().filter_map(|value| name_of(Some(value), field).transpose()).collect()
}
