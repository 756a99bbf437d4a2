//! One GPU in use: its context, one stream, memory for scratch and for copies, and the kernels.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUdevice_attribute, CUfunction, CUfunction_attribute};

use super::context::PrimaryContext;
use super::driver::{Card, check};
use super::image;
use super::kernel::{Argument, Kernel};
use super::libcuda;
use super::recording::Recording;
use super::staging::Staging;
use crate::error::Result;

/// Its raw pointers keep it on the thread that opened it, where its context is current.
pub(crate) struct Gpu {
    pub(super) card: Card,
    pub multiprocessors: usize,
    pub l2_bytes: usize,
    pub stream: sys::CUstream,
    /// Null where the driver has no pools, as on some virtual GPUs.
    pub pool: sys::CUmemoryPool,
    /// While there is one, kernels go into it and not to the stream.
    pub recording: RefCell<Option<Recording>>,
    /// Absent only while the GPU is being opened or closed.
    staging: RefCell<Option<Staging>>,
    module: sys::CUmodule,
    functions: RefCell<HashMap<&'static CStr, CUfunction>>,
    /// Dropped last.
    _context: PrimaryContext,
}

impl Gpu {
    /// Makes the GPU's primary context current on this thread, which must be ours alone. The
    /// pool keeps up to `kept_bytes` of scratch memory when the stream is waited for.
    pub fn open(ordinal: usize, kept_bytes: u64) -> Result<Self> {
        let card = Card::at(ordinal)?;
        card.check_age()?;
        let multiprocessors =
            card.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let mut gpu = Self {
            card,
            multiprocessors,
            l2_bytes: card.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
            stream: null_mut(),
            pool: null_mut(),
            recording: RefCell::default(),
            staging: RefCell::default(),
            module: null_mut(),
            functions: RefCell::default(),
            _context: PrimaryContext::enter(card)?,
        };

        // With these two, our work neither waits for the host's default stream nor spoils a graph
        // that the host is capturing.
        let non_blocking = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        let mut relaxed = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        let image = image::for_capability(card.capability()?);
        // SAFETY: the context is current, the pointers are to live values, and nvcc made the image.
        unsafe {
            check(libcuda::cuThreadExchangeStreamCaptureMode(&mut relaxed), "opening the GPU")?;
            check(libcuda::cuStreamCreate(&mut gpu.stream, non_blocking), "creating a stream")?;
            check(
                libcuda::cuModuleLoadData(&mut gpu.module, image.as_ptr().cast()),
                "loading the kernels",
            )?;
        }
        if card.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0 {
            gpu.create_pool(kept_bytes)?;
        }
        gpu.staging.replace(Some(Staging::new(gpu.stream)?));
        Ok(gpu)
    }

    /// A pool of our own, since the settings of the default one belong to the host.
    fn create_pool(&mut self, mut kept: u64) -> Result<()> {
        let properties = sys::CUmemPoolProps {
            allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: sys::CUmemLocation {
                type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                id: self.card.0,
            },
            win32SecurityAttributes: null_mut(),
            reserved: [0; _],
        };
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        // SAFETY: the pointers are to live values, and this attribute is a u64.
        unsafe {
            check(libcuda::cuMemPoolCreate(&mut self.pool, &properties), "creating a memory pool")?;
            let status =
                libcuda::cuMemPoolSetAttribute(self.pool, threshold, (&raw mut kept).cast());
            check(status, "creating a memory pool")
        }
    }

    /// Queues or records `kernel` on a grid of `[x, y]` blocks.
    ///
    /// # Safety
    ///
    /// `arguments` must match the kernel's parameters, and lead it only to memory that is ours.
    pub unsafe fn launch<const N: usize>(
        &self,
        kernel: Kernel,
        [x, y]: [usize; 2],
        mut arguments: [Argument; N],
    ) -> Result<()> {
        let (function, mut pointers) =
            (self.function(kernel)?, arguments.each_mut().map(Argument::pointer));
        let (x, y, threads, shared) =
            (x as u32, y as u32, kernel.threads, kernel.shared_bytes as u32);
        let (pointers, none) = (pointers.as_mut_ptr(), null_mut());
        if let Some(recording) = &mut *self.recording.borrow_mut() {
            let node = sys::CUDA_KERNEL_NODE_PARAMS {
                func: function,
                gridDimX: x,
                gridDimY: y,
                gridDimZ: 1,
                blockDimX: threads,
                blockDimY: 1,
                blockDimZ: 1,
                sharedMemBytes: shared,
                kernelParams: pointers,
                extra: none,
                kern: null_mut(),
                ctx: null_mut(),
            };
            // SAFETY: the caller vouches for the arguments.
            return unsafe { recording.add(&node) };
        }
        let stream = self.stream;
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        let status = unsafe {
            libcuda::cuLaunchKernel(
                function, x, y, 1, threads, 1, 1, shared, stream, pointers, none,
            )
        };
        check(status, "launching a kernel")
    }

    fn function(&self, kernel: Kernel) -> Result<CUfunction> {
        if let Some(&function) = self.functions.borrow().get(kernel.name) {
            return Ok(function);
        }
        let mut function = null_mut();
        // Without this a block gets at most 48 KiB.
        let opt_in = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the module is loaded, the name is a C string, and the pointer is to a live handle.
        unsafe {
            let status =
                libcuda::cuModuleGetFunction(&mut function, self.module, kernel.name.as_ptr());
            check(status, "loading a kernel")?;
            let status =
                libcuda::cuFuncSetAttribute(function, opt_in, kernel.shared_bytes as c_int);
            check(status, "reserving shared memory")?;
        }
        self.functions.borrow_mut().insert(kernel.name, function);
        Ok(function)
    }

    pub(super) fn staging(&self) -> RefMut<'_, Staging> {
        assert!(self.recording.borrow().is_none(), "a graph holds only kernels");
        RefMut::map(self.staging.borrow_mut(), |staging| staging.as_mut().expect("the GPU is open"))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: each handle is ours and is destroyed once. All memory is already freed, since it
        // keeps the `Gpu` alive. After a sticky error these calls fail, and nothing more can be done.
        unsafe {
            if !self.stream.is_null() {
                libcuda::cuStreamSynchronize(self.stream);
                libcuda::cuStreamDestroy_v2(self.stream);
            }
            drop((self.recording.take(), self.staging.take()));
            if !self.pool.is_null() {
                libcuda::cuMemPoolDestroy(self.pool);
            }
            if !self.module.is_null() {
                libcuda::cuModuleUnload(self.module);
            }
        }
    }
}
