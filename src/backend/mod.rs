//! The encoder, on the CPU and on CUDA, and the operations that training is written over.
//!
//! It takes token ids to hidden states, and knows no head.

mod arithmetic;
pub(crate) mod backprop;
mod batch;
pub(crate) mod cpu;
#[macro_use]
pub(crate) mod cuda;
mod device;
mod encoder;
mod ops;
mod random;
mod spec;
mod weights;

pub use arithmetic::Arithmetic;
pub(crate) use batch::{Extent, Keep, MAX_TOKEN_TYPES, Packed, Sentence, ranges, split_by_size};
pub use cuda::cuda_devices;
pub use device::{Device, Placement};
pub(crate) use device::{open, open_after_trial, place};
pub(crate) use encoder::{Encoder, Network};
pub(crate) use ops::{AdamStep, Affine, Attention, Dropout, Id, Ops, Role, SelfAttention};
pub(crate) use random::RandomWeights;
pub use spec::EncoderSpec;
pub(crate) use weights::{Embeddings, EncoderWeights, Layer, Linear, Norm, Slot, Tensor};
