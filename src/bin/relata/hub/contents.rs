//! Whether what was downloaded is the file, and all of it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use ring::digest::{Algorithm, Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::name::is_hex;

/// The hub tags a large file with its SHA-256, and any other with git's SHA-1.
pub fn is_hash(etag: &str) -> bool {
    is_hex(etag, 64) || is_hex(etag, 40)
}

/// Gives the name of the file's blob, or what is wrong with the file. `has_marked_end` says whether
/// the reply would have shown that it was cut.
pub fn check(
    path: &Path,
    name: &str,
    hash: Option<String>,
    has_marked_end: bool,
) -> io::Result<Result<String, &'static str>> {
    let mut start = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start).to_lowercase();
    let start = start.trim_start_matches('\u{feff}').trim_start();
    let openings =
        ["<!doctype", "<html", "<head", "<body", "<?xml", "<!--", "<meta", "<script", "<h1"];
    if openings.iter().any(|opening| start.starts_with(opening)) {
        return Ok(Err("a web page came in its place; is a proxy or a login page in the way?"));
    }
    let is_whole = match name.rsplit('.').next() {
        Some("json") => {
            serde_json::from_reader::<_, IgnoredAny>(BufReader::new(File::open(path)?)).is_ok()
        }
        Some("safetensors") => stated_length(path) == Some(path.metadata()?.len()),
        _ => has_marked_end || hash.is_some(),
    };
    Ok(match hash {
        // Python may write `NaN` in JSON, so a hash has the last word.
        Some(hash) if has_hash(path, &hash)? => Ok(hash),
        Some(_) => Err("what arrived does not have the checksum that the hub gave"),
        None if is_whole => Ok(digest(&SHA256, "", path)?),
        None => Err("what arrived is cut off, damaged, or of no stated length"),
    })
}

fn has_hash(path: &Path, hash: &str) -> io::Result<bool> {
    if hash.len() == 64 {
        return Ok(digest(&SHA256, "", path)? == hash);
    }
    // Some mirrors give the SHA-1 of the bare content.
    let git_header = format!("blob {}\0", path.metadata()?.len());
    Ok(digest(&SHA1_FOR_LEGACY_USE_ONLY, &git_header, path)? == hash
        || digest(&SHA1_FOR_LEGACY_USE_ONLY, "", path)? == hash)
}

fn digest(algorithm: &'static Algorithm, prefix: &str, path: &Path) -> io::Result<String> {
    let (mut context, mut buffer) = (Context::new(algorithm), vec![0; 1 << 16]);
    let mut bytes = prefix.as_bytes().chain(File::open(path)?);
    while let length @ 1.. = bytes.read(&mut buffer)? {
        context.update(&buffer[..length]);
    }
    Ok(context.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// How long a safetensors file is, by its own header.
fn stated_length(path: &Path) -> Option<u64> {
    let (mut file, mut size) = (BufReader::new(File::open(path).ok()?), [0; 8]);
    file.read_exact(&mut size).ok()?;
    let size = u64::from_le_bytes(size);
    let header: Map<String, Value> = serde_json::from_reader(file.take(size.min(16 << 20))).ok()?;
    let data = header.values().filter_map(|tensor| tensor["data_offsets"][1].as_u64()).max()?;
    size.checked_add(data)?.checked_add(8)
}
