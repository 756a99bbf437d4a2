//! Raw text: plain files, a document a line, or JSON lines and tables that may bring their entities.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::input::{Input, has_ending};
use super::json::{self, Offset, id_of, name_of};
use super::lines::Lines;
use super::objects::Objects;
use super::sheets::Sheets;
use super::table::{Column, Header, Record, Records, Table};
use crate::error::{Error, ErrorKind, Result, error};
use crate::text::{Document, EntityMention, OffsetMap};

/// A plain file is read this much at a time.
const PART_BYTES: u64 = 256 << 10;

const TEXT: Column = &["text", "sentence", "content", "body"];
const ID: Column = &["id", "doc_id", "document_id"];
const ENTITIES: Column = &["entities"];

/// How a file holds its documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum DocumentLayout {
    /// The whole file is one.
    Text,
    /// Each line is one.
    Lines,
    /// Each line, or each item of an array, is a JSON object with `text`, and perhaps `id` and `entities`.
    Json,
    /// Each row of a table is one. It has the column `text`, and perhaps `id`.
    Table,
    /// [`Json`](Self::Json) if it starts as JSON does, [`Table`](Self::Table) if it is a `.csv` or
    /// `.tsv` file with the column `text`, and otherwise [`Text`](Self::Text).
    #[cfg_attr(feature = "cli", value(skip))]
    ByContent,
}

impl DocumentLayout {
    /// JSON for a name that ends in `.jsonl`, `.ndjson` or `.json`, gzipped or not; otherwise text.
    /// Standard input, `.csv` and `.tsv` go by their content.
    pub fn of(path: &Path) -> Self {
        let has = |ending| has_ending(&path.to_string_lossy(), ending);
        if path == Path::new("-") || is_named_as_table(&path.to_string_lossy()) {
            Self::ByContent
        } else if ["jsonl", "ndjson", "json"].into_iter().any(has) {
            Self::Json
        } else {
            Self::Text
        }
    }
}

#[derive(Deserialize)]
struct Line {
    id: Option<Value>,
    text: String,
    entities: Option<Vec<Entity>>,
}

#[derive(Deserialize)]
struct Entity {
    id: Option<Value>,
    pos: [Offset; 2],
    #[serde(rename = "type")]
    kind: Option<Value>,
}

/// Streams the documents of a file; `-` is standard input. A bad line is an error in its place.
pub fn read_documents(
    path: &Path,
    layout: DocumentLayout,
) -> Result<Box<dyn Iterator<Item = Result<Document>> + Send>> {
    if let Some(sheets) = Sheets::open(path)? {
        return Ok(Box::new(rows(sheets.records(header)?)));
    }
    let (input, preview) = Input::open_with_short_preview(path, |lines| match layout {
        DocumentLayout::Lines => true,
        DocumentLayout::Table => header("", lines).is_ok(),
        _ => json::is_settled(lines),
    })?;
    let is_table = || is_named_as_table(&input.file) && header(&input.file, &preview).is_ok();
    let layout = match layout {
        DocumentLayout::ByContent if is_table() => DocumentLayout::Table,
        DocumentLayout::ByContent if starts_as_json(&preview) => DocumentLayout::Json,
        DocumentLayout::ByContent => DocumentLayout::Text,
        given => given,
    };
    if layout == DocumentLayout::Table {
        let header = header(&input.file, &preview)?;
        return Ok(Box::new(rows(Box::new(Table::new(input, header)?))));
    }
    if layout == DocumentLayout::Text {
        return Ok(Box::new(parts(input)));
    }
    if layout == DocumentLayout::Json && Objects::begin(&preview) {
        // A whole array is often one line, so a line is no name for a document.
        return Ok(Box::new((1..).zip(Objects::from(input)).map(|(number, (origin, object))| {
            let place = format!("{origin}: record {number}");
            object.and_then(|text| parse(&text, place.clone())).map_err(|error| error.within(place))
        })));
    }
    Ok(Box::new(Lines::from(input).map(move |(origin, line)| {
        let id = origin.to_string();
        let document = line.and_then(|text| match layout {
            DocumentLayout::Json => parse(&text, id),
            _ => Ok(Document { id, text, ..Document::default() }),
        });
        document.map_err(|error| error.within(origin))
    })))
}

fn is_named_as_table(file: &str) -> bool {
    has_ending(file, "csv") || has_ending(file, "tsv")
}

fn header(file: &str, preview: &str) -> Result<Header> {
    Header::find(file, preview, &[TEXT]).ok_or_else(|| {
        error!(
            InvalidInput,
            "{file}: found no header with the column `text`, which has the documents"
        )
    })
}

fn rows(table: Records) -> impl Iterator<Item = Result<Document>> + Send {
    let fields = |record: Record| {
        let entities = record.nested(ENTITIES).map(Vec::deserialize).transpose();
        Ok(Line {
            id: record.known(ID)?.map(Value::from),
            text: record.text(TEXT)?.to_owned(),
            entities: entities.map_err(|cause| error!(InvalidInput, "`entities`: {cause}"))?,
        })
    };
    table.map(move |(origin, record)| {
        let document = record.and_then(fields).and_then(|line| document(line, origin.to_string()));
        document.map_err(|error| error.within(origin))
    })
}

/// Prose, too, may start with a brace or a bracket, but not with a quoted key after it.
fn starts_as_json(preview: &str) -> bool {
    let object = preview.trim_start().trim_start_matches('[').trim_start().strip_prefix('{');
    object.is_some_and(|fields| fields.trim_start().starts_with('"'))
}

fn parse(line: &str, place: String) -> Result<Document> {
    document(json::parse(line)?, place)
}

fn document(Line { id, text, entities }: Line, place: String) -> Result<Document> {
    let (searched, entities) = (entities.is_some(), entities.unwrap_or_default());
    let offsets = OffsetMap::code_points(if entities.is_empty() { "" } else { &text });
    let mention = |Entity { id, pos: [start, end], kind }| {
        Ok(EntityMention {
            span: offsets.span(start.0..end.0)?,
            id: id_of(id)?.map(Arc::from),
            kind: name_of(kind, "type")?.map(Arc::from),
        })
    };
    let mentions = entities.into_iter().map(mention).collect::<Result<_>>()?;
    Ok(Document {
        id: name_of(id, "id")?.unwrap_or(place),
        text,
        mentions,
        searched,
        continues: false,
    })
}

/// One document, in parts that end between characters. An error comes after the last good part.
fn parts(
    Input { file: name, bytes: mut reader }: Input,
) -> impl Iterator<Item = Result<Document>> + Send {
    let (mut bytes, mut line, mut failed, mut ended) = (Vec::new(), 1, None, false);
    std::iter::from_fn(move || {
        if ended {
            return failed.take().map(Err);
        }
        let read = reader.by_ref().take(PART_BYTES).read_to_end(&mut bytes);
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned();
        bytes.drain(..text.len());
        line += text.matches('\n').count();
        ended = read.as_ref().is_ok_and(|&length| length < PART_BYTES as usize);
        // Up to three bytes may be the start of a character that the next part completes.
        let broken = bytes.len() > if ended { 0 } else { 3 };
        failed = match read {
            Err(cause) => Some(Error::caused_by(ErrorKind::Io, cause)),
            Ok(_) => broken.then(|| {
                error!(
                    InvalidInput,
                    "not valid UTF-8, so the rest is not read; save the file as UTF-8"
                )
            }),
        }
        .map(|error| error.within(format_args!("{name}:{line}")));
        ended |= failed.is_some();
        Some(Ok(Document { id: name.to_string(), text, continues: !ended, ..Document::default() }))
    })
}
