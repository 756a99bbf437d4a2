//! The head on CUDA, fused with its encoder: no state or vector passes through the host.
//!
//! [`launch`] has a function for each kernel, and [`head`] chains them. [`replay`] keeps graphs for
//! small batches, and [`network`] cuts large ones to fit.
#![allow(unsafe_code)]

mod check;
mod forest;
mod head;
mod launch;
mod network;
mod replay;
mod report;

use self::check::KnownScores;
use self::network::CudaHfmre;
use self::report::unpack;
use super::scorer::{BagScores, Scorer};
use super::settings::Fusion;
use super::weights::Head;
use crate::backend::cuda::{OnGpu, check_spec, cuda_devices};
use crate::backend::{Encoder, Network, Sentence, Tensor};
use crate::error::Result;
use crate::runtime::Cancel;

/// Also gives the card's description.
pub(super) fn open(
    ordinal: usize,
    network: &Network,
    head: &Head<Tensor>,
    fusion: Option<Fusion>,
) -> Result<(Box<dyn Scorer>, String)> {
    // Where there is no GPU, or the encoder does not fit one, nothing is computed.
    cuda_devices()?;
    check_spec(&network.spec)?;
    let known = KnownScores::new(&network.spec)?;
    let (scorer, description) = OnGpu::open(ordinal, network, |network| {
        known.verify(&network)?;
        CudaHfmre::load(network, head, fusion)
    })?;
    Ok((Box::new(scorer), description))
}

/// Reports are unpacked on the caller's thread, so that the worker can start on the next batch.
impl Scorer for OnGpu<CudaHfmre> {
    fn encoder(&self) -> &dyn Encoder {
        self
    }

    fn encode(&self, sentences: &[Sentence], cancel: &Cancel) -> Result<Vec<f32>> {
        self.run(|network| network.encode(sentences, cancel))
    }

    fn cosines(&self, vectors: &[f32], cancel: &Cancel) -> Result<Vec<f32>> {
        self.run(|network| network.cosines(vectors, cancel))
    }

    fn fuse(&self, vectors: &[f32], bags: &[usize], cancel: &Cancel) -> Result<Vec<BagScores>> {
        self.run(|network| network.fuse(vectors, bags, cancel)).map(|all| unpack(all, bags))
    }

    fn score(
        &self,
        sentences: &[Sentence],
        bags: &[usize],
        cancel: &Cancel,
    ) -> Result<Vec<BagScores>> {
        self.run(|network| network.score(sentences, bags, cancel)).map(|all| unpack(all, bags))
    }
}
