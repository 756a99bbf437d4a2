//! The states with which tokens enter the first layer.

use rayon::prelude::*;
use rten_simd::{Isa, SimdOp};

use super::elementwise::prefetch;
use super::norm::normalize_rows;
use crate::backend::{Embeddings, Packed, Tensor};

/// Rows in one thread's share.
const ROWS: usize = 16;
/// The table of words is too large for the caches, so a row is asked for this many tokens early.
const PREFETCH_TOKENS: usize = 2;

pub(super) struct Tokens<'a> {
    pub embeddings: &'a Embeddings<Tensor>,
    pub epsilon: f32,
    pub packed: &'a Packed,
}

impl Tokens<'_> {
    pub fn count(&self) -> usize {
        self.packed.words.len()
    }

    /// Writes a row for each token. The rows of `out` start `stride` floats apart.
    pub fn embed(&self, out: &mut [f32], stride: usize) {
        out.par_chunks_mut(ROWS * stride).enumerate().for_each(|(number, rows)| {
            Share { tokens: self, first: number * ROWS, rows, stride }.dispatch();
        });
    }
}

struct Share<'a> {
    tokens: &'a Tokens<'a>,
    first: usize,
    rows: &'a mut [f32],
    stride: usize,
}

impl SimdOp for Share<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Tokens { embeddings, epsilon, packed } = *self.tokens;
        let Embeddings { words, positions, token_types, norm } = embeddings;
        for (token, row) in (self.first..).zip(self.rows.chunks_mut(self.stride)) {
            if let Some(&later) = packed.words.get(token + PREFETCH_TOKENS) {
                prefetch(isa, words.row(later).as_ptr(), words.columns);
            }
            let parts = (words.row(packed.words[token]).iter())
                .zip(token_types.row(packed.types[token]))
                .zip(positions.row(packed.positions[token]));
            for (value, ((word, kind), position)) in row.iter_mut().zip(parts) {
                *value = word + kind + position;
            }
        }
        normalize_rows(self.rows, self.stride, &norm.gain, &norm.bias, epsilon);
    }
}
