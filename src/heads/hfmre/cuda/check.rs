//! The known-answer check of the head's kernels and of graphs, behind a small fixed encoder.

use super::launch::SMALL_BAG;
use super::network::CudaHfmre;
use super::report::unpack;
use crate::backend::cuda::check::{self, agree, passes, sentences};
use crate::backend::cuda::network::CudaNetwork;
use crate::backend::{EncoderSpec, Network, RandomWeights, Tensor, cpu};
use crate::error::Result;
use crate::heads::hfmre::cpu::CpuHfmre;
use crate::heads::hfmre::scorer::{BagScores, Scorer};
use crate::heads::hfmre::settings::{Fusion, Settings};
use crate::heads::hfmre::weights::Head;
use crate::runtime::{Cancel, on_pool};

const LABELS: usize = 5;
/// A lone sentence, a pair, and a bag too large for its tree and for a small block.
const BAGS: [usize; 3] = [1, 2, SMALL_BAG + 1];
const LEAVES: usize = 4;

/// The CPU's answers, with their questions.
pub(super) struct KnownScores {
    network: Network,
    head: Head<Tensor>,
    fusion: Option<Fusion>,
    vectors: Vec<f32>,
    cosines: Vec<f32>,
    bags: Vec<BagScores>,
}

impl KnownScores {
    pub fn new(model: &EncoderSpec) -> Result<Self> {
        // The encoder has been checked at its own width, so the narrowest will do.
        let network = check::network(model, 0, 0);
        let head = Head::random(network.spec.hidden, LABELS, &mut RandomWeights::new());
        let fusion = Some(Fusion { leaves: LEAVES, ..Fusion::of_the_paper() });
        on_pool(|| {
            let (encoder, cancel) = (cpu::open(network.clone(), false), &Cancel::new());
            let cpu =
                CpuHfmre::new(encoder, head.clone(), Settings { fusion, ..Settings::default() });
            let vectors = cpu.encode(&sentences(), cancel)?;
            Ok(Self {
                cosines: cpu.cosines(&vectors, cancel)?,
                bags: cpu.fuse(&vectors, &BAGS, cancel)?,
                network,
                head,
                fusion,
                vectors,
            })
        })
    }

    /// On the GPU of `model`, with its family of kernels.
    pub fn verify(&self, model: &CudaNetwork) -> Result<()> {
        let network = CudaNetwork::load(&model.gpu, model.family, &self.network)?;
        let cuda = CudaHfmre::load(network, &self.head, self.fusion)?;
        let (sentences, cancel) = (sentences(), &Cancel::new());
        agree("sentence vectors", &cuda.encode(&sentences, cancel)?, &self.vectors)?;

        // From the CPU's vectors, so that fp16 rounding cannot reshape a tree.
        agree("cosines", &cuda.cosines(&self.vectors, cancel)?, &self.cosines)?;
        let bags = unpack(cuda.fuse(&self.vectors, &BAGS, cancel)?, &BAGS);
        for (got, known) in bags.iter().zip(&self.bags) {
            agree("weights", &got.weights, &known.weights)?;
            passes("trees", got.merges == known.merges)?;
            agree("sentence scores", &got.sentences, &known.sentences)?;
            agree("bag scores", &got.fused, &known.fused)?;
        }

        // The second call is a graph.
        let (sentences, bags) = (&sentences[..BAGS[0] + BAGS[1]], &BAGS[..2]);
        let score = || cuda.score(sentences, bags, cancel).map(|reports| unpack(reports, bags));
        passes("scores from a graph", score()? == score()?)
    }
}
