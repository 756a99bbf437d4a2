//! The name and shape of every tensor in `model.safetensors`. BERT's keep Hugging Face's names.

use super::manifest::Manifest;
use crate::backend::{Embeddings, EncoderSpec, EncoderWeights, Layer, Slot};
use crate::heads::hfmre::{Head, Weights};

pub(crate) fn layout(manifest: &Manifest) -> Weights<Slot> {
    Weights {
        encoder: encoder_layout(&manifest.encoder),
        head: Head::layout(manifest.encoder.hidden, manifest.labels.len(), manifest.head()),
    }
}

pub(crate) fn encoder_layout(spec: &EncoderSpec) -> EncoderWeights<Slot> {
    let EncoderSpec { hidden, intermediate, .. } = *spec;
    let table =
        |name, rows| Slot::table(&format!("bert.embeddings.{name}_embeddings"), rows, hidden);
    let embeddings = Embeddings {
        words: table("word", spec.vocabulary),
        positions: table("position", spec.positions),
        token_types: table("token_type", spec.token_types),
        norm: Slot::norm("bert.embeddings.LayerNorm", hidden),
    };
    let layer = |number| {
        let name = |part| format!("bert.encoder.layer.{number}.{part}");
        Layer {
            query: Slot::linear(&name("attention.self.query"), hidden, hidden),
            key: Slot::linear(&name("attention.self.key"), hidden, hidden),
            value: Slot::linear(&name("attention.self.value"), hidden, hidden),
            attention_out: Slot::linear(&name("attention.output.dense"), hidden, hidden),
            attention_norm: Slot::norm(&name("attention.output.LayerNorm"), hidden),
            expand: Slot::linear(&name("intermediate.dense"), intermediate, hidden),
            contract: Slot::linear(&name("output.dense"), hidden, intermediate),
            output_norm: Slot::norm(&name("output.LayerNorm"), hidden),
        }
    };
    EncoderWeights { embeddings, layers: (0..spec.layers).map(layer).collect() }
}
