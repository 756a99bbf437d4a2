//! Making sure that no row of a file is damaged or lost, without reading the examples into memory.
//!
//! The caller holds a transaction, so that nothing is committed meanwhile.

use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::descriptors::Descriptor;
use super::rows;
use super::schema::State;
use crate::error::{Error, ErrorKind, Result, ensure};

const PIECE_BYTES: u64 = 128 << 10;

pub(super) fn check_rows(snapshot: &Connection, state: &State) -> Result<()> {
    let digest = state.empty_digest.wrapping_add(rows::checksum_after(snapshot, 0)?);
    ensure!(digest == state.digest, Damaged, "the index has lost examples");
    Ok(())
}

/// A file with the same hash as one that passed [`check_rows`] need not be checked again. Hashing it
/// is several times quicker.
pub(super) fn hash_of_file(path: &Path) -> Result<u64> {
    let hash = || {
        let descriptor = Descriptor::open(path)?;
        let (length, mut bytes) =
            (descriptor.file().metadata()?.len(), vec![0; PIECE_BYTES as usize]);
        (0..length).step_by(bytes.len()).try_fold(length, |hash, start| {
            let piece = &mut bytes[..PIECE_BYTES.min(length - start) as usize];
            descriptor.file().read_exact_at(piece, start)?;
            Ok(xxh3_64_with_seed(piece, hash))
        })
    };
    hash().map_err(|cause: io::Error| Error::caused_by(ErrorKind::Io, cause))
}
