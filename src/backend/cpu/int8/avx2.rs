//! The 8-bit product for x86 without VNNI.
//!
//! The usual kernel widens every pair of products to 32 bits, which takes a second multiply. Our
//! weights are bounded so that eight products fit in 16 bits (see [`super::quantize`]), so five
//! multiplies do the work of eight. A group's weights stay in registers while all rows pass by.

use std::arch::x86_64::{
    __m256i, _mm256_add_epi16, _mm256_add_epi32, _mm256_madd_epi16, _mm256_maddubs_epi16,
    _mm256_set1_epi16, _mm256_set1_epi32,
};

use bytemuck::{cast, cast_slice_mut};

use super::quantize::GROUP;
use super::sums::{BLOCK, Line, PANEL, Sums};

/// One group of a panel. For each four inputs, two vectors hold four weights of eight outputs.
type Tile = [[__m256i; 2]; 4];

/// Proof that the processor has AVX2.
#[derive(Clone, Copy, Debug)]
pub(super) struct Avx2(());

/// Each panel's tiles in turn.
pub(super) struct Weights {
    tiles: Vec<Tile>,
    groups: usize,
}

impl Avx2 {
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    pub fn pack(self, levels: &[i8], depth: usize) -> Weights {
        let (quads, groups) = (levels.as_chunks::<4>().0, depth / GROUP);
        let tile = |number: usize| {
            let first = number / groups * PANEL * depth / 4 + number % groups * 4;
            let outputs =
                |quad| std::array::from_fn(|output| quads[first + output * depth / 4 + quad]);
            cast::<[[[i8; 4]; PANEL]; 4], Tile>(std::array::from_fn(outputs))
        };
        Weights { tiles: (0..levels.len() / (PANEL * GROUP)).map(tile).collect(), groups }
    }
}

/// Every row's first group, then every row's second, and so on.
pub(super) fn by_group(levels: &[u8], rows: usize) -> Vec<u8> {
    let (from, mut arranged) = (levels.as_chunks::<GROUP>().0, vec![0; levels.len()]);
    let (to, groups) = (arranged.as_chunks_mut::<GROUP>().0, from.len() / rows);
    for first in (0..rows).step_by(8) {
        for group in 0..groups {
            (first..rows.min(first + 8))
                .for_each(|row| to[group * rows + row] = from[row * groups + group]);
        }
    }
    arranged
}

impl Weights {
    /// `levels` comes from [`by_group`].
    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn multiply(&self, block: usize, levels: &[u8], mut finish: impl FnMut(&Sums)) {
        let (rows, panels) = (levels.len() / (self.groups * GROUP), BLOCK / PANEL);
        let mut lines: Vec<Line> = Vec::with_capacity(panels * rows);
        for tiles in self.tiles.chunks(self.groups).skip(block * panels).take(panels) {
            let first = lines.len();
            lines.resize(first + rows, bytemuck::Zeroable::zeroed());
            // SAFETY: only an `Avx2` makes `Weights`.
            unsafe { add_panel(cast_slice_mut(&mut lines[first..]), levels.as_chunks().0, tiles) };
        }
        finish(&Sums { first_row: 0, lines: &lines, strides: [1, rows] });
    }
}

#[target_feature(enable = "avx2")]
fn add_panel(sums: &mut [[__m256i; 2]], inputs: &[[u8; GROUP]], tiles: &[Tile]) {
    let ones = _mm256_set1_epi16(1);
    for (inputs, &tile) in inputs.chunks_exact(sums.len()).zip(tiles) {
        for (sums, input) in sums.iter_mut().zip(inputs) {
            let quads = input.as_chunks().0;
            for half in 0..2 {
                let products = |quad: usize| {
                    let inputs = _mm256_set1_epi32(i32::from_ne_bytes(quads[quad]));
                    _mm256_maddubs_epi16(inputs, tile[quad][half])
                };
                let lanes = _mm256_add_epi16(
                    _mm256_add_epi16(products(0), products(1)),
                    _mm256_add_epi16(products(2), products(3)),
                );
                sums[half] = _mm256_add_epi32(sums[half], _mm256_madd_epi16(lanes, ones));
            }
        }
    }
}
