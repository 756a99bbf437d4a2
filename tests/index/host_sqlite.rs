//! The index file beside other users of SQLite.
//!
//! These connections use SQLite's usual POSIX locks, as a host's own copy does.
//! `tests/bindings/host_sqlite.py` has a real second copy.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::ErrorKind::{Busy, Damaged, InvalidArgument, Io, Unsupported};
use relata::index::{Access, Example, Index, Settings};
use rusqlite::Connection;

use crate::support::*;

fn writer(path: &Path) -> Index {
    Index::open_or_create(path, &Settings::default()).unwrap()
}

fn run_sql(path: &Path, statements: &str) {
    Connection::open(path).unwrap().execute_batch(statements).unwrap();
}

fn secret(number: usize, repeats: usize) -> Example {
    let text = format!("[Ana] met {{Bo}} {}", format!("secret{number:05} ").repeat(repeats));
    example(&text, "met").with_id(number.to_string())
}

/// The numbers of the secrets that any file in the folder holds.
fn secrets_on_disk(folder: &Path) -> Vec<usize> {
    let files = fs::read_dir(folder).unwrap();
    let bytes: Vec<u8> = files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    let number = |word: &[u8]| str::from_utf8(word.strip_prefix(b"secret")?).ok()?.parse().ok();
    let ended = bytes.windows(12).filter_map(|word| word.strip_suffix(b" "));
    let mut found: Vec<_> = ended.filter_map(number).collect();
    found.sort_unstable();
    found.dedup();
    found
}

#[test]
fn deleted_and_replaced_text_is_gone_however_rows_have_moved() {
    let (folder, path) = scratch_path();
    let (index, mut random) = (writer(&path), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut live = Vec::new();
    for round in 0..20 {
        let new = round * 200..(round + 1) * 200;
        let repeats = |number| if number % 97 == 0 { 900 } else { 2 + number % 13 };
        add(&index, &new.clone().map(|n| secret(n, repeats(n))).collect::<Vec<_>>());
        live.extend(new);
        for _ in 0..3 {
            live.shuffle(&mut random);
            let kept = live.len() - random.random_range(1..live.len() / 3);
            let ids: Vec<_> = live.split_off(kept).iter().map(usize::to_string).collect();
            let (deleted, replaced) = ids.split_at(ids.len() * 4 / 5);
            index.delete(deleted).unwrap();
            let blank = |id| example("[Cy] met {Di}", "met").with_id(id);
            add(&index, &replaced.iter().map(blank).collect::<Vec<_>>());
            index.relabel(&[(live[0].to_string(), "saw")]).unwrap();
        }
        live.sort_unstable();
        let stale: Vec<_> = (secrets_on_disk(folder.path()).into_iter())
            .filter(|number| live.binary_search(number).is_err())
            .collect();
        assert_eq!(stale, [0; 0], "round {round}");
    }
    assert_eq!(size(&Index::open(&path, Access::ReadOnly).unwrap()), size(&index));
}

#[test]
fn text_that_an_earlier_version_deleted_goes_when_a_writer_opens_the_file() {
    let (folder, path) = scratch_path();
    fs::write(&path, include_bytes!("../fixtures/index/format-1.index")).unwrap();
    run_sql(
        &path,
        "INSERT INTO examples VALUES (99, 'x', 'x', 0, 0, 'secret00007 ', 0, 1, NULL, 2, 3, NULL);
         INSERT INTO examples VALUES (100, 'y', 'y', 0, 0,
             hex(zeroblob(5000)) || 'secret00008 ' || hex(zeroblob(5000)), 0, 1, NULL, 2, 3, NULL);",
    );
    run_sql(&path, "DELETE FROM examples WHERE revision >= 99");
    let reader = Index::open(&path, Access::ReadOnly).unwrap();
    assert_eq!(secrets_on_disk(folder.path()), [7, 8]);

    let elsewhere = tempfile::tempdir().unwrap();
    reader.snapshot(&elsewhere.path().join("copy")).unwrap();
    assert_eq!(secrets_on_disk(elsewhere.path()), [0; 0]);

    assert_eq!(size(&writer(&path)), size(&reader));
    assert_eq!((secrets_on_disk(folder.path()), reader.refresh()), (vec![], Ok(false)));
    let bytes = fs::read(&path).unwrap();
    drop(writer(&path));
    assert!(fs::read(&path).unwrap() == bytes, "it is rewritten only once");
}

#[test]
fn upkeep_with_other_tools_does_no_harm() {
    for statements in [
        "ANALYZE",
        "ANALYZE; VACUUM; REINDEX; PRAGMA optimize",
        "PRAGMA page_size = 65536; PRAGMA auto_vacuum = FULL; VACUUM",
        "PRAGMA page_size = 512; PRAGMA auto_vacuum = INCREMENTAL; VACUUM",
        "PRAGMA journal_mode = WAL; ANALYZE",
        "PRAGMA journal_mode = PERSIST; ANALYZE",
        "PRAGMA application_id = 0; PRAGMA user_version = 0",
        "CREATE INDEX by_label ON examples (label, id); ANALYZE",
        "CREATE VIEW labels AS SELECT DISTINCT label FROM examples",
        "CREATE TABLE notes (example REFERENCES examples); INSERT INTO notes VALUES (1)",
    ] {
        let (folder, path) = scratch_path();
        let (index, reader) = (writer(&path), Index::open(&path, Access::ReadOnly).unwrap());
        add(&index, &[secret(1, 3), secret(2, 3)]);
        run_sql(&path, statements);
        assert_eq!(index.delete(&["1"]), Ok(vec![Ok(())]), "{statements}");
        assert_eq!(secrets_on_disk(folder.path()), [2], "{statements}");

        let (_copy_folder, copy) = scratch_path();
        fs::copy(&path, &copy).unwrap();
        run_sql(&copy, &statements.replace("VALUES (1)", "VALUES (2)").replace("CREATE", "--"));
        assert_eq!(size(&Index::open(&copy, Access::ReadOnly).unwrap()), 1, "{statements}");
        assert_eq!((reader.refresh(), size(&reader)), (Ok(true), 1), "{statements}");
    }
}

#[test]
fn an_sql_index_that_would_keep_text_or_refuse_writes_is_named() {
    for index in ["INDEX mine ON examples (text)", "UNIQUE INDEX mine ON examples (id)"] {
        let (_folder, path) = scratch_path();
        drop(writer(&path));
        run_sql(&path, &format!("CREATE {index}"));
        let error = Index::open(&path, Access::ReadOnly).unwrap_err();
        assert_eq!(error.kind(), Damaged);
        assert!(error.to_string().ends_with("drop the SQL index \"mine\""), "{error}");
    }
}

#[test]
fn closing_a_handle_leaves_the_hosts_lock_in_place() {
    let (_folder, path) = scratch_path();
    add(&writer(&path), &five_examples());
    let host = Connection::open(&path).unwrap();
    host.execute_batch("BEGIN; SELECT count(*) FROM state").unwrap();
    drop(Index::open(&path, Access::ReadOnly).unwrap());

    let write = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN EXCLUSIVE')";
    let other = Command::new("python3").args(["-c", write]).arg(&path).output().unwrap();
    assert!(String::from_utf8_lossy(&other.stderr).contains("database is locked"));

    // The descriptor that had to stay open goes with the next handle.
    drop(host);
    drop(Index::open(&path, Access::ReadOnly).unwrap());
    let open = fs::read_dir("/proc/self/fd").unwrap().flatten();
    let mut targets = open.filter_map(|descriptor| fs::read_link(descriptor.path()).ok());
    assert!(!targets.any(|target| target == path));
}

#[test]
fn a_snapshot_beside_a_writer_holds_whole_batches() {
    let (folder, path) = scratch_path();
    let (index, reader) = (writer(&path), Index::open(&path, Access::ReadOnly).unwrap());
    let (copy, done) = (folder.path().join("copy"), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for batch in (0..200).take_while(|_| !done.load(Ordering::Relaxed)) {
                let numbers = batch * 10..(batch + 1) * 10;
                add(&index, &numbers.map(|number| secret(number, 9)).collect::<Vec<_>>());
            }
        });
        for handle in [&index, &reader].repeat(5) {
            let acknowledged = size(&index);
            handle.snapshot(&copy).unwrap();
            let copied = size(&Index::open(&copy, Access::ReadWrite).unwrap());
            assert!(copied >= acknowledged && copied.is_multiple_of(10));
        }
        done.store(true, Ordering::Relaxed);
    });
    drop(index);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_snapshot_is_repeatable_private_and_replaces_nothing_in_use() {
    let (folder, path) = scratch_path();
    let index = writer(&path);
    add(&index, &five_examples());
    fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
    index.snapshot(&first).unwrap();
    index.snapshot(&second).unwrap();
    assert!(fs::read(&first).unwrap() == fs::read(&second).unwrap());
    assert_eq!(first.metadata().unwrap().mode() & 0o777, 0o600);

    let _in_use = writer(&first);
    assert_eq!(kind(index.snapshot(&first)), Some(Busy));
    assert_eq!(kind(index.snapshot(&path)), Some(InvalidArgument));
    assert_eq!(kind(index.snapshot(folder.path())), Some(Io));
    assert_eq!(kind(taught(&five_examples()).snapshot(&second)), Some(Unsupported));
}

#[test]
fn a_creation_that_is_killed_leaves_no_file_in_the_way() {
    let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample/train.jsonl");
    // The system ends a process at the write that passes its limit on file size.
    for blocks in [0, 1, 8, 16, 24] {
        let (folder, path) = scratch_path();
        let index = |limit: &str| {
            let script = format!("ulimit -c 0; ulimit -f {limit}; exec \"$@\"");
            let mut command = Command::new("sh");
            command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_relata"), "index", corpus]);
            command.arg("--out").arg(&path).output().unwrap().status
        };
        assert!(index(&blocks.to_string()).code().is_none() && !path.exists());
        assert!(index("unlimited").success());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
