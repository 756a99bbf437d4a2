//! Reading the text files of a model folder.

use std::path::Path;

use serde_json::Value;

use crate::error::{Error, ErrorKind, Result, ensure};

pub(super) fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&read_text(path)?).map_err(|cause| damaged(cause).within(path.display()))
}

/// A whole text file of a model folder, without any byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String> {
    const LIMIT: u64 = 256 << 20;
    let size = path.metadata().map_err(|cause| Error::io(path, cause))?.len();
    ensure!(size <= LIMIT, Limit, "{}: {size} bytes; the limit is {LIMIT}", path.display());
    let text = std::fs::read_to_string(path).map_err(|cause| Error::io(path, cause))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Damaged, cause)
}
