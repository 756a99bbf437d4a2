//! Matrices in GPU memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::Pod;
use cudarc::driver::sys::{self, CUdeviceptr};

use super::driver::check;
use super::gpu::{Argument, Gpu};
use crate::error::Result;

/// A row-major matrix that owns its memory. It may be dropped while queued kernels still use it.
pub(super) struct Matrix<T> {
    gpu: Rc<Gpu>,
    address: CUdeviceptr,
    rows: usize,
    columns: usize,
    pooled: bool,
    element: PhantomData<T>,
}

/// Consecutive rows of a [`Matrix`]. Kernels run one after another, so any view may be written.
#[derive(Clone, Copy)]
pub(super) struct View<'a, T> {
    pub gpu: &'a Rc<Gpu>,
    address: CUdeviceptr,
    pub rows: usize,
    pub columns: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Matrix<T> {
    /// Room for one call, with no values yet. It is taken and returned in stream order, at no wait.
    pub fn scratch(gpu: &Rc<Gpu>, rows: usize, columns: usize) -> Result<Self> {
        Self::allocate(gpu, rows, columns, !gpu.pool.is_null())
    }

    /// A copy of `values` for one call.
    pub fn input(gpu: &Rc<Gpu>, values: &[T], columns: usize) -> Result<Self> {
        Self::scratch(gpu, values.len() / columns, columns)?.filled(values)
    }

    /// A copy of `values` for the life of a network. It stays out of the pool, where it would count
    /// against the scratch memory that is kept between calls.
    pub fn parameter(gpu: &Rc<Gpu>, values: &[T], columns: usize) -> Result<Self> {
        Self::allocate(gpu, values.len() / columns, columns, false)?.filled(values)
    }

    fn allocate(gpu: &Rc<Gpu>, rows: usize, columns: usize, pooled: bool) -> Result<Self> {
        // The driver refuses to allocate nothing.
        let bytes = (rows * columns).max(1) * size_of::<T>();
        let mut address = 0;
        // SAFETY: the pointer is to a live integer; the pool and the stream live as long as `gpu`.
        let status = unsafe {
            match pooled {
                true => sys::cuMemAllocFromPoolAsync(&mut address, bytes, gpu.pool, gpu.stream),
                false => sys::cuMemAlloc_v2(&mut address, bytes),
            }
        };
        check(status, "allocating")?;
        Ok(Self { gpu: Rc::clone(gpu), address, rows, columns, pooled, element: PhantomData })
    }

    fn filled(self, values: &[T]) -> Result<Self> {
        self.all().upload(values)?;
        Ok(self)
    }

    pub fn all(&self) -> View<'_, T> {
        let &Self { ref gpu, address, rows, columns, element, .. } = self;
        View { gpu, address, rows, columns, element }
    }

    pub fn slice(&self, rows: Range<usize>) -> View<'_, T> {
        self.all().slice(rows)
    }
}

impl<T> Drop for Matrix<T> {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and either way is freed after the work that was queued on it.
        // A failure here is sticky, so the next call reports it.
        unsafe {
            if self.pooled {
                sys::cuMemFreeAsync(self.address, self.gpu.stream);
            } else {
                sys::cuStreamSynchronize(self.gpu.stream);
                sys::cuMemFree_v2(self.address);
            }
        }
    }
}

impl<T: Pod> View<'_, T> {
    pub fn slice(self, rows: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.rows);
        let address = self.address + (rows.start * self.columns * size_of::<T>()) as CUdeviceptr;
        Self { address, rows: rows.len(), ..self }
    }

    pub fn shape(self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// Overwrites these rows. Like [`download`](Self::download), it waits for all queued work.
    pub fn upload(self, values: &[T]) -> Result<()> {
        assert_eq!(values.len(), self.rows * self.columns);
        let (from, bytes) = (values.as_ptr().cast(), size_of_val(values));
        // SAFETY: both sides hold `bytes` bytes, and `values` is borrowed until the wait is over.
        let status =
            unsafe { sys::cuMemcpyHtoDAsync_v2(self.address, from, bytes, self.gpu.stream) };
        check(status, "copying to the GPU")?;
        self.gpu.wait()
    }

    pub fn download(self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.rows * self.columns];
        if !values.is_empty() {
            let (to, bytes) = (values.as_mut_ptr().cast(), size_of_val(&values[..]));
            // SAFETY: both sides hold `bytes` bytes, any bits are a `T`, and `values` outlives the
            // wait.
            let status =
                unsafe { sys::cuMemcpyDtoHAsync_v2(to, self.address, bytes, self.gpu.stream) };
            check(status, "copying from the GPU")?;
            self.gpu.wait()?;
        }
        Ok(values)
    }
}

impl<T> From<View<'_, T>> for Argument {
    fn from(view: View<'_, T>) -> Self {
        Self(view.address)
    }
}

impl<T> From<&Matrix<T>> for Argument {
    fn from(matrix: &Matrix<T>) -> Self {
        Self(matrix.address)
    }
}
