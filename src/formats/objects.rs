//! The objects of a JSON array, one at a time, so that the array is never in memory.

use std::io::{self, BufRead, BufReader, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::input::{Input, MAX_LINE_BYTES, READING_STOPS, utf8};
use super::row::Origin;
use crate::error::{Error, ErrorKind, Result, ensure, error};

/// Yields the text of each object, with the line on which it starts. Indented objects that follow
/// one another, as `jq` prints them, need no array. Broken JSON is the last item.
pub(super) struct Objects {
    reader: BufReader<Box<dyn Read + Send>>,
    origin: Origin,
    in_array: bool,
    failed: bool,
}

impl Objects {
    /// Whether a file that starts with `preview` is for this reader.
    pub fn begin(preview: &str) -> bool {
        let preview = preview.trim_start();
        match preview.strip_prefix('[') {
            Some(elements) => elements.trim_start().starts_with(['{', ']']),
            None => preview.lines().next().is_some_and(|line| line.trim_end() == "{"),
        }
    }

    /// Moves to the start of the next object, if there is one.
    fn advance(&mut self) -> Result<bool> {
        loop {
            let buffer =
                self.reader.fill_buf().map_err(|cause| Error::caused_by(ErrorKind::Io, cause))?;
            match buffer.first() {
                None => {
                    ensure!(
                        !self.in_array,
                        InvalidInput,
                        "the file ends before its closing `]`; {READING_STOPS}"
                    );
                    return Ok(false);
                }
                Some(b'\n') => self.origin.line += 1,
                Some(b' ' | b'\t' | b'\r' | b',') => {}
                Some(b'[') if !self.in_array => self.in_array = true,
                Some(b']') if self.in_array => self.in_array = false,
                Some(_) => return Ok(true),
            }
            self.reader.consume(1);
        }
    }

    /// Lets the JSON parser find the object's end, and keeps the bytes that it took.
    fn read_object(&mut self) -> Result<Vec<u8>> {
        let source = self.reader.by_ref().take(MAX_LINE_BYTES as u64);
        let mut recorder = Recorder { source, bytes: Vec::new(), place: Place::Outside };
        let parsed =
            IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(&mut recorder));
        let bytes = recorder.bytes;
        self.origin.line += bytes.iter().filter(|&&byte| byte == b'\n').count();
        let failure = match parsed {
            Ok(_) => return Ok(bytes),
            Err(cause) if cause.is_io() => return Err(Error::caused_by(ErrorKind::Io, cause)),
            Err(_) if bytes.len() == MAX_LINE_BYTES => {
                error!(Limit, "longer than {MAX_LINE_BYTES} bytes; {READING_STOPS}")
            }
            Err(cause) => error!(InvalidInput, "{cause} of the record; {READING_STOPS}"),
        };
        Err(failure)
    }
}

impl From<Input> for Objects {
    fn from(Input { file, bytes }: Input) -> Self {
        let origin = Origin { file, line: 1 };
        Self { reader: BufReader::new(bytes), origin, in_array: false, failed: false }
    }
}

impl Iterator for Objects {
    type Item = (Origin, Result<String>);

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let found = self.advance();
        if found == Ok(false) {
            return None;
        }
        let origin = self.origin.clone();
        let object = found.and_then(|_| self.read_object());
        self.failed = object.is_err();
        Some((origin, object.and_then(utf8)))
    }
}

/// Keeps a copy of all that is read through it. The parser is shown digits in place of Python's
/// `NaN` and `Infinity`, so that such a word costs one record and not the rest of the array.
struct Recorder<R> {
    source: R,
    bytes: Vec<u8>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    InString,
    AfterBackslash,
    InPythonWord,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..length]);
        for byte in &mut buffer[..length] {
            self.place = match (self.place, *byte) {
                (Place::InString, b'"') => Place::Outside,
                (Place::InString, b'\\') => Place::AfterBackslash,
                (Place::InString | Place::AfterBackslash, _) | (_, b'"') => Place::InString,
                (_, b'N' | b'I') | (Place::InPythonWord, b'a'..=b'z') => Place::InPythonWord,
                _ => Place::Outside,
            };
            if self.place == Place::InPythonWord {
                *byte = b'1';
            }
        }
        Ok(length)
    }
}
