//! A loaded model, and batches of bags through it.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::bag::{BagRule, TokenBag};
use super::budget::max_tokens;
use super::checkpoint::Checkpoint;
use super::int8_check::Int8Check;
use super::manifest::Manifest;
use super::marking::Marker;
use super::ready::locate;
use crate::backend::{Arithmetic, Device, Network, Placement};
use crate::error::{Result, answer_valid};
use crate::heads::hfmre::{self, Aggregator, BagScores, Scorer, Weights};
use crate::runtime::{Cancel, ProcessBound, on_pool};
use crate::text::{Labels, Prediction};

/// Sentences tokenised and sent to the backend together. It bounds a call's working memory.
pub(crate) const BATCH_SENTENCES: usize = 4096;

/// A trained HFMRE model on one device. Any number of threads may share it.
///
/// A call takes a batch. The outer `Result` is the call's; the inner ones are the items', so that
/// one bad item does not cost the others their answers.
///
/// ```
/// use relata::{Cancel, Device, Instance, Model};
///
/// let model = Model::open("tests/fixtures/model-v1", Device::Cpu)?;
/// let bag = [
///     Instance::new("Ana founded Acme.", 0..3, 12..16)?,
///     Instance::new("Ana left Acme.", 0..3, 9..13)?,
/// ];
/// let prediction = model.score(&[bag], &Cancel::new())?.remove(0)?;
/// assert_eq!(prediction.scores.len(), model.labels().names().len());
/// # Ok::<(), relata::Error>(())
/// ```
pub struct Model {
    pub(super) manifest: Manifest,
    pub(super) rule: BagRule,
    pub(crate) marker: Marker,
    backend: ProcessBound<Box<dyn Scorer>>,
    placement: Placement,
}

impl Model {
    /// Loads a model folder.
    pub fn open(folder: impl AsRef<Path>, device: Device) -> Result<Self> {
        Self::open_with(folder, device, Arithmetic::Auto)
    }

    /// As [`open`](Self::open), with a choice between f32 and int8.
    pub fn open_with(
        folder: impl AsRef<Path>,
        device: Device,
        arithmetic: Arithmetic,
    ) -> Result<Self> {
        Self::open_within(&locate(folder.as_ref())?, device, arithmetic, None, 1)
    }

    /// As [`open`](Self::open), so that `calls` at a time keep their activations to `budget` bytes.
    pub(crate) fn open_within(
        folder: &Path,
        device: Device,
        arithmetic: Arithmetic,
        budget: Option<usize>,
        calls: usize,
    ) -> Result<Self> {
        let _caller = device.note_caller();
        let model = on_pool(|| {
            let checkpoint = Checkpoint::read(folder)?;
            let Manifest { encoder, window, int8, .. } = checkpoint.manifest;
            let int8 = arithmetic.is_int8(Int8Check::has_passed(int8));
            Self::new(checkpoint, device, int8, max_tokens(&encoder, window, budget, calls)?)
        })?;
        let Placement { device, reason, .. } = &model.placement;
        log::info!("{} runs on {device}: {reason}", folder.display());
        Ok(model)
    }

    pub(crate) fn new(
        checkpoint: Checkpoint,
        device: Device,
        int8: bool,
        max_tokens: usize,
    ) -> Result<Self> {
        let Checkpoint { manifest, vocabulary, weights: Weights { encoder, head } } = checkpoint;
        let network = Network { spec: manifest.encoder, max_tokens, weights: encoder };
        let (backend, placement) = hfmre::open(device, int8, (network, head), manifest.head())?;
        Ok(Self {
            rule: BagRule { labels: Arc::new(manifest.label_set()?), paper_scores: false },
            marker: Marker::new(vocabulary, &manifest),
            backend: ProcessBound::new(backend),
            manifest,
            placement: placement.with_int8(int8),
        })
    }

    /// The same model, but it scores a bag by its tree's root alone, as the paper does. A fact that
    /// one sentence states can then be outvoted by sentences that say nothing. A model that was
    /// trained with [`Aggregator::Max`] has no other scores, and stays as it is.
    #[must_use]
    pub fn with_paper_scores(mut self) -> Self {
        let fusion = self.manifest.fusion;
        self.rule.paper_scores = fusion.is_none_or(|fusion| fusion.aggregator != Aggregator::Max);
        self
    }

    /// The model's settings.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The labels that it scores.
    pub fn labels(&self) -> &Arc<Labels> {
        &self.rule.labels
    }

    /// Where it runs, and why.
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    /// Scores one batch. The caller is on the pool.
    pub(crate) fn score_tokens(
        &self,
        bags: Vec<Result<TokenBag>>,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let run = |bags: &[&TokenBag]| self.run(bags, cancel);
        answer_valid(bags, run, |bag, scores| bag.prediction(scores, &self.rule))
    }

    /// A sentence that is in several of the bags is encoded once.
    fn run(&self, bags: &[&TokenBag], cancel: &Cancel) -> Result<Vec<BagScores>> {
        let (backend, width) = (self.backend.get()?, self.width());
        let sizes: Vec<_> = bags.iter().map(|bag| bag.sentences.len()).collect();
        let mut distinct = IndexSet::<_, foldhash::fast::RandomState>::default();
        let members = bags.iter().flat_map(|bag| &bag.sentences);
        let rows: Vec<_> = members.map(|sentence| distinct.insert_full(sentence).0).collect();
        // Sharing takes a GPU's vectors through the host, which a stray repeat does not repay.
        let stray = if self.placement.device == Device::Cpu { 0 } else { rows.len() / 16 };
        if rows.len() - distinct.len() <= stray {
            let all: Vec<_> = rows.iter().map(|&row| distinct[row].clone()).collect();
            return backend.score(&all, &sizes, cancel);
        }
        let vectors = backend.encode(&Vec::from_iter(distinct.into_iter().cloned()), cancel)?;
        let members: Vec<_> = rows.iter().map(|row| &vectors[row * width..][..width]).collect();
        backend.fuse(&members.concat(), &sizes, cancel)
    }

    /// Fails in the child of a `fork`.
    pub(super) fn check_process(&self) -> Result<()> {
        self.backend.get().map(drop)
    }

    /// Model work runs only on the pool, which spares the caller's stack.
    pub(super) fn with_backend<T: Send>(
        &self,
        work: impl FnOnce(&dyn Scorer) -> Result<T> + Send,
    ) -> Result<T> {
        let backend = self.backend.get()?;
        on_pool(|| work(backend.as_ref()))
    }
}
