//! Reads a file in a process of its own, which prints each row as a line of JSON.
//!
//! The parsers believe the sizes that a file states, so a damaged one can make them panic, overflow
//! the stack or take all memory. That then ends only their process, and is an error like any other.

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use relata::formats::{MAX_LINE_BYTES, SheetRow, SheetRows};
use relata::{Error, ErrorKind};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::Value;

use super::source::Source;
use super::{parquet, workbook};
use crate::outcome::Outcome;

/// The reading process may use this much memory, and so many times the file's size besides.
const MEMORY: (u64, u64) = (512 << 20, 32);

/// Likewise, how much a file may unpack to. Gzip cannot pack tighter than this either.
const UNPACKED: (u64, u64) = (256 << 20, 1000);

/// What each row adds to that, even a blank one.
const ROW_BYTES: u64 = 256;

/// A line from the reading process: a row, or why there are no more.
type Message = Result<SheetRow, String>;

/// The library's [`SheetReader`](relata::formats::SheetReader).
pub fn open(path: &Path) -> relata::Result<Option<SheetRows>> {
    if Source::of(path)?.is_none() {
        return Ok(None);
    }
    let spawn = |program| {
        let mut command = Command::new(program);
        command.args(["print-sheets", "--"]).arg(path).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C is for the command to handle. The process ends when its pipe is closed.
        command.process_group(0).spawn()
    };
    let mut child =
        std::env::current_exe().and_then(spawn).map_err(|cause| Error::io(path, cause))?;
    let lines = child.stdout.take().map(|pipe| BufReader::new(pipe).lines());
    Ok(Some(Box::new(Rows { child, lines })))
}

/// Whether `path` holds Parquet, whose documents can bring their entities.
pub fn is_parquet(path: &Path) -> bool {
    matches!(Source::of(path), Ok(Some(Source::Parquet(_))))
}

struct Rows {
    child: Child,
    /// `None` after the last item.
    lines: Option<io::Lines<BufReader<ChildStdout>>>,
}

impl Iterator for Rows {
    type Item = relata::Result<SheetRow>;

    fn next(&mut self) -> Option<Self::Item> {
        let line = self.lines.as_mut()?.next();
        if line.is_none() && self.child.wait().is_ok_and(|status| status.success()) {
            return None;
        }
        let message = line.and_then(|line| serde_json::from_str::<Message>(&line.ok()?).ok());
        let died = || Err("the file is damaged, or unpacks to far more than its size".into());
        Some(message.unwrap_or_else(died).map_err(|why| {
            self.lines = None;
            Error::new(ErrorKind::InvalidInput, why)
        }))
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    path: PathBuf,
}

/// The reading process.
pub fn run(Arguments { path }: &Arguments) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    if let Err(error) = print_rows(path, &mut out) {
        writeln!(out, "{}", serde_json::to_string(&Message::Err(error.to_string()))?)?;
    }
    Ok(out.flush()?)
}

fn print_rows(path: &Path, out: &mut impl Write) -> Outcome {
    let source = Source::of(path)?.ok_or("it is neither Parquet nor a workbook")?;
    let [memory, most] = [MEMORY, UNPACKED].map(|(least, times)| least + times * source.bytes());
    lower_limit(Resource::Data, memory)?;
    lower_limit(Resource::Core, 0)?;

    let mut unpacked = 0;
    let mut print = |mut row: SheetRow| -> Outcome {
        let is_blank = |cell: &mut Value| {
            cell.is_null() || cell.as_str().is_some_and(|text| text.trim().is_empty())
        };
        unpacked += ROW_BYTES + row.cells.len() as u64;
        while row.cells.pop_if(is_blank).is_some() {}
        let line = (!row.cells.is_empty())
            .then(|| serde_json::to_string(&Message::Ok(row)))
            .transpose()?;
        let length = line.as_ref().map_or(0, String::len);
        unpacked += length as u64;
        if length > MAX_LINE_BYTES {
            return Err(format!("a row is longer than {MAX_LINE_BYTES} bytes").into());
        }
        if unpacked > most {
            return Err(format!("the file unpacks to over {} times its size", UNPACKED.1).into());
        }
        Ok(line.map_or(Ok(()), |line| writeln!(out, "{line}"))?)
    };
    match &source {
        Source::Parquet(files) => {
            files.iter().try_for_each(|file| parquet::read(file, path, &mut print))
        }
        Source::Workbook { file, sheet } => workbook::read(file, sheet.as_deref(), &mut print),
    }
}

fn lower_limit(resource: Resource, most: u64) -> Outcome {
    let limit = getrlimit(resource);
    let current = Some(limit.current.map_or(most, |current| current.min(most)));
    Ok(setrlimit(resource, Rlimit { current, ..limit })?)
}
