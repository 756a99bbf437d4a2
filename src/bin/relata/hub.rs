//! Encoders by folder or by Hugging Face name.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use hf_hub::api::sync::{ApiBuilder, ApiError};

use crate::Outcome;

/// The folder itself if there is one, and otherwise the hub's files in the usual cache.
pub fn encoder_folder(name: &str) -> Outcome<PathBuf> {
    if Path::new(name).is_dir() {
        return Ok(name.into());
    }
    if name.starts_with(['/', '.', '~']) || name.matches('/').count() > 1 {
        return Err(format!("{name}: no such folder").into());
    }
    download(name).map_err(|cause| {
        format!("{name} is not a folder, and Hugging Face did not supply it: {cause}").into()
    })
}

fn download(name: &str) -> Result<PathBuf, Box<ApiError>> {
    let hub = ApiBuilder::from_env().with_progress(std::io::stderr().is_terminal()).build()?;
    let repository = hub.model(name.to_owned());
    let config = repository.get("config.json")?;
    if repository.get("tokenizer.json").is_err() {
        repository.get("vocab.txt")?;
        // Without it the casing is read off the vocabulary.
        repository.get("tokenizer_config.json").ok();
    }
    repository.get("model.safetensors")?;
    Ok(config.with_file_name(""))
}
