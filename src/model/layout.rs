//! The name and shape of every tensor in `model.safetensors`.

use super::families::bert_layout;
use super::manifest::Manifest;
use crate::backend::{EncoderSpec, EncoderWeights, Slot};
use crate::heads::hfmre::{Head, Weights};

pub(crate) fn layout(manifest: &Manifest) -> Weights<Slot> {
    Weights {
        encoder: encoder_layout(&manifest.encoder),
        head: Head::layout(manifest.encoder.hidden, manifest.labels.len(), manifest.head()),
    }
}

/// Whichever family it came from, a model's encoder is stored as a BERT.
pub(crate) fn encoder_layout(spec: &EncoderSpec) -> EncoderWeights<Slot> {
    bert_layout("bert.", spec)
}
