//! Whole documents through a joint model, whose facts may cross sentences.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::facts::Facts;
use super::pairs::{Candidate, MENTION_PAIRS, candidates};
use super::rules::Rules;
use super::sentence::Sentence;
use crate::engine::Engine;
use crate::error::{Result, error};
use crate::model::{Reading, Relation, Text};
use crate::runtime::Cancel;
use crate::text::{DocumentId, EntityMention, Notice, Prediction, Span};

/// How far apart two mentions are looked up among the corrections: about as far as the model reads.
const NEAR_MENTIONS: usize = 65;
const NEAR_BYTES: usize = 3000;

/// A document, as sentences that lie end to end and leave nothing out.
pub(super) struct WholeDocument {
    sentences: Vec<Arc<Sentence>>,
    text: String,
}

impl WholeDocument {
    pub fn new(sentences: &[Arc<Sentence>]) -> Self {
        let text = sentences.iter().map(|sentence| &*sentence.text).collect();
        Self { sentences: sentences.to_vec(), text }
    }

    pub fn id(&self) -> &DocumentId {
        &self.sentences[0].document
    }

    pub fn to_read(&self) -> Text<'_> {
        let given = self.sentences.iter().flat_map(|sentence| sentence.mentions_in_document());
        let is_searched = self.sentences.iter().any(|sentence| sentence.searched);
        Text {
            text: &self.text,
            sentence_ends: self.sentences.iter().map(|one| one.start.0 + one.text.len()).collect(),
            mentions: is_searched.then(|| given.collect()),
        }
    }

    /// Adds the relations of `reading` that the engine accepts to `facts`, in `scope`.
    pub fn add_facts(
        &self,
        reading: &Reading,
        (engine, rules, cancel): (&Engine, &mut Rules, &Cancel),
        facts: &mut Facts,
        scope: usize,
    ) -> Result<Option<Notice>> {
        let (labels, mut excerpts) = (engine.joint_model()?.labels(), HashMap::new());
        let mut found = Vec::new();
        for Relation { label, score, evidence } in &reading.relations {
            if !engine.accepts(&labels.names()[*label], *score) {
                continue;
            }
            let (mut bag, mut rows) = (Vec::new(), Vec::new());
            for &(pair, own) in evidence {
                let pair = self.candidate(pair.map(|at| &reading.mentions[at]), &mut excerpts);
                if rules.worth_asking(pair.head(), pair.tail()) {
                    let mut scores = vec![0.0; labels.names().len()];
                    scores[*label] = own;
                    rows.push((scores, false));
                    bag.push(Candidate { limited: reading.is_crowded, ..pair });
                }
            }
            if !bag.is_empty() {
                let mut prediction = Prediction::of_strongest(labels, rows);
                (prediction.scores[*label], prediction.accepted) = (*score, vec![*label]);
                found.push((bag, prediction));
            }
        }
        if engine.index().is_ok() {
            found = self.with_index(found, &reading.mentions, (engine, rules, cancel))?;
        }
        found.iter().for_each(|(bag, prediction)| facts.add(scope, bag, prediction, rules));
        Ok(reading.is_crowded.then(|| Notice {
            document: self.id().clone(),
            sentence: Some(self.sentences[0].location()),
            error: error!(
                Limit,
                "the document has too many entities in one place; some were left out"
            ),
        }))
    }

    /// A cascade's index is asked about the model's evidence and about each pair within a sentence.
    /// It adds what it is sure of, and its corrections of other pairs across sentences. A correction
    /// decides for its two entities in the whole document, since the model judged all their mentions
    /// from the same words.
    fn with_index(
        &self,
        found: Vec<(Vec<Candidate>, Prediction)>,
        mentions: &[EntityMention],
        (engine, rules, cancel): (&Engine, &mut Rules, &Cancel),
    ) -> Result<Vec<(Vec<Candidate>, Prediction)>> {
        let evidence = found.iter().flat_map(|(bag, _)| bag);
        let mut asked = Vec::from_iter(evidence.cloned());
        let mut in_order = Vec::from_iter(mentions);
        in_order.sort();
        for own in in_order
            .chunk_by(|a, b| self.sentence_at(a.span.start) == self.sentence_at(b.span.start))
        {
            let sentence = Arc::new(self.excerpt(own, &mut HashMap::new()));
            let wanted = |head: &_, tail: &_| rules.worth_asking(head, tail);
            asked.extend(candidates(&sentence, MENTION_PAIRS, wanted).0);
        }
        let key = |pair: &Candidate| {
            let place = [pair.head(), pair.tail()].map(|own| pair.sentence.locate(own.span).bytes);
            (place, pair.ids())
        };
        let mut seen = HashSet::new();
        asked.retain(|pair| seen.insert(key(pair)));
        let is_new = |pair: &Candidate| !seen.contains(&key(pair));

        let (mut answers, is_correction) =
            (Vec::new(), |answer: &Prediction| answer.is_corrected(0));
        for pairs in asked.chunks(1024) {
            answers.extend(sure_answers(pairs, engine, cancel)?);
        }
        if engine.index()?.counts()?.corrections > 0 {
            for first in 0..in_order.len() {
                let mut pairs = self.across_sentences(&in_order[first..]);
                pairs.retain(|pair| rules.worth_asking(pair.head(), pair.tail()) && is_new(pair));
                let sure = sure_answers(&pairs, engine, cancel)?.into_iter();
                answers.extend(sure.filter(|(_, answer)| is_correction(answer)));
            }
        }
        let corrections = answers.iter().filter(|(_, answer)| is_correction(answer));
        let corrected: HashSet<_> = corrections.map(|(bag, _)| bag[0].ids()).collect();
        let stands = |(bag, answer): &(Vec<Candidate>, Prediction)| {
            is_correction(answer) || !corrected.contains(&bag[0].ids())
        };
        Ok(found.into_iter().chain(answers).filter(stands).collect())
    }

    /// The first of `mentions` with each of those near it in later sentences, both ways round.
    fn across_sentences(&self, mentions: &[&EntityMention]) -> Vec<Candidate> {
        let (first, mut excerpts) = (mentions[0], HashMap::new());
        let is_near = |other: &&&EntityMention| other.span.start - first.span.start <= NEAR_BYTES;
        let is_apart = |other: &&&EntityMention| {
            other.id != first.id
                && self.sentence_at(other.span.start) != self.sentence_at(first.span.start)
        };
        let others = mentions[1..].iter().take(NEAR_MENTIONS).take_while(is_near).filter(is_apart);
        let pairs = others.map(|&other| self.candidate([first, other], &mut excerpts));
        pairs.flat_map(|pair| [pair.clone(), pair.reversed()]).collect()
    }

    pub fn sentence_at(&self, byte: usize) -> usize {
        self.sentences.partition_point(|sentence| sentence.start.0 <= byte) - 1
    }

    pub fn candidate(&self, pair: [&EntityMention; 2], excerpts: &mut Excerpts) -> Candidate {
        let sentence = Arc::new(self.excerpt(&pair, excerpts));
        // An excerpt's mentions are in text order.
        let head = usize::from(pair[0] > pair[1]);
        Candidate { sentence, head, tail: 1 - head, limited: false }
    }

    /// The sentences from the first of `mentions` to the last, with those mentions alone.
    pub fn excerpt(&self, mentions: &[&EntityMention], excerpts: &mut Excerpts) -> Sentence {
        let first = mentions.iter().map(|mention| mention.span.start).fold(usize::MAX, usize::min);
        let last = mentions.iter().map(|mention| mention.span.end).fold(0, usize::max);
        let sentences = self.sentence_at(first)..=self.sentence_at(last - 1);
        let (opening, closing) =
            (&self.sentences[*sentences.start()], &self.sentences[*sentences.end()]);
        // White space at either end goes, unless a mention claims it.
        let start = first - self.text[opening.start.0..first].trim_start().len();
        let end = last + self.text[last..closing.start.0 + closing.text.len()].trim_end().len();
        let text = excerpts.entry(start..=end).or_insert_with(|| self.text[start..end].into());
        let mut excerpt = Sentence {
            document: self.id().clone(),
            text: Arc::clone(text),
            start: (start, opening.start.1 + self.text[opening.start.0..start].chars().count()),
            mentions: Vec::new(),
            searched: true,
        };
        excerpt.set_mentions(mentions.iter().map(|&mention| EntityMention {
            span: Span { start: mention.span.start - start, end: mention.span.end - start },
            ..mention.clone()
        }));
        excerpt
    }
}

/// The answers that a cascade's index is sure of.
fn sure_answers(
    pairs: &[Candidate],
    engine: &Engine,
    cancel: &Cancel,
) -> Result<Vec<(Vec<Candidate>, Prediction)>> {
    let (pairs, instances): (Vec<_>, Vec<_>) =
        pairs.iter().filter_map(|pair| Some((pair, pair.instance().ok()?))).unzip();
    let sure = pairs.into_iter().zip(engine.sure_answers(&instances, cancel)?);
    Ok(sure.filter_map(|(pair, answer)| Some((vec![pair.clone()], answer?))).collect())
}

/// The facts that rest on the same sentences share their text.
type Excerpts = HashMap<RangeInclusive<usize>, Arc<str>>;
