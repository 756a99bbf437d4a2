//! OpenNRE's JSON lines, the native corpus format.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::lines::Lines;
use super::{Mention, Origin, Row, Source};
use crate::error::{Result, ensure, error};
use crate::text::{Entity, Instance, Span};

#[derive(Deserialize)]
struct Line {
    id: Option<Value>,
    text: Option<String>,
    token: Option<Vec<String>>,
    h: Argument,
    t: Argument,
    relation: Option<Value>,
    /// NYT10m's checked labels, which replace the distant one in `relation`.
    anno_relation_list: Option<Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "an entity such as {\"pos\": [0, 3]}")]
struct Argument {
    id: Option<Value>,
    pos: [usize; 2],
    #[serde(rename = "type")]
    kind: Option<String>,
}

/// Streams the rows of a corpus file, which may end in `.gz`; `-` is standard input.
///
/// A row that cannot be used is an error in its place, with its file and line.
pub fn read_rows(path: &Path) -> Result<impl Iterator<Item = Result<Row>> + Send + use<>> {
    Ok(Lines::open(path)?.map(|(origin, line)| {
        line.and_then(|line| parse(&line, origin.clone())).map_err(|error| error.within(origin))
    }))
}

fn parse(line: &str, origin: Origin) -> Result<Row> {
    // Files joined with `cat` carry their byte order marks into the middle.
    let line = line.trim_start_matches('\u{feff}').trim();
    ensure!(line.starts_with('{'), InvalidInput, "expected one JSON object on each line");
    let Line { id, text, token, h, t, relation, anno_relation_list } = serde_json::from_str(line)
        .map_err(|cause| {
        error!(InvalidInput, "{}", cause.to_string().replace(" at line 1 column ", " at column "))
    })?;

    let (text, words) = match (text, token) {
        (Some(text), _) => (text, None),
        (None, Some(words)) => (words.join(" "), Some(words)),
        (None, None) => return Err(error!(InvalidInput, "the row has neither `text` nor `token`")),
    };
    let resolve = |argument: Argument| -> Result<_> {
        let [start, end] = argument.pos;
        let span = match &words {
            Some(words) => Span::from_words(words, start..end)?,
            None => Span::from_code_points(&text, start..end)?,
        };
        let name = text[span.range()].to_owned();
        let id = name_of(argument.id, "id")?.unwrap_or_else(|| name.clone());
        let kind = argument.kind.filter(|kind| !kind.trim().is_empty());
        Ok((Entity { span, kind }, Mention { id, name, pos: argument.pos }))
    };
    let (head_entity, head) = resolve(h).map_err(|error| error.within("head"))?;
    let (tail_entity, tail) = resolve(t).map_err(|error| error.within("tail"))?;

    let mut labels = names_of(anno_relation_list, "anno_relation_list")?;
    if labels.is_empty() {
        labels = names_of(relation, "relation")?;
    }
    Ok(Row {
        instance: Instance::new(text, head_entity, tail_entity)?,
        source: Source { id: name_of(id, "id")?, head, tail, labels, origin },
    })
}

/// Ids and labels come as strings or as numbers. A blank one is a missing one.
fn name_of(value: Option<Value>, field: &str) -> Result<Option<String>> {
    match value {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(name)) => {
            Ok(Some(name.trim().to_owned()).filter(|name| !name.is_empty()))
        }
        Some(Value::Number(number)) => Ok(Some(number.to_string())),
        Some(_) => Err(error!(InvalidInput, "`{field}` must be a string or a number")),
    }
}

fn names_of(value: Option<Value>, field: &str) -> Result<Vec<String>> {
    let values = match value {
        Some(Value::Array(values)) => values,
        other => other.into_iter().collect(),
    };
    values.into_iter().filter_map(|value| name_of(Some(value), field).transpose()).collect()
}
