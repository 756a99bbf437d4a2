//! Encoders by folder or by Hugging Face name, in the cache that `huggingface_hub` uses.

mod cache;
mod client;
mod contents;
mod download;
mod environment;
mod name;
mod proxy;
mod transfer;

use std::path::{Path, PathBuf};

use self::cache::{CONFIG, Cache, is_complete, is_usable};
use self::client::Client;
use self::name::ModelName;
use crate::outcome::{Outcome, note};

/// The folder itself if there is one, and otherwise that of the model in the cache.
pub fn encoder_folder(name: &str) -> Outcome<PathBuf> {
    if Path::new(name).is_dir() {
        return Ok(name.into());
    }
    let model = ModelName::parse(name).ok_or_else(|| format!("{name}: no such folder"))?;
    let cache = Cache::of(&model)?;
    let cached = cache.commit_of(&model).filter(|commit| is_usable(&cache.snapshot(commit)));
    let snapshot = cached.as_ref().map(|commit| cache.snapshot(commit));
    let spare = snapshot.or_else(|| cache::earlier_download(&model));
    if environment::is_offline() {
        let absent = format!("{name} is not a folder or in the cache, and HF_HUB_OFFLINE is set");
        return spare.ok_or(absent.into());
    }
    match (refresh(&model, &cache, cached, spare.is_some()), spare) {
        (Ok(folder), _) => Ok(folder),
        (Err(cause), Some(spare)) => {
            note!(
                "relata: using the cached {name}, which could not be brought up to date: {cause}"
            );
            Ok(spare)
        }
        (Err(cause), None) => {
            Err(format!("{name} is not a folder, and downloading it failed: {cause}").into())
        }
    }
}

fn refresh(
    model: &ModelName,
    cache: &Cache,
    cached: Option<String>,
    has_spare: bool,
) -> Outcome<PathBuf> {
    let client = Client::new(model)?;
    // Asked only once: with a copy at hand, a hub that does not answer is not worth waiting for.
    let latest = if has_spare && !model.is_commit() { client.head(CONFIG)?.commit } else { None };
    let current = cached.filter(|commit| latest.is_none_or(|latest| latest == *commit));
    match current.as_ref().map(|commit| cache.snapshot(commit)) {
        Some(snapshot) if is_complete(&snapshot) => Ok(snapshot),
        _ => download::checkpoint(model, &client, cache, current),
    }
}
