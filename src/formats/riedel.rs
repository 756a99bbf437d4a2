//! The TSV of Riedel's NYT corpus and of GIDS: two ids, two names, a relation and a sentence.

use super::lines::Lines;
use super::locate::closest_pair;
use super::missing::is_missing;
use super::row::{Argument, Entries, Origin, Row, unless_blank};
use super::table::unquote;
use super::treebank::restore_bracket;
use crate::error::{Result, error};

const END: &str = "###END###";

pub(super) fn is_row(line: &str) -> bool {
    columns(line).is_ok_and(|[_, _, head, tail, _, text]| {
        line.contains(END) || closest_pair(&text, &head, &tail).is_ok()
    })
}

pub(super) fn read(lines: Lines) -> Entries {
    Box::new(lines.map(|(origin, line)| {
        let row = line.and_then(|line| row(&line, &origin));
        (origin, row)
    }))
}

fn row(line: &str, origin: &Origin) -> Result<Row> {
    let [head_id, tail_id, head, tail, label, text] = columns(line)?;
    let restore = |words: String| -> String {
        let word = |piece: &str| {
            let word = piece.trim_end_matches([' ', '_']);
            [restore_bracket(word), &piece[word.len()..]].concat()
        };
        words.split_inclusive([' ', '_']).map(word).collect()
    };
    let [head, tail, text] = [head, tail, text].map(restore);
    let [head, tail] = closest_pair(&text, &head, &tail)?;
    let arguments = [(head, head_id), (tail, tail_id)].map(|(span, id)| Argument {
        id: unless_blank(&id).filter(|id| !is_missing(id)),
        ..Argument::at_bytes(&text, span)
    });
    // The words of a name are joined by underscores, which no encoder has seen.
    Row::new(text.replace('_', " "), arguments, Vec::from_iter(unless_blank(&label)), origin)
}

fn columns(line: &str) -> Result<[String; 6]> {
    let without_end = |text: &str| text.trim_end().trim_end_matches(END).trim().to_owned();
    // A spreadsheet quotes the cells that have a quote or a comma in them.
    let cell = |cell: &str| without_end(unquote(cell).as_deref().unwrap_or(cell));
    let mut columns: Vec<_> =
        line.trim_start_matches('\u{feff}').trim_end().splitn(8, '\t').map(cell).collect();
    // The end mark may have a column of its own.
    columns.pop_if(|last| last.is_empty());
    columns.try_into().map_err(|_| {
        error!(
            InvalidInput,
            "expected six columns with tabs between: head id, tail id, head, tail, relation, text"
        )
    })
}
