//! A whole text with what is known to be true in it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::document::EntityMention;
use super::mention::check_mention;
use super::span::Span;
use crate::error::{Result, ensure};

/// A text with its entities and relations: what a joint model learns from, and what extraction is
/// judged by.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AnnotatedText {
    /// What an error calls it, such as its file and line.
    pub name: String,
    /// The file or corpus that it is from. A type or a relation that a corpus never uses is taken
    /// to be one that it does not annotate.
    pub corpus: Arc<str>,
    /// The text.
    pub text: String,
    /// Whether it is one sentence, so that it must not be split.
    pub is_sentence: bool,
    /// Whether its file gave it as words, which are joined here by spaces. A mention is then known
    /// only to the word: the file cannot tell `Boise` from the word `Boise.`
    pub is_tokenised: bool,
    /// Mentions with the same id are one entity. One with no id is an entity of its own.
    pub mentions: Vec<EntityMention>,
    /// The labels of a head and a tail, as positions in `mentions`. They hold between the two
    /// entities. An empty set, or a negative label, says that nothing does.
    pub relations: BTreeMap<[usize; 2], BTreeSet<String>>,
    /// The relations that are not known for certain, by pair and label. One that is more likely than
    /// not is in `relations` too.
    pub uncertain: BTreeMap<([usize; 2], String), Belief>,
    /// Whether `mentions` has every mention in the text.
    pub lists_all_entities: bool,
    /// Whether a pair of entities that `relations` does not have is unrelated.
    pub lists_all_relations: bool,
}

/// What is known of a relation that may or may not hold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Belief {
    /// A joint model is taught to give it this score.
    Probability(f32),
    /// It is left out of training.
    Unknown,
}

impl Belief {
    pub(crate) fn is_likely(self) -> bool {
        matches!(self, Self::Probability(probability) if probability >= 0.5)
    }

    pub(crate) fn check(self) -> Result<()> {
        if let Self::Probability(probability) = self {
            let is_share = (0.0..=1.0).contains(&probability);
            ensure!(is_share, InvalidInput, "the probability {probability} is not from 0 to 1");
        }
        Ok(())
    }
}

impl AnnotatedText {
    pub(crate) fn believe(&mut self, pair: [usize; 2], label: &str, belief: Belief) {
        if belief.is_likely() {
            self.relations.entry(pair).or_default().insert(label.into());
        }
        self.uncertain.insert((pair, label.into()), belief);
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (number, EntityMention { span, .. }) in self.mentions.iter().enumerate() {
            (span.check(&self.text).and_then(|()| check_mention(span.range().len())))
                .map_err(|error| error.within(format_args!("entity {number}")))?;
        }
        let is_known = |&mention: &usize| mention < self.mentions.len();
        let pairs = self.relations.keys().chain(self.uncertain.keys().map(|(pair, _)| pair));
        let all_known = pairs.flatten().all(is_known);
        ensure!(all_known, InvalidInput, "a relation names a mention that the text does not have");
        self.uncertain.values().try_for_each(|belief| belief.check())
    }

    /// `span` as this text's file would have marked it.
    pub(crate) fn as_marked(&self, span: Span) -> Span {
        if !self.is_tokenised {
            return span;
        }
        let start = self.text[..span.start].rfind(' ').map_or(0, |space| space + 1);
        let end = self.text[span.end..].find(' ').map_or(self.text.len(), |space| span.end + space);
        Span { start, end }
    }

    /// Each mention's entity, as the position of that entity's first mention.
    pub(crate) fn entities(&self) -> Vec<usize> {
        let mut firsts = HashMap::new();
        let entity = |(at, mention): (usize, &EntityMention)| match &mention.id {
            Some(id) => *firsts.entry(Arc::clone(id)).or_insert(at),
            None => at,
        };
        self.mentions.iter().enumerate().map(entity).collect()
    }

    /// The mentions in text order, with ids that tell the [`entities`](Self::entities) apart.
    pub(crate) fn mentions_with_ids(&self) -> Vec<EntityMention> {
        let with_id = |(mention, entity): (&EntityMention, usize)| EntityMention {
            id: Some(entity.to_string().into()),
            ..mention.clone()
        };
        let mut mentions = Vec::from_iter(self.mentions.iter().zip(self.entities()).map(with_id));
        mentions.sort();
        mentions
    }

    /// The labels of each annotated pair of distinct [`entities`](Self::entities).
    pub(crate) fn facts(&self) -> BTreeMap<[usize; 2], BTreeSet<&str>> {
        let (entities, mut facts) = (self.entities(), BTreeMap::<_, BTreeSet<_>>::new());
        for (pair, labels) in &self.relations {
            let [head, tail] = pair.map(|mention| entities[mention]);
            if head != tail {
                facts.entry([head, tail]).or_default().extend(labels.iter().map(String::as_str));
            }
        }
        facts
    }
}
