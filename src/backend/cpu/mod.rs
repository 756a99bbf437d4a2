//! The CPU backend: f32 or 8-bit, vectorised for the processor found at run time, threaded on the pool.

mod attention;
pub(crate) mod elementwise;
mod embed;
mod encoder;
mod feed_forward;
mod float;
mod int8;
pub(crate) mod matmul;
mod norm;
mod ops;

pub(crate) use self::encoder::{open, open_both};
pub(crate) use self::int8::int8_is_faster;
pub(crate) use self::ops::CpuOps;
