//! DistilBERT: BERT under other names, with no token types.

use serde::Deserialize;
use serde_json::Value;

use super::family::{Family, PairClassifier, Read, require_gelu};
use crate::backend::{Embeddings, EncoderSpec, EncoderWeights, Layer, Slot, Tensor};
use crate::error::Result;
use crate::heads::entailment::Activation;
use crate::model::files::damaged;
use crate::model::vocabulary::Tokenization;

pub(super) const FAMILY: Family = Family {
    model_types: &["distilbert"],
    prefix: "distilbert.",
    tokenization: Tokenization::BetweenMarkers,
    spec,
    weights,
    pairs: PairClassifier {
        separators: 1,
        layers: ["pre_classifier", "classifier"],
        activation: Activation::Relu,
    },
};

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    dim: usize,
    n_layers: usize,
    n_heads: usize,
    hidden_dim: usize,
    max_position_embeddings: usize,
}

fn spec(config: &Value) -> Result<EncoderSpec> {
    require_gelu(config, "activation")?;
    let config = Config::deserialize(config).map_err(damaged)?;
    Ok(EncoderSpec {
        vocabulary: config.vocab_size,
        hidden: config.dim,
        layers: config.n_layers,
        heads: config.n_heads,
        intermediate: config.hidden_dim,
        positions: config.max_position_embeddings,
        token_types: 1,
        epsilon: 1e-12,
    })
}

fn weights(_: &Value, spec: &EncoderSpec, mut read: Read) -> EncoderWeights<Tensor> {
    let EncoderSpec { hidden, intermediate, .. } = *spec;
    let name = |part| format!("distilbert.embeddings.{part}");
    let embeddings = Embeddings {
        words: read(&Slot::table(&name("word_embeddings"), spec.vocabulary, hidden)),
        positions: read(&Slot::table(&name("position_embeddings"), spec.positions, hidden)),
        token_types: Tensor::zeros(1, hidden),
        norm: Slot::norm(&name("LayerNorm"), hidden).map(&mut read),
    };
    let layer = |number| {
        let name = |part| format!("distilbert.transformer.layer.{number}.{part}");
        let slots = Layer {
            query: Slot::linear(&name("attention.q_lin"), hidden, hidden),
            key: Slot::linear(&name("attention.k_lin"), hidden, hidden),
            value: Slot::linear(&name("attention.v_lin"), hidden, hidden),
            attention_out: Slot::linear(&name("attention.out_lin"), hidden, hidden),
            attention_norm: Slot::norm(&name("sa_layer_norm"), hidden),
            expand: Slot::linear(&name("ffn.lin1"), intermediate, hidden),
            contract: Slot::linear(&name("ffn.lin2"), hidden, intermediate),
            output_norm: Slot::norm(&name("output_layer_norm"), hidden),
        };
        slots.map(&mut read)
    };
    EncoderWeights { embeddings, layers: (0..spec.layers).map(layer).collect() }
}
