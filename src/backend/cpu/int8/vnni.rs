//! The 8-bit product for x86 with VNNI, whose one instruction adds four products to each 32-bit sum.
//!
//! A tile of sums, six rows by a few vectors, stays in registers from the first input to the last.

#![allow(unsafe_code)]

use std::arch::x86_64::{
    __m256i, __m512i, _MM_HINT_T1, _mm_prefetch, _mm256_dpbusd_avx_epi32, _mm256_set1_epi32,
    _mm512_dpbusd_epi32, _mm512_set1_epi32,
};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::quantize::GROUP;
use super::sums::{BLOCK, Line, PANEL, Sums};

const TILE_ROWS: usize = 6;
const QUADS: usize = GROUP / 4;

/// Proof that the processor has VNNI for vectors of one width.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vnni(Width);

#[derive(Clone, Copy, Debug)]
enum Width {
    Avx512,
    Avx,
}

/// The outputs in runs as wide as a tile. For each four inputs, a run has the four weights of each
/// of its outputs.
pub(super) struct Weights {
    width: Width,
    lines: Vec<Line>,
    depth: usize,
}

impl Vnni {
    pub fn avx512() -> Option<Self> {
        is_x86_feature_detected!("avx512vnni").then_some(Self(Width::Avx512))
    }

    pub fn avx() -> Option<Self> {
        is_x86_feature_detected!("avxvnni").then_some(Self(Width::Avx))
    }

    pub fn pack(self, levels: &[i8], depth: usize) -> Weights {
        let tile_outputs = match self.0 {
            Width::Avx512 => BLOCK,
            Width::Avx => PANEL,
        };
        let mut lines = vec![Line::zeroed(); levels.len() / size_of::<Line>()];
        let runs = cast_slice_mut::<_, [i8; 4]>(&mut lines).chunks_mut(tile_outputs * depth / 4);
        for (run, levels) in runs.zip(levels.chunks(tile_outputs * depth)) {
            let quads = levels.as_chunks().0;
            for (quad, outputs) in run.chunks_mut(tile_outputs).enumerate() {
                for (output, weights) in outputs.iter_mut().enumerate() {
                    *weights = quads[output * depth / 4 + quad];
                }
            }
        }
        Weights { width: self.0, lines, depth }
    }
}

impl Weights {
    /// `levels` has each row of the input in turn.
    #[inline(always)]
    pub fn multiply(&self, block: usize, levels: &[u8], mut finish: impl FnMut(&Sums)) {
        let size = BLOCK * self.depth / size_of::<Line>();
        let weights = &self.lines[block * size..][..size];
        let tiles = levels.len().div_ceil(TILE_ROWS * self.depth);
        let (next, step) = (weights.as_ptr_range().end.cast::<u8>(), (4 * BLOCK).div_ceil(tiles));
        let mut tile = [[Line::zeroed(); BLOCK / PANEL]; TILE_ROWS];
        for (number, levels) in levels.chunks(TILE_ROWS * self.depth).enumerate() {
            let upcoming =
                Upcoming { first: next.wrapping_add(number * size_of_val(weights) / tiles), step };
            let sums = &mut tile[..levels.len() / self.depth];
            // SAFETY: only a `Vnni` of that width makes `Weights`.
            unsafe {
                match self.width {
                    Width::Avx512 => multiply_avx512(sums, levels, weights, upcoming),
                    Width::Avx => multiply_avx(sums, levels, weights, upcoming),
                }
            }
            let (lines, strides) = (sums.as_flattened(), [BLOCK / PANEL, 1]);
            finish(&Sums { first_row: number * TILE_ROWS, lines, strides });
        }
    }
}

/// A tile's share of the next block's weights, which it asks for as it goes. Memory could not deliver
/// them as fast as the first tile of that block reads them.
#[derive(Clone, Copy)]
struct Upcoming {
    first: *const u8,
    /// Bytes for each four inputs.
    step: usize,
}

type Row = [Line; BLOCK / PANEL];

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Wide(__m512i);

// SAFETY: any 64 bytes are a vector.
unsafe impl Zeroable for Wide {}
// SAFETY: as above.
unsafe impl Pod for Wide {}

#[target_feature(enable = "avx512vnni")]
fn multiply_avx512(sums: &mut [Row], levels: &[u8], weights: &[Line], upcoming: Upcoming) {
    let add = |Wide(sums), quad, Wide(weights)| {
        Wide(_mm512_dpbusd_epi32(sums, _mm512_set1_epi32(quad), weights))
    };
    multiply_rows::<Wide, 4>(sums, levels, weights, upcoming, add);
}

#[target_feature(enable = "avxvnni")]
fn multiply_avx(sums: &mut [Row], levels: &[u8], weights: &[Line], upcoming: Upcoming) {
    let add = |sums, quad, weights| _mm256_dpbusd_avx_epi32(sums, _mm256_set1_epi32(quad), weights);
    multiply_rows::<__m256i, 2>(sums, levels, weights, upcoming, add);
}

/// A tile is `N` vectors wide. `add` adds the products of four inputs to a vector of sums.
#[inline(always)]
fn multiply_rows<V: Pod, const N: usize>(
    sums: &mut [Row],
    levels: &[u8],
    weights: &[Line],
    upcoming: Upcoming,
    add: impl Fn(V, i32, V) -> V,
) {
    match sums.len() {
        1 => multiply_tiles::<V, N, 1>(sums, levels, weights, upcoming, add),
        2 => multiply_tiles::<V, N, 2>(sums, levels, weights, upcoming, add),
        3 => multiply_tiles::<V, N, 3>(sums, levels, weights, upcoming, add),
        4 => multiply_tiles::<V, N, 4>(sums, levels, weights, upcoming, add),
        5 => multiply_tiles::<V, N, 5>(sums, levels, weights, upcoming, add),
        _ => multiply_tiles::<V, N, TILE_ROWS>(sums, levels, weights, upcoming, add),
    }
}

#[inline(always)]
fn multiply_tiles<V: Pod, const N: usize, const ROWS: usize>(
    sums: &mut [Row],
    levels: &[u8],
    weights: &[Line],
    upcoming: Upcoming,
    add: impl Fn(V, i32, V) -> V,
) {
    let (levels, groups) = (levels.as_chunks::<GROUP>().0, levels.len() / (GROUP * ROWS));
    let inputs: [_; ROWS] = std::array::from_fn(|row| &levels[row * groups..][..groups]);
    let weights = cast_slice::<_, V>(weights).as_chunks::<N>().0.as_chunks::<QUADS>().0;
    for run in 0..size_of::<Row>() / size_of::<[V; N]>() {
        let (mut tile, weights) = ([[V::zeroed(); N]; ROWS], &weights[run * groups..][..groups]);
        let mut ahead = upcoming.first;
        for (group, weights) in weights.iter().enumerate() {
            for (quad, weights) in weights.iter().enumerate() {
                // SAFETY: every x86-64 has this instruction, and it takes any address.
                unsafe { _mm_prefetch::<_MM_HINT_T1>(ahead.cast()) };
                ahead = ahead.wrapping_add(upcoming.step);
                for row in 0..ROWS {
                    let input = i32::from_ne_bytes(inputs[row][group].as_chunks().0[quad]);
                    for at in 0..N {
                        tile[row][at] = add(tile[row][at], input, weights[at]);
                    }
                }
            }
        }
        for row in 0..ROWS {
            cast_slice_mut(&mut sums[row])[run * N..][..N].copy_from_slice(&tile[row]);
        }
    }
}
