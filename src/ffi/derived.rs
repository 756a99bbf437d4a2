//! Engines made from engines: cascades, and other rules for accepting relations.

use super::cancel::{RelataCancel, flag};
use super::engine::RelataEngine;
use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::RelataText;
use super::pointers::{borrow, output, slice};
use super::writes::RelataExample;
use crate::engine::{Acceptance, DEFAULT_SURE, Engine};
use crate::error::Result;
use crate::text::example::Example;

unsafe fn derive(
    engine: *const RelataEngine,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
    make: impl FnOnce(&Engine) -> Result<Engine>,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out) = (&borrow(engine, "engine")?.engine, output(out, "out")?);
            out.write(RelataEngine::handle(make(engine)?));
            Ok(())
        })
    }
}

/// Both engines as one: `index` answers where its best score is at least `sure`, or 0.95 if that is 0,
/// and `model` answers the rest. A correction added to the index overrides the model at once.
///
/// `*out` shares the two engines, which stay loaded until their last handle is closed. It takes the
/// functions of both.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_cascade(
    index: *const RelataEngine,
    model: *const RelataEngine,
    sure: f32,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    let sure = if sure == 0.0 { DEFAULT_SURE } else { sure };
    // SAFETY: the header's contract.
    unsafe {
        derive(index, out, error, |index| {
            Engine::cascade(index, &borrow(model, "model")?.engine, sure)
        })
    }
}

/// Another handle to `engine`, which accepts every relation that scores at least `threshold`. By
/// default an engine uses its fitted thresholds, or 0.5 if it has none. Close each handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_with_threshold(
    engine: *const RelataEngine,
    threshold: f32,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        derive(engine, out, error, |engine| engine.accepting(Acceptance::Threshold(threshold)))
    }
}

/// Another handle to `engine`, which accepts each relation from the score at which it reached
/// `precision`, a share from 0 to 1, on validation data. An engine with no fitted thresholds refuses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_with_precision(
    engine: *const RelataEngine,
    precision: f32,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        derive(engine, out, error, |engine| engine.accepting(Acceptance::Precision(precision)))
    }
}

/// Another handle to `engine`, which accepts only these `count` relations. No score changes. One
/// that the model withholds by default is accepted once it is named here. An unknown name fails the
/// call, and the error suggests the near ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_with_relations(
    engine: *const RelataEngine,
    relations: *const RelataText,
    count: usize,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        derive(engine, out, error, |engine| {
            let names =
                slice(relations, count, "relations")?.iter().map(|name| name.read("relation"));
            engine.keeping(&names.collect::<Result<Vec<_>>>()?)
        })
    }
}

/// Another handle to `engine`, whose evidence has the text and entities of each neighbour, in
/// `neighbour_instances`. An index does not keep texts in memory, so each call to score then reads its
/// file. Close each handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_with_neighbour_texts(
    engine: *const RelataEngine,
    out: *mut *mut RelataEngine,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe { derive(engine, out, error, |engine| Ok(engine.with_neighbour_texts())) }
}

/// Fits an index's thresholds on `count` examples that are not in it, and stores them with it. They
/// must hold at least 20 facts. One bad example fails the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_index_fit_thresholds(
    engine: *const RelataEngine,
    examples: *const RelataExample,
    count: usize,
    cancel: *const RelataCancel,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let read = |(number, example): (usize, &RelataExample)| {
                let name = format!("example {number}");
                let example = example.read().map_err(|error| error.within(&name))?;
                Ok(Example {
                    instances: vec![example.instance],
                    labels: [example.label].into(),
                    name,
                })
            };
            let examples = slice(examples, count, "examples")?.iter().enumerate().map(read);
            borrow(engine, "engine")?
                .engine
                .fit_thresholds(&examples.collect::<Result<Vec<_>>>()?, &flag(cancel))
        })
    }
}
