//! The index file: reopening, sharing, and damage.

use std::fs;
use std::path::Path;

use relata::ErrorKind::{Busy, Damaged, Io, ReadOnly, Unsupported};
use relata::index::{Access, FeatureSet, Index, Settings};

use crate::support::*;

fn create(path: &Path) -> Index {
    let index = Index::open_or_create(path, &Settings::default()).unwrap();
    add(&index, &five_examples());
    index
}

fn tamper(path: &Path, statements: &str) {
    rusqlite::Connection::open(path).unwrap().execute_batch(statements).unwrap();
}

#[test]
fn a_file_keeps_its_settings_and_leaves_no_litter() {
    let (folder, path) = scratch_path();
    add(&Index::open_or_create(&path, &Settings::paper()).unwrap(), &five_examples());
    let index = Index::open_or_create(&path, &Settings::default()).unwrap();
    assert_eq!((index.settings(), size(&index)), (&Settings::paper(), 5));
    drop(index);
    let _reader = Index::open(&path, Access::ReadOnly).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn adding_a_corpus_again_changes_no_byte() {
    let (_folder, path) = scratch_path();
    let ids = add(&create(&path), &corpus(1, 300));
    let bytes = fs::read(&path).unwrap();
    assert_eq!(add(&create(&path), &corpus(1, 300)), ids);
    assert!(fs::read(&path).unwrap() == bytes);
}

/// Written by the first version of the format. Never regenerate it; add another beside it.
#[test]
fn a_format_1_file_opens() {
    let (_folder, path) = scratch_path();
    fs::write(&path, include_bytes!("../fixtures/index/format-1.index")).unwrap();
    let index = Index::open(&path, Access::ReadWrite).unwrap();
    let Settings { features, hashes, bands, neighbours, negative, .. } = index.settings();
    assert_eq!((*features, *hashes, *bands, *neighbours), (FeatureSet::Rich, 96, 32, 7));
    assert_eq!(negative.as_deref(), Some("unrelated"));
    assert_eq!(nearest(&ask(&index, "[Gus] founded {Globex}.")), "founder");
    assert_eq!(ask(&index, "[Gus] waved at {Hal}.").relation(), Some("unrelated"));
    assert_eq!(ask(&index, "[Zoë] left {東京大学}.").score(), 1.0);
    // A default id is part of the format too: this example is there already.
    add(&index, &[example("[Hal] sued {Globex}.", "sued")]);
    assert_eq!(size(&index), 6);
}

#[test]
fn a_second_writer_is_refused_under_any_name_until_the_first_closes() {
    let (folder, path) = scratch_path();
    let (writer, link) = (create(&path), folder.path().join("link"));
    std::os::unix::fs::symlink(&path, &link).unwrap();
    for name in [&path, &link] {
        assert_eq!(kind(Index::open(name, Access::ReadWrite)), Some(Busy));
    }
    drop(writer);
    assert_eq!(size(&Index::open(&link, Access::ReadWrite).unwrap()), 5);
}

#[test]
fn a_reader_sees_the_file_as_of_its_last_refresh() {
    let (_folder, path) = scratch_path();
    let (writer, reader) = (create(&path), Index::open(&path, Access::ReadOnly).unwrap());
    writer.delete(&["born"]).unwrap();
    assert_eq!(size(&reader), 5);
    assert_eq!((reader.refresh(), size(&reader), reader.refresh()), (Ok(true), 4, Ok(false)));
    assert_eq!(kind(reader.delete(&["founder"])), Some(ReadOnly));
}

#[test]
fn a_replaced_file_is_an_error_and_the_handles_still_answer() {
    let (folder, path) = scratch_path();
    let (writer, reader) = (create(&path), Index::open(&path, Access::ReadOnly).unwrap());
    let other = folder.path().join("other");
    add(&Index::open_or_create(&other, &Settings::default()).unwrap(), &corpus(1, 20));
    fs::rename(&other, &path).unwrap();
    assert_eq!((kind(reader.refresh()), size(&reader)), (Some(Damaged), 5));
    assert_eq!((kind(writer.delete(&["born"])), size(&writer)), (Some(Io), 5));
}

#[test]
fn what_is_not_an_index_is_refused_and_left_alone() {
    let (folder, path) = scratch_path();
    assert_eq!(kind(Index::open(&path, Access::ReadWrite)), Some(Io));
    assert_eq!(kind(Index::open(folder.path(), Access::ReadOnly)), Some(Io));
    assert!(!path.exists());

    tamper(&path, "CREATE TABLE notes (text)");
    for bytes in [fs::read(&path).unwrap(), b"{\"text\": \"a corpus\"}\n".to_vec(), b"\n".to_vec()]
    {
        fs::write(&path, &bytes).unwrap();
        let error = Index::open_or_create(&path, &Settings::default()).unwrap_err();
        assert_eq!(error.to_string(), format!("{}: not a relata index", path.display()));
        assert!(fs::read(&path).unwrap() == bytes);
    }
}

#[test]
fn a_file_changed_by_other_means_is_refused() {
    let changes = [
        ("PRAGMA user_version = 2", Unsupported),
        ("UPDATE examples SET label = 'x' WHERE id = 'born'", Damaged),
        ("UPDATE examples SET head_end = 1 << 40", Damaged),
        ("DELETE FROM examples WHERE id = 'born'", Damaged),
        ("UPDATE state SET settings = replace(settings, '20', '21')", Damaged),
        ("UPDATE state SET revision = 2", Damaged),
        ("DROP TABLE examples", Damaged),
    ];
    for (statement, expected) in changes {
        let (_folder, path) = scratch_path();
        drop(create(&path));
        tamper(&path, statement);
        assert_eq!(kind(Index::open(&path, Access::ReadOnly)), Some(expected), "{statement}");
    }
}

#[test]
fn a_cut_or_flipped_file_is_refused_or_answers_as_before() {
    let (_folder, path) = scratch_path();
    let (index, asked) = (create(&path), queries(2, 10));
    add(&index, &corpus(1, 100));
    let (expected, bytes) = ((index.counts(), answers(&index, &asked)), fs::read(&path).unwrap());
    drop(index);

    let cut = (0..bytes.len()).step_by(1024).map(|length| bytes[..length].to_vec());
    let flipped = (0..120).chain((120..bytes.len()).step_by(41)).map(|at| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1 << (at % 8);
        bytes
    });
    for damaged in cut.chain(flipped) {
        fs::write(&path, &damaged).unwrap();
        match Index::open(&path, Access::ReadOnly) {
            Ok(index) => assert_eq!((index.counts(), answers(&index, &asked)), expected),
            Err(error) => assert!(matches!(error.kind(), Damaged | Unsupported), "{error}"),
        }
        assert!(fs::read(&path).unwrap() == damaged);
    }
}
