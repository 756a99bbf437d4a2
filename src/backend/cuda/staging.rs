//! Copies between the host and a GPU, through page-locked memory.
//!
//! From there the GPU copies on its own, so an upload need not wait for the work queued before it.

use std::ffi::c_void;
use std::ptr::{self, null_mut};

use cudarc::driver::sys::{self, CUdeviceptr, CUstream};

use super::driver::check;
use super::libcuda;
use crate::error::Result;

/// Enough for the tables of a piece, or for a batch's scores. More goes a slot at a time.
const SLOT_BYTES: usize = 2 << 20;

/// Two slots, used in turn. So the host gets at most two uploads ahead of the GPU, which bounds
/// the work that a cancelled call leaves queued.
pub(super) struct Staging {
    stream: CUstream,
    slots: [Slot; 2],
}

struct Slot {
    memory: *mut c_void,
    /// Marks the end of the last upload from `memory`.
    read: sys::CUevent,
}

impl Staging {
    /// `stream` must outlive it, and be idle when it is dropped.
    pub fn new(stream: CUstream) -> Result<Self> {
        Ok(Self { stream, slots: [Slot::new()?, Slot::new()?] })
    }

    /// Queues a copy of `bytes`, which may be changed as soon as this returns.
    ///
    /// # Safety
    ///
    /// `to` must be memory of ours that can hold them.
    pub unsafe fn upload(&mut self, bytes: &[u8], to: CUdeviceptr) -> Result<()> {
        const DOING: &str = "copying to the GPU";
        for (to, part) in (to..).step_by(SLOT_BYTES).zip(bytes.chunks(SLOT_BYTES)) {
            self.slots.reverse();
            let Slot { memory, read } = self.slots[0];
            // SAFETY: `part` fits the slot, which the GPU has done with once the event has passed.
            unsafe {
                check(libcuda::cuEventSynchronize(read), DOING)?;
                ptr::copy_nonoverlapping(part.as_ptr(), memory.cast(), part.len());
                check(libcuda::cuMemcpyHtoDAsync_v2(to, memory, part.len(), self.stream), DOING)?;
                check(libcuda::cuEventRecord(read, self.stream), DOING)?;
            }
        }
        Ok(())
    }

    /// Waits for all queued work, and fills `bytes`. A kernel's fault is reported here.
    ///
    /// # Safety
    ///
    /// `from` must be that many bytes of ours.
    pub unsafe fn download(&mut self, from: CUdeviceptr, bytes: &mut [u8]) -> Result<()> {
        let memory = self.slots[0].memory;
        for (from, part) in (from..).step_by(SLOT_BYTES).zip(bytes.chunks_mut(SLOT_BYTES)) {
            // SAFETY: `part` fits the slot. The stream puts this copy after any upload from it.
            unsafe {
                let status = libcuda::cuMemcpyDtoHAsync_v2(memory, from, part.len(), self.stream);
                check(status, "copying from the GPU")?;
                check(libcuda::cuStreamSynchronize(self.stream), "running kernels")?;
                ptr::copy_nonoverlapping(memory.cast(), part.as_mut_ptr(), part.len());
            }
        }
        Ok(())
    }
}

impl Slot {
    fn new() -> Result<Self> {
        let mut slot = Self { memory: null_mut(), read: null_mut() };
        let untimed = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        // SAFETY: the pointers are to live handles.
        unsafe {
            check(libcuda::cuMemHostAlloc(&mut slot.memory, SLOT_BYTES, 0), "locking host memory")?;
            check(libcuda::cuEventCreate(&mut slot.read, untimed), "creating an event")?;
        }
        Ok(slot)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: each handle is ours, and no copy is in flight.
        unsafe {
            if !self.read.is_null() {
                libcuda::cuEventDestroy_v2(self.read);
            }
            if !self.memory.is_null() {
                libcuda::cuMemFreeHost(self.memory);
            }
        }
    }
}
