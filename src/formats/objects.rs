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
    /// Whether the file is one object whose fields are the arrays.
    is_grouped: bool,
    in_groups: bool,
    /// The name of the array that is being read.
    group: Option<String>,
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

    /// The first object of a file that starts as `{"name": [{…}`, if `preview` has all of it.
    pub fn first_in_group(preview: &str) -> Option<&str> {
        fn split_value(text: &str) -> Option<(&str, &str)> {
            let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
            values.next()?.ok()?;
            text.split_at_checked(values.byte_offset())
        }
        let (_, rest) = split_value(preview.trim_start().strip_prefix('{')?)?;
        let elements = rest.trim_start().strip_prefix(':')?.trim_start().strip_prefix('[')?;
        Some(split_value(elements)?.0)
    }

    /// Reads a file that is one object of arrays. Each object comes with the name of its array.
    pub fn grouped(input: Input) -> impl Iterator<Item = (Origin, Option<String>, Result<String>)> {
        let mut objects = Self { is_grouped: true, ..Self::from(input) };
        std::iter::from_fn(move || {
            let (origin, object) = objects.next()?;
            Some((origin, objects.group.clone(), object))
        })
    }

    /// Moves to the start of the next object, if there is one.
    fn advance(&mut self) -> Result<bool> {
        loop {
            let buffer =
                self.reader.fill_buf().map_err(|cause| Error::caused_by(ErrorKind::Io, cause))?;
            let between_groups = self.is_grouped && !self.in_array;
            match buffer.first() {
                None => {
                    let bracket = if self.in_array { ']' } else { '}' };
                    ensure!(
                        !self.in_array && !self.in_groups,
                        InvalidInput,
                        "the file ends before its closing `{bracket}`; {READING_STOPS}"
                    );
                    return Ok(false);
                }
                Some(b'\n') => self.origin.line += 1,
                Some(b' ' | b'\t' | b'\r' | b',') => {}
                Some(b'[') if !self.in_array => self.in_array = true,
                Some(b']') if self.in_array => self.in_array = false,
                Some(b'{') if between_groups && !self.in_groups => self.in_groups = true,
                Some(b'}') if between_groups && self.in_groups => self.in_groups = false,
                Some(b':') if between_groups => {}
                Some(b'"') if between_groups => {
                    self.group = serde_json::from_slice(&self.read_object()?).ok();
                    continue;
                }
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
        Self {
            reader: BufReader::new(bytes),
            origin,
            in_array: false,
            is_grouped: false,
            in_groups: false,
            group: None,
            failed: false,
        }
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
