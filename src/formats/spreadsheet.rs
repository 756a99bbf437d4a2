//! A table with a text, a head, a tail and a relation in each row.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::fact_table::{self, unguard};
use super::input::{first_lines, has_ending};
use super::locate::{
    check_quotation, closest_pair, count_whole_words, line_end_variants, with_plain_spaces,
};
use super::missing::is_missing;
use super::row::{Argument, Entries, Origin, Row};
use super::semeval;
use super::suggestion_table::{self, GUESS};
use super::table::{Column, HEAD, Header, RELATION, Record, Records, TAIL};
use super::tags::{has_tags, remove_tags};
use crate::error::{Result, ensure, error};
use crate::text::{OffsetMap, Span};

const ID: Column = &["id"];
const TEXT: Column = &["text", "sentence"];

pub(super) const REQUIRED: [Column; 3] = [TEXT, HEAD, TAIL];

pub(super) const NO_HEADER: &str = "found no header with the columns `text`, `head` and `tail`, \
    or with `text` alone if <e1> and <e2> tags mark the entities";

/// The columns that describe one of the two entities.
struct Role {
    name: Column,
    /// In a table of facts, `name` has the id, and this has the words in the sentence.
    mention: Column,
    id: Column,
    kind: Column,
    start: Column,
    end: Column,
}

const ROLES: [Role; 2] = [
    Role {
        name: HEAD,
        mention: &["head_text"],
        id: &["head_id", "subject_id"],
        kind: &["head_type", "subject_type"],
        start: &["head_start", "subject_start"],
        end: &["head_end", "subject_end"],
    },
    Role {
        name: TAIL,
        mention: &["tail_text"],
        id: &["tail_id", "object_id"],
        kind: &["tail_type", "object_type"],
        start: &["tail_start", "object_start"],
        end: &["tail_end", "object_end"],
    },
];

/// How a table of rows that starts with `preview` is laid out, if it is one.
pub(super) fn header(file: &str, preview: &str) -> Option<Header> {
    Header::find(file, preview, &REQUIRED).or_else(|| {
        let (line, tagged) = first_lines(preview).find(|(_, line)| has_tags(line))?;
        let above = Vec::from_iter(preview.lines().take(line - 1)).join("\n");
        Header::find(file, &above, &[TEXT]).or_else(|| {
            // SemEval has a number and a sentence on one line, and the label on the next.
            let is_semeval = first_lines(preview).any(|(_, own)| semeval::is_surely_sentence(own))
                || semeval::is_sentence(tagged)
                    && !tagged.contains('\t')
                    && !has_ending(file, "csv");
            Header::infer(file, tagged, tagged_columns).filter(|_| !is_semeval)
        })
    })
}

/// As [`header`], for a file that can only be a table.
pub(super) fn required_header(file: &str, preview: &str) -> Result<Header> {
    header(file, preview).ok_or_else(|| error!(InvalidInput, "{file}: {NO_HEADER}"))
}

/// Without a header, a row has a tagged text, perhaps a label, and perhaps a number before both.
fn tagged_columns(cells: &[String]) -> Option<Vec<Column>> {
    let is_numbered = cells.len() == 3 && cells[0].trim().parse::<u64>().is_ok();
    let columns = match Vec::from_iter(cells.iter().map(|cell| has_tags(cell)))[..] {
        [true] => vec![TEXT],
        [true, false] => vec![TEXT, RELATION],
        [false, true] => vec![RELATION, TEXT],
        [false, true, false] if is_numbered => vec![ID, TEXT, RELATION],
        [false, false, true] if is_numbered => vec![ID, RELATION, TEXT],
        _ => return None,
    };
    Some(columns)
}

pub(super) fn read(table: Records) -> Entries {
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
    let of_suggestions = suggestion_table::wrote(record);
    let cells = Cells { record, of_facts: of_suggestions || fact_table::wrote(record) };
    let text = cells.unguarded(record.text(TEXT)?);
    ensure!(!text.trim().is_empty(), InvalidInput, "the row has no `text`");
    let (text, mut arguments) = marked(text, cells)?;
    for (argument, role) in arguments.iter_mut().zip(&ROLES) {
        (argument.id, argument.kind) = (cells.known(role.id)?, cells.known(role.kind)?);
        if cells.of_facts {
            let name = role.mention(cells).unwrap_or_default();
            argument.id.take_if(|id| id == name && is_reformatted(&text, argument.span, name));
        }
    }
    let labels = match record.list(RELATION)? {
        Some(labels) => labels,
        None if of_suggestions => {
            let label = suggestion_table::label(cells.optional(RELATION)?, cells.optional(GUESS)?)?;
            Vec::from_iter(label.map(str::to_owned))
        }
        None => Vec::from_iter(cells.optional(RELATION)?.map(str::to_owned)),
    };
    let row = Row::new(text, arguments, labels, origin)?.with_id(cells.known(ID)?);
    Ok(if cells.of_facts { row.under_review() } else { row })
}

/// The text, and its head and tail as its tags, its offsets or else their names mark them.
fn marked(text: &str, cells: Cells) -> Result<(String, [Argument; 2])> {
    let record = cells.record;
    if !record.has(HEAD) || !record.has(TAIL) {
        return remove_tags(text.trim());
    }
    let names = [ROLES[0].mention(cells)?, ROLES[1].mention(cells)?];
    match [ROLES[0].offsets(record, names[0])?, ROLES[1].offsets(record, names[1])?] {
        [Some(head), Some(tail)] => {
            let tagged = |error| by_tags(text, names).map_err(|_| error);
            by_offsets(text, names, [head, tail], cells.of_facts).or_else(tagged)
        }
        [None, None] if has_tags(text) && !cells.of_facts => by_tags(text, names),
        [None, None] => Ok((text.trim().to_owned(), by_name(text.trim(), names, cells.of_facts)?)),
        _ => Err(error!(InvalidInput, "give offsets for both entities, or for neither")),
    }
}

/// Tags are often numbered in the order of the text, so the names say which entity is the head.
fn by_tags(tagged: &str, names: [&str; 2]) -> Result<(String, [Argument; 2])> {
    let (text, mut arguments) = remove_tags(tagged.trim())?;
    let are_named = |arguments: &[Argument; 2]| {
        let mut named = arguments.iter().zip(names);
        named.all(|(argument, name)| check_quotation(&text[argument.span.range()], name).is_ok())
    };
    if !are_named(&arguments) {
        arguments.reverse();
    }
    let [head, tail] = names;
    ensure!(are_named(&arguments), InvalidInput, "the tags do not mark {head:?} and {tail:?}");
    Ok((text, arguments))
}

/// A row's cells, as they were before `extract` or `suggest` wrote them, if one did.
#[derive(Clone, Copy)]
struct Cells<'a> {
    record: &'a Record,
    of_facts: bool,
}

impl<'a> Cells<'a> {
    fn unguarded(self, cell: &'a str) -> &'a str {
        if self.of_facts { unguard(cell) } else { cell }
    }

    fn optional(self, column: Column) -> Result<Option<&'a str>> {
        if !self.of_facts {
            return self.record.optional(column);
        }
        Ok(Some(unguard(self.record.raw(column).trim())).filter(|cell| !cell.is_empty()))
    }

    fn known(self, column: Column) -> Result<Option<String>> {
        let is_known = !is_missing(self.record.raw(column).trim());
        Ok(self.optional(column)?.filter(|_| is_known).map(str::to_owned))
    }
}

fn by_offsets(
    text: &str,
    names: [&str; 2],
    positions: [[usize; 2]; 2],
    of_fact: bool,
) -> Result<(String, [Argument; 2])> {
    let mark = |text: String| {
        let offsets = OffsetMap::code_points(&text);
        let [head, tail] = [0, 1].map(|side| {
            let found = Argument::at(&offsets, positions[side]).and_then(|found| {
                if !(of_fact && is_reformatted(&text, found.span, names[side])) {
                    check_quotation(&text[found.span.range()], names[side])?;
                }
                Ok(found)
            });
            found.map_err(|error| error.within(ROLES[side].name[0]))
        });
        Ok((text, [head?, tail?]))
    };
    mark(text.to_owned()).or_else(|error| {
        // A space after each separator becomes the start of the cell.
        let unpadded = text.strip_prefix(' ').map(String::from);
        let mut variants = line_end_variants(text).into_iter().chain(unpadded);
        variants.find_map(|text| mark(text).ok()).ok_or(error)
    })
}

/// Whether `cell` may be what a spreadsheet made of the words at `span`, as `03-Mar` of `March 3` and
/// `7` of `007`. If the cell names other words of the text, a person has changed it.
fn is_reformatted(text: &str, span: Span, cell: &str) -> bool {
    let words = &text[span.range()];
    let has_digit = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
    let is_truth_value = matches!(cell, "TRUE" | "FALSE") && cell.eq_ignore_ascii_case(words);
    let elsewhere = [&text[..span.start], &text[span.end..]];
    // Offsets that have slipped, after an edit of the text, seldom mark whole words.
    let is_whole = !elsewhere[0].ends_with(char::is_alphanumeric)
        && !elsewhere[1].starts_with(char::is_alphanumeric)
        && words.trim() == words;
    cell != words
        && is_whole
        && (is_truth_value || has_digit(words) && has_digit(cell))
        && elsewhere.iter().all(|rest| count_whole_words(rest, cell) == 0)
}

/// A fact is about one particular mention, so there a name that is repeated cannot be guessed at.
fn by_name(text: &str, names: [&str; 2], of_fact: bool) -> Result<[Argument; 2]> {
    let (plain, [head, tail]) = (with_plain_spaces(text), names.map(with_plain_spaces));
    let spans = closest_pair(&plain, &head, &tail)?;
    for name in [head, tail].iter().filter(|_| of_fact) {
        ensure!(
            count_whole_words(&plain, name) <= 1,
            InvalidInput,
            "{name:?} is in the sentence more than once; give `head_start` and `tail_start`"
        );
    }
    let offsets = OffsetMap::code_points(text);
    let [head, tail] =
        spans.map(|span| Argument::at(&offsets, Argument::at_bytes(&plain, span).pos));
    Ok([head?, tail?])
}

impl Role {
    /// This entity as the text spells it.
    fn mention<'a>(&self, cells: Cells<'a>) -> Result<&'a str> {
        let column = self.name[0];
        let name = cells.optional(self.name)?;
        let name = name.ok_or_else(|| error!(InvalidInput, "the row has no `{column}`"))?;
        if !cells.of_facts {
            return Ok(name);
        }
        let Some(mention) = cells.optional(self.mention)? else { return Ok(name) };
        ensure!(
            name == mention || cells.optional(self.id)?.is_none_or(|id| id == name),
            InvalidInput,
            "`{column}` was changed to {name:?}, but the other `{column}_` columns still describe \
             {mention:?}; change them too, or clear those of both entities"
        );
        Ok(mention)
    }

    /// Where the row puts this entity, if it says.
    fn offsets(&self, record: &Record, mention: &str) -> Result<Option<[usize; 2]>> {
        let length = mention.chars().count();
        Ok(match (offset(record, self.start)?, offset(record, self.end)?) {
            (Some(start), end) => Some([start, end.unwrap_or(start.saturating_add(length))]),
            (None, Some(end)) => Some([end.saturating_sub(length), end]),
            (None, None) => None,
        })
    }
}

fn offset(record: &Record, column: Column) -> Result<Option<usize>> {
    let parse = |cell: &str| {
        // pandas writes the integers of a column with gaps as `12.0`.
        let number = cell.strip_suffix(".0").unwrap_or(cell).parse();
        number.map_err(|_| error!(InvalidInput, "`{}` is {cell:?}, not a whole number", column[0]))
    };
    record.known(column)?.map(parse).transpose()
}
