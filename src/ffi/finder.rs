//! Ways to find entities in raw text.

use std::ffi::c_char;

use super::engine::{RelataOpenOptions, read_path};
use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::RelataText;
use super::pointers::{free, handle, output, slice};
use crate::error::{Result, ensure};
use crate::extract::{EntityFinder, NameList};
use crate::formats::{NamedEntity, merge_names, read_names};
use crate::model::Recognizer;

/// A name list or an entity recogniser.
pub struct RelataFinder {
    pub(super) finder: EntityFinder,
    /// A name list's entities, which a knowledge base may be linked to.
    pub(super) listed: Vec<NamedEntity>,
}

/// One name of an entity. Give an alias as another entry with the same id.
#[repr(C)]
pub struct RelataName {
    /// What to look for.
    pub name: RelataText,
    /// What identifies the entity; if empty, the name.
    pub id: RelataText,
    /// Its type; empty if unknown.
    pub kind: RelataText,
}

/// One row of a name list, with the columns that the command's `--entities` reads. White space around
/// each text is ignored.
#[repr(C)]
pub struct RelataNameRow {
    /// The entity's main name.
    pub name: RelataText,
    /// What identifies the entity; if empty, the name.
    pub id: RelataText,
    /// Its type; empty if unknown.
    pub kind: RelataText,
    /// Its other names. Empty ones are ignored.
    pub aliases: *const RelataText,
    /// Their number.
    pub alias_count: usize,
}

/// Names match in any letter case.
pub const RELATA_NAMES_IGNORE_CASE: u64 = 1;

impl RelataName {
    unsafe fn read(&self) -> Result<NamedEntity> {
        // SAFETY: the header's contract.
        unsafe {
            let name = self.name.read("name")?.to_owned();
            let id = self.id.read_optional("id")?.unwrap_or_else(|| name.clone());
            Ok(NamedEntity { id, kind: self.kind.read_optional("kind")?, names: vec![name] })
        }
    }
}

impl RelataNameRow {
    unsafe fn read(&self) -> Result<NamedEntity> {
        // SAFETY: the header's contract.
        unsafe {
            let aliases = slice(self.aliases, self.alias_count, "aliases")?;
            NamedEntity::from_row(
                self.name.read("name")?,
                Some(self.id.read("id")?),
                Some(self.kind.read("kind")?),
                aliases.iter().map(|alias| alias.read("alias")).collect::<Result<Vec<_>>>()?,
            )
        }
    }
}

impl RelataFinder {
    pub(super) fn of_names(listed: Vec<NamedEntity>, flags: u64) -> Result<*mut Self> {
        ensure!(
            flags & !RELATA_NAMES_IGNORE_CASE == 0,
            InvalidArgument,
            "unknown flags {flags:#x}"
        );
        Ok(handle(Self {
            finder: EntityFinder::Names(NameList::new(&listed, flags != 0)?),
            listed,
        }))
    }
}

/// Finds `count` names as whole words, the longest first. `flags` is 0 or
/// `RELATA_NAMES_IGNORE_CASE`. Free `*out` with `relata_finder_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_finder_from_names(
    names: *const RelataName,
    count: usize,
    flags: u64,
    out: *mut *mut RelataFinder,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let out = output(out, "out")?;
            let entities = slice(names, count, "names")?.iter().map(|name| name.read());
            out.write(RelataFinder::of_names(entities.collect::<Result<Vec<_>>>()?, flags)?);
            Ok(())
        })
    }
}

/// As `relata_finder_from_names`, for the `count` rows of a name list. Rows with the same id are one
/// entity: it has the names of them all, and the type that any of them gives. A row with no name, or
/// with a second type for its id, fails the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_finder_from_name_rows(
    rows: *const RelataNameRow,
    count: usize,
    flags: u64,
    out: *mut *mut RelataFinder,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (rows, out) = (slice(rows, count, "rows")?, output(out, "out")?);
            let rows = rows.iter().enumerate().map(|(at, row)| (format!("row {at}"), row.read()));
            out.write(RelataFinder::of_names(merge_names(rows)?, flags)?);
            Ok(())
        })
    }
}

/// As `relata_finder_from_names`, for the name list in the file at `path`, which has the form that
/// the command's `--entities` reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_finder_open_names(
    path: *const c_char,
    path_length: usize,
    flags: u64,
    out: *mut *mut RelataFinder,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (path, out) = (read_path(path, path_length)?, output(out, "out")?);
            out.write(RelataFinder::of_names(read_names(path)?, flags)?);
            Ok(())
        })
    }
}

/// Finds entities with the BERT token-classification checkpoint in the folder at `path`, or with a
/// joint model such as `english`. Of `options`, which may be null, only the device, `int8` and `f32`
/// count. Free `*out` with `relata_finder_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_finder_open_recognizer(
    path: *const c_char,
    path_length: usize,
    options: *const RelataOpenOptions,
    out: *mut *mut RelataFinder,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (out, options) = (output(out, "out")?, RelataOpenOptions::options(options)?);
            let path = read_path(path, path_length)?;
            let recognizer = Recognizer::open_with(path, options.device, options.arithmetic()?)?;
            let finder = EntityFinder::Recognizer(Box::new(recognizer));
            out.write(handle(RelataFinder { finder, listed: Vec::new() }));
            Ok(())
        })
    }
}

/// Frees a finder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_finder_free(finder: *mut RelataFinder) {
    // SAFETY: the header's contract.
    unsafe { free(finder) }
}
