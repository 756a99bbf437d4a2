//! Teaching an index a whole corpus, and fitting thresholds on one.

use serde_json::json;

use super::cancel::{RelataCancel, flag};
use super::corpus::RelataCorpus;
use super::engine::RelataEngine;
use super::error::{RelataError, RelataStatus};
use super::guard;
use super::pointers::{borrow, output};
use super::report::{BadRows, RelataReport};
use crate::engine::Indexing;
use crate::error::ensure;

/// The rows are added as corrections.
pub const RELATA_ADD_CORRECTIONS: u64 = 1;

/// A row may replace a different example that has its id. Otherwise it is a bad row.
pub const RELATA_ADD_REPLACE: u64 = 2;

/// Examples are identified by a hash of their content, even where rows have an id.
pub const RELATA_ADD_IGNORE_IDS: u64 = 4;

/// Thresholds are fitted on bags: all rows about one entity pair are scored together.
pub const RELATA_FIT_BAGS: u64 = 1;

/// Stores the rows of `corpus` in an index, as `relata index` does. `flags` is 0, or any of the
/// `RELATA_ADD_` constants together. Rows are stored a few thousand at a time, and those that are
/// stored stay so if the call later fails or is cancelled.
///
/// The report counts the bad rows, the examples `added`, and all the `examples` that the index now
/// holds. Free `*out` with `relata_report_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_add_corpus(
    engine: *const RelataEngine,
    corpus: *const RelataCorpus,
    flags: u64,
    cancel: *const RelataCancel,
    out: *mut *mut RelataReport,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (index, out) = (borrow(engine, "engine")?.engine.index()?, output(out, "out")?);
            let known = RELATA_ADD_CORRECTIONS | RELATA_ADD_REPLACE | RELATA_ADD_IGNORE_IDS;
            ensure!(flags & !known == 0, InvalidArgument, "unknown flags {flags:#x}");
            let indexing = Indexing {
                corrections: flags & RELATA_ADD_CORRECTIONS != 0,
                replace: flags & RELATA_ADD_REPLACE != 0,
                ignore_ids: flags & RELATA_ADD_IGNORE_IDS != 0,
            };
            let (rows, cancel) = (borrow(corpus, "corpus")?.0.rows_to_index()?, flag(cancel));
            let (mut bad, mut added) = (BadRows::default(), 0);
            cancel.check()?;
            for batch in indexing.add(index, rows) {
                added += batch?.into_iter().filter_map(|id| bad.keep(id)).count();
                cancel.check()?;
            }
            out.write(
                bad.report(Ok(json!({"added": added, "examples": index.counts()?.examples})))?,
            );
            Ok(())
        })
    }
}

/// Fits an index's thresholds on `corpus`, as `relata index --fit` does, and stores them with it. The
/// corpus must hold at least 20 facts, and not be in the index. `flags` is 0 or `RELATA_FIT_BAGS`.
///
/// The report counts the bad rows, and the `items` that were used. Free `*out` with `relata_report_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_fit_thresholds(
    engine: *const RelataEngine,
    corpus: *const RelataCorpus,
    flags: u64,
    cancel: *const RelataCancel,
    out: *mut *mut RelataReport,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out) = (&borrow(engine, "engine")?.engine, output(out, "out")?);
            ensure!(flags & !RELATA_FIT_BAGS == 0, InvalidArgument, "unknown flags {flags:#x}");
            let (bags, mut bad) =
                (borrow(corpus, "corpus")?.0.bags(flags != 0)?, BadRows::default());
            let skip = |error| _ = bad.keep::<()>(Err(error));
            let fitted = engine.fit_thresholds_on_corpus(bags, &flag(cancel), skip);
            out.write(bad.report(fitted.map(|items| json!({"items": items})))?);
            Ok(())
        })
    }
}
