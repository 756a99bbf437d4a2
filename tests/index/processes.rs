//! Kills, full disks, permissions and `fork`. Each test runs itself again as the child process.
#![allow(unsafe_code, reason = "the standard library cannot fork or give up root")]

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use relata::Cancel;
use relata::ErrorKind::{Busy, Forked, Io, ReadOnly};
use relata::index::{Access, Example, Index, Settings};

use crate::support::*;

const PATH_VARIABLE: &str = "RELATA_TEST_INDEX";
const KILLS_VARIABLE: &str = "RELATA_KILLS";
const BATCH: usize = 20;

/// The file to work on, if this is the child.
fn as_child() -> Option<PathBuf> {
    std::env::var_os(PATH_VARIABLE).map(PathBuf::from)
}

/// The calling test as a child process, after some shell commands.
fn child(prelude: &str, path: &Path) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{prelude}\nexec \"$@\""), "sh"])
        .arg(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    command.env(PATH_VARIABLE, path).stdout(Stdio::piped());
    command
}

fn run_child(prelude: &str, path: &Path) {
    let output = child(prelude, path).output().unwrap();
    let passed = String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed");
    assert!(passed, "{}", String::from_utf8_lossy(&output.stderr));
}

fn writer(path: &Path) -> Index {
    Index::open_or_create(path, &Settings::default()).unwrap()
}

fn numbered(number: usize) -> Example {
    example(&format!("[A{number}] met {{Bo}}"), "met").with_id(number.to_string())
}

fn add_numbered(index: &Index, count: usize) -> relata::Result<usize> {
    let start = size(index);
    index.add(&(start..start + count).map(numbered).collect::<Vec<_>>()).map(|_| start + count)
}

#[test]
fn acknowledged_batches_survive_kills_whole() {
    if let Some(path) = as_child() {
        let index = writer(&path);
        loop {
            println!("\nstored {}", add_numbered(&index, BATCH).unwrap());
        }
    }
    let kills = std::env::var(KILLS_VARIABLE).map_or(20, |kills| kills.parse().unwrap());
    // The writer goes on while the file is checked, so one file would grow exponentially.
    for first in (0..kills).step_by(40) {
        kill_writers(first..kills.min(first + 40));
    }
}

fn kill_writers(rounds: std::ops::Range<u64>) {
    let ((_folder, path), kills) = (scratch_path(), rounds.end - rounds.start);
    let (mut in_commit, mut examples) = (0, 0);
    for round in rounds {
        let mut process = child("", &path).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut stored =
            lines.filter_map(|line| line.ok()?.strip_prefix("stored ")?.parse::<usize>().ok());
        let first = stored.next().unwrap();
        let refusal = kind(Index::open(&path, Access::ReadWrite));
        let while_writing = Index::open(&path, Access::ReadOnly).map(|reader| size(&reader));
        // Moves the kill through the stages of a commit.
        std::thread::sleep(std::time::Duration::from_micros(round % 20 * 170 + round));
        process.kill().unwrap();
        process.wait().unwrap();
        in_commit += usize::from(path.with_extension("index-journal").exists());
        assert_eq!(refusal, Some(Busy));
        assert!(while_writing.is_ok_and(|size| size >= first && size % BATCH == 0));

        let acknowledged = stored.last().unwrap_or(first);
        let index =
            Index::open(&path, [Access::ReadOnly, Access::ReadWrite][round as usize % 2]).unwrap();
        assert!([acknowledged, acknowledged + BATCH].contains(&size(&index)));
        let last = numbered(acknowledged - 1);
        assert_eq!(Some(nearest(&answers(&index, &[last.instance])[0])), last.id.as_deref());
        examples = acknowledged;
    }
    let ids: Vec<_> = (0..examples).map(|number| number.to_string()).collect();
    assert!(writer(&path).delete(&ids).unwrap().iter().all(Result::is_ok));
    println!("{kills} kills, {in_commit} of them inside a commit, kept all {examples} examples");
}

#[test]
fn a_reader_undoes_a_transaction_that_died_half_written() {
    if let Some(path) = as_child() {
        add_numbered(&writer(&path), 100_000).unwrap();
        return;
    }
    let (_folder, path) = scratch_path();
    add_numbered(&writer(&path), BATCH).unwrap();
    let length = || path.metadata().unwrap().len();
    let before = length();
    // The system ends a process at the write that passes its limit on file size.
    let status = child("ulimit -c 0; ulimit -f 200", &path).output().unwrap().status;
    assert!(status.code().is_none() && length() > before);
    assert_eq!((size(&Index::open(&path, Access::ReadOnly).unwrap()), length()), (BATCH, before));
}

#[test]
fn a_write_that_the_disk_refuses_loses_nothing() {
    if let Some(path) = as_child() {
        let index = writer(&path);
        for count in [5000, 100_000] {
            assert_eq!((kind(add_numbered(&index, count)), size(&index)), (Some(Io), BATCH));
        }
        add_numbered(&index, 1).unwrap();
        return;
    }
    let (_folder, path) = scratch_path();
    add_numbered(&writer(&path), BATCH).unwrap();
    run_child("trap '' XFSZ; ulimit -f 200", &path);
    assert_eq!(size(&writer(&path)), BATCH + 1);
}

#[test]
fn a_limit_on_file_size_costs_a_reader_only_the_cache() {
    if let Some(path) = as_child() {
        assert_eq!(size(&Index::open(&path, Access::ReadOnly).unwrap()), 10_000);
        return;
    }
    let (folder, path) = scratch_path();
    add_numbered(&writer(&path), 10_000).unwrap();
    fs::remove_file(path.with_extension("index-cache")).unwrap();
    run_child("ulimit -c 0; ulimit -f 200", &path);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_protected_file_in_a_protected_folder_can_be_read() {
    if let Some(path) = as_child() {
        // SAFETY: it takes no pointer. Permissions do not bind root; for anyone else this just fails.
        unsafe { libc::setuid(65534) };
        let reader = Index::open(&path, Access::ReadOnly).unwrap();
        assert_eq!((size(&reader), reader.refresh()), (BATCH, Ok(false)));
        assert_eq!(kind(Index::open(&path, Access::ReadWrite)), Some(ReadOnly));
        return;
    }
    let (folder, path) = scratch_path();
    add_numbered(&writer(&path), BATCH).unwrap();
    let set_mode =
        |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    set_mode(&path, 0o444);
    set_mode(folder.path(), 0o555);
    run_child("", &path);
    set_mode(folder.path(), 0o755);
}

#[test]
fn a_forked_child_gets_errors_and_leaves_the_parent_undisturbed() {
    // In a process of its own, where no other test can hold a lock during the fork.
    let Some(path) = as_child() else { return run_child("", &scratch_path().1) };
    let index = writer(&path);
    add_numbered(&index, 100).unwrap();
    // SAFETY: the other threads are idle, and the child leaves by `_exit`.
    let forked = unsafe { libc::fork() };
    if forked == 0 {
        let checks = std::panic::AssertUnwindSafe(|| {
            let scored = kind(index.score(&queries(1, 1), &Cancel::new()));
            let kinds =
                [scored, kind(index.delete(&["0"])), kind(index.refresh()), kind(index.counts())];
            assert_eq!(kinds, [Some(Forked); 4]);
            drop(index);
            assert_eq!(size(&Index::open(&path, Access::ReadOnly).unwrap()), 100);
        });
        let failed = std::panic::catch_unwind(checks).is_err();
        // SAFETY: it takes no pointer and does not return.
        unsafe { libc::_exit(failed.into()) };
    }
    let mut status = -1;
    // SAFETY: `status` outlives the call.
    assert_eq!((unsafe { libc::waitpid(forked, &raw mut status, 0) }, status), (forked, 0));
    assert_eq!(kind(Index::open(&path, Access::ReadWrite)), Some(Busy));
    assert_eq!(add_numbered(&index, 1), Ok(101));
}
