//! Integer products, by whichever kernel suits the processor.

use std::borrow::Cow;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use super::sums::{BLOCK, Line, PANEL, Sums};
#[cfg(target_arch = "x86_64")]
use super::{
    avx2::{self, Avx2},
    vnni::{self, Vnni},
};

#[derive(Clone, Copy, Debug)]
pub(super) enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Vnni(Vnni),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// The crate's, which use Arm's dot products where they exist.
    Portable,
}

/// A layer's weights, laid out for one kernel.
pub(super) enum Weights {
    #[cfg(target_arch = "x86_64")]
    Vnni(vnni::Weights),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Weights),
    Portable(Vec<PackedBMatrix<i8>>),
}

impl Kernel {
    /// Those that this processor can run, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let kernels = [
            #[cfg(target_arch = "x86_64")]
            Vnni::avx512().map(Self::Vnni),
            #[cfg(target_arch = "x86_64")]
            Vnni::avx().map(Self::Vnni),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
            Some(Self::Portable),
        ];
        kernels.into_iter().flatten()
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// `levels` has a row of `depth` for each output of some whole blocks.
    pub fn pack(self, levels: &[i8], depth: usize) -> Weights {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Vnni(vnni) => Weights::Vnni(vnni.pack(levels, depth)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => Weights::Avx2(avx2.pack(levels, depth)),
            Self::Portable => {
                let pack = |block: &[i8]| {
                    executor().prepack_b(Matrix::from_data([BLOCK, depth], block).transposed())
                };
                Weights::Portable(levels.chunks(BLOCK * depth).map(pack).collect())
            }
        }
    }
}

/// Whether int8 is known to beat f32 on this processor.
pub(crate) fn int8_is_faster() -> bool {
    match Kernel::best() {
        #[cfg(target_arch = "x86_64")]
        Kernel::Vnni(_) => true,
        // With AVX-512 but no VNNI, f32 has registers twice as wide as this kernel's.
        #[cfg(target_arch = "x86_64")]
        Kernel::Avx2(_) => !is_x86_feature_detected!("avx512f"),
        Kernel::Portable => false,
    }
}

impl Weights {
    /// Lays out an input of so many `rows` for [`Self::multiply`].
    pub fn arrange<'a>(&self, levels: &'a [u8], rows: usize) -> Cow<'a, [u8]> {
        match (self, rows) {
            #[cfg(target_arch = "x86_64")]
            (Self::Avx2(_), 2..) => avx2::by_group(levels, rows).into(),
            _ => levels.into(),
        }
    }

    /// Gives `finish` the sums of one block of outputs: each row's once, while they are in cache.
    #[inline(always)]
    pub fn multiply(&self, block: usize, levels: &[u8], mut finish: impl FnMut(&Sums)) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Vnni(weights) => weights.multiply(block, levels, finish),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(weights) => weights.multiply(block, levels, finish),
            Self::Portable(blocks) => {
                let (weights, depth) = (GemmInputB::Packed(&blocks[block]), blocks[block].rows());
                let rows = levels.len() / depth;
                let x = GemmInputA::Unpacked(Matrix::from_data([rows, depth], levels));
                let mut lines: Vec<Line> = vec![bytemuck::Zeroable::zeroed(); rows * BLOCK / PANEL];
                let out = bytemuck::cast_slice_mut(&mut lines);
                executor().gemm(out, x, weights, GemmOptions::default()).expect("shapes agree");
                finish(&Sums { first_row: 0, lines: &lines, strides: [BLOCK / PANEL, 1] });
            }
        }
    }
}

fn executor() -> GemmExecutor<u8, i8, i32> {
    GemmExecutor::new()
}
