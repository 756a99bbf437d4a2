//! A model's stages one at a time: sentence vectors, their cosines, and their fusion.

use std::ptr;

use super::cancel::{RelataCancel, flag};
use super::engine::RelataEngine;
use super::error::{Outcomes, RelataError, RelataStatus};
use super::guard;
use super::input::{RelataInstance, bag_ranges};
use super::pointers::{Growable, borrow, free, handle, lend, output, output_slice, slice};
use super::predictions::RelataPredictions;
use crate::error::{Result, answer_valid};
use crate::model::{SentenceVector, VectorBag};

/// The vectors of a batch of instances.
#[derive(Default)]
pub struct RelataVectors {
    width: usize,
    outcomes: Outcomes,
    values: Vec<f32>,
    keys: Vec<u64>,
    truncated: Vec<bool>,
}

/// The arrays of a `RelataVectors`. They live as long as it does.
#[repr(C)]
pub struct RelataVectorsView {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// The number of items.
    pub count: usize,
    /// The floats in a vector.
    pub width: usize,
    /// How each item ended. `relata_vectors_error` says more.
    pub statuses: *const RelataStatus,
    /// `count` rows of `width` floats. A failed item's are NaN.
    pub values: *const f32,
    /// A hash of each item's tokens, for `relata_engine_fuse`.
    pub keys: *const u64,
    /// Whether each item's text was cut to fit the model's window.
    pub truncated: *const bool,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataVectorsView {}

impl RelataVectors {
    fn new(answers: Vec<Result<SentenceVector>>, width: usize) -> Self {
        let mut all = Self { width, ..Self::default() };
        for answer in answers {
            let failed =
                || SentenceVector { values: vec![f32::NAN; width], key: 0, truncated: false };
            let vector = all.outcomes.record(answer).unwrap_or_else(failed);
            all.values.extend(vector.values);
            all.keys.push(vector.key);
            all.truncated.push(vector.truncated);
        }
        all
    }
}

/// The vector of each instance. Free `*out` with `relata_vectors_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_encode(
    engine: *const RelataEngine,
    instances: *const RelataInstance,
    count: usize,
    cancel: *const RelataCancel,
    out: *mut *mut RelataVectors,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out) = (&borrow(engine, "engine")?.engine, output(out, "out")?);
            let width = engine.model()?.width();
            let instances = slice(instances, count, "instances")?
                .iter()
                .map(|instance| instance.read())
                .collect();
            let answers = answer_valid(
                instances,
                |valid| engine.encode(valid, &flag(cancel)),
                |_, answer| answer,
            )?;
            out.write(handle(RelataVectors::new(answers, width)));
            Ok(())
        })
    }
}

/// Writes the cosine of every pair of `count` vectors to the `count * count` floats at `out`. The
/// vectors lie end to end, and have the engine's `vector_width`. A zero vector's cosines are all 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_cosines(
    engine: *const RelataEngine,
    vectors: *const f32,
    count: usize,
    cancel: *const RelataCancel,
    out: *mut f32,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let model = borrow(engine, "engine")?.engine.model()?;
            let cosines = model.cosines(
                slice(vectors, count.saturating_mul(model.width()), "vectors")?,
                &flag(cancel),
            )?;
            output_slice(out, cosines.len(), "out")?.write_copy_of_slice(&cosines);
            Ok(())
        })
    }
}

/// Fuses and scores `count` vectors, in bags as for `relata_engine_score`.
///
/// With the vectors' `keys`, a bag scores exactly as its sentences do. If `keys` is null, a hash of
/// each vector decides the ties in the tree instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_fuse(
    engine: *const RelataEngine,
    vectors: *const f32,
    keys: *const u64,
    count: usize,
    bag_sizes: *const usize,
    bag_count: usize,
    cancel: *const RelataCancel,
    out: *mut *mut RelataPredictions,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out) = (&borrow(engine, "engine")?.engine, output(out, "out")?);
            let width = engine.model()?.width();
            let values = slice(vectors, count.saturating_mul(width), "vectors")?;
            let keys = (!keys.is_null()).then(|| slice(keys, count, "keys")).transpose()?;
            let bags: Vec<_> = (bag_ranges(count, bag_sizes, bag_count)?.into_iter())
                .map(|bag| VectorBag {
                    values: &values[bag.start * width..bag.end * width],
                    keys: keys.map(|keys| &keys[bag]),
                })
                .collect();
            out.write(handle(RelataPredictions::new(engine.fuse(&bags, &flag(cancel))?, engine)?));
            Ok(())
        })
    }
}

/// Lends the arrays of `vectors`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_vectors_view(
    vectors: *const RelataVectors,
    out: *mut RelataVectorsView,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let RelataVectors { width, outcomes, values, keys, truncated } =
                borrow(vectors, "vectors")?;
            let view = RelataVectorsView {
                size: 0,
                count: keys.len(),
                width: *width,
                statuses: lend(&outcomes.statuses),
                values: lend(values),
                keys: lend(keys),
                truncated: lend(truncated),
            };
            view.write(out)
        })
    }
}

/// The error of one item, or null if it has none. It belongs to `vectors`: do not free it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_vectors_error(
    vectors: *const RelataVectors,
    item: usize,
) -> *const RelataError {
    // SAFETY: the header's contract.
    unsafe { vectors.as_ref() }.map_or(ptr::null(), |vectors| vectors.outcomes.error(item))
}

/// Frees vectors, and all that was lent from them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_vectors_free(vectors: *mut RelataVectors) {
    // SAFETY: the header's contract.
    unsafe { free(vectors) }
}
