//! One GPU in use: its context, one stream, memory for scratch and for copies, and the kernels.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUdevice_attribute, CUfunction, CUfunction_attribute};

use super::driver::{Card, check};
use super::graph::Recording;
use super::kernel::{Argument, Kernel};
use super::staging::Staging;
use crate::error::{Result, ensure};

/// `mma.sync` on 16x8x16 and `cp.async` begin here.
const OLDEST_CAPABILITY: usize = 80;

/// The driver reads the image's headers in place.
#[repr(C, align(16))]
struct Aligned<T: ?Sized>(T);

static IMAGE: &Aligned<[u8]> =
    &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin")));

/// Its raw pointers keep it on the thread that opened it, where its context is current.
pub(crate) struct Gpu {
    pub(super) card: Card,
    pub multiprocessors: usize,
    pub stream: sys::CUstream,
    /// Null where the driver has no pools, as on some virtual GPUs.
    pub pool: sys::CUmemoryPool,
    /// While there is one, kernels go into it and not to the stream.
    pub recording: RefCell<Option<Recording>>,
    /// Absent only while the GPU is being opened or closed.
    staging: RefCell<Option<Staging>>,
    module: sys::CUmodule,
    functions: RefCell<HashMap<&'static CStr, CUfunction>>,
}

impl Gpu {
    /// Makes the GPU's primary context current on this thread, which must be ours alone. The
    /// pool keeps up to `kept_bytes` of scratch memory when the stream is waited for.
    pub fn open(ordinal: usize, kept_bytes: u64) -> Result<Self> {
        let card = Card::at(ordinal)?;
        ensure!(
            card.capability()? >= OLDEST_CAPABILITY,
            Device,
            "{} is too old: the kernels need sm_{OLDEST_CAPABILITY} or later",
            card.describe()?
        );
        let multiprocessors =
            card.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let mut context = null_mut();
        // SAFETY: the pointer is to a live handle. `drop` releases the context.
        check(unsafe { sys::cuDevicePrimaryCtxRetain(&mut context, card.0) }, "opening the GPU")?;
        let (stream, pool, module) = (null_mut(), null_mut(), null_mut());
        let (recording, staging, functions) = Default::default();
        let mut gpu =
            Self { card, multiprocessors, stream, pool, recording, staging, module, functions };

        // With these two, our work neither waits for the host's default stream nor spoils a graph
        // that the host is capturing.
        let non_blocking = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        let mut relaxed = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the context is retained, the pointers are to live values, and nvcc made the image.
        unsafe {
            check(sys::cuCtxSetCurrent(context), "opening the GPU")?;
            check(sys::cuThreadExchangeStreamCaptureMode(&mut relaxed), "opening the GPU")?;
            check(sys::cuStreamCreate(&mut gpu.stream, non_blocking), "creating a stream")?;
            let image = IMAGE.0.as_ptr().cast();
            check(sys::cuModuleLoadData(&mut gpu.module, image), "loading the kernels")?;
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
            check(sys::cuMemPoolCreate(&mut self.pool, &properties), "creating a memory pool")?;
            let status = sys::cuMemPoolSetAttribute(self.pool, threshold, (&raw mut kept).cast());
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
            sys::cuLaunchKernel(function, x, y, 1, threads, 1, 1, shared, stream, pointers, none)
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
            let status = sys::cuModuleGetFunction(&mut function, self.module, kernel.name.as_ptr());
            check(status, "loading a kernel")?;
            let status = sys::cuFuncSetAttribute(function, opt_in, kernel.shared_bytes as c_int);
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
                sys::cuStreamSynchronize(self.stream);
                sys::cuStreamDestroy_v2(self.stream);
            }
            drop((self.recording.take(), self.staging.take()));
            if !self.pool.is_null() {
                sys::cuMemPoolDestroy(self.pool);
            }
            if !self.module.is_null() {
                sys::cuModuleUnload(self.module);
            }
            sys::cuCtxSetCurrent(null_mut());
            sys::cuDevicePrimaryCtxRelease_v2(self.card.0);
        }
    }
}
