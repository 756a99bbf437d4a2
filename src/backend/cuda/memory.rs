//! Matrices in GPU memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use cudarc::driver::sys::{self, CUdeviceptr};

use super::driver::check;
use super::gpu::Gpu;
use super::kernel::Argument;
use super::libcuda;
use crate::error::Result;

/// A row-major matrix that owns its memory. It may be dropped while queued kernels still use it.
pub(crate) struct Matrix<T> {
    gpu: Rc<Gpu>,
    address: CUdeviceptr,
    rows: usize,
    columns: usize,
    source: Source,
    element: PhantomData<T>,
}

/// Where a matrix got its memory.
#[derive(Clone, Copy)]
enum Source {
    Driver,
    Pool,
    /// That of the graph being recorded.
    Workspace,
}

/// Consecutive rows of a [`Matrix`]. Kernels run one after another, so any view may be written.
#[derive(Clone, Copy)]
pub(crate) struct View<'a, T> {
    pub gpu: &'a Rc<Gpu>,
    address: CUdeviceptr,
    pub rows: usize,
    pub columns: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Matrix<T> {
    /// Memory for one call, with no values yet. It is taken and returned in stream order, at no wait.
    pub fn scratch(gpu: &Rc<Gpu>, rows: usize, columns: usize) -> Result<Self> {
        let source = match (gpu.recording.borrow().is_some(), gpu.pool.is_null()) {
            (true, _) => Source::Workspace,
            (false, false) => Source::Pool,
            (false, true) => Source::Driver,
        };
        Self::allocate(gpu, rows, columns, source)
    }

    /// Memory for the life of a network. It stays out of the pool, where it would count against the
    /// scratch memory that is kept between calls.
    pub fn lasting(gpu: &Rc<Gpu>, rows: usize, columns: usize) -> Result<Self> {
        Self::allocate(gpu, rows, columns, Source::Driver)
    }

    /// A copy of `values` for one call.
    pub fn input(gpu: &Rc<Gpu>, values: &[T], columns: usize) -> Result<Self> {
        Self::scratch(gpu, values.len() / columns, columns)?.filled(values)
    }

    /// A copy of `values` for the life of a network.
    pub fn parameter(gpu: &Rc<Gpu>, values: &[T], columns: usize) -> Result<Self> {
        Self::lasting(gpu, values.len() / columns, columns)?.filled(values)
    }

    fn allocate(gpu: &Rc<Gpu>, rows: usize, columns: usize, source: Source) -> Result<Self> {
        // The driver refuses to allocate nothing.
        let bytes = (rows * columns).max(1) * size_of::<T>();
        let mut address = 0;
        // SAFETY: the pointer is to a live integer; the pool and the stream live as long as `gpu`.
        let status = unsafe {
            match (source, &mut *gpu.recording.borrow_mut()) {
                (Source::Workspace, Some(recording)) => {
                    address = recording.take(bytes)?;
                    sys::CUresult::CUDA_SUCCESS
                }
                (Source::Pool, _) => {
                    libcuda::cuMemAllocFromPoolAsync(&mut address, bytes, gpu.pool, gpu.stream)
                }
                _ => libcuda::cuMemAlloc_v2(&mut address, bytes),
            }
        };
        check(status, "allocating")?;
        Ok(Self { gpu: Rc::clone(gpu), address, rows, columns, source, element: PhantomData })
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
        // A failure here is sticky, so the next call reports it.
        match self.source {
            // SAFETY: the memory is ours, and is freed after the work that was queued on it.
            Source::Driver => unsafe {
                libcuda::cuStreamSynchronize(self.gpu.stream);
                libcuda::cuMemFree_v2(self.address);
            },
            // SAFETY: likewise.
            Source::Pool => unsafe {
                libcuda::cuMemFreeAsync(self.address, self.gpu.stream);
            },
            Source::Workspace => {
                if let Some(recording) = &mut *self.gpu.recording.borrow_mut() {
                    recording.give_back(self.address);
                }
            }
        }
    }
}

impl<'a, T: Pod> View<'a, T> {
    pub fn slice(self, rows: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.rows);
        let address = self.address + (rows.start * self.columns * size_of::<T>()) as CUdeviceptr;
        Self { address, rows: rows.len(), ..self }
    }

    pub fn shape(self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    pub fn addresses(self) -> Range<CUdeviceptr> {
        self.address..self.address + (self.rows * self.columns * size_of::<T>()) as CUdeviceptr
    }

    /// The same bytes as rows of another type and width.
    pub fn reshape<U>(self, columns: usize) -> View<'a, U> {
        let Range { start: address, end } = self.addresses();
        let (bytes, row_bytes) = ((end - address) as usize, columns * size_of::<U>());
        assert_eq!((bytes % row_bytes, address as usize % align_of::<U>()), (0, 0));
        View { gpu: self.gpu, address, rows: bytes / row_bytes, columns, element: PhantomData }
    }

    /// Queues the filling of these rows with zeros.
    pub fn clear(self) -> Result<()> {
        let bytes = self.rows * self.columns * size_of::<T>();
        // SAFETY: those bytes are ours, and the stream lives as long as `gpu`.
        check(
            unsafe { libcuda::cuMemsetD8Async(self.address, 0, bytes, self.gpu.stream) },
            "clearing memory",
        )
    }

    /// Queues a copy of `values` over these rows.
    pub fn upload(self, values: &[T]) -> Result<()> {
        assert_eq!(values.len(), self.rows * self.columns);
        // SAFETY: the sizes agree.
        unsafe { self.gpu.staging().upload(cast_slice(values), self.address) }
    }

    /// These rows, once all queued work is done.
    pub fn download(self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.rows * self.columns];
        // SAFETY: the sizes agree.
        unsafe { self.gpu.staging().download(self.address, cast_slice_mut(&mut values)) }?;
        Ok(values)
    }
}

impl<T> From<View<'_, T>> for Argument {
    fn from(view: View<'_, T>) -> Self {
        Self::Word(view.address)
    }
}

impl<T> From<&Matrix<T>> for Argument {
    fn from(matrix: &Matrix<T>) -> Self {
        Self::Word(matrix.address)
    }
}
