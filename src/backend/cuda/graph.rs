//! CUDA graphs: a chain of kernels that is recorded once and then launched by one call.
//!
//! Nodes are added one by one. Capturing the stream would be shorter, but while a capture lasts,
//! any thread of the host that waits for the whole GPU gets an error.

use std::ops::Range;
use std::ptr::null_mut;
use std::rc::Rc;

use cudarc::driver::sys::{self, CUdeviceptr};

use super::driver::check;
use super::gpu::Gpu;
use crate::error::{Result, ensure};

/// As the driver aligns its own allocations.
pub(crate) const ALIGNMENT: usize = 256;

pub(crate) struct Graph {
    gpu: Rc<Gpu>,
    executable: sys::CUgraphExec,
}

impl Graph {
    /// Records the kernels that `queue` launches, without running them. Its scratch matrices come
    /// from `workspace`, and it must copy nothing.
    pub fn record(
        gpu: &Rc<Gpu>,
        workspace: Range<CUdeviceptr>,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        gpu.recording.replace(Some(Recording::new(workspace)?));
        let queued = queue();
        let recording = gpu.recording.take().expect("recordings do not nest");
        queued?;
        let mut executable = null_mut();
        // SAFETY: the graph is live, and the executable does not refer to it afterwards.
        let status =
            unsafe { sys::cuGraphInstantiateWithFlags(&mut executable, recording.graph, 0) };
        check(status, "building a graph")?;
        Ok(Self { gpu: Rc::clone(gpu), executable })
    }

    /// Queues its kernels.
    ///
    /// # Safety
    ///
    /// All memory that they were given must still be ours, and hold what their launches required.
    pub unsafe fn launch(&self) -> Result<()> {
        // SAFETY: the caller vouches for the memory.
        check(unsafe { sys::cuGraphLaunch(self.executable, self.gpu.stream) }, "launching a graph")
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the handle is ours. If it is running, the driver frees it when it ends.
        unsafe { sys::cuGraphExecDestroy(self.executable) };
    }
}

/// A graph in the making. Each kernel follows the last, so memory can be reused as on a stream.
pub(crate) struct Recording {
    graph: sys::CUgraph,
    last: Option<sys::CUgraphNode>,
    workspace: Range<CUdeviceptr>,
    /// The parts of `workspace` that matrices hold, in order.
    taken: Vec<Range<CUdeviceptr>>,
}

impl Recording {
    fn new(workspace: Range<CUdeviceptr>) -> Result<Self> {
        let mut graph = null_mut();
        // SAFETY: the pointer is to a live handle.
        check(unsafe { sys::cuGraphCreate(&mut graph, 0) }, "building a graph")?;
        Ok(Self { graph, last: None, workspace, taken: Vec::new() })
    }

    /// # Safety
    ///
    /// As for [`Gpu::launch`].
    pub unsafe fn add(&mut self, launch: &sys::CUDA_KERNEL_NODE_PARAMS) -> Result<()> {
        let (mut node, after) = (null_mut(), self.last.as_slice());
        let list = after.first().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        let status = unsafe {
            sys::cuGraphAddKernelNode_v2(&mut node, self.graph, list, after.len(), launch)
        };
        check(status, "building a graph")?;
        self.last = Some(node);
        Ok(())
    }

    /// The first gap of the workspace that has room.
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
        unsafe { sys::cuGraphDestroy(self.graph) };
    }
}
