//! Encoders by folder or by Hugging Face name.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use indicatif::{ProgressBar, ProgressStyle};
use tempfile::TempDir;

use crate::Outcome;

/// The folder itself if there is one, and otherwise a download kept in the user's cache.
pub fn encoder_folder(name: &str) -> Outcome<PathBuf> {
    if Path::new(name).is_dir() {
        return Ok(name.into());
    }
    if !is_hub_name(name) {
        return Err(format!("{name}: no such folder").into());
    }
    let cache =
        dirs::cache_dir().ok_or("no cache folder; set XDG_CACHE_HOME")?.join("relata/encoders");
    let folder = cache.join(name.replace('/', "--"));
    if !folder.is_dir() {
        download(name, &cache, &folder).map_err(|cause| {
            format!("{name} is not a folder, and downloading it failed: {cause}")
        })?;
    }
    Ok(folder)
}

/// `model` or `owner/model`.
fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|one| one.is_ascii_alphanumeric() || "-_.".contains(one))
    };
    name.splitn(2, '/').all(is_part)
}

fn download(name: &str, cache: &Path, folder: &Path) -> Outcome {
    fs::create_dir_all(cache)?;
    let staging = TempDir::new_in(cache)?;
    let optional = |file| fetch(name, file, staging.path());
    let required = |file| -> Outcome {
        if optional(file)? {
            Ok(())
        } else {
            Err(format!("the hub has no {file} under that name").into())
        }
    };
    required("config.json")?;
    if !optional("tokenizer.json")? {
        required("vocab.txt")?;
        optional("tokenizer_config.json")?;
    }
    required("model.safetensors")?;
    match fs::rename(staging.path(), folder) {
        // Another process got there first.
        Err(_) if folder.is_dir() => Ok(()),
        renamed => Ok(renamed?),
    }
}

/// False if the hub has no such file.
fn fetch(name: &str, file: &str, folder: &Path) -> Outcome<bool> {
    let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let agent =
        ureq::builder().try_proxy_from_env(true).timeout_read(Duration::from_secs(300)).build();
    let mut request =
        agent.get(&format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/')));
    if let Ok(token) = env::var("HF_TOKEN") {
        request = request.set("Authorization", &format!("Bearer {}", token.trim()));
    }
    let response = match request.call() {
        Err(ureq::Error::Status(404, _)) => return Ok(false),
        response => response?,
    };

    let bar = ProgressBar::no_length().with_message(file.to_owned());
    bar.set_style(ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?);
    if let Some(length) = response.header("Content-Length").and_then(|length| length.parse().ok()) {
        bar.set_length(length);
    }
    let mut out = fs::File::create(folder.join(file))?;
    io::copy(&mut bar.wrap_read(response.into_reader()), &mut out)?;
    out.sync_all()?;
    bar.finish_and_clear();
    Ok(true)
}
