//! The cache beside a large index: it is used, and it never changes an answer.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use relata::ErrorKind::Damaged;
use relata::index::{Access, Counts, Example, Index, Settings};
use relata::text::Schema;
use relata::{Instance, Prediction};
use tempfile::TempDir;

use crate::support::*;

const SECRET: &str = "[Zorblax] blackmailed {Quuxly}";

/// Just enough to get a cache. The first is a correction, and the last has nothing like any other.
static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let named = |(example, id): (Example, usize)| example.with_id(id.to_string());
    let mut examples: Vec<_> = corpus(1, 10_100).into_iter().zip(0..).map(named).collect();
    examples[0].correction = true;
    examples.push(example(SECRET, "secret_label").with_id("secret_id"));
    examples
});

/// The bytes of their index and of its cache.
static FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let (_folder, path) = scratch_path();
    let index = writer(&path);
    EXAMPLES.chunks(1500).for_each(|batch| drop(add(&index, batch)));
    drop(index);
    [&path, &cache(&path)].map(|path| fs::read(path).unwrap())
});

static EXPECTED: LazyLock<Behaviour> = LazyLock::new(|| behaviour(&taught(&EXAMPLES)));

type Behaviour = (Counts, Schema, Vec<Prediction>);

fn behaviour(index: &Index) -> Behaviour {
    let stored = EXAMPLES[..5].iter().map(|example| example.instance.clone());
    let asked: Vec<Instance> = stored.chain(queries(2, 30)).chain([instance(SECRET)]).collect();
    (index.counts().unwrap(), index.schema().unwrap(), answers(index, &asked))
}

fn cache(index: &Path) -> PathBuf {
    format!("{}-cache", index.display()).into()
}

fn large_index() -> (TempDir, PathBuf) {
    let (folder, path) = scratch_path();
    fs::write(&path, &FILES[0]).unwrap();
    fs::write(cache(&path), &FILES[1]).unwrap();
    (folder, path)
}

fn writer(path: &Path) -> Index {
    Index::open_or_create(path, &Settings::default()).unwrap()
}

fn reader(path: &Path) -> Index {
    Index::open(path, Access::ReadOnly).unwrap()
}

/// A handle that had no use for the cache would have written another.
fn read_from_cache(path: &Path) -> Behaviour {
    let before = fs::File::open(cache(path)).unwrap();
    let found = behaviour(&reader(path));
    assert_eq!(before.metadata().unwrap().nlink(), 1, "the cache was replaced");
    found
}

fn holds_secret(folder: &Path) -> bool {
    let holds = |bytes: Vec<u8>| bytes.windows(7).any(|word| word == b"secret_");
    fs::read_dir(folder).unwrap().any(|file| holds(fs::read(file.unwrap().path()).unwrap()))
}

#[test]
fn a_cache_is_used_and_answers_as_a_fresh_index() {
    let (folder, path) = large_index();
    assert_eq!(read_from_cache(&path), *EXPECTED);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_few_writes_leave_the_cache_alone_and_still_count() {
    let (_folder, path) = large_index();
    let mut examples = EXAMPLES.clone();
    examples.push(example("[Zorblax] sued {Quuxly}", "sued"));
    examples[3].label = "sued".into();
    add(&writer(&path), &examples[examples.len() - 1..]);
    writer(&path).relabel(&[("3", "sued")]).unwrap();
    assert!(fs::read(cache(&path)).unwrap() == FILES[1]);
    assert_eq!(read_from_cache(&path), behaviour(&taught(&examples)));
}

#[test]
fn a_cache_that_is_missing_cut_or_flipped_is_made_again() {
    let (length, whole) = (FILES[1].len(), &FILES[1]);
    let flipped = [7, length / 3, length * 4 / 5, length - 9].map(|at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x10;
        Some(bytes)
    });
    for bytes in [None, Some(vec![]), Some(whole[..length - 1].to_vec())].into_iter().chain(flipped)
    {
        let (_folder, path) = large_index();
        match &bytes {
            Some(bytes) => fs::write(cache(&path), bytes).unwrap(),
            None => fs::remove_file(cache(&path)).unwrap(),
        }
        fs::write(path.with_extension("index-cache-draft"), "left by a kill").unwrap();
        assert_eq!(behaviour(&reader(&path)), *EXPECTED);
        assert!(Some(fs::read(cache(&path)).unwrap()) != bytes);
        assert_eq!(read_from_cache(&path), *EXPECTED);
    }
}

#[test]
fn the_cache_of_another_index_or_of_a_later_state_is_not_believed() {
    let (folder, path) = scratch_path();
    add(&writer(&path), &five_examples());
    fs::write(cache(&path), &FILES[1]).unwrap();
    assert_eq!(behaviour(&reader(&path)), behaviour(&taught(&five_examples())));
    assert!(!holds_secret(folder.path()));

    let (_folder, path) = large_index();
    add(&writer(&path), &corpus(3, 500));
    assert!(fs::read(cache(&path)).unwrap() != FILES[1]);
    fs::write(&path, &FILES[0]).unwrap();
    assert_eq!(behaviour(&reader(&path)), *EXPECTED);
}

#[test]
fn an_index_works_where_its_cache_cannot_be() {
    let (_folder, path) = large_index();
    fs::remove_file(cache(&path)).unwrap();
    fs::create_dir(cache(&path)).unwrap();
    assert_eq!(behaviour(&reader(&path)), *EXPECTED);
    assert_eq!(writer(&path).delete(&["secret_id"]), Ok(vec![Ok(())]));
}

#[test]
fn a_cache_does_not_hide_damage_to_the_file() {
    for statement in [
        "UPDATE examples SET text = replace(text, 'Zor', 'Zar') WHERE id = 'secret_id'",
        "UPDATE examples SET label = 'x' WHERE id = '77'",
        "DELETE FROM examples WHERE id = '77'",
    ] {
        let (_folder, path) = large_index();
        rusqlite::Connection::open(&path).unwrap().execute_batch(statement).unwrap();
        assert_eq!(kind(Index::open(&path, Access::ReadOnly)), Some(Damaged), "{statement}");
    }
}

#[test]
fn damage_that_was_done_while_a_writer_was_open_is_not_vouched_for() {
    let (_folder, path) = large_index();
    let index = writer(&path);
    add(&index, &corpus(3, 500));
    let statement = "UPDATE examples SET label = 'x' WHERE id = '77'";
    rusqlite::Connection::open(&path).unwrap().execute_batch(statement).unwrap();
    drop(index);
    assert_eq!(kind(Index::open(&path, Access::ReadOnly)), Some(Damaged));
}

#[test]
fn no_cache_keeps_anything_of_a_deleted_example() {
    let (folder, path) = large_index();
    let (index, kept) = (writer(&path), &EXAMPLES[..EXAMPLES.len() - 1]);
    index.delete(&["secret_id"]).unwrap();
    assert!(!holds_secret(folder.path()));
    drop(index);
    assert!(!holds_secret(folder.path()));
    let (expected, written) = (behaviour(&taught(kept)), fs::read(cache(&path)).unwrap());
    assert_eq!(read_from_cache(&path), expected);

    // Not even its features: the cache is no larger than that of an index that never had it.
    let (_other_folder, other) = scratch_path();
    add(&writer(&other), kept);
    let [length, fresh] = [written.len(), fs::read(cache(&other)).unwrap().len()];
    assert!(length.abs_diff(fresh) < 100, "{length} and {fresh}");

    // As an earlier version of relata would leave it.
    fs::write(cache(&path), &FILES[1]).unwrap();
    assert_eq!(behaviour(&reader(&path)), expected);
    assert!(!holds_secret(folder.path()));
}

#[test]
fn a_replaced_text_takes_the_cache_with_it() {
    let (_folder, path) = large_index();
    let index = writer(&path);
    add(&index, &[example("[Cy] met {Di}", "secret_label").with_id("secret_id")]);
    assert!(!cache(&path).exists());
}

#[test]
fn a_snapshot_has_a_cache_as_private_as_the_index_unless_it_is_behind() {
    let (_folder, path) = large_index();
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    let (index, (folder, copy)) = (reader(&path), scratch_path());
    index.snapshot(&copy).unwrap();
    assert_eq!(
        cache(&copy).metadata().unwrap().mode() & 0o777,
        copy.metadata().unwrap().mode() & 0o777
    );
    assert_eq!(read_from_cache(&copy), *EXPECTED);

    writer(&path).delete(&["secret_id"]).unwrap();
    index.snapshot(&copy).unwrap();
    assert!(!holds_secret(folder.path()));
}

#[test]
fn an_index_with_the_papers_features_has_a_cache_too() {
    let (_folder, path) = scratch_path();
    let index = Index::open_or_create(&path, &Settings::paper()).unwrap();
    add(&index, &EXAMPLES);
    index.delete(&["secret_id", "8"]).unwrap();
    let expected = behaviour(&index);
    drop(index);
    assert_eq!(read_from_cache(&path), expected);
}
