//! Words, pairs and runs of letters as hashes.

use xxhash_rust::xxh3::xxh3_64;

pub(super) fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Hashes an ordered pair: the two halves of a 128-bit product, folded together.
pub(super) fn join(left: u64, right: u64) -> u64 {
    let product =
        u128::from(left ^ 0x243f_6a88_85a3_08d3) * u128::from(right ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}

/// The hash of every run of four characters, or of the whole if it is shorter.
pub(super) fn quadgrams(characters: impl Iterator<Item = char>, mut emit: impl FnMut(u64)) {
    let (mut run, mut length) = (0_u128, 0);
    let digest = |run: u128| join((run >> 64) as u64, run as u64);
    for character in characters {
        run = (run << 32) | u128::from(character);
        length += 1;
        if length >= 4 {
            emit(digest(run));
        }
    }
    if (1..4).contains(&length) {
        emit(digest(run));
    }
}
