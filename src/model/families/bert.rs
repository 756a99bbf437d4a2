//! BERT, and the encoders that are saved as one, such as MiniLM and SpanBERT.

use serde::Deserialize;
use serde_json::Value;

use super::family::{Family, PairClassifier, require_gelu};
use crate::backend::{Embeddings, EncoderSpec, EncoderWeights, Layer, Slot};
use crate::error::Result;
use crate::heads::entailment::Activation;
use crate::model::files::damaged;
use crate::model::vocabulary::Tokenization;

pub(super) const FAMILY: Family = Family {
    model_types: &["bert"],
    prefix: "bert.",
    tokenization: Tokenization::BetweenMarkers,
    spec,
    weights: |_, spec, mut read| layout("bert.", spec).map(&mut read),
    pairs: PairClassifier {
        separators: 1,
        layers: ["bert.pooler.dense", "classifier"],
        activation: Activation::Tanh,
    },
};

fn spec(config: &Value) -> Result<EncoderSpec> {
    require_gelu(config, "hidden_act")?;
    EncoderSpec::deserialize(config).map_err(damaged)
}

pub(in crate::model) fn layout(prefix: &str, spec: &EncoderSpec) -> EncoderWeights<Slot> {
    let EncoderSpec { hidden, intermediate, .. } = *spec;
    let table =
        |name, rows| Slot::table(&format!("{prefix}embeddings.{name}_embeddings"), rows, hidden);
    let embeddings = Embeddings {
        words: table("word", spec.vocabulary),
        positions: table("position", spec.positions),
        token_types: table("token_type", spec.token_types),
        norm: Slot::norm(&format!("{prefix}embeddings.LayerNorm"), hidden),
    };
    let layer = |number| {
        let name = |part| format!("{prefix}encoder.layer.{number}.{part}");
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
