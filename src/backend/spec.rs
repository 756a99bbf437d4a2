//! What the backends need to know of an encoder besides its weights.

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};

/// Three times BERT-large's. A sparse file can seem to hold any number.
const MAX_WEIGHTS: usize = 1_000_000_000;

/// An encoder's arithmetic and size, whichever family it came from. A manifest stores it under the
/// names of BERT's `config.json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EncoderSpec {
    /// Rows of the word table.
    #[serde(rename = "vocab_size")]
    pub vocabulary: usize,
    /// The width of a hidden state, and of a sentence vector.
    #[serde(rename = "hidden_size")]
    pub hidden: usize,
    /// Transformer layers.
    #[serde(rename = "num_hidden_layers")]
    pub layers: usize,
    /// Attention heads in each layer.
    #[serde(rename = "num_attention_heads")]
    pub heads: usize,
    /// The width of the feed-forward block.
    #[serde(rename = "intermediate_size")]
    pub intermediate: usize,
    /// Rows of the position table, and so the most tokens of a text.
    #[serde(rename = "max_position_embeddings")]
    pub positions: usize,
    /// Rows of the token type table.
    #[serde(rename = "type_vocab_size")]
    pub token_types: usize,
    /// What LayerNorm adds to the variance.
    #[serde(rename = "layer_norm_eps", default = "bert_epsilon")]
    pub epsilon: f32,
}

impl EncoderSpec {
    /// Refuses sizes past the limits, before anything is allocated for them.
    pub(crate) fn check(&self) -> Result<()> {
        let EncoderSpec { hidden, heads, epsilon, .. } = *self;
        for (name, size, limit) in [
            ("vocab_size", self.vocabulary, 1 << 24),
            ("hidden_size", hidden, 1 << 14),
            ("num_hidden_layers", self.layers, 1 << 8),
            ("num_attention_heads", heads, 1 << 10),
            ("intermediate_size", self.intermediate, 1 << 16),
            ("max_position_embeddings", self.positions, 1 << 13),
            ("type_vocab_size", self.token_types, 1 << 10),
        ] {
            ensure!(
                (1..=limit).contains(&size),
                Unsupported,
                "{name} is {size}; it must be 1 to {limit}"
            );
        }
        let rows = self.vocabulary + self.layers * (4 * hidden + 2 * self.intermediate);
        ensure!(rows * hidden <= MAX_WEIGHTS, Limit, "the encoder has over {MAX_WEIGHTS} weights");
        ensure!(
            hidden % heads == 0,
            Damaged,
            "{heads} attention heads do not divide hidden_size {hidden}"
        );
        ensure!((0.0..1.0).contains(&epsilon), Damaged, "layer_norm_eps is {epsilon}");
        Ok(())
    }

    /// An upper bound on the activations that one token needs in either backend.
    pub(crate) fn bytes_per_token(&self) -> usize {
        (8 * self.hidden + self.intermediate) * size_of::<f32>()
    }
}

/// The first BERT configurations leave it out.
fn bert_epsilon() -> f32 {
    1e-12
}
