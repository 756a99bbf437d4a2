//! Which files a checkpoint needs, in an order that fetches the weights only if they will run.

use std::fs;
use std::path::PathBuf;

use relata::Error;
use relata::model::check_encoder_config;
use xxhash_rust::xxh3::xxh3_128;

use super::cache::{self, CONFIG, Cache, SHARD_LIST, TOKENIZER_FILES, WEIGHTS};
use super::client::Client;
use super::name::ModelName;
use super::transfer::{Fetched, fetch};
use crate::outcome::Outcome;

/// Fills in the snapshot that the model's revision stands for now, and gives its folder. `current`
/// is its commit, if the cache is known to have that one's configuration.
pub fn checkpoint(
    model: &ModelName,
    client: &Client,
    cache: &Cache,
    current: Option<String>,
) -> Outcome<PathBuf> {
    let on_disk = |cause| Error::io(&cache.folder, cause);
    let _lock = cache.lock().map_err(on_disk)?;
    let download = match current {
        Some(commit) => Download { client, cache, commit, is_commit_real: false },
        None => Download::begin(model, client, cache)?,
    };
    let snapshot = cache.snapshot(&download.commit);
    check_encoder_config(snapshot.join(CONFIG))?;

    for file in TOKENIZER_FILES {
        download.fetch(file)?;
    }
    if !cache::has_tokenizer(&snapshot) {
        return Err(needs_conversion(model, "tokenizer.json, vocab.txt or vocab.json").into());
    }
    let is_sharded = snapshot.join(SHARD_LIST).is_file() && !snapshot.join(WEIGHTS).is_file();
    if is_sharded || !download.fetch(WEIGHTS)? {
        if !download.fetch(SHARD_LIST)? {
            let weights = "model.safetensors, and relata does not read pytorch_model.bin";
            return Err(needs_conversion(model, weights).into());
        }
        for shard in cache::shards(&snapshot)? {
            if !download.fetch(&shard)? {
                return Err(format!("the hub has no {shard}, which {SHARD_LIST} names").into());
            }
        }
    }
    if !model.is_commit() {
        cache.set_revision(&model.revision, &download.commit).map_err(on_disk)?;
    }
    Ok(snapshot)
}

fn needs_conversion(ModelName { repository, revision }: &ModelName, lacking: &str) -> String {
    format!(
        "it has no {lacking}. Convert it with `transformers`, and give the new folder in place of \
         the name (for --ner, write AutoModelForTokenClassification):\n  python -c \"from \
         transformers import AutoModel, AutoTokenizer; [part.from_pretrained('{repository}', \
         revision='{revision}').save_pretrained('encoder') for part in (AutoModel, AutoTokenizer)]\""
    )
}

struct Download<'a> {
    client: &'a Client,
    cache: &'a Cache,
    commit: String,
    /// Whether the hub named the commit, so that part of a file can be trusted in a later run.
    is_commit_real: bool,
}

impl<'a> Download<'a> {
    /// Fetches the configuration, whose reply says what the commit is.
    fn begin(model: &ModelName, client: &'a Client, cache: &'a Cache) -> Outcome<Self> {
        let partial = cache.blob("relata-config.incomplete");
        let _ = fs::remove_file(&partial);
        let Fetched { blob, commit } = fetch(client, cache, CONFIG, &partial)?;
        let blob = blob.ok_or("the hub has no config.json under that name and revision")?;
        let commit = commit.or(model.is_commit().then(|| model.revision.clone()));
        // A mirror that names no commit still needs a folder.
        let made_up =
            || format!("{:040x}", xxh3_128([&*model.revision, &blob].concat().as_bytes()));
        let (is_commit_real, commit) = (commit.is_some(), commit.unwrap_or_else(made_up));
        cache.add(&commit, CONFIG, &blob).map_err(|cause| Error::io(&cache.folder, cause))?;
        Ok(Self { client, cache, commit, is_commit_real })
    }

    /// Says whether the snapshot has the file afterwards.
    fn fetch(&self, file: &str) -> Outcome<bool> {
        let Self { client, cache, commit, .. } = self;
        let snapshot = cache.snapshot(commit);
        if !cache::is_settled(&snapshot, file) {
            let partial = cache.blob(&format!("relata-{commit}-{file}.incomplete"));
            if !self.is_commit_real {
                let _ = fs::remove_file(&partial);
            }
            let recorded = match fetch(client, cache, file, &partial)? {
                Fetched { commit: Some(other), .. } if self.is_commit_real && other != *commit => {
                    return Err("the model changed on the hub meanwhile; try again".into());
                }
                Fetched { blob: Some(blob), .. } => cache.add(commit, file, &blob),
                Fetched { commit: Some(other), .. } => cache.add_absent(&other, file),
                // A 404 that names no commit may be a proxy's, so it is not remembered.
                Fetched { .. } => Ok(()),
            };
            recorded.map_err(|cause| Error::io(&cache.folder, cause))?;
        }
        Ok(snapshot.join(file).is_file())
    }
}
