//! An encoder on a GPU: which shapes fit the kernels, and how a batch is cut to fit the memory.

use std::ops::Range;
use std::rc::Rc;

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::encoder::CudaEncoder;
use super::family::Family;
use super::gpu::Gpu;
use super::launch::encoder::HEAD_SIZES;
use super::launch::gemm::Products;
use super::memory::View;
use crate::backend::{EncoderSpec, Keep, Network, Sentence, Tensor};
use crate::error::{ErrorKind, Result, ensure};
use crate::runtime::Cancel;

/// The most tokens that go through the encoder together: enough to fill the largest GPU.
const PIECE_TOKENS: usize = 16_384;

/// As in `kernels/types.cuh`.
const MAX_HIDDEN: usize = 1024;
/// Offsets within one sentence, and within one tile's rows, are 32-bit.
const MAX_EXTENT: usize = 65_536;

/// Refuses an encoder that the kernels can neither run nor train.
pub(crate) fn check_spec(spec: &EncoderSpec) -> Result<()> {
    let EncoderSpec { hidden, intermediate, heads, layers, positions, .. } = *spec;
    for (name, width, limit) in
        [("hidden", hidden, MAX_HIDDEN), ("intermediate", intermediate, MAX_EXTENT)]
    {
        ensure!(
            width % 64 == 0 && (64..=limit).contains(&width),
            Unsupported,
            "the CUDA kernels need the {name} size to be a multiple of 64 up to {limit}, not {width}"
        );
    }
    ensure!(
        HEAD_SIZES.iter().any(|size| size * heads == hidden),
        Unsupported,
        "the CUDA kernels need attention heads of size 32 or 64, not {hidden} / {heads}"
    );
    ensure!(
        layers > 0 && positions <= MAX_EXTENT,
        Unsupported,
        "the CUDA kernels need a layer, and at most {MAX_EXTENT} positions"
    );
    Ok(())
}

/// A loaded encoder that takes batches of any size.
pub(crate) struct CudaNetwork {
    pub gpu: Rc<Gpu>,
    pub family: Family,
    pub encoder: CudaEncoder,
    pub spec: EncoderSpec,
    /// The most tokens in the encoder at a time.
    pub piece_tokens: usize,
}

impl CudaNetwork {
    pub fn load(gpu: &Rc<Gpu>, family: Family, network: &Network) -> Result<Self> {
        let Network { spec, max_tokens, ref weights } = *network;
        let encoder = CudaEncoder::load(gpu, family, spec, weights)?;
        let piece_tokens = piece_tokens(&spec, encoder.products, gpu.l2_bytes).min(max_tokens);
        Ok(Self { gpu: Rc::clone(gpu), family, encoder, spec, piece_tokens })
    }

    /// Gives `head` each piece of the batch in turn, with its states, which stay on the GPU.
    pub fn run(
        &self,
        sentences: &[Sentence],
        keep: Keep,
        cancel: &Cancel,
        mut head: impl FnMut(Range<usize>, View<f16>) -> Result<()>,
    ) -> Result<()> {
        let lengths: Vec<_> = sentences.iter().map(|sentence| sentence.ids.len()).collect();
        in_pieces(&lengths, self.piece_tokens, cancel, |piece| {
            head(piece.clone(), self.encoder.run(&sentences[piece], keep)?.all())
        })
    }

    /// The states, brought to the host.
    pub fn states(&self, sentences: &[Sentence], keep: Keep, cancel: &Cancel) -> Result<Tensor> {
        let mut values = Vec::new();
        self.run(sentences, keep, cancel, |_, states| {
            values.extend(states.download()?.to_f32_vec());
            Ok(())
        })?;
        Ok(Tensor::new(values.len() / self.spec.hidden, self.spec.hidden, values))
    }
}

/// If a piece's activations stay in the L2 cache, one kernel's output reaches the next without a trip
/// to memory. That is worth a smaller piece only if it still fills the GPU twice over, as on the L4.
fn piece_tokens(spec: &EncoderSpec, products: Products, l2_bytes: usize) -> usize {
    // Beside a token's state: its query, key, value and context, or else its intermediate layer.
    let token_bytes = (spec.hidden + spec.intermediate.max(4 * spec.hidden)) * size_of::<f16>();
    // The other quarter is for the weights.
    let cached_tokens = l2_bytes * 3 / 4 / token_bytes;
    let wave = products.wave_tokens(spec.hidden);
    match cached_tokens / wave {
        0 | 1 => PIECE_TOKENS,
        waves => PIECE_TOKENS.min(waves * wave),
    }
}

impl AsRef<Self> for CudaNetwork {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// Calls `work` on consecutive runs of items, each of at most `budget` in size or else of one item.
/// A run that finds no memory is tried again at half the size.
///
/// Each run begins with an upload, which waits for the last but one, so cancelling leaves little
/// queued.
pub(crate) fn in_pieces(
    sizes: &[usize],
    mut budget: usize,
    cancel: &Cancel,
    mut work: impl FnMut(Range<usize>) -> Result<()>,
) -> Result<()> {
    let mut start = 0;
    while start < sizes.len() {
        cancel.check()?;
        let (mut end, mut total) = (start + 1, sizes[start]);
        while end < sizes.len() && total + sizes[end] <= budget {
            (end, total) = (end + 1, total + sizes[end]);
        }
        match work(start..end) {
            Ok(()) => start = end,
            Err(cause) if cause.kind() == ErrorKind::OutOfMemory && end - start > 1 => {
                budget = total / 2;
            }
            Err(cause) => return Err(cause),
        }
    }
    Ok(())
}
