//! Matching what was found in a text with what is annotated in it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::text::{AnnotatedText, EntityMention, Labels, Span};

/// An entity that was found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Matched {
    /// The annotated entity whose first mention has this position.
    Gold(usize),
    /// None of them. It has this id.
    Spurious(Arc<str>),
}

/// One text's annotations, beside the mentions that were found in it.
pub(crate) struct Gold<'a> {
    text: &'a AnnotatedText,
    facts: BTreeMap<[Matched; 2], Vec<&'a str>>,
    by_span: HashMap<Span, usize>,
    /// For each found entity, how many of its mentions each annotated entity has.
    votes: HashMap<Arc<str>, BTreeMap<usize, usize>>,
}

impl<'a> Gold<'a> {
    /// Relations are spelled as in `labels`. Each of `found` has an id.
    pub fn new(text: &'a AnnotatedText, labels: &'a Labels, found: &[EntityMention]) -> Self {
        let spans = text.mentions.iter().map(|mention| mention.span);
        let by_span: HashMap<_, _> = spans.zip(text.entities()).rev().collect();
        let mut votes = HashMap::<_, BTreeMap<_, _>>::new();
        for EntityMention { span, id, .. } in found {
            if let Some(&entity) = by_span.get(&text.as_marked(*span)) {
                *votes
                    .entry(id.clone().unwrap_or_default())
                    .or_default()
                    .entry(entity)
                    .or_insert(0) += 1;
            }
        }
        let facts = (text.facts().into_iter()).map(|(pair, names)| {
            (pair.map(Matched::Gold), labels.relations_among(names.into_iter()))
        });
        Self { text, facts: facts.collect(), by_span, votes }
    }

    /// A found entity is the annotated one that most of its mentions are, by their exact spans. In a
    /// tie, `mention` itself decides.
    pub fn entity_of(&self, mention: &EntityMention) -> Matched {
        let (id, own) = (
            mention.id.clone().unwrap_or_default(),
            self.by_span.get(&self.text.as_marked(mention.span)),
        );
        let votes = self.votes.get(&id).into_iter().flatten();
        let chosen = votes.max_by_key(|&(entity, count)| (count, Some(entity) == own));
        chosen.map_or(Matched::Spurious(id), |(&entity, _)| Matched::Gold(entity))
    }

    /// Whether the text says which relations hold for `pair`.
    pub fn judges(&self, pair: &[Matched; 2]) -> bool {
        self.text.lists_all_relations || self.facts.contains_key(pair)
    }

    pub fn relations(&self, pair: &[Matched; 2]) -> &[&'a str] {
        self.facts.get(pair).map_or(&[], Vec::as_slice)
    }

    /// Each annotated pair, with its relations.
    pub fn facts(&self) -> impl Iterator<Item = ([Matched; 2], &[&'a str])> {
        self.facts.iter().map(|(pair, relations)| (pair.clone(), relations.as_slice()))
    }
}
