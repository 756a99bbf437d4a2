//! Label Studio's JSON export: tasks, each a text with regions and relations between them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::iter::once;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::annotations::Annotations;
use super::json::{Offset, parse};
use super::locate::check_quotation;
use super::record::Record;
use super::row::{Argument, Entries, Origin, unless_blank};
use super::suggestion_tasks::{self, PAIR};
use crate::error::{Result, ensure, error};
use crate::text::{OffsetMap, check_mention};

/// How many of a task's longest fields are searched for the one that its regions mark.
const SEARCHED_FIELDS: usize = 16;

#[derive(Deserialize)]
struct Task {
    data: Map<String, Value>,
    #[serde(default)]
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
        /// The name of the tag that showed the text. Most projects give it that of its field.
        to_name: Option<String>,
        value: Region,
    },
    Relation {
        from_id: String,
        to_id: String,
        direction: Option<Direction>,
        labels: Option<Vec<String>>,
    },
    Choices {
        from_name: Option<String>,
        #[serde(default)]
        value: Value,
    },
    TextArea {
        from_name: Option<String>,
        #[serde(default)]
        value: Value,
    },
    /// Ratings and the like.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Region {
    start: Offset,
    end: Offset,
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

/// One string of a task's `data`.
struct Field<'a> {
    name: &'a str,
    text: &'a str,
    code_points: OffsetMap,
    utf16: OffsetMap,
}

/// A task that was skipped, or is not annotated yet, has no rows.
pub(super) fn records<T: Record>(object: &str, origin: &Origin) -> Result<Entries<T>> {
    let Task { data, annotations } = parse(object)?;
    let finished = annotations.iter().filter(|annotation| !annotation.was_cancelled);
    // Of equals, `max_by_key` takes the last.
    let chosen = finished.max_by_key(|annotation| annotation.ground_truth);
    let items = chosen.map_or(&[][..], |annotation| &annotation.result);
    if let Some((text, pair)) = data.get("text").and_then(Value::as_str).zip(data.get(PAIR)) {
        let row = suggestion_tasks::row(text, pair, answer(items), origin);
        return Ok(T::of_rows(Box::new(once((origin.clone(), row)))));
    }

    let mut tags: IndexMap<Option<&str>, Vec<(&str, &Region)>> = IndexMap::new();
    for item in items {
        if let Item::Labels { id, to_name, value } = item {
            tags.entry(to_name.as_deref()).or_default().push((id, value));
        }
    }
    let fields = candidate_fields(&data, |name| tags.contains_key(&Some(name)));
    let (mut documents, mut homes) = (IndexMap::<usize, Annotations>::new(), HashMap::new());
    for (tag, regions) in &tags {
        let field = marked_field(&fields, *tag, regions)?;
        for (id, region) in regions {
            documents.entry(field).or_default().add_entity(
                origin,
                id,
                region.resolve(&fields[field]),
            );
            homes.insert(*id, field);
        }
    }
    for item in items {
        let Item::Relation { from_id, to_id, direction, labels } = item else { continue };
        let home = homes.get(from_id.as_str()).or(homes.get(to_id.as_str()));
        let annotations = documents.entry(home.copied().unwrap_or_default()).or_default();
        let labels = labels.as_deref().unwrap_or_default();
        if *direction != Some(Direction::Left) {
            annotations.add_relation(origin, [from_id, to_id], labels);
        }
        if matches!(direction, Some(Direction::Left | Direction::Bi)) {
            annotations.add_relation(origin, [to_id, from_id], labels);
        }
    }
    let rows = documents.into_iter().map(|(field, annotations)| {
        let text = fields.get(field).map_or("", |field| field.text);
        T::of_text(annotations.of_document(text.to_owned(), origin))
    });
    Ok(Box::new(rows.collect::<Vec<_>>().into_iter().flatten()))
}

/// The labels that a suggestion was given. One that was typed replaces the choice, which may be only
/// the guess.
fn answer(items: &[Item]) -> Vec<String> {
    let (mut chosen, mut typed) = (Vec::new(), Vec::new());
    for item in items {
        let (labels, list) = match item {
            Item::Choices { from_name: Some(tag), value } if tag == "relation" => {
                (&mut chosen, &value["choices"])
            }
            Item::TextArea { from_name: Some(tag), value } if tag == "other" => {
                (&mut typed, &value["text"])
            }
            _ => continue,
        };
        let names = list.as_array().into_iter().flatten().filter_map(Value::as_str);
        labels.extend(names.filter_map(unless_blank));
    }
    if typed.is_empty() { chosen } else { typed }
}

/// The likeliest first: those that a tag is named after, then `text`, then the longest.
fn candidate_fields(data: &Map<String, Value>, is_tag: impl Fn(&str) -> bool) -> Vec<Field<'_>> {
    let strings = data.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
    let mut strings: Vec<_> = strings.collect();
    strings.sort_by_key(|&(name, text)| Reverse((is_tag(name), name == "text", text.len())));
    let field = |(name, text)| Field {
        name,
        text,
        code_points: OffsetMap::code_points(text),
        utf16: OffsetMap::utf16(text),
    };
    strings.into_iter().take(SEARCHED_FIELDS).map(field).collect()
}

/// The export does not say which field a tag showed. The regions' quotations tell, or else its name.
fn marked_field(fields: &[Field], tag: Option<&str>, regions: &[(&str, &Region)]) -> Result<usize> {
    let quoted = |field: &Field| {
        let fits = |region: &Region| region.text.is_some() && region.resolve(field).is_ok();
        regions.iter().filter(|(_, region)| fits(region)).count()
    };
    let ranks = (fields.iter().enumerate())
        .map(|(position, field)| (quoted(field), Some(field.name) == tag, Reverse(position)));
    let (quoted, _, Reverse(position)) =
        ranks.max().ok_or_else(|| error!(InvalidInput, "the task's `data` holds no text"))?;
    let Field { name, text, .. } = fields[position];
    ensure!(
        quoted > 0 || !is_address(text),
        InvalidInput,
        "`data.{name}` is the address of a file, {text:?}, and the export does not hold its text; \
         put the text itself in that field"
    );
    Ok(position)
}

/// Whether Label Studio loaded the text from there: an upload, a local file or a URL.
fn is_address(field: &str) -> bool {
    let first_word = field.split(char::is_whitespace).next().unwrap_or_default();
    let is_stored = ["/data/", "/storage-data/", "s3://", "gs://", "azure-blob://"]
        .iter()
        .any(|start| field.starts_with(start));
    let is_path = field.starts_with('/') || field.contains("://") || field.ends_with(".txt");
    is_stored || (is_path && first_word == field.trim_end())
}

impl Region {
    fn resolve(&self, Field { text, code_points, utf16, .. }: &Field) -> Result<Argument> {
        let at = |offsets| -> Result<_> {
            let found = Argument::at(offsets, [self.start.0, self.end.0])?;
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
