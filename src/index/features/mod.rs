//! An instance as a set of hashed features.

mod denial;
mod description;
mod feature;
mod hashing;
mod lexicon;
mod negation;
mod outline;
mod paper;
mod phrase;
mod rich;
mod window;
mod words;

pub use self::description::MAX_ENTITY_BYTES;
pub(super) use self::description::{Description, Identity, Stance, Types, check};
pub(super) use self::feature::{Feature, MAX_FEATURES, PARTS, Part};
pub(crate) use self::outline::{Outline, OutlineFeature};
pub(super) use self::phrase::Phrase;
