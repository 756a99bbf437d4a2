//! A kernel, and what it can be given.

use std::ffi::{CStr, c_void};
use std::ptr;

use bytemuck::{NoUninit, cast_slice};
use cudarc::driver::sys::CUtensorMap;

/// What a kernel's source fixes about its launch.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    pub name: &'static CStr,
    pub threads: u32,
    /// Dynamic shared memory.
    pub shared_bytes: usize,
}

pub(crate) enum Argument {
    /// A number or an address, in the low bytes.
    Word(u64),
    Map(CUtensorMap),
    /// A struct.
    Bytes(Vec<u8>),
}

impl Argument {
    /// A struct that the kernel declares alike.
    pub fn of(value: impl NoUninit) -> Self {
        Self::Bytes(cast_slice(&[value]).to_vec())
    }

    /// Where the driver is to read it.
    pub fn pointer(&mut self) -> *mut c_void {
        match self {
            Self::Word(word) => ptr::from_mut(word).cast(),
            Self::Map(map) => ptr::from_mut(map).cast(),
            Self::Bytes(bytes) => bytes.as_mut_ptr().cast(),
        }
    }
}

impl From<usize> for Argument {
    /// As an `int`.
    fn from(count: usize) -> Self {
        Self::Word(i32::try_from(count).expect("batches are cut to fit an int") as u64)
    }
}

impl From<f32> for Argument {
    fn from(value: f32) -> Self {
        Self::Word(value.to_bits().into())
    }
}

impl From<CUtensorMap> for Argument {
    fn from(map: CUtensorMap) -> Self {
        Self::Map(map)
    }
}
