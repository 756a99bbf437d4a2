//! Being a guest in a process that has its own threads and its own use for CUDA.
#![allow(unsafe_code)]

use std::{ptr, thread};

use cudarc::driver::sys::{CUcontext, CUdevice};
use relata::{Cancel, Device, ErrorKind, cuda_devices};

use crate::common::random_model::{RandomModel, Shape};
use crate::harness::{driver, on_any_gpu, on_stand_in};
use crate::models::*;
use crate::runs::{Run, verb_examples};

/// Calls one of the driver's functions, as a host would.
macro_rules! call {
    ($name:literal, $($argument:expr => $type:ty),*) => {{
        // SAFETY: the driver has been started, the signature is that of `cuda.h`, and the pointers
        // are to live values.
        let status = unsafe {
            driver().get::<unsafe extern "C" fn($($type),*) -> u32>($name).unwrap()($($argument),*)
        };
        assert_eq!(status, 0, $name);
    }};
}

/// Runs `work` on a new thread with a small stack and a CUDA context of its own, which it must keep.
fn as_host<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // Created here, since the driver may need more stack for it than the thread has.
    let mut context: CUcontext = ptr::null_mut();
    call!("cuCtxCreate_v2", &mut context => *mut CUcontext, 0 => u32, 0 => CUdevice);
    call!("cuCtxSetCurrent", ptr::null_mut() => CUcontext);
    let address = context.expose_provenance();
    let host = move || {
        let (before, mut after) = (ptr::with_exposed_provenance_mut(address), ptr::null_mut());
        call!("cuCtxSetCurrent", before => CUcontext);
        let result = work();
        call!("cuCtxGetCurrent", &mut after => *mut CUcontext);
        assert_eq!(after, before);
        result
    };
    let builder = thread::Builder::new().stack_size(128 << 10);
    thread::scope(|scope| builder.spawn_scoped(scope, host).unwrap().join().unwrap())
}

#[test]
fn auto_leaves_alone_a_gpu_that_the_host_uses() {
    on_stand_in(|stand_in| {
        cuda_devices().unwrap();
        let model = RandomModel::new(small());
        let assert_left_alone = || {
            let launches = stand_in.get(c"launches");
            let placement = model.open(Device::Auto).unwrap().placement().clone();
            assert_eq!((placement.device, stand_in.get(c"launches")), (Device::Cpu, launches));
            assert!(placement.reason.contains("already uses"), "{}", placement.reason);
            assert_eq!(model.open(CUDA).unwrap().placement().device, CUDA);
        };
        as_host(assert_left_alone);
        // As the CUDA runtime, and so PyTorch, does.
        call!("cuDevicePrimaryCtxRetain", &mut ptr::null_mut() => *mut CUcontext, 0 => CUdevice);
        assert_left_alone();
        call!("cuDevicePrimaryCtxRelease_v2", 0 => CUdevice);

        // relata's own use of the GPU does not count.
        let opened = [(); 2].map(|()| model.open(Device::Auto).unwrap());
        assert!(opened.iter().all(|model| model.placement().device == CUDA));
    });
}

#[test]
fn opening_scoring_and_closing_on_three_threads_leaves_their_contexts_alone() {
    on_any_gpu(|| {
        cuda_devices().unwrap();
        let (model, batch) = (RandomModel::new(small()), bags(&[2]));
        let cuda = as_host(|| model.open(CUDA).unwrap());
        let got = as_host(|| score_all(&cuda, &batch));
        as_host(|| drop(cuda));
        let expected = score_all(&model.open(Device::Cpu).unwrap(), &batch);
        assert_close(&got[0].scores, &expected[0].scores, SCORE_TOLERANCE);
    });
}

#[test]
fn training_leaves_its_callers_context_alone() {
    on_any_gpu(|| {
        cuda_devices().unwrap();
        let run = Run::new(CUDA, small(), verb_examples(3));
        as_host(|| run.finish().unwrap());
    });
}

#[test]
fn threads_can_share_handles_and_handles_a_gpu() {
    on_any_gpu(|| {
        let open = |labels| RandomModel::new(Shape { labels, ..small() }).open(CUDA).unwrap();
        let (handles, batch) = ([3, 5].map(open), &bags(&[3, 1]));
        let expected = handles.each_ref().map(|handle| score_all(handle, batch));
        thread::scope(|scope| {
            for (handle, expected) in handles.iter().zip(&expected).cycle().take(8) {
                scope.spawn(move || assert_eq!(&score_all(handle, batch), expected));
            }
        });
    });
}

#[test]
fn closing_gives_everything_back() {
    on_stand_in(|driver| {
        let model = RandomModel::new(small());
        let first = model.open(CUDA).unwrap();
        let one_model = driver.get(c"memory_used");
        let second = model.open(CUDA).unwrap();
        drop(first);
        score_all(&second, &bags(&[3]));
        assert_eq!(driver.get(c"memory_used"), one_model);
        drop(second);
        assert_eq!([driver.get(c"memory_used"), driver.get(c"live_objects")], [0, 0]);
    });
}

#[test]
fn a_forked_child_gets_errors_and_the_cpu() {
    on_stand_in(|_| {
        let (model, batch) = (RandomModel::new(small()), bags(&[2]));
        let cuda = model.open(CUDA).unwrap();
        let expected = score_all(&cuda, &batch);
        // SAFETY: the other threads are idle, and the child leaves by `_exit`.
        let child = unsafe { libc::fork() };
        if child == 0 {
            let inherited = cuda.score(&batch, &Cancel::new()).map_err(|error| error.kind());
            drop(cuda);
            let right = inherited == Err(ErrorKind::Forked)
                && (model.open(Device::Auto))
                    .is_ok_and(|opened| opened.placement().reason.contains("before a fork"));
            // SAFETY: it ends the child without running the parent's exit handlers.
            unsafe { libc::_exit(i32::from(!right)) };
        }
        let mut status = -1;
        // SAFETY: the pointer is to a live integer.
        unsafe { libc::waitpid(child, &mut status, 0) };
        assert_eq!(status, 0);
        assert_eq!(score_all(&cuda, &batch), expected);
    });
}
