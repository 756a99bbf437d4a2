//! doccano's JSON lines: a text with its entities and, in a project that has them, its relations.

use std::cmp::Reverse;
use std::iter::empty;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::annotations::Annotations;
use super::json::{Offset, name_of, parse};
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use crate::error::{Result, ensure, error};
use crate::text::{OffsetMap, Span, check_mention, is_word_part};

/// Where the exports of one version or another have the text, and its entities. Any of these names
/// may also be that of a field which was imported beside the text.
const TEXT_FIELDS: [&str; 2] = ["text", "data"];
const ENTITY_FIELDS: [&str; 4] = ["entities", "label", "labels", "annotations"];

/// An object, or `[start, end, label]`.
#[derive(Deserialize)]
#[serde(expecting = "an entity with `start_offset`, `end_offset` and `label`")]
struct Entity {
    start_offset: Offset,
    end_offset: Offset,
    label: Option<Value>,
    #[serde(default)]
    id: Option<Value>,
}

#[derive(Deserialize)]
struct Relation {
    from_id: Value,
    to_id: Value,
    #[serde(rename = "type")]
    label: Option<Value>,
}

type Example = Map<String, Value>;

fn text(example: &Example) -> Option<&str> {
    TEXT_FIELDS.iter().find_map(|field| example.get(*field)?.as_str())
}

fn entities(example: &Example) -> Option<&[Value]> {
    ENTITY_FIELDS.iter().find_map(|field| Some(example.get(*field)?.as_array()?.as_slice()))
}

fn has_text_and(object: &str, test: impl Fn(&[Value]) -> bool) -> bool {
    parse(object).is_ok_and(|own| text(&own).is_some() && entities(&own).is_some_and(test))
}

pub(super) fn is_example(object: &str) -> bool {
    let is_entity = |value: &Value| value.get("start_offset").or(value.get(2)).is_some();
    has_text_and(object, |entities| entities.first().is_some_and(is_entity))
}

/// Other formats have texts without entities too, so this is only a weak sign of doccano.
pub(super) fn is_unannotated(object: &str) -> bool {
    has_text_and(object, <[Value]>::is_empty)
}

fn convert<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|cause| error!(InvalidInput, "{cause}"))
}

/// A text with no entities gives nothing, since an export also has the texts that nobody has seen.
pub(super) fn records<T: Record>(object: &str, origin: &Origin) -> Result<Entries<T>> {
    let example: Example = parse(object)?;
    let text = text(&example).ok_or_else(|| error!(InvalidInput, "missing field `text`"))?;
    let entities =
        entities(&example).ok_or_else(|| error!(InvalidInput, "missing field `entities`"))?;
    let entities: Vec<Entity> = entities.iter().map(convert).collect::<Result<_>>()?;
    let relations: Option<Vec<Relation>> =
        convert(example.get("relations").unwrap_or(&Value::Null))?;
    if entities.is_empty() && relations.as_ref().is_none_or(Vec::is_empty) {
        return Ok(Box::new(empty()));
    }

    let (text, offsets) = as_annotated(text, &entities);
    let mut annotations = Annotations::default();
    annotations.is_unlabelled = relations.is_none();
    for (position, entity) in entities.iter().enumerate() {
        let key = name_of(entity.id.clone(), "id")?.unwrap_or_else(|| position.to_string());
        annotations.add_entity(origin, &key, entity.resolve(&text, &offsets));
    }
    for Relation { from_id, to_id, label } in relations.into_iter().flatten() {
        let head = name_of(Some(from_id), "from_id")?.unwrap_or_default();
        let tail = name_of(Some(to_id), "to_id")?.unwrap_or_default();
        annotations.add_relation(origin, [&head, &tail], name_of(label, "type")?.as_slice());
    }
    Ok(T::of_text(annotations.of_document(text, origin)))
}

/// The form of the text, and the unit, in which the most entities are whole words. The export
/// quotes no entity, and does not say what its offsets count: UTF-16 units if they were made in the
/// browser, where CRLF may count as one; code points if a script made them; or grapheme clusters if
/// the project chose those.
fn as_annotated(text: &str, entities: &[Entity]) -> (String, OffsetMap) {
    let mut texts = vec![text.to_owned(), text.replace("\r\n", "\n")];
    texts.dedup();
    let units = [OffsetMap::utf16, OffsetMap::code_points, OffsetMap::graphemes];
    let forms = texts.iter().flat_map(|text| units.map(|unit| (text, unit(text))));
    let fit = |(text, offsets): &(&String, OffsetMap)| {
        let spans = entities.iter().filter_map(|entity| entity.span(offsets).ok());
        let edges = spans.map(|span| clean_edges(text, span));
        edges.fold((0, 0), |(spans, all), edges| (spans + 1, all + edges))
    };
    // Of equals, `min_by_key` takes the first.
    let (text, offsets) = forms.min_by_key(|form| Reverse(fit(form))).expect("there is a form");
    (text.clone(), offsets)
}

/// How many of its two ends are neither white space nor inside a word.
fn clean_edges(text: &str, span: Span) -> usize {
    let splits_word =
        |at: usize| text[..at].ends_with(is_word_part) && text[at..].starts_with(is_word_part);
    let marked = &text[span.range()];
    usize::from(!splits_word(span.start) && !marked.starts_with(char::is_whitespace))
        + usize::from(!splits_word(span.end) && !marked.ends_with(char::is_whitespace))
}

impl Entity {
    fn span(&self, offsets: &OffsetMap) -> Result<Span> {
        offsets.span(self.start_offset.0..self.end_offset.0)
    }

    /// A selection with the mouse often takes in a space, which is no part of the name.
    fn resolve(&self, text: &str, offsets: &OffsetMap) -> Result<Argument> {
        let found = Argument::at(offsets, [self.start_offset.0, self.end_offset.0])?;
        let marked = &text[found.span.range()];
        check_mention(marked.len())?;
        ensure!(!marked.trim().is_empty(), InvalidInput, "it marks only white space");
        let start = found.span.end - marked.trim_start().len();
        let span = Span::from(start..start + marked.trim().len());
        Ok(Argument { span, kind: name_of(self.label.clone(), "label")?, ..found })
    }
}
