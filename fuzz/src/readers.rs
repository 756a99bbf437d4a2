//! Gives a file to every reader: corpora, brat, documents, name lists, knowledge bases, descriptions,
//! sheets, and the sentence splitter.
#![no_main]

use std::fs;
use std::path::Path;

use libfuzzer_sys::Corpus;
use relata::extract::{KnowledgeBase, NameList};
use relata::formats::{
    DocumentLayout, Row, SheetRow, SheetRows, read_descriptions, read_documents, read_names,
    read_rows, read_texts, set_sheet_reader,
};
use relata::text::{MAX_SENTENCE_BYTES, sentences};
use relata::{Error, ErrorKind, Result};
use relata_fuzz::{Parser, parse, put, unless_refused};

const BRAT_TEXT: &[u8] = include_bytes!("../../tests/fixtures/formats/brat/acme.txt");

const PARSERS: &[Parser] = &[
    ("conll", &["B-", "I-"], text_corpus),
    ("descriptions", &["description"], descriptions),
    ("doccano", &["start_offset", "\"label\""], text_corpus),
    ("docred", &["vertexSet"], text_corpus),
    ("dygie", &["\"ner\""], text_corpus),
    ("fewrel", &["\"h\": ["], text_corpus),
    ("ntriples", &["<http"], knowledge_base),
    ("own-json", &["\"evidence\"", "\"facts\"", "\"correction\"", "\"relata\""], text_corpus),
    ("prodigy", &["\"spans\"", "head_span"], text_corpus),
    ("pubtator", &["|t|"], text_corpus),
    ("sentences", &[], split),
    ("tables", &["guess,", "head_text,", "<e1>", "[0, "], tables),
    ("triple-list", &["triple_list"], text_corpus),
];

libfuzzer_sys::fuzz_target!(init: set_sheet_reader(sheets), |bytes: &[u8]| -> Corpus {
    parse(bytes, PARSERS, every_reader)
});

fn every_reader(bytes: &[u8]) {
    // The ending changes which separators are tried, and whether names are a table.
    let [plain, table, sheets] =
        ["data.txt", "data.csv", "data.sheets"].map(|name| put(name, bytes));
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
    split(bytes);
}

fn text_corpus(bytes: &[u8]) {
    corpus(&put("data.txt", bytes));
}

fn tables(bytes: &[u8]) {
    let path = put(if bytes.starts_with(b"[") { "data.sheets" } else { "data.csv" }, bytes);
    corpus(&path);
    documents(&path, DocumentLayout::Table);
}

fn descriptions(bytes: &[u8]) {
    let path = put("data.csv", bytes);
    unless_refused(read_descriptions(&path), &path);
}

fn knowledge_base(bytes: &[u8]) {
    let path = put("data.nt", bytes);
    unless_refused(KnowledgeBase::read(&path, Vec::new()), &path);
}

/// Sentences come in order, and only white space lies outside them.
fn split(bytes: &[u8]) {
    let (text, mut done) = (String::from_utf8_lossy(bytes), 0);
    for span in sentences(&text) {
        assert!(text[done..span.start].trim().is_empty());
        assert!((1..=MAX_SENTENCE_BYTES).contains(&text[span.range()].len()));
        done = span.end;
    }
    assert!(text[done..].trim().is_empty());
}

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
