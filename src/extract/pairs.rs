//! Which pairs of a sentence's entities to ask about.

use std::collections::HashMap;
use std::sync::Arc;

use super::sentence::{Mention, Sentence};
use crate::error::{Result, error};
use crate::text::{Entity, Instance, Notice};

/// The most ordered pairs asked of one sentence: all those of 32 entities. The nearest are kept.
pub const MAX_PAIRS: usize = 1000;

/// Pairs of mentions looked at in one sentence, those that are ruled out included.
const MAX_LOOKS: usize = 100 * MAX_PAIRS;

/// The most pairs of mentions by which extraction asks about two entities in one sentence.
pub(super) const MENTION_PAIRS: usize = 4;

/// An ordered pair of mentions in a sentence.
#[derive(Clone)]
pub(super) struct Candidate {
    pub sentence: Arc<Sentence>,
    /// Positions among its mentions.
    pub head: usize,
    pub tail: usize,
    /// Whether other pairs of the sentence were left out.
    pub limited: bool,
}

impl Candidate {
    pub fn head(&self) -> &Mention {
        &self.sentence.mentions[self.head]
    }

    pub fn tail(&self) -> &Mention {
        &self.sentence.mentions[self.tail]
    }

    pub fn ids(&self) -> [Arc<str>; 2] {
        [self.head().id.clone(), self.tail().id.clone()]
    }

    #[must_use]
    pub fn reversed(self) -> Self {
        Self { head: self.tail, tail: self.head, ..self }
    }

    pub fn instance(&self) -> Result<Instance> {
        let entity = |mention: &Mention| Entity {
            span: mention.span,
            kind: mention.kind.as_deref().map(String::from),
        };
        Instance::new(&*self.sentence.text, entity(self.head()), entity(self.tail()))
    }
}

/// Each `wanted` ordered pair of distinct entities, by its nearest two mentions. Where names recur,
/// as in "Acme thanked Ana, who founded Acme", further pairs follow, up to `mention_pairs` in all
/// for two entities. With a notice if there were too many entities.
pub(super) fn candidates(
    sentence: &Arc<Sentence>,
    mention_pairs: usize,
    mut wanted: impl FnMut(&Mention, &Mention) -> bool,
) -> (Vec<Candidate>, Option<Notice>) {
    let (mentions, count) = (&sentence.mentions, sentence.mentions.len());
    let nearest_first = (1..count)
        .flat_map(|gap| (gap..count).flat_map(move |at| [(at - gap, at), (at, at - gap)]));
    let (mut pairs, mut further, mut asked) = (Vec::new(), Vec::new(), HashMap::new());
    for pair in nearest_first.take(MAX_LOOKS) {
        let (head, tail) = (&mentions[pair.0], &mentions[pair.1]);
        if head.id == tail.id || head.span == tail.span || !wanted(head, tail) {
            continue;
        }
        match *asked.entry((&head.id, &tail.id)).and_modify(|times| *times += 1).or_insert(1) {
            1 => pairs.push(pair),
            times => further.extend((times <= mention_pairs).then_some(pair)),
        }
        if pairs.len() > MAX_PAIRS {
            break;
        }
    }

    let limited = pairs.len() > MAX_PAIRS || count * (count - 1) > MAX_LOOKS;
    pairs.extend(further);
    pairs.truncate(MAX_PAIRS);
    let notice = limited.then(|| {
        sentence.notice(error!(
            Limit,
            "a sentence has {count} mentions of entities; only its nearest {} pairs were taken",
            pairs.len()
        ))
    });
    let candidate =
        |(head, tail)| Candidate { sentence: Arc::clone(sentence), head, tail, limited };
    (pairs.into_iter().map(candidate).collect(), notice)
}
