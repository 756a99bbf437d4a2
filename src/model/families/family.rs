//! What a loader provides.

use serde_json::Value;

use crate::backend::{EncoderSpec, EncoderWeights, Slot, Tensor};
use crate::error::{Result, ensure};
use crate::heads::entailment::Activation;
use crate::model::vocabulary::Tokenization;

/// Gives a checkpoint's tensor.
pub(super) type Read<'a> = &'a mut dyn FnMut(&Slot) -> Tensor;

pub(in crate::model) struct Family {
    /// What `model_type` says in its `config.json`.
    pub model_types: &'static [&'static str],
    /// What leads its tensors' names, unless the encoder was saved alone.
    pub prefix: &'static str,
    pub tokenization: Tokenization,
    /// From its `config.json`.
    pub spec: fn(&Value) -> Result<EncoderSpec>,
    /// From that file and its spec. After a failure, `Read` gives empty tensors.
    pub weights: fn(&Value, &EncoderSpec, Read) -> EncoderWeights<Tensor>,
    pub pairs: PairClassifier,
}

/// How the family's checkpoints classify a pair of texts.
pub(in crate::model) struct PairClassifier {
    /// How many times the closing token stands between the two.
    pub separators: usize,
    /// The names of the two layers over the first token's state.
    pub layers: [&'static str; 2],
    pub activation: Activation,
}

/// Refuses a field of `config.json` that is set to none of the `supported` values.
pub(super) fn require(config: &Value, key: &str, supported: &[Value]) -> Result<()> {
    let value = &config[key];
    ensure!(
        value.is_null() || supported.contains(value),
        Unsupported,
        "{key} is {value}; only {} is supported",
        supported[0]
    );
    Ok(())
}

/// Both are the erf form.
pub(super) fn require_gelu(config: &Value, key: &str) -> Result<()> {
    require(config, key, &["gelu".into(), "gelu_python".into()])
}
