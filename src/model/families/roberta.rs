//! RoBERTa and XLM-R: BERT, whose positions start after the padding token's id.

use serde_json::Value;

use super::bert;
use super::family::{Family, PairClassifier, Read};
use crate::backend::{EncoderSpec, EncoderWeights, Tensor};
use crate::error::Result;
use crate::heads::entailment::Activation;
use crate::model::vocabulary::Tokenization;

pub(super) const FAMILY: Family = Family {
    model_types: &["roberta", "xlm-roberta"],
    prefix: "roberta.",
    tokenization: Tokenization::Whole,
    spec,
    weights,
    pairs: PairClassifier {
        separators: 2,
        layers: ["classifier.dense", "classifier.out_proj"],
        activation: Activation::Tanh,
    },
};

fn first_position(config: &Value) -> usize {
    (config["pad_token_id"].as_u64().unwrap_or(1) as usize).saturating_add(1)
}

fn spec(config: &Value) -> Result<EncoderSpec> {
    let mut spec = (bert::FAMILY.spec)(config)?;
    spec.check()?;
    spec.positions = spec.positions.saturating_sub(first_position(config));
    Ok(spec)
}

fn weights(config: &Value, spec: &EncoderSpec, mut read: Read) -> EncoderWeights<Tensor> {
    let unused = first_position(config);
    let stored = EncoderSpec { positions: spec.positions + unused, ..*spec };
    let mut weights = bert::layout(FAMILY.prefix, &stored).map(&mut read);
    let table = &mut weights.embeddings.positions;
    if let Some(used) = table.values.get(unused * spec.hidden..) {
        *table = Tensor::new(spec.positions, spec.hidden, used.to_vec());
    }
    weights
}
