//! Compiles the CUDA kernels if there is an `nvcc`, and sets how the shared library is linked.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const CUDA_VERSIONS: [u32; 2] = [12, 13];

/// sm_80 code also runs on sm_86 to sm_89. The driver compiles the PTX for cards after Hopper.
const TARGETS: [&str; 2] =
    ["-gencode=arch=compute_80,code=[sm_80,compute_80]", "-gencode=arch=compute_90a,code=sm_90a"];

fn main() {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-env-changed=NVCC");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librelata.so.1");
        // The library's threads outlive a `dlclose`, so its code must too.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }

    let image = PathBuf::from(env::var_os("OUT_DIR").expect("set by cargo")).join("kernels.fatbin");
    let named = env::var_os("NVCC").filter(|path| !path.is_empty());
    let nvcc = named.as_deref().unwrap_or(OsStr::new("nvcc"));
    let version = match cuda_version(nvcc) {
        Ok(version) => {
            compile(nvcc, &image);
            version
        }
        Err(reason) if named.is_some() => panic!("NVCC is {}, but {reason}", nvcc.display()),
        Err(reason) => {
            println!("cargo::warning=building for the CPU only: {reason}");
            fs::write(&image, []).expect("OUT_DIR is writable");
            0
        }
    };
    println!("cargo::rustc-env=RELATA_CUDA_MAJOR={version}");
}

/// The major version, from a line such as `Cuda compilation tools, release 13.0, V13.0.88`.
fn cuda_version(nvcc: &OsStr) -> Result<u32, String> {
    let output = (Command::new(nvcc).arg("--version").output())
        .map_err(|cause| format!("nvcc cannot be run: {cause}"))?;
    String::from_utf8_lossy(&output.stdout)
        .split_once("release ")
        .and_then(|(_, release)| release.split('.').next()?.parse().ok())
        .filter(|major| CUDA_VERSIONS.contains(major))
        .ok_or_else(|| "nvcc is not from CUDA 12 or 13".to_owned())
}

fn compile(nvcc: &OsStr, image: &Path) {
    let status = Command::new(nvcc)
        .args(["-std=c++17", "-fatbin", "kernels/module.cu", "-o"])
        .arg(image)
        .args(TARGETS)
        .status()
        .expect("nvcc ran a moment ago");
    assert!(status.success(), "nvcc could not compile the kernels");
}
