//! Drivers and cards that cannot be used. Each must give its own reason, and no output.

use std::process::Command;

use cudarc::driver::sys::CUresult;
use relata::{Device, ErrorKind, cuda_devices};

use crate::common::random_model::{RandomModel, Shape};
use crate::harness::{
    behind_a_stub, on_ancient_driver, on_any_gpu, on_stand_in, say, without_driver,
};
use crate::models::{CUDA, small};

#[track_caller]
fn assert_cuda_is_off(reason: &str) {
    let model = RandomModel::new(small());
    let error = model.open(CUDA).err().expect("CUDA is on");
    assert_eq!(error.kind(), ErrorKind::Device);
    assert!(error.to_string().contains(reason), "{error}");
    let placement = model.open(Device::Auto).unwrap().placement().clone();
    assert_eq!(placement.device, Device::Cpu);
    assert!(placement.reason.contains(reason), "{}", placement.reason);
}

#[test]
fn auto_takes_the_first_gpu_and_a_missing_one_is_an_error() {
    on_any_gpu(|| {
        let (model, cards) = (RandomModel::new(small()), cuda_devices().unwrap());
        let placement = model.open(Device::Auto).unwrap().placement().clone();
        assert_eq!(placement.device, CUDA);
        assert!(placement.reason.starts_with(&cards[0]), "{}", placement.reason);
        say(&format!("Testing on {}", placement.reason));
        let error = model.open(Device::Cuda(cards.len())).err().unwrap();
        assert!(error.to_string().contains("there is no GPU"), "{error}");
    });
}

#[test]
fn no_driver_or_no_kernels() {
    without_driver(|| match env!("RELATA_CUDA_MAJOR") {
        "0" => assert_cuda_is_off("built without nvcc"),
        _ => assert_cuda_is_off("no NVIDIA driver is installed"),
    });
}

#[test]
fn a_driver_that_lacks_functions() {
    on_ancient_driver(|| assert_cuda_is_off("it lacks cuDriverGetVersion"));
}

#[test]
fn a_stub_on_the_library_path_does_not_hide_the_driver() {
    behind_a_stub(|| {
        let model = RandomModel::new(small()).open(Device::Auto).unwrap();
        assert_eq!(model.placement().device, CUDA, "{}", model.placement().reason);
    });
}

#[test]
fn a_driver_that_does_not_start() {
    on_stand_in(|driver| {
        for (status, reason) in [
            (CUresult::CUDA_ERROR_STUB_LIBRARY, "a stub"),
            (CUresult::CUDA_ERROR_NO_DEVICE, "finds no GPU"),
            (CUresult::CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "CUDA error 803 while starting CUDA"),
        ] {
            driver.set(c"init_status", status as i64);
            assert_cuda_is_off(reason);
        }
    });
}

#[test]
fn a_driver_too_old_for_the_kernels() {
    on_stand_in(|driver| {
        driver.set(c"module_status", CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION as i64);
        assert_cuda_is_off("too old to compile the kernels for this card");
        assert_eq!(driver.get(c"live_objects"), 0);
        driver.set(c"driver_version", 11_080);
        assert_cuda_is_off("it supports CUDA 11.8");
    });
}

#[test]
fn a_card_too_old_for_the_kernels() {
    on_stand_in(|driver| {
        driver.set(c"capability", 70);
        assert_cuda_is_off("(sm_70) is too old");
    });
}

#[test]
fn the_opening_check_notices_any_kernel_that_goes_wrong() {
    on_stand_in(|driver| {
        let [narrow, wide] = [2, 1].map(|heads| RandomModel::new(Shape { heads, ..small() }));
        for kernel in driver.kernels().iter().filter(|kernel| !kernel.starts_with("train_")) {
            driver.skip_kernel(kernel);
            // A model needs only one family, and one of the two attention kernels.
            driver.play(if kernel.starts_with("turing_") { "T4" } else { "H100" });
            driver.prefer_kernels(if kernel.starts_with("hopper_") {
                "hopper"
            } else {
                "portable"
            });
            let model = if kernel.ends_with("_64") { &wide } else { &narrow };
            let error = model.open(CUDA).err().unwrap_or_else(|| panic!("{kernel} went unnoticed"));
            assert!(error.to_string().contains("known-answer check"), "{error}");
        }
        assert_cuda_is_off("known-answer check");
    });
}

#[test]
fn the_command_warns_of_a_failed_check_and_of_nothing_else() {
    on_stand_in(|driver| {
        let folder = RandomModel::new(small()).write();
        let broken = driver.kernels().iter().position(|name| name == "layer_norm").unwrap();
        for (variables, warned, device) in [
            (format!("skipped_kernel={broken}"), "failed its known-answer check", "cpu"),
            ("launches_before_fault=3".to_owned(), "illegal memory access", "cpu"),
            ("init_status=100".to_owned(), "", "cpu"),
            ("capability=70".to_owned(), "", "cpu"),
            ("capability=75".to_owned(), "", "cuda:0"),
        ] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
            command.arg("info").arg(folder.path()).env("RELATA_STAND_IN_SET", &variables);
            let output = command.output().unwrap();
            let [out, errors] =
                [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
            assert!(output.status.success() && out.contains(&format!(" {device} (")), "{out}");
            assert_eq!(errors.starts_with("relata: warning: "), !warned.is_empty(), "{errors}");
            assert!(errors.contains(warned), "{variables}: {errors}");
        }
    });
}
