//! The pipeline from documents to facts.

use std::collections::{HashSet, VecDeque};
use std::iter::repeat;
use std::sync::Arc;

use indexmap::IndexMap;

use super::facts::Facts;
use super::knowledge::KnowledgeBase;
use super::pairs::{Candidate, MENTION_PAIRS, candidates};
use super::reader::{EntityFinder, Reader, Wanted};
use super::rules::{Rules, TypeRule};
use super::sentence::Sentence;
use super::whole::WholeDocument;
use crate::backend::split_by_size;
use crate::engine::{Engine, SalvagedBag};
use crate::error::{Error, Result};
use crate::runtime::Cancel;
use crate::text::{
    Document, EntityMention, Finding, MAX_BAG_SENTENCES, MAX_SENTENCE_BYTES, Notice, Prediction,
    Symmetry,
};

/// Mentions, each with its document's number.
type NumberedMentions = Vec<(usize, EntityMention)>;

/// Pairs that are scored together: short documents wait for each other until there are this many.
const BATCH_PAIRS: usize = 1024;

/// The most pairs gathered into bags at one time, for one document and for a whole corpus. Past it
/// the bags so far are scored, and new ones begin; a fact keeps its highest score.
const DOCUMENT_PAIRS: usize = 16_384;
const CORPUS_PAIRS: usize = 4_000_000;

/// The text that a joint model reads together: short documents wait for each other.
const BATCH_BYTES: usize = 32 << 10;

/// A scope, and the sentences in it about one pair.
type Bag<'a> = (usize, &'a [Candidate]);

/// How to extract.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExtractOptions {
    /// Gather an entity pair's sentences from all documents, and give each fact once, at the end.
    pub merge: bool,
    /// Take each document as one sentence.
    pub unsplit: bool,
    /// Types that relations are limited to.
    pub types: Vec<TypeRule>,
    /// Mark each fact as [known](crate::text::Fact::known) to this knowledge base, or new.
    pub known: Option<Arc<KnowledgeBase>>,
}

/// Takes documents one at a time, and gives facts as they become final.
///
/// ```
/// use relata::extract::{EntityFinder, ExtractOptions, Extractor, NameList};
/// use relata::formats::NamedEntity;
/// use relata::index::{Example, Index, Settings};
/// use relata::text::{Document, Finding};
/// use relata::{Cancel, Engine, Instance};
///
/// let index = Index::in_memory(&Settings::default())?;
/// index.add(&[
///     Example::new(Instance::new("Ana founded Acme.", 0..3, 12..16)?, "founded"),
///     Example::new(Instance::new("Ana visited Acme.", 0..3, 12..16)?, "NA"),
/// ])?;
/// let engine = Engine::from(index);
///
/// let entity = |name: &str| NamedEntity { id: name.into(), kind: None, names: vec![name.into()] };
/// let finder = EntityFinder::Names(NameList::new(&["Lee", "Orbis"].map(entity), false)?);
/// let document = Document { text: "It rained. Lee founded Orbis.".into(), ..Document::default() };
///
/// let cancel = Cancel::new();
/// let extractor = Extractor::new(&engine, Some(&finder), &ExtractOptions::default(), &cancel)?;
/// let mut triples = Vec::new();
/// for finding in extractor.run([Ok(document)].into_iter()) {
///     if let Finding::Fact(fact) = finding? {
///         triples.push(format!("{} {} {}", fact.head.id, fact.relation, fact.tail.id));
///     }
/// }
/// assert_eq!(triples, ["Lee founded Orbis"]);
/// # Ok::<(), relata::Error>(())
/// ```
pub struct Extractor<'a> {
    engine: &'a Engine,
    cancel: &'a Cancel,
    merge: bool,
    reader: Reader<'a>,
    rules: Rules,
    known: Option<Arc<KnowledgeBase>>,
    /// The document whose bags are being gathered; always 0 when merging.
    scope: usize,
    bags: IndexMap<(usize, [Arc<str>; 2]), Vec<Candidate>>,
    /// The pairs in `bags`, and those of them that belong to `scope`.
    pairs: usize,
    pairs_in_scope: usize,
    /// For a joint model, the sentences of the documents that it is still to read, and their bytes.
    unread: (Vec<Arc<Sentence>>, usize),
    /// Every mention with its document's number, if they are to be kept.
    mentions: Option<NumberedMentions>,
    facts: Facts,
    findings: VecDeque<Finding>,
}

impl<'a> Extractor<'a> {
    /// Relations are accepted by the engine's [`Acceptance`](crate::Acceptance).
    pub fn new(
        engine: &'a Engine,
        finder: Option<&'a EntityFinder>,
        options: &ExtractOptions,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        let mut reader = Reader::new(finder, !options.unsplit, cancel);
        if engine.finds_entities() {
            reader.wanted = Wanted::Everything;
        }
        Ok(Self {
            engine,
            cancel,
            merge: options.merge,
            reader,
            rules: Rules::new(engine, &options.types)?,
            known: options.known.clone(),
            scope: 0,
            bags: IndexMap::new(),
            pairs: 0,
            pairs_in_scope: 0,
            unread: Default::default(),
            mentions: None,
            facts: Facts::default(),
            findings: VecDeque::new(),
        })
    }

    /// Reads `documents` only as far as it must to give the next finding. One that is an error becomes
    /// a [`Finding::Notice`]; an error here ends the run.
    pub fn run(
        mut self,
        mut documents: impl Iterator<Item = Result<Document>>,
    ) -> impl Iterator<Item = Result<Finding>> {
        let mut ended = false;
        std::iter::from_fn(move || {
            while self.findings.is_empty() && !ended {
                let document = documents.next();
                ended = document.is_none();
                if let Err(error) = self.step(document) {
                    ended = true;
                    return Some(Err(error));
                }
            }
            self.findings.pop_front().map(Ok)
        })
    }

    /// All the findings, and all the mentions.
    pub(super) fn run_with_mentions(
        mut self,
        documents: impl Iterator<Item = Document>,
    ) -> Result<(VecDeque<Finding>, NumberedMentions)> {
        self.mentions = Some(Vec::new());
        if self.reader.wanted == Wanted::Pairs {
            self.reader.wanted = Wanted::Mentions;
        }
        documents
            .map(|document| Some(Ok(document)))
            .chain([None])
            .try_for_each(|part| self.step(part))?;
        Ok((self.findings, self.mentions.unwrap_or_default()))
    }

    fn step(&mut self, document: Option<Result<Document>>) -> Result<()> {
        let Some(document) = document else {
            self.gather(true)?;
            return self.publish();
        };
        self.findings.extend(self.reader.push(document).map(Finding::Notice));
        self.gather(false)
    }

    fn gather(&mut self, last: bool) -> Result<()> {
        let (sentences, notices) = self.reader.sentences(last)?;
        self.findings.extend(notices.into_iter().map(Finding::Notice));
        if self.reader.wanted == Wanted::Everything {
            return self.gather_documents(sentences, last);
        }
        for sentence in sentences {
            if let Some(mentions) = &mut self.mentions {
                mentions
                    .extend(repeat(sentence.document.number).zip(sentence.mentions_in_document()));
            }
            let scope = if self.merge { 0 } else { sentence.document.number };
            if scope != self.scope {
                if self.pairs >= BATCH_PAIRS || !self.facts.is_empty() {
                    self.publish()?;
                }
                (self.scope, self.pairs_in_scope) = (scope, 0);
            }
            let (pairs, notice) = candidates(&sentence, MENTION_PAIRS, |head, tail| {
                self.rules.worth_asking(head, tail)
            });
            self.findings.extend(notice.map(Finding::Notice));
            self.pairs += pairs.len();
            self.pairs_in_scope += pairs.len();
            for pair in pairs {
                self.bags.entry((scope, pair.ids())).or_default().push(pair);
            }
            if self.pairs_in_scope >= if self.merge { CORPUS_PAIRS } else { DOCUMENT_PAIRS } {
                self.score()?;
            }
        }
        Ok(())
    }

    /// A document is whole once the next has begun.
    fn gather_documents(&mut self, sentences: Vec<Arc<Sentence>>, last: bool) -> Result<()> {
        for sentence in sentences {
            let is_new = self.unread.0.last().is_some_and(|own| own.document != sentence.document);
            if is_new && self.unread.1 >= BATCH_BYTES {
                self.read_documents()?;
            }
            self.unread.1 += sentence.text.len();
            self.unread.0.push(sentence);
        }
        if last { self.read_documents() } else { Ok(()) }
    }

    fn read_documents(&mut self) -> Result<()> {
        let (sentences, _) = std::mem::take(&mut self.unread);
        let documents: Vec<_> =
            sentences.chunk_by(|a, b| a.document == b.document).map(WholeDocument::new).collect();
        let readings = self
            .engine
            .read(documents.iter().map(WholeDocument::to_read).collect(), self.cancel)?;
        for (document, reading) in documents.iter().zip(readings) {
            let (id, judges) = (document.id(), (self.engine, &mut self.rules, self.cancel));
            let notice = match reading {
                Ok(reading) => {
                    let scope = if self.merge { 0 } else { id.number };
                    let notice = document.add_facts(&reading, judges, &mut self.facts, scope)?;
                    if let Some(mentions) = &mut self.mentions {
                        mentions.extend(repeat(id.number).zip(reading.mentions));
                    }
                    notice
                }
                Err(error) => Some(Notice { document: id.clone(), sentence: None, error }),
            };
            self.findings.extend(notice.map(Finding::Notice));
        }
        if self.merge { Ok(()) } else { self.publish() }
    }

    fn publish(&mut self) -> Result<()> {
        self.score()?;
        for mut fact in self.facts.drain(&self.rules) {
            let is_symmetric = self.rules.symmetry(&fact.relation) == Some(Symmetry::Symmetric);
            fact.known = self.known.as_ref().map(|known| known.contains(&fact, is_symmetric));
            self.findings.push_back(Finding::Fact(fact));
        }
        Ok(())
    }

    fn score(&mut self) -> Result<()> {
        (self.pairs, self.pairs_in_scope) = (0, 0);
        let gathered = std::mem::take(&mut self.bags);
        let bags = gathered.iter().flat_map(|(&(scope, _), pairs)| {
            pairs.chunks(MAX_BAG_SENTENCES).map(move |bag| (scope, bag))
        });
        let size = |(_, bag): &Bag| {
            bag.iter().map(|pair| pair.sentence.text.len().div_ceil(MAX_SENTENCE_BYTES)).sum()
        };
        for batch in split_by_size(&bags.collect::<Vec<_>>(), BATCH_PAIRS, size) {
            self.score_bags(batch)?;
        }
        Ok(())
    }

    /// A sentence that the engine cannot score gets a notice, and its bag is scored without it.
    fn score_bags(&mut self, bags: &[Bag]) -> Result<()> {
        let instances = bags.iter().map(|(_, bag)| bag.iter().map(Candidate::instance).collect());
        let answers = self.engine.score_skipping_bad(instances.collect(), self.cancel)?;
        for (&(scope, bag), SalvagedBag { prediction, skipped }) in bags.iter().zip(answers) {
            let is_kept = |at: &usize| skipped.binary_search_by_key(at, |(at, _)| *at).is_err();
            let kept: Vec<_> = (0..bag.len()).filter(is_kept).map(|at| bag[at].clone()).collect();
            self.findings.extend(skipped.into_iter().map(|(at, error)| notice(&bag[at], error)));
            match prediction {
                Ok(prediction) => match without_overruled(&kept, &prediction) {
                    Some(standing) => self.score_bags(&[(scope, &standing)])?,
                    None => self.facts.add(scope, &kept, &prediction, &self.rules),
                },
                Err(error) => self.findings.extend(kept.first().map(|pair| notice(pair, error))),
            }
        }
        Ok(())
    }
}

/// A correction of one pair of mentions speaks for its sentence. Gives the bag without that
/// sentence's other pairs, if it has any.
fn without_overruled(bag: &[Candidate], prediction: &Prediction) -> Option<Vec<Candidate>> {
    let sentence = |at: usize| Arc::as_ptr(&bag[at].sentence);
    let is_corrected = |at: usize| prediction.is_corrected(at);
    let corrected: HashSet<_> =
        (0..bag.len()).filter(|&at| is_corrected(at)).map(sentence).collect();
    let stands = |&at: &usize| !corrected.contains(&sentence(at)) || is_corrected(at);
    let standing: Vec<_> = (0..bag.len()).filter(stands).map(|at| bag[at].clone()).collect();
    (standing.len() < bag.len()).then_some(standing)
}

fn notice(pair: &Candidate, error: Error) -> Finding {
    let [head, tail] = pair.ids();
    Finding::Notice(pair.sentence.notice(error.within(format_args!("the pair {head:?}, {tail:?}"))))
}
