//! Text and marked pairs in, suggestions out.

use std::collections::HashSet;
use std::sync::Arc;

use super::choice::choose;
use super::doubt::Guess;
use super::held::Held;
use super::pair::{Batch, Pair};
use super::passages::{PASSAGE_BYTES, ScoredCandidate, passage, scored_candidates};
use super::pool::{Member, Pool};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::extract::pairs::candidates;
use crate::extract::reader::{EntityFinder, Reader, Wanted};
use crate::extract::sentence::Sentence;
use crate::extract::whole::WholeDocument;
use crate::formats::Row;
use crate::runtime::Cancel;
use crate::text::{Document, Notice, Prediction, Suggestion, directed_relation};

/// Finds the pairs whose labels would teach an engine most: those that it is unsure of, that are like
/// many others, and that are unlike each other. It never gives a pair that the engine's index holds.
///
/// Its memory does not grow with the text, and the same input gives the same suggestions.
///
/// ```
/// use relata::extract::Suggester;
/// use relata::index::{Index, Settings};
/// use relata::{Cancel, Engine};
///
/// let (engine, cancel) = (Engine::from(Index::in_memory(&Settings::default())?), Cancel::new());
/// let mut suggester = Suggester::new(&engine, 3, &cancel)?;
/// let rows = relata::formats::read_rows("examples/sample/train.jsonl".as_ref())?;
/// suggester.add_rows(rows, |bad_row| eprintln!("{bad_row}"))?;
///
/// let suggestions = suggester.finish()?;
/// assert_eq!(suggestions.len(), 3);
/// assert_eq!(suggestions[0].guess, None, "an empty index has no guess");
/// # Ok::<(), relata::Error>(())
/// ```
pub struct Suggester<'a> {
    engine: &'a Engine,
    cancel: &'a Cancel,
    count: usize,
    held: Held,
    pool: Pool,
}

impl<'a> Suggester<'a> {
    /// For `count` suggestions, or as many as the text has.
    pub fn new(engine: &'a Engine, count: usize, cancel: &'a Cancel) -> Result<Self> {
        Ok(Self { engine, cancel, count, held: Held::by(engine, cancel)?, pool: Pool::new(count) })
    }

    /// Considers pairs that are marked already. Their labels play no part. `report` hears of each bad
    /// row.
    pub fn add_rows(
        &mut self,
        rows: impl Iterator<Item = Result<Row>>,
        mut report: impl FnMut(Error),
    ) -> Result<()> {
        let mut batch = Batch::new();
        for row in rows.map(Some).chain([None]) {
            let last = row.is_none();
            match row.map(|row| row.and_then(Pair::of_row)) {
                Some(Ok(pair)) => {
                    let place = Arc::clone(&pair.document);
                    batch.push(pair, place);
                }
                Some(Err(error)) => report(error),
                None => {}
            }
            if batch.is_full() || last {
                batch.count_by_text();
                self.score(&mut batch, |place, error| report(error.within(place)))?;
            }
        }
        Ok(())
    }

    /// Considers the pairs of raw text, whose entities are found as by an
    /// [`Extractor`](crate::extract::Extractor). With `unsplit`, each document is one sentence. `report`
    /// hears of text that was passed over.
    pub fn add_documents(
        &mut self,
        documents: impl Iterator<Item = Result<Document>>,
        finder: Option<&EntityFinder>,
        unsplit: bool,
        mut report: impl FnMut(Notice),
    ) -> Result<()> {
        let mut reader = Reader::new(finder, !unsplit, self.cancel);
        let is_joint = self.engine.finds_entities();
        if is_joint {
            reader.wanted = Wanted::Everything;
        }
        let (mut waiting, mut bytes) = (Vec::new(), 0);
        for document in documents.map(Some).chain([None]) {
            let last = document.is_none();
            document.and_then(|document| reader.push(document)).into_iter().for_each(&mut report);
            let (sentences, notices) = reader.sentences(last)?;
            notices.into_iter().for_each(&mut report);
            for sentence in sentences.into_iter().map(Some).chain(last.then_some(None)) {
                let is_end = sentence.is_none();
                bytes += sentence.as_ref().map_or(0, |sentence| sentence.text.len());
                waiting.extend(sentence);
                if bytes >= PASSAGE_BYTES || is_end {
                    let add = if is_joint { Self::add_passages } else { Self::add_sentences };
                    add(self, &std::mem::take(&mut waiting), &mut report)?;
                    bytes = 0;
                }
            }
        }
        Ok(())
    }

    /// The suggestions, the most useful first.
    pub fn finish(self) -> Result<Vec<Suggestion>> {
        let (members, least_weight) = self.pool.finish();
        let has_model = self.engine.has_model();
        let chosen =
            choose(&members, least_weight, &self.held, has_model, self.count, self.cancel)?;
        let suggestion = |at: usize| {
            let Member { pair, guess } = &members[at];
            Suggestion {
                instance: pair.instance.clone(),
                ids: pair.ids.clone(),
                document: Arc::clone(&pair.document),
                guess: guess.label.clone(),
                score: guess.score,
            }
        };
        Ok(chosen.into_iter().map(suggestion).collect())
    }

    fn add_sentences(
        &mut self,
        sentences: &[Arc<Sentence>],
        report: &mut dyn FnMut(Notice),
    ) -> Result<()> {
        // Labels such as SemEval's `Cause-Effect(e2,e1)` have the direction, and `e1` comes first.
        let labels = self.engine.labels()?;
        let in_text_order = labels.names().iter().any(|label| directed_relation(label).0 != label);
        let mut batch = Batch::new();
        for sentence in sentences {
            let (pairs, notice) =
                candidates(sentence, 1, |head, tail| !in_text_order || head.span < tail.span);
            notice.into_iter().for_each(&mut *report);
            for candidate in &pairs {
                match Pair::of_candidate(candidate, pairs.len()) {
                    Ok(pair) => batch.push(pair, sentence),
                    Err(error) => report(sentence.notice(error)),
                }
                if batch.is_full() {
                    self.score(&mut batch, |sentence, error| report(sentence.notice(error)))?;
                }
            }
        }
        self.score(&mut batch, |sentence, error| report(sentence.notice(error)))
    }

    fn add_passages(
        &mut self,
        sentences: &[Arc<Sentence>],
        report: &mut dyn FnMut(Notice),
    ) -> Result<()> {
        let passages = sentences.chunk_by(|one, other| one.document == other.document).map(passage);
        let passages = Vec::from_iter(passages);
        let texts = passages.iter().map(WholeDocument::to_read).collect();
        for (passage, reading) in passages.iter().zip(self.engine.read(texts, self.cancel)?) {
            match reading {
                Ok(reading) => {
                    for scored in scored_candidates(passage, &reading, &mut *report) {
                        self.add_scored(scored, report)?;
                    }
                }
                Err(error) => {
                    report(Notice { document: passage.id().clone(), sentence: None, error })
                }
            }
        }
        Ok(())
    }

    /// A cascade's index answers in place of the model where it is sure.
    fn add_scored(
        &mut self,
        scored: ScoredCandidate,
        report: &mut dyn FnMut(Notice),
    ) -> Result<()> {
        let pair = match Pair::of_candidate(&scored.candidate, scored.pairs_in_text) {
            Ok(pair) if self.is_worth_scoring(&pair) => pair,
            Ok(_) => return Ok(()),
            Err(error) => {
                report(scored.candidate.sentence.notice(error));
                return Ok(());
            }
        };
        let labels = self.engine.joint_model()?.labels();
        let mut sure = self.engine.sure_answers(pair.instance.as_ref(), self.cancel)?;
        let prediction = sure.pop().flatten().unwrap_or_else(|| {
            let mut scores = vec![0.0; labels.names().len()];
            scored.scores.iter().for_each(|&(label, score)| scores[label] = score);
            Prediction::of_strongest(labels, vec![(scores, false)])
        });
        self.pool.offer(Member { guess: Guess::new(&prediction, self.engine)?, pair });
        Ok(())
    }

    fn is_worth_scoring(&self, pair: &Pair) -> bool {
        !self.held.has(&pair.outline) && self.pool.may_take(pair)
    }

    /// Empties `batch` into the pool.
    fn score<Place>(
        &mut self,
        batch: &mut Batch<Place>,
        mut report: impl FnMut(Place, Error),
    ) -> Result<()> {
        let (mut pairs, mut seen) = (batch.take(), HashSet::new());
        pairs.retain(|(pair, _)| self.is_worth_scoring(pair) && seen.insert(pair.outline.wording));
        let instances = Vec::from_iter(pairs.iter().map(|(pair, _)| &pair.instance));
        let answers = self.engine.score(&instances, self.cancel)?;
        for ((pair, place), answer) in pairs.into_iter().zip(answers) {
            match answer {
                Ok(answer) => {
                    self.pool.offer(Member { guess: Guess::new(&answer, self.engine)?, pair })
                }
                Err(error) => report(place, error),
            }
        }
        Ok(())
    }
}
