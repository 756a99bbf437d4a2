//! Extraction against annotated texts: its mentions, and its facts.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::counts::{Decisions, Tally};
use super::gold::{Gold, Matched};
use crate::text::{
    AnnotatedText, EntityMention, Fact, FactEntity, Instance, Labels, Location, Span,
    canonical_type,
};

/// How many mistakes of each kind are kept to be shown.
const SHOWN: usize = 25;

/// The bytes of context that a mistake keeps on each side.
const CONTEXT_BYTES: usize = 600;

/// How well an engine extracts. Figures are percentages.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FactReport {
    /// How many texts were judged.
    pub texts: usize,
    /// Mentions found in raw text, by type. `None` if there was no way to find entities.
    pub mentions: Option<Decisions>,
    /// Facts found in raw text. `None` likewise.
    pub facts: Option<Decisions>,
    /// Facts found when the annotated entities are given.
    pub facts_with_given_entities: Decisions,
    /// Some of the errors from raw text, or else with the given entities.
    #[serde(skip)]
    pub(crate) mistakes: Mistakes,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Mistakes {
    /// The surest first.
    pub false_facts: Vec<Mistake>,
    pub missed_facts: Vec<Mistake>,
    pub false_mentions: Vec<Mistake>,
    pub missed_mentions: Vec<Mistake>,
}

#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    /// Where its text is from.
    pub origin: String,
    /// A relation, or an entity type.
    pub label: String,
    pub score: Option<f32>,
    /// For a mention, the head and the tail are the same.
    pub excerpt: Instance,
}

/// One way of extracting, judged a text at a time.
#[derive(Default)]
pub(crate) struct FactTally {
    mentions: Tally,
    facts: Tally,
    pub mistakes: Mistakes,
}

impl FactTally {
    /// Each of `mentions` has an id. What `text` does not annotate is neither right nor wrong.
    pub fn add(
        &mut self,
        text: &AnnotatedText,
        labels: &Labels,
        mentions: &[EntityMention],
        facts: &[Fact],
    ) {
        self.add_mentions(text, mentions);
        let gold = Gold::new(text, labels, mentions);
        let entity = |entity: &FactEntity, place: &Location| {
            gold.entity_of(&EntityMention {
                span: place.bytes,
                id: Some(entity.id.clone()),
                kind: None,
            })
        };
        let mut found: BTreeMap<_, BTreeSet<&str>> =
            gold.facts().map(|(pair, _)| (pair, BTreeSet::new())).collect();
        for fact in facts {
            let (support, relation) = (&fact.support[0], fact.relation.as_str());
            let pair = [entity(&fact.head, &support.head), entity(&fact.tail, &support.tail)];
            let is_false = !gold.relations(&pair).contains(&relation);
            if gold.judges(&pair) && found.entry(pair).or_default().insert(relation) && is_false {
                let spans = [support.head.bytes, support.tail.bytes];
                keep(&mut self.mistakes.false_facts, text, relation, Some(fact.score), spans);
            }
        }
        let entities = text.entities();
        for (pair, relations) in found {
            let truth = gold.relations(&pair);
            self.facts.add(relations.iter().copied(), truth);
            let missed = truth.iter().filter(|name| !relations.contains(*name));
            for relation in missed.take(SHOWN - self.mistakes.missed_facts.len()) {
                let spans = nearest_mentions(text, &entities, &pair);
                keep(&mut self.mistakes.missed_facts, text, relation, None, spans);
            }
        }
    }

    /// A mention is right if its span is, and its type where both have one.
    fn add_mentions(&mut self, text: &AnnotatedText, found: &[EntityMention]) {
        let by_span = |mentions: &[EntityMention]| -> BTreeMap<Span, Option<String>> {
            let typed = |one: &EntityMention| {
                (text.as_marked(one.span), one.kind.as_deref().and_then(canonical_type))
            };
            mentions.iter().map(typed).collect()
        };
        let (gold, found) = (by_span(&text.mentions), by_span(found));
        for &span in BTreeSet::from_iter(gold.keys().chain(found.keys())) {
            let (truth, answer) = (gold.get(&span), found.get(&span));
            if truth.is_none() && !text.lists_all_entities {
                continue;
            }
            let [truth, answer] = [(truth, answer), (answer, truth)].map(|(own, other)| {
                Some(own?.as_deref().or(other.and_then(Option::as_deref)).unwrap_or("untyped"))
            });
            self.mentions.add(answer.into_iter(), truth.as_slice());
            let Mistakes { false_mentions, missed_mentions, .. } = &mut self.mistakes;
            for (kept, kind) in [(false_mentions, answer), (missed_mentions, truth)] {
                if let Some(kind) = kind.filter(|_| truth != answer) {
                    keep(kept, text, kind, None, [span; 2]);
                }
            }
        }
    }

    pub fn mentions(&self) -> Decisions {
        self.mentions.decisions()
    }

    pub fn facts(&self) -> Decisions {
        self.facts.decisions()
    }
}

fn nearest_mentions(text: &AnnotatedText, entities: &[usize], pair: &[Matched; 2]) -> [Span; 2] {
    let [heads, tails] = pair.each_ref().map(|entity| {
        let own = text
            .mentions
            .iter()
            .zip(entities)
            .filter(move |(_, own)| Matched::Gold(**own) == *entity);
        own.map(|(mention, _)| mention.span).take(64).collect::<Vec<_>>()
    });
    let pairs = heads.iter().flat_map(|&head| tails.iter().map(move |&tail| [head, tail]));
    pairs
        .min_by_key(|[head, tail]| head.start.abs_diff(tail.start))
        .expect("an entity has a mention")
}

/// Keeps the mistakes with the highest scores, and of equal ones the first.
fn keep(
    kept: &mut Vec<Mistake>,
    text: &AnnotatedText,
    label: &str,
    score: Option<f32>,
    spans: [Span; 2],
) {
    let place = kept.partition_point(|other| other.score >= score);
    if place == SHOWN {
        return;
    }
    let start = text
        .text
        .floor_char_boundary(spans[0].start.min(spans[1].start).saturating_sub(CONTEXT_BYTES));
    let end = text.text.ceil_char_boundary(spans[0].end.max(spans[1].end) + CONTEXT_BYTES);
    let [head, tail] = spans.map(|span| span.start - start..span.end - start);
    if let Ok(excerpt) = Instance::new(&text.text[start..end], head, tail) {
        kept.insert(
            place,
            Mistake { origin: text.name.clone(), label: label.into(), score, excerpt },
        );
        kept.truncate(SHOWN);
    }
}

impl FactReport {
    /// Each thing that was measured, under a name for people.
    pub fn rows(&self) -> impl Iterator<Item = (&'static str, &Decisions)> {
        [
            ("Mentions, from raw text", self.mentions.as_ref()),
            ("Facts, from raw text", self.facts.as_ref()),
            ("Facts, entities given", Some(&self.facts_with_given_entities)),
        ]
        .into_iter()
        .filter_map(|(name, decisions)| Some((name, decisions?)))
        // Texts that annotate no relations say nothing about facts.
        .filter(|(_, decisions)| !decisions.relations.is_empty())
    }
}
