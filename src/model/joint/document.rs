//! A whole text through overlapping windows: its mentions, its entities and their relations.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::given::{Bearers, Given};
use super::model::{Answer, Ask, JointModel, LEAST_LOGIT, Pairs, Question, score_of};
use super::words::Words;
use crate::backend::split_by_size;
use crate::error::Result;
use crate::heads::joint::{Mention, SAME_ENTITY, soft_maximum};
use crate::model::budget::piece_tokens;
use crate::runtime::{Cancel, on_pool};
use crate::text::{
    EntityMention, MAX_MENTION_BYTES, Paragraphs, Span, default_id, without_full_stop,
};

/// Pieces of work whose answers are in memory at one time. A crowded window's can take megabytes.
const PIECES_TOGETHER: usize = 4;

/// A relation that scores less is not kept.
const LEAST_SCORE: f32 = 0.01;

/// The most pairs of mentions that are kept as one relation's evidence.
const MAX_EVIDENCE: usize = 10;

/// A text to read.
pub(crate) struct Text<'a> {
    pub text: &'a str,
    /// In bytes. The last is the text's length.
    pub sentence_ends: Vec<usize>,
    /// In text order, each with an id. `None` leaves them to the model.
    pub mentions: Option<Vec<EntityMention>>,
}

/// What a text says.
#[derive(Default)]
pub(crate) struct Reading {
    /// Each with its entity's id. Given mentions keep their positions.
    pub mentions: Vec<EntityMention>,
    pub relations: Vec<Relation>,
    /// Whether some of the given mentions were too crowded to be read.
    pub is_crowded: bool,
}

/// A relation between two entities.
pub(crate) struct Relation {
    pub label: usize,
    pub score: f32,
    /// A head and a tail among the mentions, and what the two score alone. The strongest is first.
    pub evidence: Vec<([usize; 2], f32)>,
}

impl JointModel {
    /// Finds the entities of each text, unless it brings them, and `with_relations` those too.
    pub(crate) fn read(
        &self,
        texts: Vec<Text>,
        with_relations: bool,
        ask: impl Ask,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Reading>>> {
        let start = |text| Reader::new(self, text);
        let mut readers: Vec<_> = on_pool(|| Ok(texts.into_par_iter().map(start).collect()))?;
        let windows = readers.iter().enumerate().flat_map(|(at, reader)| {
            reader.iter().flat_map(move |Reader { words, .. }| {
                let windows = words.windows(&self.manifest).into_iter();
                windows.map(move |window| (at, words.token_count(&window), window))
            })
        });
        let (windows, most) =
            (Vec::from_iter(windows), PIECES_TOGETHER * piece_tokens(self.placement().device));
        let pairs = if with_relations { Pairs::Nearby } else { Pairs::None };
        for windows in split_by_size(&windows, most, |&(_, tokens, _)| tokens) {
            cancel.check()?;
            let asked: Vec<_> = (windows.iter())
                .filter_map(|(at, _, window)| {
                    Some((*at, window, readers[*at].as_mut().ok()?.question(window, pairs)?))
                })
                .collect();
            let answers = ask(&Vec::from_iter(asked.iter().map(|(_, _, (question, _))| question)))?;
            for ((at, window, (_, given)), answer) in asked.into_iter().zip(answers) {
                match (answer, &mut readers[at]) {
                    (Ok(answer), Ok(reader)) => reader.add(window, given, &answer),
                    (Err(error), reader) => *reader = Err(error),
                    (Ok(_), Err(_)) => {}
                }
            }
        }
        Ok(readers.into_iter().map(|reader| reader.map(Reader::finish)).collect())
    }
}

/// One text, a window at a time.
struct Reader<'a> {
    model: &'a JointModel,
    text: &'a str,
    words: Words,
    paragraphs: Paragraphs,
    is_given: bool,
    is_crowded: bool,
    mentions: Vec<EntityMention>,
    /// Each mention's entity, as the position of that entity's first mention.
    entities: Vec<usize>,
    /// The entity of each given id, or of each text that a found mention had.
    by_name: HashMap<Arc<str>, usize>,
    /// The found mentions by where they start. None overlaps another.
    by_start: BTreeMap<usize, usize>,
    /// The types of the names that were found so far.
    named_types: HashSet<Option<usize>>,
    relations: IndexMap<([usize; 2], usize), Relation>,
}

impl<'a> Reader<'a> {
    fn new(
        model: &'a JointModel,
        Text { text, sentence_ends, mentions }: Text<'a>,
    ) -> Result<Self> {
        let (is_given, mentions) = (mentions.is_some(), mentions.unwrap_or_default());
        let mut by_name = HashMap::new();
        let entity = |(at, mention): (usize, &EntityMention)| {
            *by_name.entry(mention.id.clone().unwrap_or_default()).or_insert(at)
        };
        Ok(Self {
            words: Words::new(&model.vocabulary, text, &sentence_ends)?,
            paragraphs: Paragraphs::new(text),
            entities: mentions.iter().enumerate().map(entity).collect(),
            is_crowded: false,
            by_start: BTreeMap::new(),
            named_types: HashSet::new(),
            relations: IndexMap::new(),
            model,
            text,
            is_given,
            mentions,
            by_name,
        })
    }

    /// `None` if the window has no two mentions to ask about.
    fn question(&mut self, window: &Range<usize>, pairs: Pairs) -> Option<(Question, Bearers)> {
        let (mentions, bearers) = self.is_given.then(|| self.given_in(window)).unzip();
        if mentions.as_ref().is_some_and(|mentions| mentions.len() < 2) {
            return None;
        }
        let tokens = self.words.tokens(std::slice::from_ref(window), self.model.manifest.frame);
        let words = self.words.words[window.clone()].to_vec();
        Some((Question { tokens, words, mentions, pairs }, bearers.unwrap_or_default()))
    }

    /// The given mentions that start in `window`.
    fn given_in(&mut self, window: &Range<usize>) -> (Vec<Mention>, Bearers) {
        let before = |word: usize| {
            self.mentions.partition_point(|mention| self.words.covering(mention.span).start < word)
        };
        let place = |at: usize| {
            let EntityMention { span, kind, .. } = &self.mentions[at];
            let (own, kind) = (self.words.covering(*span), self.model.type_named(kind.as_deref()));
            let words = own.start - window.start..own.end.min(window.end) - window.start;
            (at, Mention { words, kind })
        };
        let given = Given::new((before(window.start)..before(window.end)).map(place));
        self.is_crowded |= given.is_crowded;
        (given.mentions, given.bearers)
    }

    fn add(&mut self, window: &Range<usize>, given: Bearers, answer: &Answer) {
        let bearers = if self.is_given { given } else { self.add_mentions(window, answer) };
        let mut bags = IndexMap::<([usize; 2], usize), Vec<_>>::new();
        for &([head, tail], label, logit) in &answer.logits {
            let confidence = answer.mentions[head].1 * answer.mentions[tail].1;
            let pairs =
                bearers[head].iter().flat_map(|&a| bearers[tail].iter().map(move |&b| [a, b]));
            for pair in pairs.filter(|_| label != SAME_ENTITY) {
                let [head, tail] = pair.map(|mention| self.entities[mention]);
                let is_in_reach = self.model.manifest.across_paragraphs
                    || !self.paragraphs.part(pair.map(|mention| self.mentions[mention].span));
                if head != tail && is_in_reach {
                    bags.entry(([head, tail], label)).or_default().push((pair, logit, confidence));
                }
            }
        }
        for (key, bag) in bags {
            // A fact is no likelier than its two mentions are.
            let alone = bag.iter().map(|&(pair, logit, sure)| (pair, sure * score_of(logit)));
            let strongest =
                bag.iter().max_by(|a, b| (a.2 * score_of(a.1)).total_cmp(&(b.2 * score_of(b.1))));
            let together = score_of(soft_maximum(bag.iter().map(|&(_, logit, _)| logit)));
            let score = together * strongest.expect("a bag has a pair").2;
            if score >= LEAST_SCORE {
                let empty = || Relation { label: key.1, score, evidence: Vec::new() };
                self.relations.entry(key).or_insert_with(empty).strengthen(score, alone);
            }
        }
    }

    /// Takes in the mentions that the tagger found in `window`, and gives each its entity.
    fn add_mentions(&mut self, window: &Range<usize>, answer: &Answer) -> Bearers {
        let links = answer.logits.iter().filter(|&&(_, column, _)| column == SAME_ENTITY);
        let links: HashMap<_, _> = links.map(|&(pair, _, logit)| (pair, logit)).collect();
        let link = |pair| links.get(&pair).copied().unwrap_or(LEAST_LOGIT);
        let mut bearers: Bearers = Vec::new();
        for (number, (Mention { words, kind }, _)) in answer.mentions.iter().enumerate() {
            let own = window.start + words.start..window.start + words.end;
            let mut span = self.words.span(&own);
            if self.words.is_boundary(own.end) {
                // Corpora that are given as words often leave a sentence's full stop on its last one.
                span.end = span.start + without_full_stop(&self.text[span.range()]).len();
            }
            // Where a window ends inside a sentence, the next one sees the whole name.
            let is_cut = [(own.start, window.start), (own.end, window.end)]
                .into_iter()
                .any(|(edge, limit)| edge == limit && !self.words.is_boundary(edge));
            // The name may be before this window's start. Its facts are found where the two meet.
            let is_pronoun = self.model.manifest.pronouns.contains(&self.text[span.range()]);
            let stands_for_a_name = is_pronoun && self.named_types.contains(kind);
            if is_cut || stands_for_a_name || span.range().len() > MAX_MENTION_BYTES {
                bearers.push(Vec::new());
                continue;
            }
            self.named_types.extend((!is_pronoun).then_some(*kind));
            let antecedent = || {
                let earlier =
                    bearers.iter().enumerate().filter(|_| self.model.manifest.coreference);
                let linked = earlier.filter_map(|(other, bearers)| {
                    Some((link([number, other]) + link([other, number]), *bearers.first()?))
                });
                linked.filter(|(logit, _)| *logit > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))
            };
            let mention = match self.overlapping(span) {
                Some(known) => known,
                None => self.add_mention(span, *kind, antecedent().map(|(_, mention)| mention)),
            };
            bearers.push(vec![mention]);
        }
        bearers
    }

    /// A mention that an earlier window found there.
    fn overlapping(&self, span: Span) -> Option<usize> {
        let (_, &last) = self.by_start.range(..span.end).next_back()?;
        (self.mentions[last].span.end > span.start).then_some(last)
    }

    /// The same text is the same entity, which carries entities across windows that do not meet. But a
    /// short name that the model links to a full one, as "Smith" to "Mary Smith", changes its bearer.
    fn add_mention(&mut self, span: Span, kind: Option<usize>, antecedent: Option<usize>) -> usize {
        let (at, name) =
            (self.mentions.len(), Arc::<str>::from(default_id(&self.text[span.range()])));
        let linked = antecedent.map_or(at, |mention| self.entities[mention]);
        let full_name = antecedent.and_then(|mention| self.mentions[mention].id.as_deref());
        let is_short =
            full_name.is_some_and(|full| full.len() > name.len() && full.contains(&*name));
        let bearer = self.by_name.entry(Arc::clone(&name)).or_insert(linked);
        if is_short {
            *bearer = linked;
        }
        self.entities.push(*bearer);
        let kind =
            kind.map(|kind| &*self.model.manifest.types[kind]).filter(|name| !name.is_empty());
        self.mentions.push(EntityMention { span, id: Some(name), kind: kind.map(Arc::from) });
        self.by_start.insert(span.start, at);
        at
    }

    /// An entity that the model found takes its longest name as its id.
    fn finish(mut self) -> Reading {
        if !self.is_given {
            let mut names = Vec::from_iter(self.mentions.iter().map(|mention| mention.id.clone()));
            let length = |name: &Option<Arc<str>>| name.as_deref().map(str::len);
            for (mention, &entity) in self.mentions.iter().zip(&self.entities) {
                if length(&mention.id) > length(&names[entity]) {
                    names[entity].clone_from(&mention.id);
                }
            }
            for (mention, &entity) in self.mentions.iter_mut().zip(&self.entities) {
                mention.id.clone_from(&names[entity]);
            }
        }
        let relations = self.relations.into_values().collect();
        Reading { mentions: self.mentions, relations, is_crowded: self.is_crowded }
    }
}

impl Relation {
    /// Across windows a relation keeps its highest score, so that many weak hints do not add up.
    fn strengthen(&mut self, score: f32, evidence: impl Iterator<Item = ([usize; 2], f32)>) {
        self.score = self.score.max(score);
        self.evidence.extend(evidence);
        self.evidence.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        self.evidence.dedup_by_key(|(pair, _)| *pair);
        self.evidence.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.evidence.truncate(MAX_EVIDENCE);
    }
}
