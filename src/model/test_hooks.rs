//! What the tests compare with other implementations. It is no part of the API, and may change.

use std::path::Path;

use super::described::{DescribedCheckpoint, EntailmentModel};
use super::manifest::Markers;
use super::marking::Marker;
use super::pretrained::Pretrained;
use super::scoring::Model;
use crate::backend::{self, Device, Encoder, Keep, Network, Sentence};
use crate::error::Result;
use crate::heads::hfmre::Pooling;
use crate::runtime::{Cancel, on_pool};
use crate::text::Instance;

pub trait ModelInternals {
    /// The token ids that the encoder sees for `instance`, markers included.
    fn tokens(&self, instance: &Instance) -> Result<Vec<u32>>;

    /// The encoder's last layer, a row for each token in turn. It panics unless the encoder can
    /// take every sequence.
    fn hidden_states(&self, sequences: &[Vec<u32>]) -> Result<Vec<f32>>;
}

impl ModelInternals for Model {
    fn tokens(&self, instance: &Instance) -> Result<Vec<u32>> {
        self.with_backend(|_| Ok(self.marker.mark(instance)?.sentence.ids))
    }

    fn hidden_states(&self, sequences: &[Vec<u32>]) -> Result<Vec<f32>> {
        let spec = &self.manifest.encoder;
        let sentence = |ids: &Vec<u32>| {
            assert!((1..=spec.positions).contains(&ids.len()));
            assert!(ids.iter().all(|&id| (id as usize) < spec.vocabulary));
            Sentence::new(ids.clone(), Vec::new())
        };
        let sentences: Vec<_> = sequences.iter().map(sentence).collect();
        assert!(!sentences.is_empty());
        self.with_backend(|scorer| {
            Ok(scorer.encoder().states(&sentences, Keep::All, &Cancel::new())?.values)
        })
    }
}

/// A checkpoint's tokenizer and encoder, as training and the recogniser load them.
pub struct PretrainedEncoder {
    marker: Marker,
    encoder: Box<dyn Encoder>,
}

impl PretrainedEncoder {
    /// Ids that no vocabulary has.
    pub const MARKERS: [u32; 4] = [u32::MAX - 3, u32::MAX - 2, u32::MAX - 1, u32::MAX];

    pub fn open(folder: &Path, device: Device) -> Result<Self> {
        on_pool(|| {
            let Pretrained { spec, vocabulary, tokenization, encoder, .. } =
                Pretrained::read(folder)?;
            let ([a, b, c, d], window) = (Self::MARKERS, spec.positions);
            let markers = Markers { text: vocabulary.frame()?, head: [a, b], tail: [c, d] };
            let network = Network { spec, max_tokens: window, weights: encoder };
            Ok(Self {
                marker: Marker { vocabulary, markers, window, tokenization, pooling: Pooling::Cls },
                encoder: backend::open(device, false, network)?.0,
            })
        })
    }

    pub fn tokens(&self, instance: &Instance) -> Result<Vec<u32>> {
        Ok(self.marker.mark(instance)?.sentence.ids)
    }

    pub fn unmarked_tokens(&self, text: &str) -> Result<Vec<u32>> {
        let [first, last] = self.marker.markers.text;
        Ok([vec![first], self.marker.vocabulary.ids(text)?, vec![last]].concat())
    }

    /// For what [`unmarked_tokens`](Self::unmarked_tokens) gave for a short text.
    pub fn hidden_states(&self, ids: &[u32]) -> Result<Vec<f32>> {
        assert!(ids.len() <= self.marker.window);
        let sentence = Sentence::new(ids.to_vec(), Vec::new());
        on_pool(|| Ok(self.encoder.states(&[sentence], Keep::All, &Cancel::new())?.values))
    }
}

/// For each premise and hypothesis, the token ids and the log-odds of entailment.
pub fn entailment(
    checkpoint: &Path,
    device: Device,
    pairs: &[[&str; 2]],
) -> Result<Vec<(Vec<u32>, f32)>> {
    let checkpoint = on_pool(|| DescribedCheckpoint::new(checkpoint, &[]))?;
    let model = on_pool(|| EntailmentModel::new(checkpoint, device, false, None, 1))?;
    let judge = |[premise, hypothesis]: &[&str; 2]| {
        let (premise, _) = model.premise(premise, [(0..1).into(); 2])?;
        let question = model.question(&premise, hypothesis)?;
        let odds = model.answer(&[&question], &Cancel::new())?.remove(0)?;
        Ok((question.ids, odds))
    };
    pairs.iter().map(judge).collect()
}
