//! One loader for each family of encoders. Families differ here, and nowhere else.

mod bert;
mod distilbert;
mod family;
mod roberta;

use serde_json::Value;

pub(super) use self::bert::layout as bert_layout;
pub(super) use self::family::Family;
use self::family::require;
use crate::backend::EncoderSpec;
use crate::error::{Result, error};

const FAMILIES: [&Family; 3] = [&bert::FAMILY, &roberta::FAMILY, &distilbert::FAMILY];

/// The family and the size of the encoder that a `config.json` describes.
pub(super) fn identify(config: &Value) -> Result<(&'static Family, EncoderSpec)> {
    // The first BERT configurations name no type.
    let name = config.get("model_type").cloned().unwrap_or("bert".into());
    let is_named = |family: &&Family| family.model_types.iter().any(|known| name == *known);
    let family = FAMILIES.into_iter().find(is_named).ok_or_else(|| {
        let known: Vec<_> =
            FAMILIES.iter().flat_map(|family| family.model_types).copied().collect();
        error!(Unsupported, "model_type is {name}; relata runs {}", known.join(", "))
    })?;
    // Each of these would change the arithmetic of any family.
    require(config, "position_embedding_type", &["absolute".into()])?;
    require(config, "is_causal", &[false.into()])?;
    require(config, "is_decoder", &[false.into()])?;
    require(config, "add_cross_attention", &[false.into()])?;
    for key in ["pruned_heads", "auto_map", "quantization_config"] {
        require(config, key, &[Value::Object(Default::default())])?;
    }
    let spec = (family.spec)(config)?;
    spec.check()?;
    Ok((family, spec))
}
