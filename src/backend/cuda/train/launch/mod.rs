//! A function for each kernel of `kernels/train`, which checks its operands' shapes and knows its
//! grid. The `repr(C)` structs here are those of the kernels.

pub(super) mod attention;
pub(super) mod elementwise;
pub(super) mod norm;
pub(super) mod optimiser;
pub(super) mod product;
pub(super) mod rows;

use bytemuck::{NoUninit, Pod, cast_slice};

use crate::backend::Dropout;
use crate::backend::cuda::kernel::Argument;
use crate::backend::cuda::launch::BLOCK_WARPS;
use crate::backend::cuda::memory::View;

/// Every stored row is a multiple of this long: the width and depth of the smaller product's tile.
pub(super) const ROW_MULTIPLE: usize = 64;

/// As in `kernels/train/list.cuh`.
const LIST_BYTES: usize = 3840;

pub(super) fn padded(columns: usize) -> usize {
    columns.next_multiple_of(ROW_MULTIPLE)
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Mask {
    seed: u64,
    threshold: u32,
    scale: f32,
}

impl From<Dropout> for Mask {
    fn from(Dropout { rate, seed }: Dropout) -> Self {
        Self { seed, threshold: (rate * (1 << 24) as f32).ceil() as u32, scale: 1.0 / (1.0 - rate) }
    }
}

/// Cuts `items` into `List`s, each with its share of them.
fn lists<T: NoUninit>(items: &[T]) -> impl Iterator<Item = (Argument, &[T])> {
    items.chunks(LIST_BYTES / size_of::<T>()).map(|share| {
        let mut bytes = vec![0; LIST_BYTES];
        bytes[..size_of_val(share)].copy_from_slice(cast_slice(share));
        (Argument::Bytes(bytes), share)
    })
}

/// The grid that gives a thread to each four elements of `x`, and their number.
fn quad_each<T>(x: View<T>) -> ([usize; 2], Argument) {
    let quads = x.rows * x.columns / 4;
    ([quads.div_ceil(32 * BLOCK_WARPS), 1], Argument::Word(quads as u64))
}

fn address<T: Pod>(view: View<T>) -> u64 {
    view.addresses().start
}

fn int(count: usize) -> i32 {
    i32::try_from(count).expect("a pass is cut to fit an int")
}
