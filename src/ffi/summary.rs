//! An engine described for people.

use super::engine::RelataEngine;
use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::{RelataText, TextList};
use super::pointers::{Growable, borrow, free, handle, lend, output};

/// The lines that `relata info` prints about an engine.
pub struct RelataSummary {
    names: TextList,
    values: TextList,
}

/// The lines of a `RelataSummary`. They live as long as it does.
#[repr(C)]
pub struct RelataSummaryView {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// The number of lines.
    pub count: usize,
    /// What each line is about, such as "encoder". A name may repeat.
    pub names: *const RelataText,
    /// What each says.
    pub values: *const RelataText,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataSummaryView {}

/// Says what an engine is, how it was made and where it runs. The wording is for people, and may
/// change between releases. Free `*out` with `relata_summary_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_summary(
    engine: *const RelataEngine,
    out: *mut *mut RelataSummary,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out) = (&borrow(engine, "engine")?.engine, output(out, "out")?);
            let (names, values): (Vec<_>, Vec<_>) = engine.summary()?.into_iter().unzip();
            out.write(handle(RelataSummary { names: names.into(), values: values.into() }));
            Ok(())
        })
    }
}

/// Lends the lines of `summary`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_summary_view(
    summary: *const RelataSummary,
    out: *mut RelataSummaryView,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let RelataSummary { names, values } = borrow(summary, "summary")?;
            let (names, values) = (names.texts(), values.texts());
            RelataSummaryView {
                size: 0,
                count: names.len(),
                names: lend(names),
                values: lend(values),
            }
            .write(out)
        })
    }
}

/// Frees a summary, and all that was lent from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_summary_free(summary: *mut RelataSummary) {
    // SAFETY: the header's contract.
    unsafe { free(summary) }
}
