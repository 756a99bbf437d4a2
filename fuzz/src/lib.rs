//! What the fuzz targets share.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libfuzzer_sys::Corpus;
use relata::{ErrorKind, Result};
use tempfile::TempDir;

/// A parser's name, words of which each of its inputs has at least one, and how to reach it.
pub type Parser = (&'static str, &'static [&'static str], fn(&[u8]));

/// Gives `bytes` to the one of `parsers` that `PARSER` names, or else to `all`. Dropping the inputs
/// that are not its own keeps the fuzzer from drifting to other formats.
pub fn parse(bytes: &[u8], parsers: &[Parser], all: fn(&[u8])) -> Corpus {
    static CHOSEN: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap_or_default());
    if CHOSEN.is_empty() {
        all(bytes);
        return Corpus::Keep;
    }
    let chosen = parsers.iter().find(|(name, ..)| *name == *CHOSEN);
    let (_, words, read) = chosen.expect("PARSER names a parser of this target");
    if !words.is_empty() && !words.iter().any(|word| contains(bytes, word)) {
        return Corpus::Reject;
    }
    read(bytes);
    Corpus::Keep
}

pub fn contains(bytes: &[u8], word: &str) -> bool {
    bytes.windows(word.len()).any(|own| own == word.as_bytes())
}

/// A path under `tests`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(name)
}

/// Writes a file in the process's own folder.
pub fn put(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

/// The value, unless it was refused. A refusal must name the file at `path`, and not be a bug.
pub fn unless_refused<T>(result: Result<T>, path: &Path) -> Option<T> {
    let check = |error: &relata::Error| {
        let named = error.to_string().starts_with(path.parent().unwrap().to_str().unwrap());
        assert!(named && error.kind() != ErrorKind::Internal, "{error}");
    };
    result.inspect_err(check).ok()
}
