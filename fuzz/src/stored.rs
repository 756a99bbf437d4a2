//! Opens an index or its cache, or a model or a recogniser with one file replaced, and uses whatever opens.
#![no_main]

#[path = "../../src/index/arrays.rs"]
mod arrays;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libfuzzer_sys::Corpus;
use relata::extract::{ExtractOptions, Extractor};
use relata::index::{Access, Example, Index, Settings};
use relata::model::{Recognizer, check_encoder_config};
use relata::text::Document;
use relata::{Cancel, Device, Engine, ErrorKind, Instance, Prediction};
use relata_fuzz::{Parser, contains, fixture, parse, put, unless_refused};

use crate::arrays::{ArrayReader, ArrayWriter};

const TEXT: &str = "Zoë of 東京 founded Acme.";

const COMPACT_WEIGHTS: &[u8] =
    include_bytes!("../../tests/fixtures/model-v2-compact/model.safetensors");

/// An index that is just large enough to have a cache, the bytes of that cache, and an answer.
static CACHED: LazyLock<(PathBuf, Vec<u8>, Prediction)> = LazyLock::new(|| {
    let path = put("cached/note", b"").with_file_name("index");
    let example = |number: usize| {
        let text = format!("Ana w{} v{} Acme", number % 101, number / 101);
        let tail = text.len() - 4..text.len();
        Example::new(Instance::new(text, 0..3, tail).unwrap(), ["NA", "founded"][number % 2])
    };
    let index = Index::open_or_create(&path, &Settings::default()).unwrap();
    index.add(&Vec::from_iter((0..10_100).map(example))).unwrap();
    let answer = ask(&index);
    drop(index);
    (path.clone(), fs::read(path.with_file_name("index-cache")).unwrap(), answer)
});

const PARSERS: &[Parser] = &[
    ("cache-arrays", &[], cache_arrays),
    ("compact-weights", &[], compact_weights),
    ("encoder-config", &["model_type", "ByteLevel"], any_file),
    ("index-cache", &[], cache),
    ("manifest-2", &["\"joint\"", "\"entailment\""], any_file),
];

libfuzzer_sys::fuzz_target!(
    init: {
        // A tokenizer's panic is caught by the library. Only one that escapes is a fault.
        drop(std::panic::take_hook());
        relata::runtime::set_threads(1).unwrap();
    },
    |bytes: &[u8]| -> Corpus { parse(bytes, PARSERS, any_file) }
);

/// The bytes say which file they stand for.
fn any_file(bytes: &[u8]) {
    let has = |word| contains(bytes, word);
    let model =
        |version, file| engine(&replacing(&format!("fixtures/model-{version}"), file, bytes));
    let ner = |file| recognizer(&replacing("bindings/recognizer", file, bytes));
    match bytes {
        [b'S', b'Q', b'L', ..] => engine(&put("index", bytes)),
        [b'E', b'C', edits @ ..] => cache(edits),
        [b'E', b'W', edits @ ..] => compact_weights(edits),
        [b'{', ..] if has("\"joint\"") => model("v2", "manifest.json"),
        [b'{', ..] if has("\"entailment\"") => model("v2-described", "manifest.json"),
        [b'{', ..] if has("relata-model") => model("v1", "manifest.json"),
        [b'{', ..] if has("id2label") || has("model_type") => {
            let path = put("config.json", bytes);
            unless_refused(check_encoder_config(&path), &path);
            ner("config.json");
        }
        [b'{', ..] if has("ByteLevel") => model("v2-described", "tokenizer.json"),
        [b'{', ..] => model("v1", "tokenizer.json"),
        [b'[', ..] => ner("vocab.txt"),
        _ => model("v1", "model.safetensors"),
    }
}

fn compact_weights(edits: &[u8]) {
    let weights = edited(COMPACT_WEIGHTS, edits);
    engine(&replacing("fixtures/model-v2-compact", "model.safetensors", &weights));
}

/// For a file that is too large to be an input. Each edit is a position and the byte to put there,
/// and an incomplete one cuts the file short.
fn edited(file: &[u8], edits: &[u8]) -> Vec<u8> {
    let (mut file, (edits, cut)) = (file.to_vec(), edits.as_chunks());
    for &[low, middle, high, byte] in edits {
        let at = u32::from_le_bytes([low, middle, high, 0]) as usize % file.len();
        file[at] = byte;
    }
    file.truncate(cut.first().map_or(file.len(), |&share| file.len() * usize::from(share) / 256));
    file
}

/// Whatever has become of its cache, an index answers as before.
fn cache(edits: &[u8]) {
    let (index, cache, answer) = &*CACHED;
    put("cached/index-cache", &edited(cache, edits));
    assert_eq!(&ask(&Index::open(index, Access::ReadOnly).unwrap()), answer);
}

/// The cache's reader alone. Through an index, each damaged cache costs deriving every example again.
fn cache_arrays(bytes: &[u8]) {
    let (text, edits) = bytes.split_at(bytes.first().map_or(0, |&cut| bytes.len().min(cut.into())));
    let numbers = Vec::from_iter(text.iter().map(|&byte| u32::from(byte)));
    let name = String::from_utf8_lossy(text).into_owned();
    let mut file = Vec::new();
    let mut to = ArrayWriter::new(&mut file, 1);
    to.json(&name).and_then(|()| to.array(&numbers)).unwrap();

    let damaged = edited(&file, edits);
    let mut rest = &damaged[..];
    let mut from = ArrayReader::new(&mut rest, damaged.len() as u64, 1);
    let read = from.json::<String>().and_then(|name| Ok((name, from.array::<u32>()?)));
    assert_eq!(read.ok(), (damaged == file).then_some((name, numbers)));
}

fn ask(index: &Index) -> Prediction {
    let instance = Instance::new("Ana w7 v7 Acme", 0..3, 10..14).unwrap();
    index.score(&[instance], &Cancel::new()).unwrap().remove(0).unwrap()
}

/// A copy of a folder under `tests`, in which `file` holds `bytes`.
fn replacing(folder: &str, file: &str, bytes: &[u8]) -> PathBuf {
    for entry in fs::read_dir(fixture(folder)).unwrap().map(Result::unwrap) {
        put(&format!("{folder}/{}", entry.file_name().display()), &fs::read(entry.path()).unwrap());
    }
    put(&format!("{folder}/{file}"), bytes).parent().unwrap().to_owned()
}

fn engine(path: &Path) {
    let Some(engine) = unless_refused(Engine::open(path, Device::Cpu), path) else { return };
    let bag =
        [Instance::new(TEXT, 0..4, 23..27).unwrap(), Instance::new(TEXT, 8..14, 0..4).unwrap()];
    match engine.score(&[bag], &Cancel::new()).and_then(|mut answers| answers.remove(0)) {
        Ok(answer) => assert!(answer.scores.iter().all(|score| (0.0..=1.0).contains(score))),
        Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}"),
    }
    // A joint model's windows and entity types count only when it reads a whole document.
    let (cancel, options) = (Cancel::new(), ExtractOptions::default());
    let Ok(extractor) = Extractor::new(&engine, None, &options, &cancel) else { return };
    let document = Document { text: TEXT.repeat(8), ..Document::default() };
    for error in extractor.run([Ok(document)].into_iter()).filter_map(Result::err) {
        assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
    }
}

fn recognizer(path: &Path) {
    // Not every refusal here is the fault of one file, so none need be named.
    let found =
        Recognizer::open(path, Device::Cpu).and_then(|ner| ner.find(&[TEXT], &Cancel::new()));
    match found {
        Ok(found) => assert!(found[0].iter().all(|one| !TEXT[one.span.range()].is_empty())),
        Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}"),
    }
}
