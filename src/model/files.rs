//! Reading the files of a model folder, which may come from anywhere.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde_json::Value;

use crate::error::{Error, ErrorKind, Result, ensure};

const MAX_TEXT_FILE_BYTES: u64 = 32 << 20;

/// The most lines, and the most JSON values. Each takes far more memory than its text.
const MAX_ENTRIES: usize = 2_000_000;

/// Refuses a pipe or a device, which may never end.
pub(super) fn open(path: &Path) -> Result<File> {
    let failed = |cause| Error::io(path, cause);
    // Without the flag, opening a pipe waits for a writer.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    let file = file.map_err(failed)?;
    let regular = file.metadata().map_err(failed)?.is_file();
    ensure!(regular, Io, "{}: not a regular file", path.display());
    Ok(file)
}

pub(super) fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&read_text(path)?)
        .map_err(|cause| Error::caused_by(ErrorKind::Damaged, cause).within(path.display()))
}

/// `null` if there is no such file.
pub(super) fn read_optional_json(path: &Path) -> Result<Value> {
    if path.exists() { read_json(path) } else { Ok(Value::Null) }
}

/// A whole text file of a model folder, without any byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let (mut bytes, name) = (Vec::new(), path.display());
    let read = open(path)?.take(MAX_TEXT_FILE_BYTES + 1).read_to_end(&mut bytes);
    let size = read.map_err(|cause| Error::io(path, cause))? as u64;
    ensure!(size <= MAX_TEXT_FILE_BYTES, Limit, "{name}: over {MAX_TEXT_FILE_BYTES} bytes");
    let lines = bytes.iter().filter(|&&byte| byte == b'\n').count();
    let values = bytes.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    ensure!(lines.max(values) <= MAX_ENTRIES, Limit, "{name}: over {MAX_ENTRIES} lines or values");
    let text = str::from_utf8(&bytes).map_err(|cause| damaged(cause).within(name))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Damaged, cause)
}
