//! The variables and files by which Hugging Face's own tools are set up.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use crate::outcome::Outcome;

/// The first of these variables that is set and not blank.
pub fn first_of(names: &[&str]) -> Option<String> {
    let value = |name| Some(env::var(name).ok()?.trim().to_owned()).filter(|v| !v.is_empty());
    names.iter().find_map(value)
}

pub fn endpoint() -> String {
    first_of(&["HF_ENDPOINT"]).unwrap_or("https://huggingface.co".into())
}

pub fn is_offline() -> bool {
    is_true(&["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])
}

pub fn hides_progress() -> bool {
    is_true(&["HF_HUB_DISABLE_PROGRESS_BARS"])
}

pub fn cache_folder() -> Outcome<PathBuf> {
    let chosen = path(&["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"]);
    Ok(chosen.or_else(|| Some(home()?.join("hub"))).ok_or("no cache folder; set HF_HOME")?)
}

/// The one in the environment, or else the one that `hf auth login` saved.
pub fn token() -> Option<String> {
    let saved = || {
        let file = path(&["HF_TOKEN_PATH"]).or_else(|| Some(home()?.join("token")))?;
        Some(fs::read_to_string(file).ok()?.trim().to_owned()).filter(|token| !token.is_empty())
    };
    let token = first_of(&["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"]).or_else(saved);
    token.filter(|_| !is_true(&["HF_HUB_DISABLE_IMPLICIT_TOKEN"]))
}

/// How long to wait for the hub to say what its latest commit is.
pub fn metadata_timeout() -> Duration {
    seconds("HF_HUB_ETAG_TIMEOUT", 10)
}

/// How long a download may stand still.
pub fn download_timeout() -> Duration {
    seconds("HF_HUB_DOWNLOAD_TIMEOUT", 60)
}

fn seconds(name: &str, default: u32) -> Duration {
    let given = first_of(&[name]).and_then(|value| value.parse().ok());
    Duration::from_secs(given.filter(|&seconds| seconds > 0).unwrap_or(default).into())
}

fn home() -> Option<PathBuf> {
    path(&["HF_HOME"]).or_else(|| Some(dirs::cache_dir()?.join("huggingface")))
}

fn path(names: &[&str]) -> Option<PathBuf> {
    let path = PathBuf::from(first_of(names)?);
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    Some(in_home.unwrap_or(path))
}

fn is_true(names: &[&str]) -> bool {
    first_of(names)
        .is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}
