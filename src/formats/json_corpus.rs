//! Telling which JSON format a corpus has. Each may come one object a line or as an array.

use std::collections::HashMap;
use std::iter::once;

use serde::de::IgnoredAny;

use super::bursts::is_reading_in_bursts;
use super::input::{Input, PREVIEW_ROWS};
use super::json::{begins_object, parse};
use super::lines::Lines;
use super::objects::Objects;
use super::record::Record;
use super::row::{Entries, Origin, Row};
use super::{
    annotated_lines, doccano, docred, dygie, fact_lines, fewrel, label_studio, opennre,
    prediction_lines, prodigy, spert, tacred, tags, triple_list,
};
use crate::error::{Result, ensure, error};

/// How a format turns one object into records.
type Schema<T> = fn(&str, &Origin) -> Result<Entries<T>>;

fn one_row<T: Record>(origin: &Origin, row: Row) -> Entries<T> {
    Box::new(once((origin.clone(), Ok(T::of_row(row)))))
}

fn schema_of<T: Record>(object: &str) -> Result<Schema<T>> {
    let fields: HashMap<String, IgnoredAny> = parse(object)?;
    let has = |field| fields.contains_key(field);
    if has("evidence") && has("scores") && !has("text") || has("error") && fields.len() == 1 {
        Ok(|object, origin| prediction_lines::rows(object, origin).map(T::of_rows))
    } else if has("h") && has("evidence") && has("engine") && !has("scores") {
        Ok(|object, origin| fact_lines::rows(object, origin).map(T::of_rows))
    } else if has("h") && has("tokens") && fewrel::is_sentence(object) {
        Ok(|object, origin| Ok(one_row(origin, fewrel::row(object, None, origin)?)))
    } else if has("h") || has("t") {
        Ok(|object, origin| Ok(one_row(origin, opennre::row(object, origin)?)))
    } else if has("entities") && has("facts") {
        Ok(annotated_lines::records)
    } else if has("subj_start") {
        Ok(|object, origin| Ok(one_row(origin, tacred::row(object, origin)?)))
    } else if has("tokens") && has("entities") {
        Ok(spert::records)
    } else if has("sents") && has("vertexSet") {
        Ok(docred::records)
    } else if has("data") && (has("annotations") || has("predictions")) {
        Ok(label_studio::records)
    } else if has("sentences") && ["ner", "relations", "doc_key"].into_iter().any(has) {
        Ok(dygie::records)
    } else if has("triple_list") {
        Ok(triple_list::records)
    } else if has("text") && ["spans", "_task_hash"].into_iter().any(has)
        || has("text") && has("relations") && has("tokens")
    {
        Ok(prodigy::records)
    } else if tags::is_row(object) {
        Ok(|object, origin| Ok(one_row(origin, tags::row(object, origin)?)))
    } else if doccano::is_example(object) {
        Ok(doccano::records)
    } else {
        Err(error!(
            InvalidInput,
            "JSON in no known format: expected the fields `h` and `t` (OpenNRE, FewRel), \
             `subj_start` (TACRED), `tokens` and `entities` (SpERT), `sents` and `vertexSet` \
             (DocRED), `sentences` and `ner` (DyGIE), `triple_list`, `text` and `spans` (Prodigy), \
             `entities` with `start_offset` (doccano), or `data` and `annotations` (Label \
             Studio's full JSON export)"
        ))
    }
}

pub(super) fn read_lines<T: Record>(input: Input) -> Result<Entries<T>> {
    read_each(Lines::from(input).map(|(origin, line)| {
        let object = line.and_then(|line| {
            ensure!(begins_object(&line), InvalidInput, "expected one JSON object on each line");
            Ok(line)
        });
        (origin, object)
    }))
}

/// For objects that each have a place of their own.
pub(super) fn read_each<T: Record>(
    objects: impl Iterator<Item = (Origin, Result<String>)> + Send + 'static,
) -> Result<Entries<T>> {
    Ok(Box::new(by_schema(objects)?.flatten()))
}

/// A whole array is often one line, so errors also count the records.
pub(super) fn read_objects<T: Record>(input: Input) -> Result<Entries<T>> {
    let records = (1_usize..).zip(by_schema(Objects::from(input))?);
    Ok(Box::new(records.flat_map(|(number, rows)| {
        rows.map(move |(origin, row)| {
            (origin, row.map_err(|error| error.within(format_args!("record {number}"))))
        })
    })))
}

/// Whether a file that starts with `preview` has FewRel's sentences, grouped by relation.
pub(super) fn is_grouped(preview: &str) -> bool {
    Objects::first_in_group(preview).is_some_and(fewrel::is_sentence)
}

pub(super) fn read_grouped(input: Input) -> Entries {
    Box::new((1_usize..).zip(Objects::grouped(input)).map(|(number, (origin, group, object))| {
        let row = object.and_then(|object| fewrel::row(&object, group.as_deref(), &origin));
        (origin, row.map_err(|error| error.within(format_args!("record {number}"))))
    }))
}

/// The rows of each object, read in the format of the first one that has a known format.
fn by_schema<T: Record>(
    mut objects: impl Iterator<Item = (Origin, Result<String>)>,
) -> Result<impl Iterator<Item = Entries<T>>> {
    // A writer that waits for each answer would never send a second object.
    let ahead = if is_reading_in_bursts() { 0 } else { PREVIEW_ROWS };
    let first: Vec<_> = objects.by_ref().take(ahead).collect();
    let schemas = first.iter().map(|(origin, object)| {
        object
            .clone()
            .and_then(|object| schema_of::<T>(&object))
            .map_err(|error| error.within(origin))
    });
    let schema = schemas.reduce(|first, next| first.or_else(|error| next.or(Err(error))));
    let mut schema = schema.transpose().or_else(|error| {
        // A doccano export may start with many texts that nobody has annotated yet.
        let mut texts = first.iter().map(|(_, object)| object.as_deref().unwrap_or_default());
        let weakest: Schema<T> = doccano::records;
        if texts.all(doccano::is_unannotated) { Ok(Some(weakest)) } else { Err(error) }
    })?;
    Ok(first.into_iter().chain(objects).map(move |(origin, object)| {
        let records = object.and_then(|object| {
            let known = schema.map_or_else(|| schema_of(&object), Ok)?;
            schema.insert(known)(&object, &origin)
        });
        records.unwrap_or_else(|error| Box::new(once((origin, Err(error)))))
    }))
}
