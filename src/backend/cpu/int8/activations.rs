//! A matrix of floats laid out for vector code, whose memory is used again and again.

use std::marker::PhantomData;

use rayon::prelude::*;

use super::super::elementwise::LINE;
use super::sums::BLOCK;
use crate::backend::Tensor;

/// Floats after the last block of each row. Vector code may read that far past a row's end. They
/// also make the stride an odd number of cache lines, which spreads a column over the whole cache.
pub(super) const MARGIN: usize = 3 * LINE;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; LINE]);

/// Each row starts on a cache line, and has room for a whole number of blocks.
#[derive(Default)]
pub(super) struct Activations {
    lines: Vec<CacheLine>,
    rows: usize,
    columns: usize,
}

/// Some columns of every row, for one thread to write.
pub(super) struct Strip<'a> {
    first: *mut f32,
    rows: usize,
    width: usize,
    stride: usize,
    borrowed: PhantomData<&'a mut [f32]>,
}

// SAFETY: a strip is a set of `&mut [f32]`.
#[allow(unsafe_code)]
unsafe impl Send for Strip<'_> {}

impl Activations {
    /// The values are left over from earlier uses.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        (self.rows, self.columns) = (rows, columns);
        let lines = rows * self.stride() / LINE;
        if self.lines.len() < lines {
            self.lines = vec![bytemuck::Zeroable::zeroed(); lines];
        }
    }

    pub fn assign<'a>(&mut self, rows: impl ExactSizeIterator<Item = &'a [f32]>, columns: usize) {
        self.reshape(rows.len(), columns);
        let stride = self.stride();
        for (row, values) in self.values_mut().chunks_mut(stride).zip(rows) {
            row[..columns].copy_from_slice(values);
        }
    }

    pub fn to_tensor(&self) -> Tensor {
        let rows: Vec<_> = (0..self.rows).map(|row| self.row(row)).collect();
        Tensor::new(self.rows, self.columns, rows.concat())
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// From the start of one row to the start of the next.
    pub fn stride(&self) -> usize {
        self.columns.next_multiple_of(BLOCK) + MARGIN
    }

    pub fn values(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.rows * self.stride()]
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        let length = self.rows * self.stride();
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..length]
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.stride()..][..self.columns]
    }

    /// Strips of `width` columns from left to right. The last may reach into the rows' spare room.
    pub fn strips(&mut self, width: usize) -> impl IndexedParallelIterator<Item = Strip<'_>> {
        let (rows, stride, count) = (self.rows, self.stride(), self.columns.div_ceil(width));
        assert!(count * width <= stride);
        let values = self.values_mut().as_mut_ptr();
        let strip = |number: usize| {
            let first = values.wrapping_add(number * width);
            Strip { first, rows, width, stride, borrowed: PhantomData }
        };
        (0..count).map(strip).collect::<Vec<_>>().into_par_iter()
    }
}

impl Strip<'_> {
    pub fn width(&self) -> usize {
        self.width
    }

    /// Where a row starts, or would start if there were so many.
    pub fn address(&self, row: usize) -> *const f32 {
        self.first.wrapping_add(row * self.stride)
    }

    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        assert!(row < self.rows);
        // SAFETY: `strips` borrows the whole matrix, and gives each column to one strip.
        unsafe { std::slice::from_raw_parts(self.first.add(row * self.stride), self.width) }
    }

    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        assert!(row < self.rows);
        // SAFETY: `strips` borrows the whole matrix, and gives each column to one strip.
        unsafe { std::slice::from_raw_parts_mut(self.first.add(row * self.stride), self.width) }
    }
}
