//! The driver's functions, from `libcuda.so.1`.
//!
//! cudarc gives the types. Its own loader is not used, because it tries `libcuda.so` first, and on
//! a machine with the CUDA toolkit that name may be a stub for linking, which would hide the driver.
#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use cudarc::driver::sys::{self, *};
use libloading::os::unix::{Library, RTLD_LAZY};

const FILE: &str = "libcuda.so.1";

static FUNCTIONS: OnceLock<Functions> = OnceLock::new();

/// Why [`load`] failed.
pub(super) enum Missing {
    Library,
    Function(&'static str),
}

/// No other function here may be called until this has succeeded.
pub(super) fn load() -> Result<(), Missing> {
    load_with(RTLD_LAZY)
}

/// The same, but only if the process has already loaded the driver.
pub(super) fn attach() -> Result<(), Missing> {
    load_with(RTLD_LAZY | libc::RTLD_NOLOAD)
}

fn load_with(flags: c_int) -> Result<(), Missing> {
    if FUNCTIONS.get().is_none() {
        // SAFETY: the driver's library is made to be loaded at any time.
        let library = unsafe { Library::open(Some(FILE), flags) }.map_err(|_| Missing::Library)?;
        let functions = Functions::find(library)?;
        FUNCTIONS.get_or_init(|| functions);
    }
    Ok(())
}

macro_rules! driver_functions {
    ($($name:ident($($parameter:ident: $type:ty),*);)*) => {
        struct Functions {
            $($name: unsafe extern "C" fn($($type),*) -> CUresult,)*
            _library: Library,
        }

        impl Functions {
            fn find(library: Library) -> Result<Self, Missing> {
                Ok(Self {
                    // SAFETY: each signature is checked below, and the library is kept.
                    $($name: *unsafe { library.get(stringify!($name)) }
                        .map_err(|_| Missing::Function(stringify!($name)))?,)*
                    _library: library,
                })
            }
        }

        $(
            // cudarc's signatures are generated from `cuda.h`.
            const _: unsafe fn($($type),*) -> CUresult = sys::$name;

            pub(super) unsafe fn $name($($parameter: $type),*) -> CUresult {
                let functions = FUNCTIONS.get().expect("the driver has been loaded");
                // SAFETY: the caller keeps the driver's rules for this function.
                unsafe { (functions.$name)($($parameter),*) }
            }
        )*
    };
}

driver_functions! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuGetErrorString(status: CUresult, text: *mut *const c_char);

    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, length: c_int, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);

    cuDevicePrimaryCtxGetState(device: CUdevice, flags: *mut c_uint, active: *mut c_int);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxSetCurrent(context: CUcontext);
    cuCtxGetDevice(device: *mut CUdevice);
    cuThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode);

    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamSynchronize(stream: CUstream);
    cuStreamDestroy_v2(stream: CUstream);
    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventSynchronize(event: CUevent);
    cuEventDestroy_v2(event: CUevent);

    cuModuleLoadData(module: *mut CUmodule, image: *const c_void);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleUnload(module: CUmodule);
    cuFuncSetAttribute(function: CUfunction, attribute: CUfunction_attribute, value: c_int);
    cuLaunchKernel(
        function: CUfunction, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint, shared_bytes: c_uint,
        stream: CUstream, arguments: *mut *mut c_void, extra: *mut *mut c_void
    );

    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemPoolCreate(pool: *mut CUmemoryPool, properties: *const CUmemPoolProps);
    cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void);
    cuMemPoolDestroy(pool: CUmemoryPool);
    cuMemAllocFromPoolAsync(
        address: *mut CUdeviceptr, bytes: usize, pool: CUmemoryPool, stream: CUstream
    );
    cuMemFreeAsync(address: CUdeviceptr, stream: CUstream);
    cuMemHostAlloc(memory: *mut *mut c_void, bytes: usize, flags: c_uint);
    cuMemFreeHost(memory: *mut c_void);
    cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, bytes: usize, stream: CUstream);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemsetD8Async(to: CUdeviceptr, value: u8, bytes: usize, stream: CUstream);
    cuTensorMapEncodeTiled(
        map: *mut CUtensorMap, element: CUtensorMapDataType, rank: u32, address: *mut c_void,
        sizes: *const u64, strides: *const u64, box_sizes: *const u32, steps: *const u32,
        interleave: CUtensorMapInterleave, swizzle: CUtensorMapSwizzle,
        promotion: CUtensorMapL2promotion, fill: CUtensorMapFloatOOBfill
    );

    cuGraphCreate(graph: *mut CUgraph, flags: c_uint);
    cuGraphAddKernelNode_v2(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        launch: *const CUDA_KERNEL_NODE_PARAMS
    );
    cuGraphDestroy(graph: CUgraph);
    cuGraphInstantiateWithFlags(executable: *mut CUgraphExec, graph: CUgraph, flags: u64);
    cuGraphLaunch(executable: CUgraphExec, stream: CUstream);
    cuGraphExecDestroy(executable: CUgraphExec);
}
