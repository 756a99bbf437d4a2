//! How many tokens go to an encoder at a time.

use crate::backend::{Device, EncoderSpec};
use crate::error::{Result, ensure};
use crate::runtime::threads;

/// Tokens in a piece: enough to keep the device busy, few enough not to keep others waiting.
const GPU_TOKENS: usize = 131_072;
const CPU_TOKENS_PER_THREAD: usize = 1152;

/// The most tokens of a long call that go to `device` together, unless one sentence has more.
pub(crate) fn piece_tokens(device: Device) -> usize {
    match device {
        Device::Cuda(_) => GPU_TOKENS,
        _ => CPU_TOKENS_PER_THREAD * threads(),
    }
}

/// The most tokens that each of `calls` may have in the encoder, within `budget` bytes in all.
pub(super) fn max_tokens(
    encoder: &EncoderSpec,
    window: usize,
    budget: Option<usize>,
    calls: usize,
) -> Result<usize> {
    let (budget, token) = (budget.unwrap_or(usize::MAX), calls * encoder.bytes_per_token());
    let least = token * window;
    ensure!(
        budget >= least,
        InvalidArgument,
        "a memory budget of {budget} bytes; this model needs {least}"
    );
    Ok(budget / token)
}
