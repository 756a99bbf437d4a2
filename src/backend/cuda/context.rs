//! A GPU's primary context, which relata shares with the host program, and whether the host is
//! using a GPU.

use std::collections::HashMap;
use std::ptr::null_mut;

use cudarc::driver::sys::{CUcontext, CUdevice, CUresult};
use parking_lot::Mutex;

use super::driver::{Card, check, cuda_devices};
use super::libcuda;
use crate::error::{Result, ensure};
use crate::runtime::PerProcess;

static USERS: PerProcess<Mutex<Users>> = PerProcess::new();

#[derive(Default)]
struct Users {
    /// How many [`PrimaryContext`]s each GPU has.
    ours: HashMap<CUdevice, usize>,
    /// How many [`CallersContext`]s.
    callers: HashMap<CUdevice, usize>,
}

/// One reference to the context, which is current on this thread until it is dropped.
pub(super) struct PrimaryContext {
    card: Card,
    handle: CUcontext,
}

impl PrimaryContext {
    pub fn enter(card: Card) -> Result<Self> {
        const DOING: &str = "opening the GPU";
        let context = {
            let (mut users, mut handle) = (USERS.get().lock(), null_mut());
            // SAFETY: the pointer is to a live handle. `drop` releases the context.
            check(unsafe { libcuda::cuDevicePrimaryCtxRetain(&mut handle, card.0) }, DOING)?;
            *users.ours.entry(card.0).or_default() += 1;
            Self { card, handle }
        };
        // SAFETY: the context is retained.
        check(unsafe { libcuda::cuCtxSetCurrent(context.handle) }, DOING)?;
        Ok(context)
    }
}

impl Drop for PrimaryContext {
    fn drop(&mut self) {
        let mut users = USERS.get().lock();
        // SAFETY: the reference is ours, and is released once.
        unsafe {
            libcuda::cuCtxSetCurrent(null_mut());
            libcuda::cuDevicePrimaryCtxRelease_v2(self.card.0);
        }
        *users.ours.entry(self.card.0).or_default() -= 1;
    }
}

/// Says, for as long as it lives, that a thread which is opening a model has a context on this GPU.
/// The driver shows a context that the host has created for itself in no other way.
pub(crate) struct CallersContext(CUdevice);

impl CallersContext {
    /// That of the calling thread. This neither loads nor starts the driver.
    pub fn current() -> Option<Self> {
        libcuda::attach().ok()?;
        let mut device = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { libcuda::cuCtxGetDevice(&mut device) };
        (status as u32 == CUresult::CUDA_SUCCESS as u32).then(|| {
            *USERS.get().lock().callers.entry(device).or_default() += 1;
            Self(device)
        })
    }
}

impl Drop for CallersContext {
    fn drop(&mut self) {
        *USERS.get().lock().callers.entry(self.0).or_default() -= 1;
    }
}

/// Succeeds if this GPU exists, is new enough, and may be taken without being asked for.
///
/// A kernel's fault would end the host's own CUDA work too, and the kernels have yet to pass on a
/// real card. So a GPU that the host uses is left alone, unless relata is already on it.
pub(in crate::backend) fn check_free(ordinal: usize) -> Result<()> {
    cuda_devices()?;
    let (card, users) = (Card::at(ordinal)?, USERS.get().lock());
    card.check_age()?;
    let has = |counts: &HashMap<_, _>| counts.get(&card.0).is_some_and(|&count| count > 0);
    let (mut flags, mut active) = (0, 0);
    // SAFETY: the pointers are to live integers.
    let status = unsafe { libcuda::cuDevicePrimaryCtxGetState(card.0, &mut flags, &mut active) };
    check(status, "asking about the GPU")?;
    ensure!(
        has(&users.ours) || (active == 0 && !has(&users.callers)),
        Device,
        "this program already uses the GPU; ask for cuda:{ordinal} to share it"
    );
    Ok(())
}
