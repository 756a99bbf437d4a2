//! Which paths hold Parquet or a workbook, and which of their parts are meant.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use relata::{Error, ErrorKind, Result};

/// With the first byte of the page header that follows, since a list of genes may start with `PAR1`.
const PARQUET_MAGIC: &[u8] = b"PAR1\x15";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub enum Source {
    /// One file, or the parts of one table in a folder.
    Parquet(Vec<PathBuf>),
    /// `BOOK.xlsx#SHEET` chooses one sheet.
    Workbook { file: PathBuf, sheet: Option<String> },
}

impl Source {
    /// `None` for anything else, and for a path that cannot be read: the library says why.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        if path == Path::new("-") {
            Ok(None)
        } else if path.is_dir() {
            Ok(parts(path)?.map(Self::Parquet))
        } else if starts_with(path, ZIP_MAGIC) {
            Ok(Some(Self::Workbook { file: path.to_owned(), sheet: None }))
        } else if starts_with(path, PARQUET_MAGIC) || path.is_file() && ends_in(path, "parquet") {
            Ok(Some(Self::Parquet(vec![path.to_owned()])))
        } else {
            let name = path.to_str().filter(|_| !path.exists()).unwrap_or_default();
            let mut cuts = name.match_indices('#').map(|(at, _)| (&name[..at], &name[at + 1..]));
            let cut = cuts.find(|(file, _)| starts_with(file.as_ref(), ZIP_MAGIC));
            Ok(cut.map(|(file, sheet)| Self::Workbook {
                file: file.into(),
                sheet: Some(sheet.into()),
            }))
        }
    }

    /// Its size on disk.
    pub fn bytes(&self) -> u64 {
        let files = match self {
            Self::Parquet(files) => files.as_slice(),
            Self::Workbook { file, .. } => std::slice::from_ref(file),
        };
        files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    }
}

/// A pipe is not opened, since what is read from it would be lost.
fn starts_with(path: &Path, magic: &[u8]) -> bool {
    let mut start = vec![0; magic.len()];
    let mut read = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
    path.is_file() && read().is_ok() && start == magic
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// The Parquet files under a folder, as Spark and Hugging Face write one table, unless it is brat's.
fn parts(folder: &Path) -> Result<Option<Vec<PathBuf>>> {
    let mut files = Vec::new();
    find_files(folder, &mut files).map_err(|cause| Error::io(folder, cause))?;
    let is_brat = files.iter().any(|file| ends_in(file, "ann"));
    files.retain(|file| ends_in(file, "parquet"));
    if is_brat || files.is_empty() {
        return Ok(None);
    }
    let refuse = |why: &str| Err(Error::new(ErrorKind::InvalidInput, why).within(folder.display()));
    if folder.join("_delta_log").exists() {
        return refuse("a Delta table keeps rows that were deleted; write it as plain Parquet");
    }
    if mixes_splits(files.iter().filter_map(|file| file.strip_prefix(folder).ok()?.to_str())) {
        return refuse("it has both training and test files; give the files or the folder of one");
    }
    files.sort();
    Ok(Some(files))
}

fn find_files(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        // Checksums, and Spark's `_SUCCESS` and `_temporary`.
        if matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..]) {
            continue;
        }
        match entry.file_type()?.is_dir() {
            true => find_files(&entry.path(), files)?,
            false => files.push(entry.path()),
        }
    }
    Ok(())
}

/// Whether some of these names are of training data, and others of held-out data. To read them as
/// one table would train on the test set, or test on the training set.
pub fn mixes_splits<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let has = |name: &str, words: &[&str]| {
        let mut own = name.split(|letter: char| !letter.is_alphabetic());
        own.any(|own| words.iter().any(|word| own.eq_ignore_ascii_case(word)))
    };
    let held_out = ["test", "testing", "dev", "val", "valid", "validation"];
    let splits: Vec<_> =
        names.map(|name| (has(name, &["train", "training"]), has(name, &held_out))).collect();
    splits.contains(&(true, false)) && splits.contains(&(false, true))
}
