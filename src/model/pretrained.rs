//! A checkpoint in Hugging Face's layout: an encoder, perhaps with a head of its own.

use std::path::Path;

use serde_json::Value;

use super::families::{self, Family};
use super::files::read_json;
use super::pretrained_tokenizer;
use super::tensors::TensorFile;
use super::vocabulary::{Tokenization, Vocabulary};
use crate::backend::{EncoderSpec, EncoderWeights, Linear, Slot, Tensor};
use crate::error::Result;

pub(crate) struct Pretrained {
    pub spec: EncoderSpec,
    pub vocabulary: Vocabulary,
    pub tokenization: Tokenization,
    pub encoder: EncoderWeights<Tensor>,
    /// The encoder's own layer over its first token, if the checkpoint kept it.
    pub pooler: Option<Linear<Tensor>>,
}

/// Refuses a checkpoint's `config.json` unless relata can run the encoder that it describes. So a
/// downloader can know before it fetches the weights.
pub fn check_encoder_config(path: impl AsRef<Path>) -> Result<()> {
    read_config(path.as_ref()).map(drop)
}

impl Pretrained {
    pub fn read(folder: &Path) -> Result<Self> {
        let (config, family, spec) = read_config(&folder.join("config.json"))?;
        let file = TensorFile::of_checkpoint(folder, family.prefix)?;
        let pooler =
            Slot::linear(&format!("{}pooler.dense", family.prefix), spec.hidden, spec.hidden);
        let (encoder, pooler) = file.read_all(|mut read| {
            let encoder = (family.weights)(&config, &spec, read);
            (encoder, file.has(&pooler.weight).then(|| pooler.map(&mut read)))
        })?;
        let tokenizer = pretrained_tokenizer::read(folder, &config)?;
        let vocabulary = Vocabulary::new(tokenizer, folder, spec.vocabulary)?;
        let tokenization =
            if vocabulary.is_byte_pair() { Tokenization::Whole } else { family.tokenization };
        Ok(Self { spec, vocabulary, tokenization, encoder, pooler })
    }

    /// A layer that the checkpoint has on top of its encoder.
    pub fn read_layer(folder: &Path, layer: &Linear<Slot>) -> Result<Linear<Tensor>> {
        TensorFile::of_checkpoint(folder, "")?.read_all(|mut read| layer.map(&mut read))
    }
}

pub(super) fn read_config(path: &Path) -> Result<(Value, &'static Family, EncoderSpec)> {
    let config = read_json(path)?;
    let (family, spec) =
        families::identify(&config).map_err(|error| error.within(path.display()))?;
    Ok((config, family, spec))
}
