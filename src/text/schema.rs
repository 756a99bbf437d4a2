//! What an engine's examples say about which pairs are worth asking, and which way round.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::entity_types::{Class, canonical_type};
use super::instance::Instance;
use super::symmetry::{NamePair, Reversals, Symmetry};

/// The types of a head and a tail, where they are known.
pub type TypePair = [Option<String>; 2];

/// What one instance adds to a [`Schema`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Signature {
    types: TypePair,
    head_first: bool,
}

impl Signature {
    pub fn new(types: [Option<&str>; 2], head_first: bool) -> Self {
        Self { types: types.map(|kind| kind.and_then(canonical_type)), head_first }
    }

    pub fn of(instance: &Instance) -> Self {
        let entities = [instance.head(), instance.tail()];
        let head_first = entities[0].span.start <= entities[1].span.start;
        Self::new(entities.map(|entity| entity.kind.as_deref()), head_first)
    }
}

/// The entity types, order and symmetry that an engine has seen. The default rules nothing out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// Whether the head came before the tail in every example.
    pub head_first: bool,
    /// For each label, the types that it was seen between.
    pub types: BTreeMap<String, BTreeSet<TypePair>>,
    /// The relations that hold both ways, and those that never do.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub symmetry: BTreeMap<String, Symmetry>,
    /// Whether an index has a correction that lacks a type. It can hold between any types, though it
    /// adds nothing to `types`.
    #[serde(skip)]
    pub untyped_corrections: bool,
}

impl Schema {
    pub(crate) fn new<'a>(examples: impl Iterator<Item = (&'a str, Signature)>) -> Self {
        let mut schema = Self { head_first: true, ..Self::default() };
        for (label, Signature { types, head_first }) in examples {
            schema.head_first &= head_first;
            schema.types.entry(label.to_owned()).or_default().insert(types);
        }
        schema
    }

    /// Learns the symmetry of each relation of `facts` that `is_new`. Further data is often little,
    /// and lists each fact one way only, so of an old relation it can only show that it holds both ways.
    pub(crate) fn learn_symmetry<'a>(
        &mut self,
        facts: impl Iterator<Item = (&'a str, NamePair)>,
        is_new: impl Fn(&str) -> bool,
    ) {
        for (relation, reversals) in Reversals::count(facts) {
            if reversals.has_both_ways()
                && self.symmetry.get(relation) == Some(&Symmetry::Asymmetric)
            {
                self.symmetry.remove(relation);
            }
            let learnt = reversals.symmetry();
            if let Some(learnt) =
                learnt.filter(|&one| one == Symmetry::Symmetric || is_new(relation))
            {
                self.symmetry.insert(relation.to_owned(), learnt);
            }
        }
    }

    /// Where the head always comes first, a pair's order is only that of the text, and rules nothing out.
    pub(crate) fn symmetry_of(&self, relation: &str) -> Option<Symmetry> {
        let learnt = self.symmetry.get(relation).copied();
        learnt.filter(|&learnt| learnt == Symmetry::Symmetric || !self.head_first)
    }

    /// Whether `label` can hold between these types.
    pub(crate) fn allows(&self, label: &str, types: &TypePair) -> bool {
        let is_new = self.lacks(types);
        let fits = |seen: &TypePair| fits(seen, types, is_new);
        self.types.get(label).is_none_or(|seen| seen.iter().any(fits))
    }

    /// Whether entities of these `types` can be of the `known` ones.
    pub(crate) fn admits(&self, known: &TypePair, types: &TypePair) -> bool {
        fits(known, types, self.lacks(types))
    }

    fn lacks(&self, types: &TypePair) -> [bool; 2] {
        types
            .each_ref()
            .map(|kind| !self.types.values().flatten().flatten().any(|seen| seen == kind))
    }
}

fn fits(seen: &TypePair, types: &TypePair, is_new: [bool; 2]) -> bool {
    (0..2).all(|side| match (&seen[side], &types[side]) {
        // A type that training never saw may be another name for one that it did, unless both are
        // well known to differ.
        (Some(seen), Some(asked)) if is_new[side] => {
            Class::of(seen).zip(Class::of(asked)).is_none_or(|(seen, asked)| seen.overlaps(asked))
        }
        (Some(seen), Some(asked)) => seen == asked,
        _ => true,
    })
}

/// An unknown type agrees with any.
pub(crate) fn types_agree(a: &TypePair, b: &TypePair) -> bool {
    a.iter().zip(b).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}
