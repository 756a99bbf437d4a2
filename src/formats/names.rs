//! Name lists: the entities to look for in a text.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use indexmap::IndexSet;

use super::input::{Input, first_lines, has_ending};
use super::lines::Lines;
use super::row::unless_blank;
use super::sheets::Sheets;
use super::table::{Column, Header, Record, Records, Table};
use crate::error::{Result, ensure, error};

const NAME: Column = &["name", "entity_name"];
const ID: Column = &["id", "entity_id"];
const KIND: Column = &["type", "entity_type", "kind"];
const ALIASES: Column = &["aliases", "alias", "synonyms"];

/// An entity, and what texts call it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedEntity {
    /// What identifies it; by default its main name.
    pub id: String,
    /// Its type, such as `PER`, where the list gives one.
    pub kind: Option<String>,
    /// Its main name, then its aliases. Never empty, and none is repeated.
    pub names: Vec<String>,
}

/// Reads a name list: a `.txt` file with one name a line, or a table with the column `name` and
/// optionally `id`, `type` and `aliases`, which `|` separates. Rows with one id are one entity.
///
/// Fails on the first bad row, with its file and line.
///
/// ```
/// let names = relata::formats::read_names("examples/sample/names.csv".as_ref())?;
/// assert!(names.iter().all(|entity| entity.kind.is_some()));
/// # Ok::<(), relata::Error>(())
/// ```
pub fn read_names(path: &Path) -> Result<Vec<NamedEntity>> {
    if let Some(sheets) = Sheets::open(path)? {
        return from_table(sheets.records(header)?);
    }
    let (input, preview) = Input::open_with_preview(path)?;
    // Spreadsheets also save tables as `.txt`, with tabs.
    let has_columns = first_lines(&preview).any(|(_, line)| line.trim().contains('\t'));
    if has_ending(&input.file, "txt") && !has_columns {
        return merge_names(
            Lines::from(input).map(|(at, line)| (at, line.map(|line| from_line(&line)))),
        );
    }
    let header = header(&input.file, &preview)?;
    from_table(Box::new(Table::new(input, header)?))
}

fn header(file: &str, preview: &str) -> Result<Header> {
    Header::find(file, preview, &[NAME]).ok_or_else(|| {
        let advice = "a plain list of names belongs in a .txt file, without tabs";
        error!(InvalidInput, "{file}: found no header with the column `name`; {advice}")
    })
}

fn from_table(table: Records) -> Result<Vec<NamedEntity>> {
    merge_names(table.map(|(at, row)| (at, row.and_then(|row| from_record(&row)))))
}

fn from_line(line: &str) -> NamedEntity {
    let name = line.trim_start_matches('\u{feff}').trim().to_owned();
    NamedEntity { id: name.clone(), kind: None, names: vec![name] }
}

fn from_record(record: &Record) -> Result<NamedEntity> {
    let name = record.required(NAME)?;
    let list = record.list(ALIASES)?;
    let aliases: Vec<_> = match &list {
        Some(aliases) => aliases.iter().map(String::as_str).collect(),
        None => record.known(ALIASES)?.unwrap_or_default().split('|').collect(),
    };
    NamedEntity::from_row(name, record.known(ID)?, record.known(KIND)?, aliases)
}

/// Makes one entity of the rows that share an id. An error starts with its row's place.
pub(crate) fn merge_names(
    rows: impl Iterator<Item = (impl Display, Result<NamedEntity>)>,
) -> Result<Vec<NamedEntity>> {
    let (mut entities, mut positions) = (Vec::new(), HashMap::new());
    for (origin, row) in rows {
        let row = row.map_err(|error| error.within(&origin))?;
        let position = *positions.entry(row.id.clone()).or_insert_with(|| {
            entities.push(NamedEntity { id: row.id.clone(), kind: None, names: Vec::new() });
            entities.len() - 1
        });
        entities[position].absorb(row).map_err(|error| error.within(&origin))?;
    }
    for NamedEntity { names, .. } in &mut entities {
        *names = names.drain(..).collect::<IndexSet<_>>().into_iter().collect();
    }
    Ok(entities)
}

impl NamedEntity {
    /// One row of a name list. Each cell is trimmed, and a blank one counts as missing.
    pub(crate) fn from_row<'a>(
        name: &str,
        id: Option<&str>,
        kind: Option<&str>,
        aliases: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let name = unless_blank(name).ok_or_else(|| error!(InvalidInput, "its name is blank"))?;
        Ok(Self {
            id: id.and_then(unless_blank).unwrap_or_else(|| name.clone()),
            kind: kind.and_then(unless_blank),
            names: [name].into_iter().chain(aliases.into_iter().filter_map(unless_blank)).collect(),
        })
    }

    fn absorb(&mut self, Self { id, kind, names }: Self) -> Result<()> {
        if let Some(kind) = kind {
            let earlier = self.kind.get_or_insert_with(|| kind.clone());
            ensure!(
                earlier.eq_ignore_ascii_case(&kind),
                InvalidInput,
                "{id:?} has the type {kind:?} here and {earlier:?} above; two entities need two ids"
            );
        }
        self.names.extend(names);
        Ok(())
    }
}
