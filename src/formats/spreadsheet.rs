//! A table with a text, a head, a tail and a relation in each row.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::locate::{check_quotation, closest_pair};
use super::row::{Argument, Entries};
use super::table::{Column, HEAD, RELATION, Record, TAIL, Table};
use super::{Origin, Row};
use crate::error::{Result, ensure, error};
use crate::text::OffsetMap;

const ID: Column = &["id"];
const TEXT: Column = &["text", "sentence"];

pub(super) const REQUIRED: [Column; 3] = [TEXT, HEAD, TAIL];

/// The columns that describe one of the two entities.
struct Role {
    name: Column,
    id: Column,
    kind: Column,
    start: Column,
    end: Column,
}

const ROLES: [Role; 2] = [
    Role {
        name: HEAD,
        id: &["head_id", "subject_id"],
        kind: &["head_type", "subject_type"],
        start: &["head_start", "subject_start"],
        end: &["head_end", "subject_end"],
    },
    Role {
        name: TAIL,
        id: &["tail_id", "object_id"],
        kind: &["tail_type", "object_type"],
        start: &["tail_start", "object_start"],
        end: &["tail_end", "object_end"],
    },
];

pub(super) fn read(table: Table) -> Entries {
    let mut taken = HashSet::new();
    Box::new(table.map(move |(origin, record)| {
        let mut row = record.and_then(|record| row(&record, &origin));
        // An `id` column often numbers the sentences, so that several rows share one.
        if let Ok(Row { source, .. }) = &mut row {
            source.id.take_if(|id| !taken.insert(xxh3_64(id.as_bytes())));
        }
        (origin, row)
    }))
}

fn row(record: &Record, origin: &Origin) -> Result<Row> {
    let owned = |column| record.optional(column).map(|cell| cell.map(str::to_owned));
    let text = record.raw(TEXT);
    ensure!(!text.trim().is_empty(), InvalidInput, "the row has no `text`");
    let (text, mut arguments) = match [ROLES[0].at_offsets(record)?, ROLES[1].at_offsets(record)?] {
        [Some(head), Some(tail)] => (text, [head, tail]),
        [None, None] => (text.trim(), by_name(text.trim(), record)?),
        _ => return Err(error!(InvalidInput, "give offsets for both entities, or for neither")),
    };
    for (argument, role) in arguments.iter_mut().zip(&ROLES) {
        (argument.id, argument.kind) = (owned(role.id)?, owned(role.kind)?);
    }
    let labels = Vec::from_iter(owned(RELATION)?);
    Ok(Row::new(text.to_owned(), arguments, labels, origin)?.with_id(owned(ID)?))
}

fn by_name(text: &str, record: &Record) -> Result<[Argument; 2]> {
    // Pasted text has no-break spaces and line breaks where a typed name has spaces.
    let spaced = |text: &str| text.replace(char::is_whitespace, " ");
    let (plain, head, tail) = (spaced(text), record.required(HEAD)?, record.required(TAIL)?);
    let spans = closest_pair(&plain, &spaced(head), &spaced(tail))?;
    let offsets = OffsetMap::code_points(text);
    let [head, tail] =
        spans.map(|span| Argument::at(&offsets, Argument::at_bytes(&plain, span).pos));
    Ok([head?, tail?])
}

impl Role {
    /// Where the row's offsets put this entity, if it has any.
    fn at_offsets(&self, record: &Record) -> Result<Option<Argument>> {
        let (text, name) = (record.raw(TEXT), record.required(self.name)?);
        let length = name.chars().count();
        let pos = match (offset(record, self.start)?, offset(record, self.end)?) {
            (Some(start), end) => [start, end.unwrap_or(start.saturating_add(length))],
            (None, Some(end)) => [end.saturating_sub(length), end],
            (None, None) => return Ok(None),
        };
        let found = Argument::at(&OffsetMap::code_points(text), pos).and_then(|found| {
            check_quotation(&text[found.span.range()], name).map(|()| Some(found))
        });
        found.map_err(|error| error.within(self.name[0]))
    }
}

fn offset(record: &Record, column: Column) -> Result<Option<usize>> {
    let parse = |cell: &str| {
        // pandas writes the integers of a column with gaps as `12.0`.
        let number = cell.strip_suffix(".0").unwrap_or(cell).parse();
        number.map_err(|_| error!(InvalidInput, "`{}` is {cell:?}, not a whole number", column[0]))
    };
    record.optional(column)?.map(parse).transpose()
}
