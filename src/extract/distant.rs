//! Distant supervision: a sentence that names both entities of a known fact is taken to state it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::folding::Folding;
use super::knowledge::{KnowledgeBase, Mentioned};
use super::pairs::{Candidate, candidates};
use super::reader::{EntityFinder, Reader};
use crate::error::{Result, ensure};
use crate::formats::{NamedEntity, Triple};
use crate::runtime::Cancel;
use crate::text::{Document, Instance, Labels, MAX_BAG_SENTENCES, Notice};

/// The most (sentence, pair) candidates held.
const MAX_CANDIDATES: usize = 20_000_000;

type Pair = [Arc<str>; 2];
type Bags = IndexMap<Pair, Vec<Candidate>>;
type Known = HashMap<Pair, BTreeSet<String>>;

/// How to label.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelOptions {
    /// Pairs with no known relation to sample on the training side, for each pair that has one. The
    /// default, infinity, keeps them all. The test side always has them all.
    pub negatives: f32,
    /// The share of the pairs that go to the test side.
    pub test_share: f32,
    /// Decides the sample and the split.
    pub seed: u64,
    /// Take each document as one sentence.
    pub unsplit: bool,
}

impl Default for LabelOptions {
    fn default() -> Self {
        Self { negatives: f32::INFINITY, test_share: 0.2, seed: 1, unsplit: false }
    }
}

impl LabelOptions {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.negatives >= 0.0, InvalidArgument, "the ratio of negatives must be 0 or more");
        ensure!(
            (0.0..1.0).contains(&self.test_share),
            InvalidArgument,
            "the test share must be from 0 to below 1"
        );
        Ok(())
    }

    /// A pair and its reverse are on the same side.
    pub(super) fn is_test(&self, [head, tail]: &Pair) -> bool {
        draw(head.min(tail), head.max(tail), !self.seed) < f64::from(self.test_share)
    }
}

/// One training bag.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Labelled {
    /// The ids of the head and the tail.
    pub ids: [Arc<str>; 2],
    /// The relations between them, or the negative label.
    pub labels: BTreeSet<String>,
    /// The sentences that name both.
    pub instances: Vec<Instance>,
    /// Whether it is on the test side. A pair and its reverse are always on the same side.
    pub test: bool,
    /// Whether its side keeps every pair, and so stands for the pairs that extraction asks about.
    pub representative: bool,
}

/// The entities to look for: `listed`, and every other entity of `triples` under its id as its name.
/// Where a triple gives an entity's name in place of its id, the id is put in.
pub fn link_names(triples: &mut [Triple], mut listed: Vec<NamedEntity>) -> Vec<NamedEntity> {
    let ids: HashSet<String> = listed.iter().map(|entity| entity.id.clone()).collect();
    // `None` for a name that several entities share.
    let mut ids_by_name = HashMap::<String, Option<String>>::new();
    for NamedEntity { id, names, .. } in &listed {
        for name in names {
            ids_by_name
                .entry(Folding::default().name(name))
                .or_insert_with(|| Some(id.clone()))
                .take_if(|other| other != id);
        }
    }
    for name in triples.iter_mut().flat_map(|triple| [&mut triple.head, &mut triple.tail]) {
        if !ids.contains(name) {
            let id = ids_by_name
                .entry(Folding::default().name(name))
                .or_default()
                .get_or_insert_with(|| {
                    listed.push(NamedEntity {
                        id: name.clone(),
                        kind: None,
                        names: vec![name.clone()],
                    });
                    name.clone()
                });
            name.clone_from(id);
        }
    }
    listed
}

/// As [`KnowledgeBase::label`], for triples that call entities by the ids that their mentions have.
pub fn label(
    triples: &[Triple],
    finder: Option<&EntityFinder>,
    documents: impl Iterator<Item = Result<Document>>,
    options: &LabelOptions,
    cancel: &Cancel,
    report: impl FnMut(Notice),
) -> Result<Vec<Labelled>> {
    KnowledgeBase::new(triples.to_vec(), Vec::new())
        .label(finder, documents, options, cancel, report)
}

impl KnowledgeBase {
    /// The bags of `documents`, in the order of their first sentences. `report` hears of text that was
    /// passed over.
    pub fn label(
        &self,
        finder: Option<&EntityFinder>,
        documents: impl Iterator<Item = Result<Document>>,
        options: &LabelOptions,
        cancel: &Cancel,
        report: impl FnMut(Notice),
    ) -> Result<Vec<Labelled>> {
        options.check()?;
        let mut bags = gather(Reader::new(finder, !options.unsplit, cancel), documents, report)?;
        let relations = Vec::from_iter(self.relations());
        let negative = Labels::usual_negative(&relations).unwrap_or("NA");
        let known: Known = (bags.iter())
            .map(|(ids, bag)| (ids.clone(), self.relations_between(mentioned(&bag[0]))))
            .filter(|(_, relations)| !relations.is_empty())
            .collect();
        ensure!(
            !known.is_empty(),
            InvalidInput,
            "no sentence names both entities of a fact in the knowledge base"
        );
        drop_namesakes(&mut bags, &known);
        let sampled =
            options.negatives.is_finite().then(|| self.sample_negatives(&bags, &known, options));
        let is_kept = |ids: &Pair| {
            known.contains_key(ids)
                || options.is_test(ids)
                || sampled.as_ref().is_none_or(|sampled| sampled.contains(ids))
        };
        let labelled = |(ids, pairs): (&Pair, &Vec<Candidate>)| {
            Ok(Labelled {
                labels: known.get(ids).cloned().unwrap_or_else(|| [negative.to_owned()].into()),
                instances: pairs.iter().map(Candidate::instance).collect::<Result<_>>()?,
                test: options.is_test(ids),
                representative: sampled.is_none() || options.is_test(ids),
                ids: ids.clone(),
            })
        };
        bags.iter().filter(|(ids, _)| is_kept(ids)).map(labelled).collect()
    }

    /// A sample for the training side. Half of it, if there are enough, are hard cases: they could be
    /// facts, since neither entity is on a side where the knowledge base never has it, and no fact
    /// explains their sentences. The rest teach direction and types.
    fn sample_negatives<'a>(
        &self,
        bags: &'a Bags,
        known: &Known,
        options: &LabelOptions,
    ) -> HashSet<&'a Pair> {
        let (facts, mut unknown): (Vec<_>, Vec<_>) = bags
            .keys()
            .filter(|ids| !options.is_test(ids))
            .partition(|ids| known.contains_key(*ids));
        shuffle_by_rarity(&mut unknown, options.seed);
        let sentence = |pair: &Candidate| Arc::as_ptr(&pair.sentence);
        let explained: HashSet<_> = known.keys().flat_map(|ids| &bags[ids]).map(sentence).collect();
        let is_hard = |&ids: &&Pair| {
            let [head, tail] = mentioned(&bags[ids][0]).map(|entity| self.sides(entity));
            head != [false, true]
                && tail != [true, false]
                && !bags[ids].iter().any(|pair| explained.contains(&sentence(pair)))
        };
        let wanted = (facts.len() as f32 * options.negatives).round() as usize;
        let mut sampled: HashSet<_> =
            unknown.iter().copied().filter(is_hard).take(wanted / 2).collect();
        for ids in unknown {
            if sampled.len() < wanted {
                sampled.insert(ids);
            }
        }
        sampled
    }
}

fn mentioned(pair: &Candidate) -> [Mentioned<'_>; 2] {
    [pair.head(), pair.tail()].map(|one| (&*one.id, &pair.sentence.text[one.span.range()]))
}

/// Entities that share a name share their mentions, and one mention must not be a fact and none.
fn drop_namesakes(bags: &mut Bags, known: &Known) {
    let place =
        |pair: &Candidate| (Arc::as_ptr(&pair.sentence), pair.head().span, pair.tail().span);
    let stated: HashSet<_> = known.keys().flat_map(|ids| &bags[ids]).map(place).collect();
    bags.retain(|ids, bag| {
        known.contains_key(ids) || !bag.iter().any(|pair| stated.contains(&place(pair)))
    });
}

fn gather(
    mut reader: Reader,
    documents: impl Iterator<Item = Result<Document>>,
    mut report: impl FnMut(Notice),
) -> Result<Bags> {
    let (mut bags, mut held) = (Bags::new(), 0);
    for document in documents.map(Some).chain([None]) {
        let last = document.is_none();
        document.and_then(|document| reader.push(document)).into_iter().for_each(&mut report);
        let (sentences, notices) = reader.sentences(last)?;
        notices.into_iter().for_each(&mut report);
        for sentence in sentences {
            let (pairs, notice) = candidates(&sentence, 1, |_, _| true);
            notice.into_iter().for_each(&mut report);
            held += pairs.len();
            check_candidates(held)?;
            pairs.into_iter().for_each(|pair| bags.entry(pair.ids()).or_default().push(pair));
        }
    }
    // The most that a bag may have when it is trained on.
    bags.values_mut().for_each(|bag| bag.truncate(MAX_BAG_SENTENCES));
    Ok(bags)
}

pub(super) fn check_candidates(held: usize) -> Result<()> {
    ensure!(
        held <= MAX_CANDIDATES,
        Limit,
        "over {MAX_CANDIDATES} entity pairs in sentences; label the text in parts"
    );
    Ok(())
}

/// A random order in which a pair's chance to come next is inverse to how many pairs each of its
/// entities is in. Otherwise a few names that are everywhere would fill the sample.
fn shuffle_by_rarity(pairs: &mut [&Pair], seed: u64) {
    let mut counts = HashMap::<&str, f64>::new();
    pairs.iter().copied().flatten().for_each(|id| *counts.entry(id).or_default() += 1.0);
    pairs.sort_by_cached_key(|[head, tail]| {
        let wait = -draw(head, tail, seed).ln() * counts[&**head] * counts[&**tail];
        wait.abs().to_bits()
    });
}

/// A number from 0 to 1 that depends only on the pair and the seed.
fn draw(first: &str, second: &str, seed: u64) -> f64 {
    xxh3_64_with_seed(second.as_bytes(), xxh3_64_with_seed(first.as_bytes(), seed)) as f64
        / u64::MAX as f64
}
