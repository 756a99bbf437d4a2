//! Compiles the CUDA kernels if there is an `nvcc`, and sets how the shared library is linked.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use flate2::Compression;
use flate2::write::GzEncoder;

const CUDA_VERSIONS: [u32; 2] = [12, 13];

/// Machine code for three generations of card, and PTX, which the driver compiles for later ones.
/// `src/backend/cuda/image.rs` chooses among them. They are not put in a fatbin, since which
/// compressions of it a driver can read depends on the driver's age.
const TARGETS: [(&str, &str); 4] =
    [("sm_75", "--cubin"), ("sm_80", "--cubin"), ("sm_90a", "--cubin"), ("compute_80", "--ptx")];

fn main() {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-env-changed=NVCC");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librelata.so.1");
        // The library's threads outlive a `dlclose`, so its code must too.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }

    let folder = &PathBuf::from(env::var_os("OUT_DIR").expect("set by cargo"));
    let named = env::var_os("NVCC").filter(|path| !path.is_empty());
    let nvcc = named.as_deref().unwrap_or(OsStr::new("nvcc"));
    let version = match cuda_version(nvcc) {
        Ok(version) => {
            thread::scope(|scope| {
                for (target, kind) in TARGETS {
                    scope.spawn(move || compile(nvcc, target, kind, &folder.join(target)));
                }
            });
            version
        }
        Err(reason) if named.is_some() => panic!("NVCC is {}, but {reason}", nvcc.display()),
        Err(reason) => {
            println!("cargo::warning=building for the CPU only: {reason}");
            for (target, _) in TARGETS {
                write_outputs(&folder.join(target), &[], &[]);
            }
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

fn compile(nvcc: &OsStr, target: &str, kind: &str, out: &Path) {
    let compiled = Command::new(nvcc)
        .args([kind, "--std=c++17", "--ptxas-options=-v", &format!("--gpu-architecture={target}")])
        .args(["kernels/module.cu", "--output-file"])
        .arg(out)
        .output()
        .expect("nvcc ran a moment ago");
    let report = String::from_utf8_lossy(&compiled.stderr);
    assert!(compiled.status.success(), "the kernels do not compile for {target}:\n{report}");
    write_outputs(out, &fs::read(out).expect("nvcc wrote it"), &compiled.stderr);
}

/// The library embeds the code. `tests/cuda/occupancy.rs` reads the report of registers and spills.
fn write_outputs(out: &Path, code: &[u8], report: &[u8]) {
    let write = || {
        let mut packed =
            GzEncoder::new(File::create(out.with_extension("gz"))?, Compression::default());
        packed.write_all(code)?;
        packed.finish()?;
        fs::write(out.with_extension("report"), report)
    };
    write().expect("OUT_DIR is writable");
}
