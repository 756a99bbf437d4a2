//! CUDA graphs: a chain of kernels that is recorded once and then launched by one call.

use std::ops::Range;
use std::ptr::null_mut;
use std::rc::Rc;

use cudarc::driver::sys::{self, CUdeviceptr};

use super::driver::check;
use super::gpu::Gpu;
use super::libcuda;
use super::recording::Recording;
use crate::error::Result;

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
            unsafe { libcuda::cuGraphInstantiateWithFlags(&mut executable, recording.graph, 0) };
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
        check(
            unsafe { libcuda::cuGraphLaunch(self.executable, self.gpu.stream) },
            "launching a graph",
        )
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the handle is ours. If it is running, the driver frees it when it ends.
        unsafe { libcuda::cuGraphExecDestroy(self.executable) };
    }
}
