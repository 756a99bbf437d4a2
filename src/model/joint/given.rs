//! The mentions that a caller gives, as one window reads them.

use std::collections::BTreeMap;

use crate::heads::joint::{Mention, nearby_pairs};

/// The most mentions that are read in one window, and the most entities on the same words.
const MAX_MENTIONS: usize = 1024;
const MAX_BEARERS: usize = 32;

/// A fact about two mentions is one about each pair of their entities, so those are bounded too.
/// Mentions that each have one entity never make so many.
const MAX_ENTITY_PAIRS: usize = 150_000;

/// For each mention of a window, the text's mentions that it stands for.
pub(super) type Bearers = Vec<Vec<usize>>;

pub(super) struct Given {
    /// Those on the same words, of one type, are read once.
    pub mentions: Vec<Mention>,
    pub bearers: Bearers,
    /// Whether some were left out.
    pub is_crowded: bool,
}

impl Given {
    /// Each of `mentions` comes with its position among the text's.
    pub fn new(mentions: impl Iterator<Item = (usize, Mention)>) -> Self {
        let (mut distinct, mut count) = (BTreeMap::<_, Vec<usize>>::new(), 0);
        for (at, Mention { words, kind }) in mentions {
            let key = (words.start, words.end, kind);
            if distinct.len() < MAX_MENTIONS || distinct.contains_key(&key) {
                distinct.entry(key).or_default().push(at);
            }
            count += 1;
        }
        let mention =
            |((start, end, kind), bearers)| (Mention { words: start..end, kind }, bearers);
        let (mentions, mut bearers): (_, Bearers) = distinct.into_iter().map(mention).unzip();
        let most = most_bearers(&bearers);
        bearers.iter_mut().for_each(|own| own.truncate(most));
        Self { is_crowded: bearers.iter().map(Vec::len).sum::<usize>() < count, mentions, bearers }
    }
}

/// How many entities each mention can keep.
fn most_bearers(bearers: &Bearers) -> usize {
    let pairs = nearby_pairs(bearers.len());
    let fits = |&most: &usize| {
        let entities = |mention: usize| bearers[mention].len().min(most);
        let each = pairs.iter().map(|&[head, tail]| entities(head) * entities(tail));
        each.sum::<usize>() <= MAX_ENTITY_PAIRS
    };
    (1..=MAX_BEARERS).rfind(fits).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many mentions are read, the entities that each keeps, and whether any was left out.
    fn read(mentions: usize, entities: usize) -> (usize, usize, bool) {
        let mention = |at| (at, Mention { words: at / entities..at / entities + 1, kind: None });
        let given = Given::new((0..mentions * entities).map(mention));
        assert!(given.bearers.iter().all(|own| own.len() == given.bearers[0].len()));
        (given.mentions.len(), given.bearers[0].len(), given.is_crowded)
    }

    #[test]
    fn a_crowd_loses_namesakes_before_it_loses_mentions() {
        assert_eq!([read(1024, 1), read(1025, 1)], [(1024, 1, false), (1024, 1, true)]);
        assert_eq!([read(12, 32), read(12, 33)], [(12, 32, false), (12, 32, true)]);
        assert_eq!([read(40, 32), read(1024, 32)], [(40, 9, true), (1024, 1, true)]);
    }
}
