//! All that an index sees of an instance.

use std::num::NonZeroU32;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::denial::is_denied;
use super::feature::{Feature, MAX_FEATURES};
use super::hashing::{hash, join};
use super::phrase::Phrase;
use super::window::Window;
use super::{paper, rich};
use crate::error::{Result, ensure};
use crate::index::limits::MAX_NAME_BYTES;
use crate::index::settings::FeatureSet;
use crate::text::{Instance, canonical_type};

/// The longest entity mention that an index takes.
pub const MAX_ENTITY_BYTES: usize = 1024;

/// What turns a statement around while hardly changing its words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::index) struct Stance {
    pub tail_first: bool,
    pub denied: bool,
    /// It tells "founded" from "was founded by".
    pub phrase: Phrase,
}

/// Hashes of the head's type and the tail's, where they are known.
pub(in crate::index) type Types = [Option<NonZeroU32>; 2];

/// What a correction is matched by. The types are apart, because either side may lack them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(in crate::index) struct Identity {
    /// A hash of the stance, and of all features but the types.
    pub wording: u64,
    pub types: Types,
}

#[derive(Clone, Debug, Default)]
pub(in crate::index) struct Description {
    /// Sorted, distinct and never empty.
    pub features: Box<[Feature]>,
    pub identity: Identity,
    /// A hash of the identity. It stands for the features and the stance, and settles every tie.
    pub fingerprint: u64,
    /// The sum of the features' saliences.
    pub mass: u32,
    pub stance: Stance,
    /// Whether both entities are written as proper names.
    pub named: bool,
    /// Whether text between the entities was skipped.
    pub truncated: bool,
}

impl Description {
    /// `instance` must have passed [`check`].
    pub fn new(instance: &Instance, set: FeatureSet) -> Self {
        let instance = instance.normalized();
        let window = Window::new(&instance);
        let (mut features, denied, types) = match set {
            FeatureSet::Rich => {
                let denied = is_denied(&window);
                (rich::features(&window, denied), denied, types(&instance))
            }
            FeatureSet::Paper => (paper::features(&window), false, Types::default()),
        };
        features.sort_unstable();
        features.dedup();
        let most = MAX_FEATURES - 1 - rich::MAX_TYPE_FEATURES;
        features.truncate(most);
        // Examples with the same features share a node, so the features must settle the phrase.
        let phrase = match set == FeatureSet::Rich && features.len() < most {
            true => Phrase::new(window.aside_and_link().1),
            false => Phrase::default(),
        };
        let bytes: Vec<_> = features.iter().map(|feature| feature.0.to_le_bytes()).collect();
        let seed = u64::from(window.tail_first) * 2 + u64::from(denied);
        let wording = xxh3_64_with_seed(bytes.as_flattened(), seed);
        let mut fingerprint = wording;
        for feature in rich::type_features(types) {
            if let Err(position) = features.binary_search(&feature) {
                features.insert(position, feature);
            }
            fingerprint = join(fingerprint, feature.0.into());
        }
        Self {
            identity: Identity { wording, types },
            fingerprint,
            mass: features.iter().map(|feature| feature.salience()).sum(),
            features: features.as_slice().into(),
            stance: Stance { tail_first: window.tail_first, denied, phrase },
            named: window.has_proper_names(),
            truncated: window.truncated,
        }
    }
}

fn types(instance: &Instance) -> Types {
    [instance.head(), instance.tail()].map(|entity| {
        let kind = canonical_type(entity.kind.as_deref()?)?;
        (hash(&kind) as u32 | 1).try_into().ok()
    })
}

/// Refuses what would make a description large. The rest of the text is bounded by the window.
pub(in crate::index) fn check(instance: &Instance) -> Result<()> {
    for (role, entity) in [("head", instance.head()), ("tail", instance.tail())] {
        let bytes = entity.span.range().len();
        ensure!(
            bytes <= MAX_ENTITY_BYTES,
            Limit,
            "{role}: the entity has {bytes} bytes; the limit is {MAX_ENTITY_BYTES}"
        );
        let bytes = entity.kind.as_ref().map_or(0, String::len);
        ensure!(
            bytes <= MAX_NAME_BYTES,
            Limit,
            "{role}: the type has {bytes} bytes; the limit is {MAX_NAME_BYTES}"
        );
    }
    Ok(())
}
