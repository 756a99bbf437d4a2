//! The model's stages one at a time, for callers that store sentence vectors.

use std::borrow::Borrow;

use rayon::prelude::*;

use super::bag::{Arrangement, check_finite, order_key};
use super::marking::Marked;
use super::scoring::{BATCH_SENTENCES, Model};
use crate::backend::split_by_size;
use crate::error::{Result, answer_valid, ensure};
use crate::runtime::{Cancel, on_pool};
use crate::text::{Instance, Prediction, check_bag};

/// The most vectors of one cosine matrix.
pub const MAX_COSINE_VECTORS: usize = 16_384;

/// One instance, encoded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SentenceVector {
    /// [`Model::width`] floats from -1 to 1.
    pub values: Vec<f32>,
    /// A hash of its token ids. Store it with the vector: see [`VectorBag::keys`].
    pub key: u64,
    /// Whether some of the text was cut to fit the window.
    pub truncated: bool,
}

/// Sentence vectors about one ordered pair of entities.
#[derive(Clone, Copy, Debug)]
pub struct VectorBag<'a> {
    /// The vectors, end to end.
    pub values: &'a [f32],
    /// Each vector's [`SentenceVector::key`]. With them, the bag scores exactly as its sentences
    /// do. Without them, a hash of each vector decides the ties in the tree instead.
    pub keys: Option<&'a [u64]>,
}

impl Model {
    /// The number of floats in a sentence vector.
    pub fn width(&self) -> usize {
        self.manifest.encoder.hidden
    }

    /// The vector of each instance.
    pub fn encode(
        &self,
        instances: &[impl Borrow<Instance> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<SentenceVector>>> {
        self.check_process()?;
        let mut vectors = Vec::with_capacity(instances.len());
        let instances: Vec<&Instance> = instances.iter().map(Borrow::borrow).collect();
        let tokens = |&instance: &&Instance| self.expected_tokens(instance.as_ref());
        for piece in split_by_size(&instances, self.piece_tokens(), tokens) {
            cancel.check()?;
            vectors.extend(on_pool(|| self.encode_piece(piece, cancel))?);
        }
        Ok(vectors)
    }

    fn encode_piece(
        &self,
        instances: &[&Instance],
        cancel: &Cancel,
    ) -> Result<Vec<Result<SentenceVector>>> {
        let marked = instances.par_iter().map(|instance| self.marker.mark(instance)).collect();
        let run = |marked: &[&Marked]| {
            let sentences: Vec<_> = marked.iter().map(|one| one.sentence.clone()).collect();
            let values = self.with_backend(|backend| backend.encode(&sentences, cancel))?;
            Ok(values.chunks(self.width()).map(Vec::from).collect())
        };
        answer_valid(marked, run, |Marked { sentence, truncated }, values: Vec<f32>| {
            check_finite(&values)?;
            Ok(SentenceVector { values, key: order_key(&sentence.ids), truncated })
        })
    }

    /// The cosine of every pair of `vectors`, row by row. A zero vector's cosines are all 0.
    pub fn cosines(&self, vectors: &[f32], cancel: &Cancel) -> Result<Vec<f32>> {
        let count = vectors.len() / self.width();
        ensure!(
            count <= MAX_COSINE_VECTORS,
            Limit,
            "{count} vectors; the limit is {MAX_COSINE_VECTORS}"
        );
        self.check_vectors(vectors)?;
        self.with_backend(|backend| {
            if count == 0 { Ok(Vec::new()) } else { backend.cosines(vectors, cancel) }
        })
    }

    /// Scores each bag of vectors as [`score`](Self::score) does the sentences that they came from.
    pub fn fuse(&self, bags: &[VectorBag], cancel: &Cancel) -> Result<Vec<Result<Prediction>>> {
        self.check_process()?;
        let mut predictions = Vec::with_capacity(bags.len());
        for piece in split_by_size(bags, BATCH_SENTENCES, |bag| bag.values.len() / self.width()) {
            cancel.check()?;
            predictions.extend(on_pool(|| self.fuse_piece(piece, cancel))?);
        }
        Ok(predictions)
    }

    fn fuse_piece(&self, bags: &[VectorBag], cancel: &Cancel) -> Result<Vec<Result<Prediction>>> {
        let width = self.width();
        let arranged = bags.par_iter().map(|bag| Ok((bag.values, self.arrange(bag)?))).collect();
        let run = |bags: &[&(&[f32], Arrangement)]| {
            let sizes: Vec<_> = bags.iter().map(|(_, order)| order.distinct.len()).collect();
            let vectors = bags.iter().flat_map(|(values, order)| {
                order.distinct.iter().flat_map(move |first| &values[first * width..][..width])
            });
            let vectors = Vec::from_iter(vectors.copied());
            self.with_backend(|backend| backend.fuse(&vectors, &sizes, cancel))
        };
        answer_valid(arranged, run, |(_, order), scores| {
            order.prediction(scores, &self.rule, |_| false)
        })
    }

    fn arrange(&self, &VectorBag { values, keys }: &VectorBag) -> Result<Arrangement> {
        self.check_vectors(values)?;
        let vectors = bytemuck::cast_slice::<f32, u32>(values).chunks(self.width());
        check_bag(vectors.len())?;
        if let Some(keys) = keys {
            ensure!(
                keys.len() == vectors.len(),
                InvalidInput,
                "{} keys for {} vectors",
                keys.len(),
                vectors.len()
            );
        }
        let content =
            |(at, bits): (usize, _)| (keys.map_or_else(|| order_key(bits), |keys| keys[at]), bits);
        Ok(Arrangement::new(&vectors.enumerate().map(content).collect::<Vec<_>>()))
    }

    fn check_vectors(&self, values: &[f32]) -> Result<()> {
        let (length, width) = (values.len(), self.width());
        ensure!(
            length % width == 0,
            InvalidInput,
            "{length} floats are not whole vectors of {width}"
        );
        let finite = values.iter().all(|value| value.is_finite());
        ensure!(finite, InvalidInput, "a vector holds NaN or infinity");
        Ok(())
    }
}
