//! Teaching an index: add, relabel and delete.

use std::ptr;

use super::engine::RelataEngine;
use super::error::{Outcomes, RelataError, RelataStatus};
use super::guard;
use super::input::{RelataInstance, RelataText, TextList};
use super::pointers::{Growable, borrow, free, handle, lend, output, slice};
use crate::error::{Result, answer_valid, ensure};
use crate::index::Example;

/// An instance and one relation that holds in it.
#[repr(C)]
pub struct RelataExample {
    /// The text and its entities.
    pub instance: RelataInstance,
    /// The relation.
    pub label: RelataText,
    /// What to relabel or delete it by. If empty, a hash of the other fields, so that adding the
    /// same example again changes nothing.
    pub id: RelataText,
    /// 0, or `RELATA_EXAMPLE_CORRECTION`.
    pub flags: u64,
}

/// The example alone decides every query with the same features. The latest correction wins.
pub const RELATA_EXAMPLE_CORRECTION: u64 = 1;

/// How each item of one write ended.
pub struct RelataWrites {
    outcomes: Outcomes,
    ids: TextList,
}

/// The arrays of a `RelataWrites`. They live as long as it does.
#[repr(C)]
pub struct RelataWritesView {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// The number of items.
    pub count: usize,
    /// How each item ended. `relata_writes_error` says more.
    pub statuses: *const RelataStatus,
    /// Each item's id; empty if it failed.
    pub ids: *const RelataText,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataWritesView {}

impl RelataExample {
    pub(super) unsafe fn read(&self) -> Result<Example> {
        ensure!(
            self.flags & !RELATA_EXAMPLE_CORRECTION == 0,
            InvalidInput,
            "unknown flags {:#x}",
            self.flags
        );
        // SAFETY: the header's contract.
        unsafe {
            let mut example = Example::new(self.instance.read()?, self.label.read("label")?);
            example.id = self.id.read_optional("id")?;
            example.correction = self.flags == RELATA_EXAMPLE_CORRECTION;
            Ok(example)
        }
    }
}

impl RelataWrites {
    fn handle(answers: Vec<Result<String>>) -> *mut Self {
        let mut outcomes = Outcomes::default();
        let owned: Vec<_> =
            answers.into_iter().map(|id| outcomes.record(id).unwrap_or_default()).collect();
        handle(Self { outcomes, ids: owned.into() })
    }
}

/// Stores `count` examples in one transaction. An example replaces the one that had its id.
///
/// When the call returns, the examples count in every query and survive a crash. If the call itself
/// fails, nothing was stored. Free `*out` with `relata_writes_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_add(
    engine: *const RelataEngine,
    examples: *const RelataExample,
    count: usize,
    out: *mut *mut RelataWrites,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (index, out) = (borrow(engine, "engine")?.engine.index()?, output(out, "out")?);
            let examples =
                slice(examples, count, "examples")?.iter().map(|example| example.read()).collect();

            out.write(RelataWrites::handle(answer_valid(
                examples,
                |valid| index.add(valid),
                |_, id| id,
            )?));
            Ok(())
        })
    }
}

/// Gives the example with each of `count` ids the label at the same position. Otherwise as
/// `relata_index_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_relabel(
    engine: *const RelataEngine,
    ids: *const RelataText,
    labels: *const RelataText,
    count: usize,
    out: *mut *mut RelataWrites,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (index, out) = (borrow(engine, "engine")?.engine.index()?, output(out, "out")?);
            let pairs = slice(ids, count, "ids")?.iter().zip(slice(labels, count, "labels")?);
            let pairs =
                pairs.map(|(id, label)| Ok((id.read("id")?, label.read("label")?))).collect();
            let relabel = |valid: &[&(&str, &str)]| {
                index.relabel(&valid.iter().copied().copied().collect::<Vec<_>>())
            };
            out.write(RelataWrites::handle(answer_valid(pairs, relabel, |(id, _), done| {
                done.map(|()| id.into())
            })?));
            Ok(())
        })
    }
}

/// Deletes the examples with `count` ids. Otherwise as `relata_index_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_delete(
    engine: *const RelataEngine,
    ids: *const RelataText,
    count: usize,
    out: *mut *mut RelataWrites,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (index, out) = (borrow(engine, "engine")?.engine.index()?, output(out, "out")?);
            let ids = slice(ids, count, "ids")?.iter().map(|id| id.read("id")).collect();
            let answers = answer_valid(
                ids,
                |valid| index.delete(valid),
                |id, done| done.map(|()| id.into()),
            )?;
            out.write(RelataWrites::handle(answers));
            Ok(())
        })
    }
}

/// Lends the arrays of `writes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_writes_view(
    writes: *const RelataWrites,
    out: *mut RelataWritesView,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let RelataWrites { outcomes, ids } = borrow(writes, "writes")?;
            RelataWritesView {
                size: 0,
                count: ids.texts().len(),
                statuses: lend(&outcomes.statuses),
                ids: lend(ids.texts()),
            }
            .write(out)
        })
    }
}

/// The error of one item, or null if it has none. It belongs to `writes`: do not free it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_writes_error(
    writes: *const RelataWrites,
    item: usize,
) -> *const RelataError {
    // SAFETY: the header's contract.
    unsafe { writes.as_ref() }.map_or(ptr::null(), |writes| writes.outcomes.error(item))
}

/// Frees the outcome of a write, and all that was lent from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_writes_free(writes: *mut RelataWrites) {
    // SAFETY: the header's contract.
    unsafe { free(writes) }
}
