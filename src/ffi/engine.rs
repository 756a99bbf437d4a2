//! Opening an engine, and describing it.

use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::RelataText;
use super::pointers::{Growable, borrow, free, handle, output};
use crate::backend::{Device, Placement};
use crate::engine::{Engine, OpenOptions};
use crate::error::{Result, error};

/// A model, an index, or a cascade of both. A function that needs a kind that it lacks gives
/// `RELATA_STATUS_UNSUPPORTED`.
pub struct RelataEngine {
    pub(super) engine: Engine,
    /// Kept here because `RelataEngineInfo` lends its text.
    placement: Placement,
}

/// Where a model runs.
#[repr(u32)]
pub enum RelataDevice {
    /// The first GPU if it can run the model, and otherwise the CPU.
    Auto = 0,
    /// The CPU.
    Cpu = 1,
    /// A GPU, or an error.
    Cuda = 2,
}

/// How to open a model. Start from `relata_open_options_init`.
#[repr(C)]
pub struct RelataOpenOptions {
    /// The struct's size.
    pub size: usize,
    /// A `RelataDevice`; `RELATA_DEVICE_AUTO` by default.
    pub device: u32,
    /// With `RELATA_DEVICE_CUDA`, which GPU, from 0.
    pub gpu: u32,
    /// The most bytes of activations on the device at one time; 0, the default, sets no budget. The
    /// weights, and the calls' own inputs and outputs, come on top. It never changes a result.
    pub memory_budget: usize,
    /// The most calls running or waiting; 0 means the default of 4096. One more gets
    /// `RELATA_STATUS_BUSY`.
    pub max_calls: usize,
    /// If not 0, a model on the CPU multiplies in 8 bits, even if it did not pass its int8 check.
    /// That is two to four times as fast as f32, and scores move a little.
    pub int8: u64,
    /// If not 0, a model scores a bag by the root of its tree alone, as the HFMRE paper does. By
    /// default a relation also scores at least what any one sentence gives it.
    pub paper_scores: u64,
    /// If not 0, a model on the CPU multiplies in f32. By default, one that passed its int8 check
    /// uses int8 where that is the faster. It is an error to set both this and `int8`.
    pub f32: u64,
}

/// Facts about an engine, which do not change while it is open.
#[repr(C)]
pub struct RelataEngineInfo {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// `RELATA_DEVICE_CPU` or `RELATA_DEVICE_CUDA`.
    pub device: u32,
    /// Which GPU, if it is on one.
    pub gpu: u32,
    /// The card's name, or why CUDA is not used. It lives as long as the engine.
    pub device_reason: RelataText,
    /// The floats in a sentence vector; 0 for an index.
    pub vector_width: usize,
    /// The most sentences of a Huffman tree; 0 for an index, or a model with no tree.
    pub tree_leaves: usize,
    /// 1 if it has a model.
    pub has_model: u32,
    /// 1 if it has an index.
    pub has_index: u32,
    /// 1 if it finds the entities of a text itself, as a joint model does.
    pub finds_entities: u64,
}

// SAFETY: `repr(C)`, size first, integers only.
unsafe impl Growable for RelataOpenOptions {}
// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataEngineInfo {}

impl RelataOpenOptions {
    fn defaults() -> Self {
        Self {
            size: 0,
            device: RelataDevice::Auto as u32,
            gpu: 0,
            memory_budget: 0,
            max_calls: 0,
            int8: 0,
            paper_scores: 0,
            f32: 0,
        }
    }

    pub(super) unsafe fn options(given: *const Self) -> Result<OpenOptions> {
        // SAFETY: the header's contract.
        let given = unsafe { Self::read(given, Self::defaults()) }?;
        let mut options = OpenOptions::from(read_device(given.device, given.gpu)?);
        options.memory_budget = Some(given.memory_budget).filter(|&bytes| bytes > 0);
        options.int8 = given.int8 != 0;
        options.f32 = given.f32 != 0;
        options.paper_scores = given.paper_scores != 0;
        if given.max_calls > 0 {
            options.max_calls = given.max_calls;
        }
        Ok(options)
    }
}

/// `device` is a `RelataDevice`, as the caller set it.
pub(super) fn read_device(device: u32, gpu: u32) -> Result<Device> {
    match device {
        value if value == RelataDevice::Auto as u32 => Ok(Device::Auto),
        value if value == RelataDevice::Cpu as u32 => Ok(Device::Cpu),
        value if value == RelataDevice::Cuda as u32 => Ok(Device::Cuda(gpu as usize)),
        value => Err(error!(InvalidArgument, "{value} is not a RelataDevice")),
    }
}

impl RelataEngine {
    pub(super) fn handle(engine: Engine) -> *mut Self {
        handle(Self { placement: engine.placement(), engine })
    }
}

pub(super) unsafe fn read_path<'a>(data: *const c_char, length: usize) -> Result<&'a Path> {
    // SAFETY: the header's contract.
    Ok(Path::new(OsStr::from_bytes(unsafe { RelataText { data, length }.bytes("path") }?)))
}

/// Fills `options` with the defaults. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_open_options_init(
    options: *mut RelataOpenOptions,
    size: usize,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(std::ptr::null_mut(), || {
            RelataOpenOptions::defaults().initialise(options, size)
        })
    }
}

/// Opens the model folder at `path`, or the index file for reading. `options` may be null.
/// Close `*out` with `relata_engine_close`.
///
/// The name `english` opens the ready model, unless a file or folder has that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_open(
    path: *const c_char,
    path_length: usize,
    options: *const RelataOpenOptions,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let out = output(out, "out")?;
            let options = RelataOpenOptions::options(options)?;
            out.write(RelataEngine::handle(Engine::open(read_path(path, path_length)?, options)?));
            Ok(())
        })
    }
}

/// Closes an engine. Results that it gave stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_close(engine: *mut RelataEngine) {
    // SAFETY: the header's contract.
    unsafe { free(engine) }
}

/// Describes an engine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_info(
    engine: *const RelataEngine,
    out: *mut RelataEngineInfo,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let RelataEngine { engine, placement } = borrow(engine, "engine")?;
            let (device, gpu) = match placement.device {
                Device::Cuda(ordinal) => (RelataDevice::Cuda, ordinal as u32),
                _ => (RelataDevice::Cpu, 0),
            };
            let model = engine.model().ok();
            let info = RelataEngineInfo {
                size: 0,
                device: device as u32,
                gpu,
                device_reason: RelataText::of(&placement.reason),
                vector_width: model.map_or(0, |model| model.width()),
                tree_leaves: model
                    .and_then(|model| model.manifest().fusion)
                    .filter(|fusion| fusion.aggregator.is_tree())
                    .map_or(0, |fusion| fusion.leaves),
                has_model: engine.has_model().into(),
                has_index: engine.index().is_ok().into(),
                finds_entities: engine.finds_entities().into(),
            };
            info.write(out)
        })
    }
}
