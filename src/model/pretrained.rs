//! A pretrained BERT in Hugging Face's layout, which training starts from.

use std::path::Path;

use serde_json::Value;

use super::checkpoint::WEIGHTS;
use super::files::{damaged, read_json};
use super::layout::encoder_layout;
use super::tensors::TensorFile;
use super::vocabulary::Vocabulary;
use crate::backend::{EncoderSpec, EncoderWeights, Linear, Slot, Tensor};
use crate::error::{Result, ensure};

pub(crate) struct Pretrained {
    pub spec: EncoderSpec,
    pub vocabulary: Vocabulary,
    pub encoder: EncoderWeights<Tensor>,
    /// BERT's own layer over `[CLS]`, if the checkpoint kept it.
    pub pooler: Option<Linear<Tensor>>,
}

impl Pretrained {
    pub fn read(folder: &Path) -> Result<Self> {
        let config = folder.join("config.json");
        let spec = spec(read_json(&config)?).map_err(|error| error.within(config.display()))?;
        ensure!(
            folder.join(WEIGHTS).exists(),
            Unsupported,
            "{}: no {WEIGHTS}; `save_pretrained` in transformers writes one from other formats",
            folder.display()
        );
        let file = TensorFile::open(&folder.join(WEIGHTS))?;
        let pooler = Slot::linear("bert.pooler.dense", spec.hidden, spec.hidden);
        let (encoder, pooler) = file.read_all(|mut read| {
            let encoder = encoder_layout(&spec).map(&mut read);
            (encoder, file.has(&pooler.weight).then(|| pooler.map(&mut read)))
        })?;
        let vocabulary = Vocabulary::read(folder, spec.vocabulary)?;
        Ok(Self { spec, vocabulary, encoder, pooler })
    }

    /// A layer that the checkpoint has on top of BERT.
    pub fn read_layer(folder: &Path, layer: &Linear<Slot>) -> Result<Linear<Tensor>> {
        TensorFile::open(&folder.join(WEIGHTS))?.read_all(|mut read| layer.map(&mut read))
    }
}

fn spec(config: Value) -> Result<EncoderSpec> {
    for (key, supported) in [
        ("model_type", Value::from("bert")),
        ("hidden_act", "gelu".into()),
        ("position_embedding_type", "absolute".into()),
        ("is_decoder", false.into()),
    ] {
        let value = &config[key];
        ensure!(
            value.is_null() || *value == supported,
            Unsupported,
            "{key} is {value}; only {supported} is supported"
        );
    }
    let spec: EncoderSpec = serde_json::from_value(config).map_err(damaged)?;
    spec.check()?;
    Ok(spec)
}
