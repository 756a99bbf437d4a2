//! Scored bags to facts.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::pairs::Candidate;
use super::rules::{Rules, directed_relation};
use super::sentence::Mention;
use crate::text::{Evidence, Fact, FactEntity, Place, Prediction, Support, Symmetry};

/// The most sentences given for one fact.
const MAX_SUPPORT: usize = 10;

/// A sentence supports a fact if it scores at least this share of the strongest one's score.
const SUPPORT_SHARE: f32 = 0.5;

/// Facts in the order they were first found. One that is found again keeps its highest score.
#[derive(Default)]
pub(super) struct Facts {
    found: IndexMap<(Pair, String), Fact>,
    /// The pairs that a correction speaks of, each with the relations that corrections give it.
    corrected: HashMap<Pair, HashSet<String>>,
}

/// A scope, and the ids of a head and a tail.
type Pair = (usize, [Arc<str>; 2]);

impl Facts {
    /// Facts merge only within one `scope`.
    pub fn add(&mut self, scope: usize, bag: &[Candidate], prediction: &Prediction, rules: &Rules) {
        if let Some(at) = (0..bag.len()).find(|&at| prediction.is_corrected(at)) {
            self.corrected.entry((scope, bag[at].ids())).or_default();
        }
        for &label in &prediction.accepted {
            let name = &prediction.labels.names()[label];
            let (relation, swapped) = directed_relation(name);
            let is_corrected = |at| {
                !prediction.evidence.neighbours.is_empty()
                    && prediction.sentence_score(at, label) >= 1.0
            };
            let counts = |&at: &usize| {
                prediction.evidence.sentences[at].place != Place::LeftOut
                    && rules.allows(name, bag[at].head(), bag[at].tail(), is_corrected(at))
            };
            let score = |at| prediction.sentence_score(at, label);
            let mut order: Vec<usize> = (0..bag.len()).filter(counts).collect();
            order.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
            // A sentence counts once, by its best pair of mentions.
            let mut given = HashSet::new();
            order.retain(|&at| given.insert(Arc::as_ptr(&bag[at].sentence.text)));
            order.truncate(MAX_SUPPORT);
            let pair =
                |at: usize| if swapped { bag[at].clone().reversed() } else { bag[at].clone() };
            let Some(strongest) = order.first().map(|&at| pair(at)) else { continue };

            let entity = |mention: &Mention| FactEntity {
                id: mention.id.clone(),
                kind: mention.kind.clone(),
            };
            let fact = Fact {
                head: entity(strongest.head()),
                relation: relation.to_owned(),
                tail: entity(strongest.tail()),
                score: prediction.scores[label],
                engine: prediction.engine,
                description: (prediction.evidence.descriptions.get(label).cloned().flatten())
                    .filter(|_| !is_corrected(order[0])),
                known: None,
                support: order
                    .iter()
                    .map(|&at| support(&pair(at), score(at), &prediction.evidence, at))
                    .collect(),
            };
            let pair = (scope, strongest.ids());
            if is_corrected(order[0]) {
                self.corrected.entry(pair.clone()).or_default().insert(relation.to_owned());
            }
            let fact = match self.found.entry((pair, relation.to_owned())) {
                Entry::Vacant(place) => place.insert(fact),
                Entry::Occupied(known) => merge(known.into_mut(), fact),
            };
            let least = SUPPORT_SHARE * fact.support[0].score;
            fact.support.retain(|sentence| sentence.score >= least);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// A symmetric fact comes both ways, and a sentence states an asymmetric one only the stronger way.
    /// Another sentence may still say "Orbis sued Acme". A correction outranks both rules.
    pub fn drain(&mut self, rules: &Rules) -> Vec<Fact> {
        let Self { found, corrected } = std::mem::take(self);
        let mut facts = Vec::with_capacity(found.len());
        for (position, ((pair, relation), fact)) in found.iter().enumerate() {
            let (scope, [head, tail]) = pair.clone();
            let back = ((scope, [tail, head]), relation.clone());
            let is_corrected = corrected.get(pair).is_some_and(|own| own.contains(relation));
            match (rules.symmetry(relation), found.get_full(&back)) {
                (Some(Symmetry::Symmetric), None) => {
                    let reverse = reversed(fact);
                    let follows = !corrected.contains_key(&back.0) && rules.admits(&reverse);
                    facts.extend([fact.clone()].into_iter().chain(follows.then_some(reverse)));
                }
                (Some(Symmetry::Symmetric), Some((.., reverse))) if reverse.score > fact.score => {
                    facts.push(reversed(reverse));
                }
                // Of two that tie, the first stays.
                (Some(Symmetry::Asymmetric), Some((other, _, reverse)))
                    if !is_corrected
                        && (reverse.score, position) > (fact.score, other)
                        && reverse.support.iter().any(|own| overlap(own, &fact.support[0])) => {}
                _ => facts.push(fact.clone()),
            }
        }
        facts
    }
}

/// A joint model's evidence may be several sentences.
fn overlap(one: &Support, other: &Support) -> bool {
    let (a, b) = (one.sentence.bytes, other.sentence.bytes);
    one.document == other.document && a.start < b.end && b.start < a.end
}

fn reversed(fact: &Fact) -> Fact {
    let mut reverse = fact.clone();
    std::mem::swap(&mut reverse.head, &mut reverse.tail);
    reverse.support.iter_mut().for_each(|own| std::mem::swap(&mut own.head, &mut own.tail));
    reverse
}

fn support(pair: &Candidate, score: f32, evidence: &Evidence, position: usize) -> Support {
    let sentence = &pair.sentence;
    Support {
        document: sentence.document.clone(),
        text: Arc::clone(&sentence.text),
        sentence: sentence.location(),
        head: sentence.locate(pair.head().span),
        tail: sentence.locate(pair.tail().span),
        score,
        limited: pair.limited,
        truncated: evidence.sentences[position].truncated,
        reduced: evidence.reduced(),
    }
}

fn merge(known: &mut Fact, new: Fact) -> &mut Fact {
    if new.score > known.score {
        (known.score, known.engine, known.description) = (new.score, new.engine, new.description);
    }
    known.support.extend(new.support);
    known.support.sort_by(|a, b| b.score.total_cmp(&a.score));
    known.support.truncate(MAX_SUPPORT);
    known
}
