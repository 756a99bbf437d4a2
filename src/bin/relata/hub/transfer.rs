//! Fetching one file: retried, resumed, and checked before it is kept.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use ureq::Response;

use super::cache::Cache;
use super::client::{Client, Failure, Reply, refusal};
use super::{contents, environment};
use crate::outcome::{Outcome, note};

/// How many attempts in a row may fail without getting any further.
const MAX_FAILURES: u32 = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub struct Fetched {
    /// The file's name among the cache's blobs; `None` if the hub has no such file.
    pub blob: Option<String>,
    pub commit: Option<String>,
}

/// `partial` holds what earlier attempts got.
pub fn fetch(client: &Client, cache: &Cache, file: &str, partial: &Path) -> Outcome<Fetched> {
    let (mut failures, mut furthest, mut was_wrong) = (0, length_of(partial), false);
    loop {
        let failure = match attempt(client, cache, file, partial) {
            Ok(fetched) => return Ok(fetched),
            Err(failure) => failure,
        };
        failures = if length_of(partial) > furthest { 0 } else { failures + 1 };
        furthest = furthest.max(length_of(partial));
        let wait = match &failure {
            Failure::Passing(..) if failures == 0 => Duration::ZERO,
            Failure::Passing(_, asked) if failures < MAX_FAILURES => {
                asked.unwrap_or(Duration::from_secs(1 << (failures - 1).min(3)))
            }
            Failure::WrongContent(_) if !std::mem::replace(&mut was_wrong, true) => Duration::ZERO,
            _ => return Err(format!("{file}: {failure}").into()),
        };
        if wait > LONGEST_WAIT {
            return Err(format!("{file}: {failure}; try again in {} s", wait.as_secs()).into());
        }
        note!("relata: {file}: {failure}; trying again in {} s", wait.as_secs());
        thread::sleep(wait);
    }
}

fn attempt(client: &Client, cache: &Cache, file: &str, partial: &Path) -> Result<Fetched, Failure> {
    let on_disk = |cause: io::Error| Failure::Lasting(format!("{}: {cause}", partial.display()));
    let described = client.head(file)?;
    let hash = described.etag.filter(|etag| contents::is_hash(etag));
    let cached = hash.clone().filter(|hash| cache.blob(hash).is_file());
    match described.response.status() {
        ..400 if cached.is_some() => return Ok(Fetched { blob: cached, commit: described.commit }),
        404 if described.commit.is_some() => {
            return Ok(Fetched { blob: None, commit: described.commit });
        }
        _ => {}
    }

    let start = length_of(partial);
    let Reply { response, commit, etag } = client.get(file, start)?;
    let commit = commit.or(described.commit);
    let hash = hash.or(etag.filter(|etag| contents::is_hash(etag)));
    let (start, total) = match response.status() {
        404 => return Ok(Fetched { blob: None, commit }),
        200 => (0, response.header("Content-Length").and_then(|length| length.parse().ok())),
        206 | 416 if start > 0 => match content_range(&response) {
            Some((first, total)) if first == start => (start, total),
            _ => {
                fs::remove_file(partial).map_err(on_disk)?;
                let cause = "the server cannot resume the download";
                return Err(Failure::Passing(cause.into(), Some(Duration::ZERO)));
            }
        },
        _ => return Err(refusal(&response)),
    };

    let has_marked_end = total.is_some() || response.has("Transfer-Encoding");
    fs::create_dir_all(cache.blob("")).map_err(on_disk)?;
    let mut out = File::options().append(true).create(true).open(partial).map_err(on_disk)?;
    out.set_len(start).map_err(on_disk)?;
    let bar = progress_bar(file, start, total);
    let copied = copy(bar.wrap_read(response.into_reader()), &mut out, on_disk);
    bar.finish_and_clear();
    copied?;
    if total.is_some_and(|total| length_of(partial) < total) {
        return Err(Failure::Passing("the connection ended early".into(), None));
    }
    out.sync_all().map_err(on_disk)?;
    match contents::check(partial, file, hash, has_marked_end).map_err(on_disk)? {
        Ok(blob) => {
            fs::rename(partial, cache.blob(&blob)).map_err(on_disk)?;
            Ok(Fetched { blob: Some(blob), commit })
        }
        Err(complaint) => {
            fs::remove_file(partial).map_err(on_disk)?;
            Err(Failure::WrongContent(complaint.into()))
        }
    }
}

/// The first byte, and the whole file's length if it is known, of `bytes 10-20/612`.
fn content_range(response: &Response) -> Option<(u64, Option<u64>)> {
    let (range, total) =
        response.header("Content-Range")?.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, total.parse().ok()))
}

/// Unlike `io::copy`, it tells a broken connection from a full disk.
fn copy(
    mut body: impl Read,
    out: &mut File,
    on_disk: impl Fn(io::Error) -> Failure,
) -> Result<(), Failure> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        match body.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => out.write_all(&buffer[..length]).map_err(&on_disk)?,
            Err(cause) => return Err(Failure::Passing(cause.to_string(), None)),
        }
    }
}

fn progress_bar(file: &str, start: u64, total: Option<u64>) -> ProgressBar {
    if environment::hides_progress() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style.expect("a valid template"))
        .with_message(file.to_owned())
        .with_position(start)
}

fn length_of(file: &Path) -> u64 {
    file.metadata().map_or(0, |file| file.len())
}
