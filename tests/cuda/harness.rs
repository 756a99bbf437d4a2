//! Choosing the driver that a test runs on: a real one, the stand-in, or none.
#![allow(unsafe_code)]

use std::any::type_name_of_val;
use std::env;
use std::ffi::{CStr, CString, c_char, c_long};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::ptr;

use libloading::Library;

/// The name that relata loads the driver by. It is also the stand-in's SONAME, so once the stand-in
/// is loaded, it is what this name finds.
const DRIVER: &str = "libcuda.so.1";

/// The folder of the stand-in driver.
const STAND_IN: &str = "RELATA_STAND_IN";
/// If set, tests run on the machine's GPU, and fail without one.
const REAL_GPU: &str = "RELATA_TEST_GPU";
/// If set, the stand-in runs the full-size tests too, which takes many minutes.
const FULL_SIZE: &str = "RELATA_TEST_FULL_SIZE";
/// Set in the process that [`in_own_process`] starts.
const ISOLATED: &str = "RELATA_TEST_ISOLATED";

/// Runs `test` on the real GPU if that was asked for, and otherwise on the stand-in.
pub fn on_any_gpu(test: impl FnOnce()) {
    if has_gpu(name_of(&test)) {
        test();
    }
}

/// The same for a test of production size. It is told how often to repeat itself, to catch a race.
pub fn at_full_size(test: impl FnOnce(usize)) {
    let name = name_of(&test);
    if env::var_os(REAL_GPU).is_some() {
        test(20);
    } else if env::var_os(FULL_SIZE).is_none() {
        skip(name, "it needs `make test-gpu`");
    } else if has_gpu(name) {
        test(1);
    }
}

fn has_gpu(name: &str) -> bool {
    match stand_in_folder() {
        _ if env::var_os(REAL_GPU).is_some() => {}
        Some(folder) => _ = load(folder.join(DRIVER)),
        None => {
            skip(name, "it needs `make test-cuda` or `make test-gpu`");
            return false;
        }
    }
    true
}

/// Runs `test` with a stand-in driver that it has to itself.
pub fn on_stand_in(test: impl FnOnce(StandIn)) {
    with_folders(&[""], name_of(&test), || test(StandIn(driver())));
}

/// Runs `test` with a driver that lacks most functions.
pub fn on_ancient_driver(test: impl FnOnce()) {
    with_folders(&["ancient"], name_of(&test), test);
}

/// Runs `test` with a toolkit's stub ahead of the stand-in on the library path.
pub fn behind_a_stub(test: impl FnOnce()) {
    with_folders(&["stub", ""], name_of(&test), test);
}

/// Runs `test` with no driver, unless the machine has one.
pub fn without_driver(test: impl FnOnce()) {
    let name = name_of(&test);
    // SAFETY: the driver's library is made to be loaded at any time.
    in_own_process(name, &[], || match unsafe { Library::new(DRIVER) } {
        Ok(_) => println!("SKIPPED {name}: this machine has an NVIDIA driver"),
        Err(_) => test(),
    });
}

/// `folders` lie within the stand-in's, and make up the library path.
fn with_folders(folders: &[&str], name: &str, test: impl FnOnce()) {
    let Some(root) = stand_in_folder() else {
        return skip(name, "it needs the stand-in driver, which `make test-cuda` builds");
    };
    let path: Vec<_> = folders.iter().map(|folder| root.join(folder)).collect();
    in_own_process(name, &path, test);
}

fn stand_in_folder() -> Option<PathBuf> {
    env::var_os(STAND_IN).map(PathBuf::from)
}

/// The driver that relata uses, for a test that calls it as a host would.
pub fn driver() -> &'static Library {
    load(DRIVER.into())
}

fn load(path: PathBuf) -> &'static Library {
    // SAFETY: a driver's library is made to be loaded at any time.
    Box::leak(Box::new(unsafe { Library::new(path) }.unwrap()))
}

/// A process has one driver, so a test that breaks it runs this program again. It must also be
/// silent on standard error, where a panic on any thread would show.
fn in_own_process(name: &str, library_path: &[PathBuf], test: impl FnOnce()) {
    if env::var_os(ISOLATED).is_some() {
        return test();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", name, "--nocapture"]).env(ISOLATED, "1");
    // Such a test chooses its own card and kernels.
    child.env_remove("RELATA_STAND_IN_CARD").env_remove("RELATA_CUDA_KERNELS");
    if !library_path.is_empty() {
        child.env("LD_LIBRARY_PATH", env::join_paths(library_path).unwrap());
    }
    let output = child.output().unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(out.contains(" 1 passed") && errors.is_empty(), "{}\n{out}{errors}", output.status);
    out.lines().filter_map(|line| line.find("SKIPPED").map(|at| &line[at..])).for_each(say);
}

/// The name of the test function that holds `closure`.
fn name_of<F>(closure: &F) -> &'static str {
    let (_program, name) = type_name_of_val(closure).split_once("::").unwrap();
    name.trim_end_matches("::{{closure}}")
}

fn skip(name: &str, reason: &str) {
    say(&format!("SKIPPED {name}: {reason}"));
}

/// Unlike `eprintln!`, this is not hidden when a test passes.
pub fn say(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// The stand-in's variables, which `stand_in/driver.h` lists.
pub struct StandIn(&'static Library);

impl StandIn {
    pub fn get(&self, name: &CStr) -> i64 {
        self.exchange(name, ptr::null())
    }

    pub fn set(&self, name: &CStr, value: i64) {
        self.exchange(name, &value);
    }

    /// Names the family of kernels for models that are opened from now on.
    pub fn prefer_kernels(&self, family: &str) {
        // SAFETY: the test has the process to itself, and its other threads are idle.
        unsafe { env::set_var("RELATA_CUDA_KERNELS", family) };
    }

    /// Takes on the figures of the T4, A100, L4 or H100.
    pub fn play(&self, card: &str) {
        let card = CString::new(card).unwrap();
        // SAFETY: the stand-in's function has this signature.
        unsafe {
            self.0.get::<extern "C" fn(*const c_char)>("stand_in_play").unwrap()(card.as_ptr())
        }
    }

    /// The name of every kernel, of every card.
    pub fn kernels(&self) -> Vec<String> {
        // SAFETY: the stand-in's function has this signature, and gives null or a static string.
        unsafe {
            let name =
                self.0.get::<extern "C" fn(usize) -> *const c_char>("stand_in_kernel").unwrap();
            let names = (0..).map(|place| name(place)).take_while(|name| !name.is_null());
            names.map(|name| CStr::from_ptr(name).to_str().unwrap().to_owned()).collect()
        }
    }

    /// Its `launches`, `threads` or `shared_bytes`.
    pub fn of_kernel(&self, kernel: &str, what: &str) -> i64 {
        self.get(&CString::new(format!("{kernel}.{what}")).unwrap())
    }

    /// From now on this kernel does nothing.
    pub fn skip_kernel(&self, kernel: &str) {
        let place = self.kernels().iter().position(|name| name == kernel).unwrap();
        self.set(c"skipped_kernel", place as i64);
    }

    /// From now on kernels are counted, from 0, and not run.
    pub fn begin_dry_run(&self) {
        self.set(c"dry_run", 1);
        for kernel in self.kernels() {
            self.set(&CString::new(format!("{kernel}.launches")).unwrap(), 0);
        }
    }

    fn exchange(&self, name: &CStr, value: *const c_long) -> i64 {
        type Function = extern "C" fn(*const c_char, *const c_long) -> c_long;
        // SAFETY: the stand-in's function has this signature.
        unsafe { self.0.get::<Function>("stand_in_variable").unwrap()(name.as_ptr(), value) }
    }
}
