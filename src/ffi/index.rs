//! Opening an index for writing, and describing it.

use std::ffi::c_char;

use super::engine::{RelataEngine, read_path};
use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::RelataText;
use super::pointers::{Growable, borrow, output};
use crate::error::{Result, error};
use crate::index::{Access, Index, Settings};

/// How an index describes and compares sentences.
#[repr(u32)]
pub enum RelataFeatures {
    /// Words, shapes and types, weighted by what the stored labels say about them.
    Rich = 0,
    /// The MinHash paper's character 4-grams and part-of-speech patterns.
    Paper = 1,
}

/// The settings of a new index. Start from `relata_index_options_init`.
#[repr(C)]
pub struct RelataIndexOptions {
    /// The struct's size.
    pub size: usize,
    /// A `RelataFeatures`; `RELATA_FEATURES_RICH` by default.
    pub features: u32,
    /// With the paper's features, the size of a MinHash signature, a multiple of `bands`; 0 for the default.
    pub hashes: u32,
    /// How much a query reads, or with the paper's features the number of LSH bands; 0 for the default.
    pub bands: u32,
    /// How many neighbours vote; 0 for the default.
    pub neighbours: u32,
    /// The label that means "no relation". If empty, a usual one such as "NA", once it is stored.
    pub negative: RelataText,
}

/// What an index holds now.
#[repr(C)]
pub struct RelataIndexInfo {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// Stored examples.
    pub examples: usize,
    /// Distinct sets of features among them.
    pub distinct: usize,
    /// Those that are corrections.
    pub corrections: usize,
    /// 1 if this handle can write.
    pub writable: usize,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataIndexOptions {}
// SAFETY: `repr(C)`, size first, integers only.
unsafe impl Growable for RelataIndexInfo {}

impl RelataIndexOptions {
    fn defaults() -> Self {
        let negative = RelataText { data: std::ptr::null(), length: 0 };
        Self {
            size: 0,
            features: RelataFeatures::Rich as u32,
            hashes: 0,
            bands: 0,
            neighbours: 0,
            negative,
        }
    }

    unsafe fn settings(options: *const Self) -> Result<Settings> {
        // SAFETY: the header's contract.
        let options = unsafe { Self::read(options, Self::defaults()) }?;
        let mut settings = match options.features {
            value if value == RelataFeatures::Rich as u32 => Settings::default(),
            value if value == RelataFeatures::Paper as u32 => Settings::paper(),
            value => return Err(error!(InvalidArgument, "{value} is not a RelataFeatures")),
        };
        let given = |value: u32, default| if value == 0 { default } else { value as usize };
        settings.hashes = given(options.hashes, settings.hashes);
        settings.bands = given(options.bands, settings.bands);
        settings.neighbours = given(options.neighbours, settings.neighbours);
        // SAFETY: the header's contract.
        settings.negative = unsafe { options.negative.read_optional("negative") }?;
        Ok(settings)
    }
}

/// Fills `options` with the defaults. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_options_init(
    options: *mut RelataIndexOptions,
    size: usize,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(std::ptr::null_mut(), || {
            RelataIndexOptions::defaults().initialise(options, size)
        })
    }
}

/// Opens the index file at `path` for writing, and creates it with `options`, which may be null, if
/// it is missing. An existing index keeps its own settings. A second writer gets
/// `RELATA_STATUS_BUSY`. Close `*out` with `relata_engine_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_open(
    path: *const c_char,
    path_length: usize,
    options: *const RelataIndexOptions,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (out, settings) = (output(out, "out")?, RelataIndexOptions::settings(options)?);
            out.write(RelataEngine::handle(
                Index::open_or_create(read_path(path, path_length)?, &settings)?.into(),
            ));
            Ok(())
        })
    }
}

/// Makes an empty index that lives in memory until `*out` is closed. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_in_memory(
    options: *const RelataIndexOptions,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (out, settings) = (output(out, "out")?, RelataIndexOptions::settings(options)?);
            out.write(RelataEngine::handle(Index::in_memory(&settings)?.into()));
            Ok(())
        })
    }
}

/// Catches up with what the file's writer has done since this handle was opened or last refreshed.
/// `changed`, which may be null, receives whether there was anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_refresh(
    engine: *const RelataEngine,
    changed: *mut bool,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let anything = borrow(engine, "engine")?.engine.index()?.refresh()?;
            if !changed.is_null() {
                changed.write(anything);
            }
            Ok(())
        })
    }
}

/// Writes a copy of the index's file to `path`, and replaces any file that is there. The copy holds every
/// write that has finished, by any handle or process, and no part of any other. An index in memory has
/// no file, and gives `RELATA_STATUS_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_snapshot(
    engine: *const RelataEngine,
    path: *const c_char,
    path_length: usize,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            borrow(engine, "engine")?.engine.index()?.snapshot(read_path(path, path_length)?)
        })
    }
}

/// Counts what an index holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_info(
    engine: *const RelataEngine,
    out: *mut RelataIndexInfo,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let index = borrow(engine, "engine")?.engine.index()?;
            let counts = index.counts()?;
            let info = RelataIndexInfo {
                size: 0,
                examples: counts.examples,
                distinct: counts.distinct,
                corrections: counts.corrections,
                writable: (index.access() == Access::ReadWrite).into(),
            };
            info.write(out)
        })
    }
}
