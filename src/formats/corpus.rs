//! Telling a corpus file's format, and handing it to its reader.

use std::path::Path;

use super::input::{Input, first_lines, has_ending};
use super::lines::Lines;
use super::objects::Objects;
use super::record::Record;
use super::row::{Entries, Row};
use super::sheets::Sheets;
use super::table::{Header, Table};
use super::{brat, conll, json, json_corpus, pubtator, riedel, semeval, spreadsheet};
use crate::error::{Result, error};

/// Streams the rows of a corpus in any format that `docs/formats.md` lists, plain or gzipped. `-`
/// is standard input, and a folder holds brat documents.
///
/// A row that cannot be used is an error in its place, with its file and line. A file in no known
/// format is an error at once.
pub fn read_rows(path: &Path) -> Result<impl Iterator<Item = Result<Row>> + Send + use<>> {
    Ok(open::<Row>(path)?.map(|(origin, row)| row.map_err(|error| error.within(origin))))
}

pub(super) fn open<T: Record>(path: &Path) -> Result<Entries<T>> {
    if let Some(sheets) = Sheets::open(path)? {
        // Parquet with lists or structs in it has the fields of a JSON format.
        if sheets.is_nested() && spreadsheet::header("", &sheets.preview()).is_none() {
            return json_corpus::read_each(sheets.objects());
        }
        return Ok(T::of_rows(spreadsheet::read(sheets.records(spreadsheet::required_header)?)));
    }
    if path.is_dir() || brat::is_annotation_file(path) {
        return brat::read(path);
    }
    let (input, preview) = Input::open_with_short_preview(path, is_settled)?;
    let any_line = |test: fn(&str) -> bool| first_lines(&preview).any(|(_, line)| test(line));
    let named_as_table = ["csv", "tsv"].iter().any(|ending| has_ending(&input.file, ending));
    // A quoted cell may hold a line that looks like JSON.
    let first_line = preview.lines().next().filter(|line| !line.contains(['{', '[']));
    let starts_as_table = first_line
        .is_some_and(|line| Header::find(&input.file, line, &spreadsheet::REQUIRED).is_some());
    if json_corpus::is_grouped(&preview) {
        Ok(T::of_rows(json_corpus::read_grouped(input)))
    } else if preview.trim().is_empty() || Objects::begin(&preview) {
        json_corpus::read_objects(input)
    } else if !named_as_table && !starts_as_table && any_line(json::begins_object) {
        // Before tables, since a list of tokens can pass for a header.
        json_corpus::read_lines(input)
    } else if let Some(header) = spreadsheet::header(&input.file, &preview) {
        Ok(T::of_rows(spreadsheet::read(Box::new(Table::new(input, header)?))))
    } else if any_line(pubtator::is_title) {
        Ok(pubtator::read(Lines::from(input)))
    } else if any_line(semeval::is_sentence) {
        Ok(T::of_rows(semeval::read(Lines::from(input))))
    } else if any_line(riedel::is_row) {
        Ok(T::of_rows(riedel::read(Lines::from(input))))
    } else if let Some(columns) = conll::Columns::find(&preview) {
        T::takes_entities_alone().map_err(|error| error.within(&input.file))?;
        Ok(conll::read(Lines::from(input), columns))
    } else if let Some(line) = conll::line_without_tag(&preview) {
        let advice = "CoNLL columns need a word and a tag, such as B-PER or O, on every line";
        Err(error!(InvalidInput, "{}:{line}: {advice}", input.file))
    } else {
        let advice = match named_as_table {
            true => spreadsheet::NO_HEADER,
            false => {
                "not a corpus in a known format: JSON of a kind that docs/formats.md lists, \
                 SemEval's tagged text, PubTator's text, Riedel's TSV, CoNLL columns, a brat \
                 folder or .ann file, or a table with the columns `text`, `head` and `tail`"
            }
        };
        Err(error!(InvalidInput, "{}: {advice}", input.file))
    }
}

/// Whether these first lines already tell the format. A title, say, could stand above any table.
fn is_settled(lines: &str) -> bool {
    let Some((_, first)) = first_lines(lines).next() else { return false };
    json::is_settled(lines)
        || spreadsheet::header("", lines).is_some()
        || semeval::is_sentence(first)
        || riedel::is_row(first)
}
