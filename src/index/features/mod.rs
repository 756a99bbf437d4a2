//! An instance as a set of hashed features.

mod paper;
mod rich;
mod window;
mod words;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use self::window::Window;
use super::FeatureSet;
use super::example::MAX_NAME_BYTES;
use crate::error::{Result, ensure};
use crate::text::Instance;

/// The longest entity mention that an index takes.
pub const MAX_ENTITY_BYTES: usize = 1024;

/// The window and the limit on entities keep a description well below this. It is enforced all the
/// same, because sums and positions are packed into integers that have room for no more.
pub(super) const MAX_FEATURES: usize = 1 << 13;

/// 29 bits of hash above 3 bits of [`Class`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Feature(pub u32);

/// What a feature counts for before any label is seen. The two low bits are the logarithm of its
/// salience. The third is set for wording, and clear for form, which unrelated sentences share too.
#[derive(Clone, Copy)]
enum Class {
    FaintForm = 0b001,
    Form = 0b010,
    StrongForm = 0b011,
    Letters = 0b100,
    Context = 0b101,
    Word = 0b110,
}

impl Feature {
    /// The salience of an ordinary word.
    pub const WORD: u32 = 4;

    /// `family` keeps equal values apart, such as one word in two places.
    fn new(class: Class, family: u64, value: u64) -> Self {
        Self((join(family, value) >> 32) as u32 & !0b111 | class as u32)
    }

    /// 1, 2, 4 or 8.
    pub fn salience(self) -> u32 {
        1 << (self.0 & 0b11)
    }

    pub fn is_wording(self) -> bool {
        self.0 & 0b100 != 0
    }
}

/// The two things that turn a statement around while hardly changing its words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stance {
    pub tail_first: bool,
    pub negated: bool,
}

/// All that an index sees of an instance.
#[derive(Clone, Debug, Default)]
pub(super) struct Description {
    /// Sorted, distinct and never empty.
    pub features: Box<[Feature]>,
    /// A hash of the features and the stance. It stands for them, and settles every tie.
    pub fingerprint: u64,
    /// The sum of the features' saliences.
    pub mass: u32,
    pub stance: Stance,
    /// Whether text between the entities was skipped.
    pub truncated: bool,
}

impl Description {
    /// `instance` must have passed [`check`].
    pub fn new(instance: &Instance, set: FeatureSet) -> Self {
        let instance = instance.normalized();
        let window = Window::new(&instance);
        let (mut features, negated) = match set {
            FeatureSet::Rich => (rich::features(&window), window.is_negated()),
            FeatureSet::Paper => (paper::features(&window), false),
        };
        features.sort_unstable();
        features.dedup();
        features.truncate(MAX_FEATURES - 1);
        let stance = Stance { tail_first: window.tail_first, negated };
        let bytes: Vec<_> = features.iter().map(|feature| feature.0.to_le_bytes()).collect();
        let seed = u64::from(stance.tail_first) * 2 + u64::from(negated);
        Self {
            fingerprint: xxh3_64_with_seed(bytes.as_flattened(), seed),
            mass: features.iter().map(|feature| feature.salience()).sum(),
            features: features.as_slice().into(),
            stance,
            truncated: window.truncated,
        }
    }
}

/// Refuses what would make a description large. The rest of the text is bounded by the window.
pub(super) fn check(instance: &Instance) -> Result<()> {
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

fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Hashes an ordered pair: the two halves of a 128-bit product, folded together.
fn join(left: u64, right: u64) -> u64 {
    let product =
        u128::from(left ^ 0x243f_6a88_85a3_08d3) * u128::from(right ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}

/// The hash of every run of four characters, or of the whole if it is shorter.
fn quadgrams(characters: impl Iterator<Item = char>, mut emit: impl FnMut(u64)) {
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
