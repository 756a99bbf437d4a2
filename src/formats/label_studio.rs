//! Label Studio's JSON export: tasks, each a text with regions and relations between them.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Origin;
use super::annotations::Annotations;
use super::json::parse;
use super::locate::check_quotation;
use super::row::{Argument, Entries};
use crate::error::{Result, error};
use crate::text::{OffsetMap, check_mention};

#[derive(Deserialize)]
struct Task {
    data: Map<String, Value>,
    annotations: Vec<Annotation>,
}

#[derive(Deserialize)]
struct Annotation {
    result: Vec<Item>,
    #[serde(default)]
    was_cancelled: bool,
    #[serde(default)]
    ground_truth: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Item {
    Labels {
        id: String,
        value: Region,
    },
    Relation {
        from_id: String,
        to_id: String,
        direction: Option<Direction>,
        labels: Option<Vec<String>>,
    },
    /// Choices, ratings, notes and the like.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Region {
    start: usize,
    end: usize,
    text: Option<String>,
    #[serde(default)]
    labels: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Right,
    Left,
    Bi,
}

pub(super) fn rows(object: &str, origin: &Origin) -> Result<Entries> {
    let Task { data, annotations } = parse(object)?;
    let text = text_of(&data)?;
    // Of equals, `max_by_key` takes the last.
    let finished = annotations.iter().filter(|annotation| !annotation.was_cancelled);
    let Some(chosen) = finished.max_by_key(|annotation| annotation.ground_truth) else {
        return Err(error!(InvalidInput, "the task was skipped or is not annotated yet"));
    };

    let mut annotations = Annotations::default();
    let offset_maps = [OffsetMap::code_points(text), OffsetMap::utf16(text)];
    for item in &chosen.result {
        if let Item::Labels { id, value } = item {
            annotations.add_entity(origin, id, value.resolve(text, &offset_maps));
        }
    }
    for item in &chosen.result {
        if let Item::Relation { from_id, to_id, direction, labels } = item {
            let labels = labels.as_deref().unwrap_or_default();
            if *direction != Some(Direction::Left) {
                annotations.add_relation(origin, [from_id, to_id], labels);
            }
            if matches!(direction, Some(Direction::Left | Direction::Bi)) {
                annotations.add_relation(origin, [to_id, from_id], labels);
            }
        }
    }
    Ok(annotations.document_rows(text.to_owned()))
}

/// A project names its own fields, and the export does not say which one was annotated.
fn text_of(data: &Map<String, Value>) -> Result<&str> {
    let longest = || data.values().filter_map(Value::as_str).max_by_key(|text| text.len());
    let text = data.get("text").and_then(Value::as_str).or_else(longest);
    text.ok_or_else(|| error!(InvalidInput, "the task's `data` holds no text"))
}

impl Region {
    fn resolve(&self, text: &str, [code_points, utf16]: &[OffsetMap; 2]) -> Result<Argument> {
        let at = |offsets| -> Result<_> {
            let found = Argument::at(offsets, [self.start, self.end])?;
            let span = found.span;
            check_mention(span.range().len())?;
            if let Some(quoted) = &self.text {
                // A region's copy of its text may spell a line break as a backslash and an n.
                let [marked, quoted] = [&text[span.range()], quoted].map(|s| s.replace("\\n", " "));
                check_quotation(&marked, &quoted)?;
            }
            Ok(Argument { kind: self.labels.first().cloned(), ..found })
        };
        // Offsets that come straight from a browser count UTF-16 units.
        at(code_points).or_else(|error| at(utf16).or(Err(error)))
    }
}
