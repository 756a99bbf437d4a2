//! Gives a file to every reader: corpora, brat, documents, name lists, knowledge bases, descriptions
//! and sheets.
#![no_main]

use std::fs;
use std::path::Path;

use relata::extract::{KnowledgeBase, NameList};
use relata::formats::{
    DocumentLayout, Row, SheetRow, SheetRows, read_descriptions, read_documents, read_names,
    read_rows, read_texts, set_sheet_reader,
};
use relata::{Error, ErrorKind, Result};
use relata_fuzz::{put, unless_refused};

const BRAT_TEXT: &[u8] = include_bytes!("../../tests/fixtures/formats/brat/acme.txt");

libfuzzer_sys::fuzz_target!(init: set_sheet_reader(sheets), |bytes: &[u8]| {
    // The ending changes which separators are tried, and whether names are a table.
    let [plain, table, sheets] = ["data.txt", "data.csv", "data.sheets"].map(|name| put(name, bytes));
    for path in [&plain, &table, &sheets] {
        corpus(path);
        names(path);
    }
    for path in [&table, &sheets] {
        unless_refused(KnowledgeBase::read(path, Vec::new()), path);
        unless_refused(read_descriptions(path), path);
        documents(path, DocumentLayout::Table);
    }
    for layout in [DocumentLayout::Text, DocumentLayout::Lines, DocumentLayout::Json] {
        documents(&plain, layout);
    }

    // What follows a NUL is the annotations' text.
    let mut halves = bytes.splitn(2, |&byte| byte == 0);
    let annotations = put("brat.ann", halves.next().unwrap_or_default());
    put("brat.txt", halves.next().unwrap_or(BRAT_TEXT));
    corpus(&annotations);
});

/// Stands in for the command's readers of Parquet and xlsx. Each line is `[sheet, row, [cells]]`.
fn sheets(path: &Path) -> Result<Option<SheetRows>> {
    if !path.ends_with("data.sheets") {
        return Ok(None);
    }
    let mut rows = Vec::new();
    for line in String::from_utf8_lossy(&fs::read(path).unwrap()).lines() {
        let Ok((sheet, number, cells)) = serde_json::from_str::<(u8, u32, _)>(line) else {
            rows.push(Err(Error::new(ErrorKind::InvalidInput, "damaged")));
            break;
        };
        rows.push(Ok(SheetRow::new(format!("{}#{sheet}", path.display()), number as usize, cells)));
    }
    Ok(Some(Box::new(rows.into_iter())))
}

fn corpus(path: &Path) {
    let rows = unless_refused(read_rows(path), path).into_iter().flatten();
    for Row { instance, source } in rows.filter_map(|row| unless_refused(row, path)) {
        assert_eq!(instance.text()[instance.head().span.range()], source.head.name);
        assert_eq!(instance.text()[instance.tail().span.range()], source.tail.name);
        assert!(source.labels.iter().all(|label| !label.is_empty()));
    }
    let texts = unless_refused(read_texts(path), path).into_iter().flatten();
    for text in texts.filter_map(|text| unless_refused(text, path)) {
        assert!(text.mentions.iter().all(|one| !text.text[one.span.range()].is_empty()));
        assert!(text.relations.keys().flatten().all(|&mention| mention < text.mentions.len()));
    }
}

fn names(path: &Path) {
    let Some(entities) = unless_refused(read_names(path), path) else { return };
    assert!(entities.iter().all(|entity| !entity.names.is_empty()));
    drop(NameList::new(&entities[..entities.len().min(2)], true));
}

fn documents(path: &Path, layout: DocumentLayout) {
    let documents = unless_refused(read_documents(path, layout), path).into_iter().flatten();
    for document in documents.filter_map(|document| unless_refused(document, path)) {
        assert!(document.mentions.iter().all(|one| !document.text[one.span.range()].is_empty()));
    }
}
