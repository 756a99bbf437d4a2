//! What every product kernel gives: integer sums, for a block of outputs at a time.

/// The outputs that a kernel computes together, and one thread's share of a product.
pub(super) const BLOCK: usize = 64;
/// The outputs whose sums lie side by side.
pub(super) const PANEL: usize = 16;

/// One row's sums for one panel: a cache line.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line([i32; PANEL]);

/// A block's sums for some consecutive rows of the input.
pub(super) struct Sums<'a> {
    pub first_row: usize,
    pub lines: &'a [Line],
    /// From one row to the next, and from one panel of a row to the next.
    pub strides: [usize; 2],
}

impl Sums<'_> {
    pub fn rows(&self) -> usize {
        self.lines.len() / (BLOCK / PANEL)
    }

    /// `row` counts from `first_row`.
    #[inline(always)]
    pub fn panel(&self, row: usize, panel: usize) -> &[i32; PANEL] {
        &self.lines[row * self.strides[0] + panel * self.strides[1]].0
    }
}
