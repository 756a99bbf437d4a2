//! Moving and summing whole rows.

use super::{int, lists, quad_each};
use crate::backend::cuda::kernel::Kernel;
use crate::backend::cuda::launch::{BLOCK_WARPS, plain};
use crate::backend::cuda::memory::View;
use crate::error::Result;

/// As in `kernels/train/sums.cu`.
const COLUMN_SUMS: Kernel = Kernel { name: c"train_column_sums", threads: 256, shared_bytes: 0 };
const SUMMED_COLUMNS: usize = 16;

/// Sets each part to its row of `table` times its scale, or with `add` adds that to it.
pub fn gather(
    table: View<f32>,
    rows: &[usize],
    scales: &[f32],
    parts: View<f32>,
    add: bool,
) -> Result<()> {
    let (gpu, kernel, width) = (table.gpu, plain(c"train_gather"), table.columns / 4);
    let ([even, odd], add) = (in_turn(scales), usize::from(add));
    lists(&moves(table, rows, parts)).try_for_each(|(list, share)| {
        let (grid, count) = (grid(share, width), share.len());
        // SAFETY: `moves` has checked the rows and the parts.
        unsafe { launch!(gpu, kernel, grid, list, count, table, parts, width, even, odd, add) }
    })
}

/// Adds each part times its scale to its row of `table`, in the order of the parts.
pub fn scatter(table: View<f32>, rows: &[usize], scales: &[f32], parts: View<f32>) -> Result<()> {
    let (gpu, kernel, width) = (table.gpu, plain(c"train_scatter"), table.columns / 4);
    let ([even, odd], mut moves) = (in_turn(scales), moves(table, rows, parts));
    moves.sort_unstable();
    lists(&moves).try_for_each(|(list, share)| {
        let (grid, count) = (grid(share, width), share.len());
        // SAFETY: `moves` has checked the rows and the parts.
        unsafe { launch!(gpu, kernel, grid, list, count, table, parts, width, even, odd) }
    })
}

/// `sum` is one row.
pub fn add_column_sums(sum: View<f32>, terms: View<f32>) -> Result<()> {
    assert_eq!((sum.shape(), terms.columns % SUMMED_COLUMNS), ([1, terms.columns], 0));
    let grid = [terms.columns / SUMMED_COLUMNS, 1];
    // SAFETY: the grid spans a row of each.
    unsafe { launch!(sum.gpu, COLUMN_SUMS, grid, terms, sum, terms.rows) }
}

/// `slices` is several matrices of the shape of `sum`, one below another.
pub fn add_slices(sum: View<f32>, slices: View<f32>) -> Result<()> {
    assert_eq!((slices.columns, slices.rows % sum.rows), (sum.columns, 0));
    let ((grid, quads), count) = (quad_each(sum), slices.rows / sum.rows);
    // SAFETY: `slices` holds `count` times the quads of `sum`.
    unsafe { launch!(sum.gpu, plain(c"train_add_slices"), grid, slices, sum, count, quads) }
}

/// Each part's row and number.
fn moves(table: View<f32>, rows: &[usize], parts: View<f32>) -> Vec<[i32; 2]> {
    assert!(rows.iter().all(|&row| row < table.rows));
    assert_eq!(parts.rows * parts.columns, rows.len() * table.columns);
    rows.iter().enumerate().map(|(part, &row)| [row, part].map(int)).collect()
}

fn grid(moves: &[[i32; 2]], width: usize) -> [usize; 2] {
    [moves.len().div_ceil(BLOCK_WARPS), width.div_ceil(32)]
}

fn in_turn(scales: &[f32]) -> [f32; 2] {
    match *scales {
        [both] => [both; 2],
        [even, odd] => [even, odd],
        _ => unreachable!("there are one or two scales"),
    }
}
