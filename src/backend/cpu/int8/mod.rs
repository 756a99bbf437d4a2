//! The encoder's layers with their linear parts in 8 bits.
//!
//! Each row of the input and of the weights is rounded to integer *levels*, with a scale of its
//! own. The sums of their products are exact and no row looks at another, so results are independent
//! of the batch, and are the same whichever kernel multiplies.

mod activations;
mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod kernel;
mod layer;
mod linear;
mod quantize;
mod sums;
#[cfg(test)]
mod tests;
mod transpose;
#[cfg(target_arch = "x86_64")]
mod vnni;

pub(crate) use self::kernel::int8_is_faster;
pub(super) use self::layer::Int8Layers;
