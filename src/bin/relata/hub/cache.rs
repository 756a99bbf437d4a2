//! One model's part of the cache, laid out as `huggingface_hub` lays it out.
//!
//! ```text
//! models--OWNER--NAME/refs/REVISION           holds the commit that the revision stood for
//!                     snapshots/COMMIT/FILE   a link to a blob
//!                     blobs/HASH              a file's content
//!                     .no_exist/COMMIT/FILE   says that the commit has no such file
//! ```

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::environment;
use super::name::{ModelName, is_hex, is_plain};
use crate::outcome::Outcome;

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const SHARD_LIST: &str = "model.safetensors.index.json";

/// A checkpoint has some of these, and at least one of the first three.
pub const TOKENIZER_FILES: [&str; 7] = [
    "tokenizer.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "tokenizer_config.json",
    "added_tokens.json",
    "special_tokens_map.json",
];

pub struct Cache {
    pub folder: PathBuf,
    lock: PathBuf,
}

impl Cache {
    pub fn of(model: &ModelName) -> Outcome<Self> {
        let root = environment::cache_folder()?;
        let name = format!("models--{}", model.repository.replace('/', "--"));
        Ok(Self {
            lock: root.join(".locks").join(&name).join("relata.lock"),
            folder: root.join(name),
        })
    }

    /// Waits until no other relata is downloading this model.
    pub fn lock(&self) -> io::Result<File> {
        let file = File::options().append(true).create(true).open(with_folder(&self.lock)?)?;
        file.lock().map(|()| file)
    }

    pub fn blob(&self, name: &str) -> PathBuf {
        self.folder.join("blobs").join(name)
    }

    pub fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    /// The commit that the model's revision stood for when it was last fetched.
    pub fn commit_of(&self, model: &ModelName) -> Option<String> {
        if model.is_commit() {
            return Some(model.revision.clone());
        }
        let commit = fs::read_to_string(self.folder.join("refs").join(&model.revision)).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| is_hex(commit, 40))
    }

    pub fn set_revision(&self, revision: &str, commit: &str) -> io::Result<()> {
        let draft = self.blob("relata-revision.incomplete");
        fs::write(with_folder(&draft)?, commit)?;
        fs::rename(draft, with_folder(&self.folder.join("refs").join(revision))?)
    }

    pub fn add(&self, commit: &str, file: &str, blob: &str) -> io::Result<()> {
        let (path, draft) = (self.snapshot(commit).join(file), self.blob("relata-link.incomplete"));
        let _ = fs::remove_file(&draft);
        // Some shared file systems have no links.
        if symlink(Path::new("../../blobs").join(blob), with_folder(&draft)?).is_err() {
            fs::rename(self.blob(blob), &draft)?;
        }
        fs::rename(draft, with_folder(&path)?)
    }

    pub fn add_absent(&self, commit: &str, file: &str) -> io::Result<()> {
        fs::write(with_folder(&absence_mark(&self.snapshot(commit), file))?, "")
    }
}

/// Where versions of relata that had a cache of their own kept the model, if it is there.
pub fn earlier_download(model: &ModelName) -> Option<PathBuf> {
    let folder =
        dirs::cache_dir()?.join("relata/encoders").join(model.repository.replace('/', "--"));
    (model.revision == "main" && is_usable(&folder)).then_some(folder)
}

/// Whether a snapshot has a configuration, a tokenizer and all its weights.
pub fn is_usable(snapshot: &Path) -> bool {
    let has = |file: &str| snapshot.join(file).is_file();
    let has_shards = || shards(snapshot).is_ok_and(|shards| shards.iter().all(|shard| has(shard)));
    has(CONFIG) && has_tokenizer(snapshot) && (has(WEIGHTS) || has_shards())
}

pub fn has_tokenizer(snapshot: &Path) -> bool {
    TOKENIZER_FILES[..3].iter().any(|file| snapshot.join(file).is_file())
}

/// Whether the hub has no file that a usable snapshot still lacks.
pub fn is_complete(snapshot: &Path) -> bool {
    TOKENIZER_FILES.iter().all(|file| is_settled(snapshot, file))
}

/// Whether there is no need to ask the hub for the file.
pub fn is_settled(snapshot: &Path, file: &str) -> bool {
    let has = |file: &str| snapshot.join(file).is_file();
    let is_superseded = TOKENIZER_FILES[1..4].contains(&file) && has(TOKENIZER_FILES[0]);
    has(file) || is_superseded || absence_mark(snapshot, file).exists()
}

/// The files that the snapshot's list of shards names.
pub fn shards(snapshot: &Path) -> Outcome<BTreeSet<String>> {
    let list: Value = serde_json::from_slice(&fs::read(snapshot.join(SHARD_LIST))?)?;
    let name = |shard: &Value| shard.as_str().filter(|name| is_plain(name)).map(String::from);
    let names = list["weight_map"].as_object().and_then(|map| map.values().map(name).collect());
    Ok(names.ok_or(format!("{SHARD_LIST} does not name its shards as plain files"))?)
}

fn absence_mark(snapshot: &Path, file: &str) -> PathBuf {
    let model = snapshot.ancestors().nth(2).unwrap_or(snapshot);
    model.join(".no_exist").join(snapshot.file_name().unwrap_or_default()).join(file)
}

fn with_folder(path: &Path) -> io::Result<&Path> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map(|()| path)
}
