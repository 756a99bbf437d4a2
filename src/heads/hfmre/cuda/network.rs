//! The head behind its encoder on a GPU, for batches of any size.

use std::ops::Range;

use super::head::CudaHead;
use super::launch::{self, MAX_COLUMNS};
use super::replay::Replays;
use super::report::Report;
use crate::backend::cuda::memory::{Matrix, View};
use crate::backend::cuda::network::{CudaNetwork, in_pieces};
use crate::backend::{Keep, Sentence, Tensor, ranges};
use crate::error::Result;
use crate::heads::hfmre::settings::{Fusion, MAX_LEAVES};
use crate::heads::hfmre::weights::Head;
use crate::runtime::Cancel;
use crate::text::MAX_LABELS;

/// Vectors that are on the GPU together, unless one bag has more.
const PIECE_VECTORS: usize = 16_384;
/// Cosines that are on the GPU together.
const PIECE_COSINES: usize = 16 << 20;

const _: () = assert!(MAX_LEAVES <= 64, "raise MAX_LEAVES in kernels/types.cuh too");
const _: () = assert!(MAX_LABELS <= MAX_COLUMNS);

/// Its methods are those of a `Scorer`, but leave scores packed.
pub(super) struct CudaHfmre {
    network: CudaNetwork,
    head: CudaHead,
    replays: Replays,
    hidden: usize,
}

impl AsRef<CudaNetwork> for CudaHfmre {
    fn as_ref(&self) -> &CudaNetwork {
        &self.network
    }
}

impl CudaHfmre {
    pub fn load(network: CudaNetwork, head: &Head<Tensor>, fusion: Option<Fusion>) -> Result<Self> {
        Ok(Self {
            head: CudaHead::load(&network.gpu, head, fusion)?,
            replays: Replays::new(&network)?,
            hidden: network.spec.hidden,
            network,
        })
    }

    pub fn encode(&self, sentences: &[Sentence], cancel: &Cancel) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        in_pieces(&vec![1; sentences.len()], PIECE_VECTORS, cancel, |piece| {
            let vectors = Matrix::scratch(&self.network.gpu, piece.len(), self.hidden)?;
            self.encode_into(&sentences[piece], vectors.all(), cancel)?;
            values.extend(vectors.all().download()?);
            Ok(())
        })?;
        Ok(values)
    }

    fn encode_into(&self, sentences: &[Sentence], out: View<f32>, cancel: &Cancel) -> Result<()> {
        self.network.run(sentences, Keep::Pooled, cancel, |piece, states| {
            self.head.project(states, out.slice(piece))
        })
    }

    pub fn cosines(&self, vectors: &[f32], cancel: &Cancel) -> Result<Vec<f32>> {
        let count = vectors.len() / self.hidden;
        let units = Matrix::input(&self.network.gpu, vectors, self.hidden)?;
        launch::scale_to_unit(units.all())?;
        let mut cosines = Vec::with_capacity(count * count);
        in_pieces(&vec![count; count], PIECE_COSINES, cancel, |rows| {
            let out = Matrix::scratch(&self.network.gpu, rows.len(), count)?;
            launch::cosines(units.slice(rows), units.all(), out.all())?;
            cosines.extend(out.all().download()?);
            Ok(())
        })?;
        Ok(cosines)
    }

    pub fn fuse(&self, vectors: &[f32], bags: &[usize], cancel: &Cancel) -> Result<Vec<Report>> {
        self.score_bags(bags, cancel, |rows, out| {
            out.upload(&vectors[rows.start * self.hidden..rows.end * self.hidden])
        })
    }

    pub fn score(
        &self,
        sentences: &[Sentence],
        bags: &[usize],
        cancel: &Cancel,
    ) -> Result<Vec<Report>> {
        cancel.check()?;
        if let Some(report) =
            self.replays.score(&self.network.encoder, &self.head, sentences, bags)?
        {
            return Ok(vec![report]);
        }
        self.score_bags(bags, cancel, |rows, out| self.encode_into(&sentences[rows], out, cancel))
    }

    /// `fill` provides the vectors of a range of the batch's sentences.
    fn score_bags(
        &self,
        bags: &[usize],
        cancel: &Cancel,
        fill: impl Fn(Range<usize>, View<f32>) -> Result<()>,
    ) -> Result<Vec<Report>> {
        let (members, mut reports) = (ranges(bags.iter().copied()), Vec::new());
        in_pieces(bags, PIECE_VECTORS, cancel, |piece| {
            let rows = members[piece.start].start..members[piece.end - 1].end;
            reports.push(self.head.score(&bags[piece], |out| fill(rows, out))?);
            Ok(())
        })?;
        Ok(reports)
    }
}
