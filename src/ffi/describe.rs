//! Relations that a host describes at run time.

use std::ffi::c_char;

use super::engine::{RelataEngine, read_path};
use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::RelataText;
use super::pointers::{borrow, output, slice};
use crate::backend::Device;
use crate::engine::describe;
use crate::error::Result;
use crate::runtime::Cancel;
use crate::text::Description;

/// A sentence that is true of two entities when a relation holds between them.
#[repr(C)]
pub struct RelataDescription {
    /// The relation's name. Several descriptions may share one.
    pub relation: RelataText,
    /// Such as "{head} works for {tail}."
    pub text: RelataText,
    /// The head's type; empty for any.
    pub head_kind: RelataText,
    /// The tail's type; empty for any.
    pub tail_kind: RelataText,
    /// If not 0, the relation holds both ways.
    pub symmetric: u64,
}

impl RelataDescription {
    unsafe fn read(&self) -> Result<Description> {
        // SAFETY: the header's contract.
        unsafe {
            Ok(Description {
                relation: self.relation.read("relation")?.to_owned(),
                text: self.text.read("text")?.into(),
                head_type: self.head_kind.read_optional("head_kind")?,
                tail_type: self.tail_kind.read_optional("tail_kind")?,
                symmetric: self.symmetric != 0,
            })
        }
    }
}

unsafe fn read_all(
    descriptions: *const RelataDescription,
    count: usize,
) -> Result<Vec<Description>> {
    // SAFETY: the header's contract.
    unsafe {
        let read = |(at, one): (usize, &RelataDescription)| {
            one.read().map_err(|error| error.within(format_args!("description {at}")))
        };
        slice(descriptions, count, "descriptions")?.iter().enumerate().map(read).collect()
    }
}

/// Writes a folder at `path` that opens as an engine for `count` descriptions, as `relata describe`
/// does. `checkpoint` is the folder of an entailment model, in Hugging Face's layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_describe(
    checkpoint: *const c_char,
    checkpoint_length: usize,
    descriptions: *const RelataDescription,
    count: usize,
    path: *const c_char,
    path_length: usize,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let checkpoint = read_path(checkpoint, checkpoint_length)?;
            let (given, out) = (read_all(descriptions, count)?, read_path(path, path_length)?);
            describe(checkpoint, &given, None, out, Device::Cpu, &Cancel::new())
        })
    }
}

/// Another engine, which judges these `count` descriptions in place of those of `engine`. That must
/// have been opened from a folder of `relata describe`. The two share one loaded model.
///
/// Its labels are "NA", and then the relations in the order of their first descriptions. Close `*out`
/// with `relata_engine_close`, before or after `engine`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_describe(
    engine: *const RelataEngine,
    descriptions: *const RelataDescription,
    count: usize,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out) = (&borrow(engine, "engine")?.engine, output(out, "out")?);
            let described = engine.describing(&read_all(descriptions, count)?)?;
            out.write(RelataEngine::handle(described));
            Ok(())
        })
    }
}
