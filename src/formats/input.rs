//! A file or standard input, plain or gzipped, as a stream of text.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::bursts::{Pipe, is_read_in_bursts, open_file};
use crate::error::{Error, ErrorKind, Result, ensure, error};

/// The longest line of a corpus file.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// How the message of an error ends if the rest of its file cannot be read.
pub(super) const READING_STOPS: &str = "reading stops here";

/// Whether an error from a reader costs more than its own row: the rest of the file was not read.
pub fn ends_reading(error: &Error) -> bool {
    error.kind() == ErrorKind::Io || error.to_string().ends_with(READING_STOPS)
}

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// How much of a file is looked at to tell its format.
pub(super) const PREVIEW_BYTES: u64 = 64 << 10;

/// How far into a file its first row or its header may be.
pub(super) const PREVIEW_ROWS: usize = 30;

/// Bytes that should be UTF-8. Readers check them a row at a time, so that a bad byte costs one row.
pub(super) struct Input {
    pub file: Arc<str>,
    pub bytes: Box<dyn Read + Send>,
}

impl Input {
    /// `-` is standard input.
    fn open(path: &Path) -> Result<Self> {
        let failed = |cause| Error::io(path, cause);
        let file = match path == Path::new("-") {
            true => "standard input".into(),
            false => path.to_string_lossy().into(),
        };
        let raw = open_file(path).map_err(failed)?;
        let mut raw = BufReader::<Box<dyn Read + Send>>::new(match is_read_in_bursts(path) {
            true => Box::new(Pipe::new(raw)),
            false => Box::new(raw),
        });
        let start = raw.fill_buf().map_err(failed)?;
        // The decoder waits for three bytes, which is more than a pipe's first line may have.
        if start.first().is_some_and(|&byte| byte.is_ascii() && byte != GZIP_MAGIC[0]) {
            return Ok(Self { file, bytes: Box::new(raw) });
        }
        let gzipped = start.starts_with(&GZIP_MAGIC);
        let plain: Box<dyn Read + Send> =
            if gzipped { Box::new(MultiGzDecoder::new(raw)) } else { Box::new(raw) };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
        Ok(Self { file, bytes: Box::new(text) })
    }

    /// Also gives the start of the text, which the stream still holds.
    pub fn open_with_preview(path: &Path) -> Result<(Self, String)> {
        Self::open_with_short_preview(path, |_| false)
    }

    /// The preview of a pipe that is read in bursts ends as soon as its whole lines `settle` the format.
    pub fn open_with_short_preview(
        path: &Path,
        settle: impl Fn(&str) -> bool,
    ) -> Result<(Self, String)> {
        let (Self { file, mut bytes }, in_bursts) = (Self::open(path)?, is_read_in_bursts(path));
        let start =
            read_preview(&mut bytes, |lines| in_bursts && settle(&String::from_utf8_lossy(lines)));
        let start = start.map_err(|cause| Error::caused_by(ErrorKind::Io, cause).within(&file))?;
        let preview = String::from_utf8_lossy(&start).into_owned();
        ensure!(
            !preview.contains('\0'),
            InvalidInput,
            "{file}: not UTF-8 text; save the file as UTF-8, and a workbook as CSV UTF-8. Parquet \
             and xlsx are read only by the relata command, from plain files on disk"
        );
        ensure!(
            preview.contains('\n') || !preview.trim_end().contains('\r'),
            InvalidInput,
            "{file}: its lines end in a lone carriage return; save it with LF or CRLF line ends"
        );
        Ok((Self { file, bytes: Box::new(Cursor::new(start).chain(bytes)) }, preview))
    }

    /// For a file on disk that is held in memory whole, and so may be as long as a line.
    pub fn open_whole(path: &Path) -> Result<Self> {
        let regular = path.metadata().map_err(|cause| Error::io(path, cause))?.is_file();
        ensure!(regular, Io, "{}: not a regular file", path.display());
        let (Self { file, bytes }, mut whole) = (Self::open(path)?, Vec::new());
        let read = bytes.take(MAX_LINE_BYTES as u64 + 1).read_to_end(&mut whole);
        let length = read.map_err(|cause| Error::io(path, cause))?;
        ensure!(length <= MAX_LINE_BYTES, Limit, "{file}: longer than {MAX_LINE_BYTES} bytes");
        Ok(Self { file, bytes: Box::new(Cursor::new(whole)) })
    }

    /// The whole text.
    pub fn into_string(mut self) -> Result<String> {
        let mut bytes = Vec::new();
        let read = self.bytes.read_to_end(&mut bytes);
        read.map_err(|cause| Error::caused_by(ErrorKind::Io, cause))
            .and_then(|_| utf8(bytes))
            .map_err(|error| error.within(self.file))
    }
}

fn read_preview(bytes: &mut impl Read, is_enough: impl Fn(&[u8]) -> bool) -> io::Result<Vec<u8>> {
    let (mut start, mut length) = (vec![0; PREVIEW_BYTES as usize], 0);
    while length < start.len() {
        let new = match bytes.read(&mut start[length..]) {
            Ok(0) => break,
            Ok(count) => length..length + count,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Err(cause) => return Err(cause),
        };
        length = new.end;
        if new.rev().find(|&at| start[at] == b'\n').is_some_and(|end| is_enough(&start[..=end])) {
            break;
        }
    }
    start.truncate(length);
    Ok(start)
}

pub(super) fn utf8(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes)
        .map_err(|_| error!(InvalidInput, "not valid UTF-8; save the file as UTF-8"))
}

/// The first lines of a preview that are not blank, each with its number.
pub(super) fn first_lines(preview: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(preview.lines()).filter(|(_, line)| !line.trim().is_empty()).take(PREVIEW_ROWS)
}

/// Whether the file's name ends in `.{ending}`, in any letter case, with or without `.gz` after it.
pub(super) fn has_ending(file: &str, ending: &str) -> bool {
    let name = file.to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, own)| own == ending)
}
