//! A loaded entailment model.

use super::checkpoint::DescribedCheckpoint;
use super::manifest::DescribedManifest;
use crate::backend::{self, Device, Encoder, Keep, Network, Placement, Sentence, split_by_size};
use crate::error::Result;
use crate::heads::entailment::{Entailment, log_odds};
use crate::model::bag::check_finite;
use crate::model::budget::{max_tokens, piece_tokens};
use crate::model::vocabulary::Vocabulary;
use crate::runtime::{Cancel, ProcessBound, on_pool};

pub(crate) struct EntailmentModel {
    pub manifest: DescribedManifest,
    pub placement: Placement,
    pub(super) vocabulary: Vocabulary,
    encoder: ProcessBound<Box<dyn Encoder>>,
    head: Entailment,
}

impl EntailmentModel {
    /// So that `calls` at a time keep the encoder's activations to `budget` bytes.
    pub fn new(
        DescribedCheckpoint { manifest, vocabulary, encoder, head }: DescribedCheckpoint,
        device: Device,
        int8: bool,
        budget: Option<usize>,
        calls: usize,
    ) -> Result<Self> {
        let max_tokens = max_tokens(&manifest.encoder, manifest.window, budget, calls)?;
        let network = Network { spec: manifest.encoder, max_tokens, weights: encoder };
        let (encoder, placement) = backend::open(device, int8, network)?;
        let head = Entailment::new(head, manifest.activation);
        Ok(Self { manifest, placement, vocabulary, encoder: ProcessBound::new(encoder), head })
    }

    /// For each question, the log-odds that its hypothesis follows. None depends on the others.
    pub fn answer(&self, questions: &[&Sentence], cancel: &Cancel) -> Result<Vec<Result<f32>>> {
        let (encoder, mut answers) = (self.encoder.get()?, Vec::with_capacity(questions.len()));
        let most = piece_tokens(self.placement.device);
        for piece in split_by_size(questions, most, |question| question.ids.len()) {
            let piece = Vec::from_iter(piece.iter().copied().cloned());
            let (states, logits) = on_pool(|| {
                let states = encoder.states(&piece, Keep::Pooled, cancel)?;
                let logits = self.head.logits(&states);
                Ok((states, logits))
            })?;
            answers.extend((0..piece.len()).map(|row| {
                check_finite(states.row(row))?;
                check_finite(logits.row(row))?;
                Ok(log_odds(logits.row(row), self.manifest.entailment))
            }));
        }
        Ok(answers)
    }
}
