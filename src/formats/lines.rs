//! The lines of a text file, plain or gzipped, each with its number.

use std::io::{BufRead, BufReader, Read};

use super::input::{Input, MAX_LINE_BYTES, READING_STOPS, utf8};
use super::row::Origin;
use crate::error::{Error, ErrorKind, Result, error};

/// Yields every line that is not blank. A bad line is an error in its place; a failed read is the
/// last item.
pub(super) struct Lines {
    reader: Option<BufReader<Box<dyn Read + Send>>>,
    origin: Origin,
}

impl Lines {
    fn read_line(&mut self) -> Option<Result<String>> {
        let reader = self.reader.as_mut()?;
        self.origin.line += 1;
        let mut line = Vec::new();
        let failure = match reader.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line) {
            Ok(0) => return None,
            Ok(length) if length <= MAX_LINE_BYTES => return Some(utf8(line)),
            Ok(_) => {
                error!(Limit, "a line is longer than {MAX_LINE_BYTES} bytes; {READING_STOPS}")
            }
            Err(cause) => Error::caused_by(ErrorKind::Io, cause),
        };
        self.reader = None;
        Some(Err(failure))
    }
}

impl From<Input> for Lines {
    fn from(Input { file, bytes }: Input) -> Self {
        Self { reader: Some(BufReader::new(bytes)), origin: Origin { file, line: 0 } }
    }
}

impl Iterator for Lines {
    type Item = (Origin, Result<String>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let line = self.read_line()?;
            if !line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
                return Some((self.origin.clone(), line));
            }
        }
    }
}
