//! Finding a usable NVIDIA driver, and reading its errors.
//!
//! Nothing else in this backend may call the driver until [`cuda_devices`] has succeeded.

use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{process, ptr, thread};

use cudarc::driver::sys::{CUdevice, CUdevice_attribute, CUresult};

use super::image::OLDEST_CAPABILITY;
use super::libcuda::{self, Missing};
use crate::error::{Result, ensure, error};

/// The major version of the CUDA that built the kernels, or 0 if there was none.
const KERNELS_MAJOR: c_int = match c_int::from_str_radix(env!("RELATA_CUDA_MAJOR"), 10) {
    Ok(major) => major,
    Err(_) => panic!("build.rs gives a number"),
};

/// The process in which this library first called the driver, or 0.
static STARTED_IN: AtomicU32 = AtomicU32::new(0);

/// A description of each GPU, or the reason why CUDA cannot be used.
pub fn cuda_devices() -> Result<Vec<String>> {
    // The caller's stack may be too small for the driver.
    let thread = thread::Builder::new().name("relata-cuda".to_owned()).spawn(list_devices);
    let thread = thread.map_err(|cause| error!(Io, "cannot start a thread: {cause}"))?;
    thread.join().map_err(|_| error!(Internal, "a panic while looking for GPUs"))?
}

fn list_devices() -> Result<Vec<String>> {
    start()?;
    let mut count = 0;
    // SAFETY: the pointer is to a live integer.
    check(unsafe { libcuda::cuDeviceGetCount(&mut count) }, "counting GPUs")?;
    ensure!(count > 0, Device, "the NVIDIA driver finds no GPU");
    (0..count as usize).map(|ordinal| Card::at(ordinal)?.describe()).collect()
}

fn start() -> Result<()> {
    ensure!(
        KERNELS_MAJOR > 0,
        Device,
        "this is a CPU-only library: it was built without nvcc (CUDA 12 or 13)"
    );
    libcuda::load().map_err(|missing| match missing {
        Missing::Library => {
            error!(Device, "no NVIDIA driver is installed (libcuda.so.1 cannot be loaded)")
        }
        Missing::Function(name) => error!(Device, "{}: it lacks {name}", too_old()),
    })?;
    let first = STARTED_IN.compare_exchange(0, process::id(), Ordering::Relaxed, Ordering::Relaxed);
    ensure!(
        first.is_ok() || first == Err(process::id()),
        Device,
        "CUDA was started before a fork, and cannot be used in the child"
    );

    // SAFETY: 0 is the only valid flag.
    check(unsafe { libcuda::cuInit(0) }, "starting CUDA")?;
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    check(unsafe { libcuda::cuDriverGetVersion(&mut version) }, "reading the driver's version")?;
    let (major, minor) = (version / 1000, version % 1000 / 10);
    ensure!(major >= KERNELS_MAJOR, Device, "{}: it supports CUDA {major}.{minor}", too_old());
    Ok(())
}

fn too_old() -> String {
    let driver = if KERNELS_MAJOR == 12 { 525 } else { 580 };
    format!("the NVIDIA driver is too old for kernels of CUDA {KERNELS_MAJOR}, which need {driver}")
}

/// Turns the status of a driver call into a result. `doing` names the call for people.
pub(super) fn check(status: CUresult, doing: &str) -> Result<()> {
    // As a number, since a new driver has codes that cudarc's enum lacks.
    let code = status as u32;
    let is = |known: CUresult| code == known as u32;
    if is(CUresult::CUDA_SUCCESS) {
        Ok(())
    } else if is(CUresult::CUDA_ERROR_OUT_OF_MEMORY) {
        Err(error!(OutOfMemory, "the GPU ran out of memory while {doing}"))
    } else if is(CUresult::CUDA_ERROR_STUB_LIBRARY) {
        Err(error!(Device, "the libcuda that was found is a stub for linking, not a driver"))
    } else if is(CUresult::CUDA_ERROR_NO_DEVICE) {
        Err(error!(Device, "the NVIDIA driver finds no GPU"))
    } else if is(CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
        Err(error!(Device, "the NVIDIA driver is too old to compile the kernels for this card"))
    } else {
        Err(error!(Device, "CUDA error {code} while {doing}: {}", explain(status)))
    }
}

fn explain(status: CUresult) -> String {
    let mut text = ptr::null();
    // SAFETY: the driver leaves `text` null, or points it at a static C string.
    unsafe {
        libcuda::cuGetErrorString(status, &mut text);
        match text.is_null() {
            true => "the driver gives no reason".to_owned(),
            false => CStr::from_ptr(text).to_string_lossy().into_owned(),
        }
    }
}

/// A GPU as the driver lists it. Asking about one needs no context.
#[derive(Clone, Copy)]
pub(super) struct Card(pub CUdevice);

impl Card {
    pub fn at(ordinal: usize) -> Result<Self> {
        let mut device = 0;
        // SAFETY: the pointer is to a live integer.
        check(unsafe { libcuda::cuDeviceGet(&mut device, ordinal as c_int) }, "finding the GPU")?;
        Ok(Self(device))
    }

    pub fn attribute(self, attribute: CUdevice_attribute) -> Result<usize> {
        let mut value = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { libcuda::cuDeviceGetAttribute(&mut value, attribute, self.0) };
        check(status, "asking about the GPU")?;
        Ok(value as usize)
    }

    /// The compute capability as one number: 80 for 8.0.
    pub fn capability(self) -> Result<usize> {
        let major = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
        let minor = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
        Ok(10 * self.attribute(major)? + self.attribute(minor)?)
    }

    pub fn check_age(self) -> Result<()> {
        ensure!(
            self.capability()? >= OLDEST_CAPABILITY,
            Device,
            "{} is too old: the kernels need sm_{OLDEST_CAPABILITY} or later",
            self.describe()?
        );
        Ok(())
    }

    pub fn describe(self) -> Result<String> {
        let mut name = [0u8; 256];
        // SAFETY: the driver writes at most the given number of bytes.
        let status = unsafe { libcuda::cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.0) };
        check(status, "reading the GPU's name")?;
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        Ok(format!("{name} (sm_{})", self.capability()?))
    }
}
