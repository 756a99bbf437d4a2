//! A CUDA graph while its kernels are being added.
//!
//! Nodes are added one by one. Capturing the stream would be shorter, but while a capture lasts,
//! any thread of the host that waits for the whole GPU gets an error.

use std::ops::Range;
use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUdeviceptr};

use super::driver::check;
use super::libcuda;
use crate::error::{Result, ensure};

/// As the driver aligns its own allocations.
pub(crate) const ALIGNMENT: usize = 256;

/// Each kernel follows the last, so memory can be reused as on a stream.
pub(crate) struct Recording {
    pub graph: sys::CUgraph,
    last: Option<sys::CUgraphNode>,
    workspace: Range<CUdeviceptr>,
    /// The parts of `workspace` that matrices hold, in order.
    taken: Vec<Range<CUdeviceptr>>,
}

impl Recording {
    pub fn new(workspace: Range<CUdeviceptr>) -> Result<Self> {
        let mut graph = null_mut();
        // SAFETY: the pointer is to a live handle.
        check(unsafe { libcuda::cuGraphCreate(&mut graph, 0) }, "building a graph")?;
        Ok(Self { graph, last: None, workspace, taken: Vec::new() })
    }

    /// # Safety
    ///
    /// The arguments must match the kernel's parameters, and lead it only to memory that is ours.
    pub unsafe fn add(&mut self, launch: &sys::CUDA_KERNEL_NODE_PARAMS) -> Result<()> {
        let (mut node, after) = (null_mut(), self.last.as_slice());
        let list = after.first().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        let status = unsafe {
            libcuda::cuGraphAddKernelNode_v2(&mut node, self.graph, list, after.len(), launch)
        };
        check(status, "building a graph")?;
        self.last = Some(node);
        Ok(())
    }

    /// The first gap of the workspace that is large enough.
    pub fn take(&mut self, bytes: usize) -> Result<CUdeviceptr> {
        let bytes = bytes.next_multiple_of(ALIGNMENT) as CUdeviceptr;
        let (mut place, mut start) = (0, self.workspace.start);
        while let Some(next) = self.taken.get(place).filter(|next| start + bytes > next.start) {
            (place, start) = (place + 1, next.end);
        }
        ensure!(start + bytes <= self.workspace.end, OutOfMemory, "a graph's workspace is full");
        self.taken.insert(place, start..start + bytes);
        Ok(start)
    }

    pub fn give_back(&mut self, address: CUdeviceptr) {
        self.taken.retain(|part| part.start != address);
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { libcuda::cuGraphDestroy(self.graph) };
    }
}
