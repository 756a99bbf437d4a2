//! Rows into columns, in squares of four by four.

use std::ops::Range;

use super::activations::Strip;

/// Each of `rows` becomes a column of `out`, whose rows are `stride` floats apart. The last is
/// repeated to make a multiple of four.
#[inline(always)]
pub(super) fn transpose(strip: &Strip, rows: Range<usize>, out: &mut [f32], stride: usize) {
    for first in rows.clone().step_by(4) {
        let row = |number: usize| strip.row((first + number).min(rows.end - 1)).as_chunks::<4>();
        let ([a, b, c, d], lane) = ([row(0), row(1), row(2), row(3)], first - rows.start);
        let (whole, rest) = out.split_at_mut(a.0.len() * 4 * stride);
        for (at, out) in whole.chunks_exact_mut(4 * stride).enumerate() {
            let square = transpose_square([a.0[at], b.0[at], c.0[at], d.0[at]]);
            for (column, line) in square.iter().enumerate() {
                out[column * stride + lane..][..4].copy_from_slice(line);
            }
        }
        for at in 0..a.1.len() {
            rest[at * stride + lane..][..4].copy_from_slice(&[a.1[at], b.1[at], c.1[at], d.1[at]]);
        }
    }
}

/// The compiler makes slow scatters of the plain form below.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
fn transpose_square(square: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    let [mut a, mut b, mut c, mut d] = bytemuck::cast(square);
    // SAFETY: every x86-64 has SSE.
    unsafe { std::arch::x86_64::_MM_TRANSPOSE4_PS(&mut a, &mut b, &mut c, &mut d) };
    bytemuck::cast([a, b, c, d])
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn transpose_square(square: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    std::array::from_fn(|column| std::array::from_fn(|row| square[row][column]))
}
