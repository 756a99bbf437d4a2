//! The lines of a text file, plain or gzipped, each with its number.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::Origin;
use crate::error::{Error, ErrorKind, Result, error};

/// The longest line of a corpus file.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// Yields every line that is not blank. A bad line is an error in its place; a failed read is the
/// last item.
pub(super) struct Lines {
    reader: Option<BufReader<Box<dyn Read + Send>>>,
    origin: Origin,
}

impl Lines {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, bytes): (_, Box<dyn Read + Send>) = if path == Path::new("-") {
            ("standard input".into(), Box::new(io::stdin()))
        } else {
            let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
            let gzipped = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
            let name = path.to_string_lossy().into();
            (name, if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { reader: Some(BufReader::new(Box::new(text))), origin: Origin { file, line: 0 } })
    }

    fn read_line(&mut self) -> Option<Result<String>> {
        let reader = self.reader.as_mut()?;
        self.origin.line += 1;
        let mut line = Vec::new();
        let failure = match reader.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line) {
            Ok(0) => return None,
            Ok(length) if length <= MAX_LINE_BYTES => {
                let invalid = |_| error!(InvalidInput, "not valid UTF-8; save the file as UTF-8");
                return Some(String::from_utf8(line).map_err(invalid));
            }
            Ok(_) => {
                error!(Limit, "a line is longer than {MAX_LINE_BYTES} bytes; reading stops here")
            }
            Err(cause) => Error::new(ErrorKind::Io, cause),
        };
        self.reader = None;
        Some(Err(failure))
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
