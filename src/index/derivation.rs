//! A hash of the code that derives memory from examples, taken as the library is compiled.
//!
//! A cache is only read by a build with the same hash. So a change to a feature or to the layout of
//! memory cannot meet an old cache, and nobody has to remember to raise a version number.

macro_rules! hashes {
    ($($path:literal,)*) => {
        [$(hash(include_bytes!($path)),)*]
    };
}

const SOURCES: &[u64] = &hashes![
    "../../Cargo.toml",
    "../text/entity_types.rs",
    "../text/instance.rs",
    "../text/schema.rs",
    "../text/script.rs",
    "../text/symmetry.rs",
    "arrays.rs",
    "features/denial.rs",
    "features/description.rs",
    "features/feature.rs",
    "features/hashing.rs",
    "features/lexicon.rs",
    "features/negation.rs",
    "features/paper.rs",
    "features/phrase.rs",
    "features/rich.rs",
    "features/window.rs",
    "features/words.rs",
    "memory/catalogue.rs",
    "memory/contents.rs",
    "memory/corrections.rs",
    "memory/groups.rs",
    "memory/inverted.rs",
    "memory/nodes.rs",
    "memory/placements.rs",
    "memory/profile.rs",
    "memory/segment.rs",
    "memory/signatures.rs",
    "memory/table.rs",
];

pub(super) const DERIVATION: u64 = {
    // What counts as a letter depends on the version of Unicode, and an array's bytes on their order.
    let (own, normalizer) = (char::UNICODE_VERSION, unicode_normalization::UNICODE_VERSION);
    let mut all = hash(&[own.0, own.1, normalizer.0, normalizer.1, 1_u16.to_ne_bytes()[0]]);
    let mut at = 0;
    while at < SOURCES.len() {
        all = all.wrapping_mul(FNV_PRIME) ^ SOURCES[at];
        at += 1;
    }
    all
};

const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// FNV-1a.
const fn hash(mut bytes: &[u8]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    while let [byte, rest @ ..] = bytes {
        (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(FNV_PRIME), rest);
    }
    hash
}
