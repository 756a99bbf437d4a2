//! The default features. Families and classes were chosen on validation data.

use std::num::NonZeroU32;

use super::feature::Class::{self, Context, FaintForm, Form, Letters, StrongForm, Word as Wording};
use super::feature::{Feature, Part};
use super::hashing::{hash, join, quadgrams};
use super::window::Window;
use super::words::{Shape, Word, lower_case};

/// The most that [`type_features`] gives.
pub(super) const MAX_TYPE_FEATURES: usize = 3;

/// Words between the entities that are further than this from both are mere context.
const REACH: usize = 12;

/// Words this close to an entity are also tied to it.
const NEAR: usize = 3;

/// Where one band of distances ends, in words.
const DISTANCES: [usize; 9] = [0, 1, 2, 3, 4, 6, 9, 14, 22];

/// Counts beyond this are all alike.
const MANY: usize = 4;

#[derive(Clone, Copy)]
enum Family {
    Between,
    BetweenPair,
    NearEntity,
    Opening,
    Closing,
    Skeleton,
    Distance,
    Names,
    Punctuation,
    Previous,
    Next,
    Before,
    After,
    Elsewhere,
    EntityWord,
    EntityLastWord,
    EntityEnding,
    EntityLetters,
    EntityShape,
    EntityRepeated,
    EntityType,
    TypePair,
    SharedWords,
    Overlap,
}

impl Family {
    fn part(self) -> Part {
        use Family::*;
        match self {
            Between | BetweenPair | NearEntity | Opening | Closing | Skeleton => Part::Link,
            Previous | Next | Before | After | Elsewhere => Part::Context,
            EntityWord | EntityLastWord | EntityLetters => Part::Name,
            _ => Part::Form,
        }
    }

    /// A feature in one of two variants: for the head or the tail, or for either order.
    fn feature(self, class: Class, side: bool, value: u64) -> Feature {
        Feature::new(class, self as u64 * 2 + u64::from(side), value).in_part(self.part())
    }
}

struct Features(Vec<Feature>);

impl Features {
    fn add(&mut self, class: Class, family: Family, value: u64) {
        self.add_sided(class, family, false, value);
    }

    fn add_sided(&mut self, class: Class, family: Family, side: bool, value: u64) {
        self.0.push(family.feature(class, side, value));
    }

    fn add_context(&mut self, family: Family, word: &Word) {
        let class = if word.shape == Shape::Punctuation { FaintForm } else { Context };
        self.add(class, family, word.stem);
    }

    /// Adds a word that may name the relation: a content word goes into the part `cue`.
    fn add_cue(&mut self, class: Class, family: Family, word: &Word, cue: Part) {
        let class = match (word.shape, cue) {
            (Shape::Punctuation, Part::OuterCue) => FaintForm,
            _ => class,
        };
        let feature = family.feature(class, false, word.stem);
        self.0.push(if word.role.is_content() { feature.in_part(cue) } else { feature });
    }

    /// Makes the features so far differ from those of the same words in a plain statement. So
    /// "never founded" is no evidence about "founded", in either direction.
    fn deny(&mut self) {
        self.0.iter_mut().for_each(|feature| feature.0 ^= 0x9e37_79a0);
    }
}

pub(super) fn features(window: &Window, denied: bool) -> Vec<Feature> {
    let mut features = Features(Vec::with_capacity(128));
    let [first, second] = window.entities().map(|range| &window.words()[range]);
    let (head, tail) = if window.tail_first { (second, first) } else { (first, second) };
    let (aside, link) = window.aside_and_link();
    wording_between(&mut features, link, window.tail_first);
    if denied {
        features.deny();
    }
    form_between(&mut features, link, window.tail_first);
    aside.iter().for_each(|word| features.add_context(Family::Elsewhere, word));
    surroundings(&mut features, window);
    entity(&mut features, head, false, window.between());
    entity(&mut features, tail, true, window.between());
    pair(&mut features, head, tail, window);
    features.0
}

fn wording_between(features: &mut Features, words: &[Word], tail_first: bool) {
    for (from_start, word) in words.iter().enumerate() {
        let from_end = words.len() - 1 - from_start;
        if from_start.min(from_end) >= REACH {
            features.add_context(Family::Elsewhere, word);
            continue;
        }
        features.add_cue(Wording, Family::Between, word, Part::Cue);
        if let Some(next) = words.get(from_start + 1) {
            features.add(Context, Family::BetweenPair, join(word.stem, next.stem));
        }
        for (distance, is_tail) in [(from_start, tail_first), (from_end, !tail_first)] {
            if distance < NEAR {
                features.add_sided(Wording, Family::NearEntity, is_tail, word.stem);
            }
        }
    }
    if let (Some(opening), Some(closing)) = (words.first(), words.last()) {
        features.add_sided(Wording, Family::Opening, tail_first, opening.exact);
        features.add_sided(Wording, Family::Closing, tail_first, closing.exact);
    }
}

fn form_between(features: &mut Features, words: &[Word], tail_first: bool) {
    // That nothing stands between the entities is all the wording that such a pair has.
    let class = if words.is_empty() { Wording } else { Form };
    features.add_sided(class, Family::Skeleton, tail_first, hash_runs(words.iter().map(bone)));
    let distance = DISTANCES.partition_point(|&end| end < words.len());
    features.add_sided(Form, Family::Distance, tail_first, distance as u64);
    let count = |shapes: &[Shape]| {
        words.iter().filter(|word| shapes.contains(&word.shape)).take(MANY).count() as u64
    };
    // Other names in between are often the ones that the relation is about.
    features.add(Form, Family::Names, count(&[Shape::Code, Shape::Capitalised]));
    features.add(Form, Family::Punctuation, count(&[Shape::Punctuation]));
}

/// A word's part in the skeleton, which stands in for parts of speech: short words are mostly
/// function words and stay, and the rest keep only their shape or verb ending.
fn bone(word: &Word) -> u64 {
    match word.shape {
        Shape::Punctuation | Shape::Unspaced => word.exact,
        Shape::Lower if word.text.len() <= 4 => word.exact,
        Shape::Lower if word.text.ends_with("ed") => hash("-ed"),
        Shape::Lower if word.text.ends_with("ing") => hash("-ing"),
        shape => shape as u64,
    }
}

fn surroundings(features: &mut Features, window: &Window) {
    let (before, after) = (window.before(), window.after());
    for (family, word) in [(Family::Previous, before.last()), (Family::Next, after.first())] {
        let (class, value) = match word {
            Some(word) if word.shape != Shape::Punctuation => (Wording, word.exact),
            _ => (Form, word.map_or(0, |word| word.exact)),
        };
        features.add_sided(class, family, window.tail_first, value);
    }
    for word in before.iter().rev().take(NEAR) {
        features.add_cue(Context, Family::Before, word, Part::OuterCue);
    }
    for word in after.iter().take(NEAR) {
        features.add_cue(Context, Family::After, word, Part::OuterCue);
    }
    for word in before.iter().chain(after) {
        features.add_context(Family::Elsewhere, word);
    }
}

fn entity(features: &mut Features, words: &[Word], is_tail: bool, between: &[Word]) {
    let shapes = hash_runs(words.iter().map(|word| word.shape as u64));
    features.add_sided(
        StrongForm,
        Family::EntityShape,
        is_tail,
        join(shapes, words.len().min(3) as u64),
    );
    for word in words {
        features.add_sided(Wording, Family::EntityWord, is_tail, word.stem);
        if word.text.chars().nth(1).is_some() {
            let padded = [' '].into_iter().chain(lower_case(word.text)).chain([' ']);
            quadgrams(padded, |gram| {
                features.add_sided(Letters, Family::EntityLetters, is_tail, gram)
            });
        }
    }
    // A mention can be all white space.
    let Some(last) = words.last() else { return };
    features.add_sided(Wording, Family::EntityLastWord, is_tail, last.stem);
    let ending = lower_case(last.text).rev().take(3).map(u64::from).fold(0, join);
    features.add_sided(Form, Family::EntityEnding, is_tail, ending);
    let repeats = |run: &[Word]| run.iter().zip(words).all(|(one, other)| one.exact == other.exact);
    if between.windows(words.len()).any(repeats) {
        features.add_sided(StrongForm, Family::EntityRepeated, is_tail, 0);
    }
}

fn pair(features: &mut Features, head: &[Word], tail: &[Word], window: &Window) {
    let shared =
        head.iter().filter(|word| tail.iter().any(|other| other.exact == word.exact)).count();
    if shared > 0 {
        let extent = u64::from(shared == head.len()) * 2 + u64::from(shared == tail.len());
        features.add(StrongForm, Family::SharedWords, extent);
    }
    if window.overlapping {
        features.add(Form, Family::Overlap, 0);
    }
}

/// The features of the head's type and the tail's, given as hashes.
pub(super) fn type_features(types: [Option<NonZeroU32>; 2]) -> impl Iterator<Item = Feature> {
    let [head, tail] = types.map(|kind| kind.map(|kind| u64::from(kind.get())));
    let features: [_; MAX_TYPE_FEATURES] = [
        head.map(|head| Family::EntityType.feature(StrongForm, false, head)),
        tail.map(|tail| Family::EntityType.feature(StrongForm, true, tail)),
        head.zip(tail)
            .map(|(head, tail)| Family::TypePair.feature(StrongForm, false, join(head, tail))),
    ];
    features.into_iter().flatten()
}

/// Hashes a sequence, taking a run of equal values as one.
fn hash_runs(values: impl Iterator<Item = u64>) -> u64 {
    let mut previous = None;
    values.filter(|&value| previous.replace(value) != Some(value)).fold(0, join)
}
