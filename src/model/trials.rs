//! Each kind of model's scores on a sample, for comparing one arithmetic with another.
//!
//! The caller is on a pool. A text that fails in one of them counts as all changed.

use super::bag::TokenBag;
use super::checkpoint::Checkpoint;
use super::described::{DescribedCheckpoint, EntailmentModel, Relations};
use super::int8_check::{Int8Check, Scores};
use super::joint::{JointCheckpoint, JointModel, Question, Reading, Relation, Text};
use super::probes;
use super::scoring::Model;
use crate::backend::{Device, Sentence};
use crate::error::Result;
use crate::runtime::Cancel;
use crate::text::{AnnotatedText, Instance, Prediction, sentence_ends};

/// A sample has about this much: a few seconds of work for a small encoder.
const SAMPLE_PAIRS: usize = 256;
const SAMPLE_BYTES: usize = 48 << 10;

/// An entailment model makes a pass for each description of each pair.
const SAMPLE_DESCRIPTIONS: usize = 8;
const SAMPLE_CLAIMS: usize = 128;

impl Checkpoint {
    /// On the first of `bags`.
    pub fn check_int8(
        &self,
        bags: impl Iterator<Item = Result<Vec<Sentence>>>,
    ) -> Result<Int8Check> {
        let bags = bags.take(SAMPLE_PAIRS).collect::<Result<Vec<_>>>()?;
        Int8Check::run(|int8| {
            let model = Model::new(self.clone(), Device::Cpu, int8, usize::MAX)?;
            let bags = bags.iter().map(|bag| Ok(TokenBag::of_sentences(bag.clone())));
            Ok(of_predictions(model.score_tokens(bags.collect(), &Cancel::new())?))
        })
    }

    pub(super) fn scores(&self, texts: &[AnnotatedText], int8: bool) -> Result<Scores> {
        let model = Model::new(self.clone(), Device::Cpu, int8, usize::MAX)?;
        let pairs = Vec::from_iter(pairs(texts).take(SAMPLE_PAIRS));
        Ok(of_predictions(model.score(&pairs, &Cancel::new())?))
    }
}

impl JointCheckpoint {
    /// On the first of `texts`, from their raw text to facts.
    pub fn check_int8<'a>(
        &self,
        texts: impl Iterator<Item = &'a AnnotatedText> + Clone,
    ) -> Result<Int8Check> {
        Int8Check::run(|int8| self.scores(texts.clone(), int8))
    }

    pub(super) fn scores<'a>(
        &self,
        texts: impl Iterator<Item = &'a AnnotatedText>,
        int8: bool,
    ) -> Result<Scores> {
        let model = JointModel::new(self.clone(), Device::Cpu, int8, usize::MAX)?;
        let (cancel, mut room) = (Cancel::new(), SAMPLE_BYTES);
        let sample = texts.map_while(|AnnotatedText { text, .. }| {
            let has_room = room > 0;
            let part = &text[..text.floor_char_boundary(room)];
            room = room.saturating_sub(text.len());
            has_room.then(|| Text {
                text: part,
                sentence_ends: sentence_ends(part, []),
                mentions: None,
            })
        });
        let ask = |questions: &[&Question]| model.answer(questions, &cancel);
        let mut scores = Scores::new();
        for (at, reading) in
            model.read(sample.collect(), true, ask, &cancel)?.into_iter().enumerate()
        {
            let Reading { mentions, relations, .. } = reading.unwrap_or_default();
            for Relation { label, score, evidence, .. } in relations {
                let entities = evidence[0].0.map(|mention| &mentions[mention].id);
                scores.insert((at, format!("{label} {entities:?}")), score);
            }
        }
        Ok(scores)
    }
}

impl DescribedCheckpoint {
    /// On built-in sentences, and on the descriptions themselves with names filled in.
    pub fn check_int8(&self) -> Result<Int8Check> {
        let texts = probes::texts();
        Int8Check::run(|int8| self.scores(&texts, int8))
    }

    pub(super) fn scores(&self, texts: &[AnnotatedText], int8: bool) -> Result<Scores> {
        let all = &self.manifest.descriptions;
        let step = all.len().div_ceil(SAMPLE_DESCRIPTIONS).max(1);
        let descriptions = Vec::from_iter(all.iter().step_by(step).cloned());
        // So that each relation has a sentence that states it.
        let stated = descriptions.iter().filter_map(|description| {
            let names = ["Alda Quint", "Borvane"];
            let text = description.template().ok()?.fill(names[0], names[1]);
            let [head, tail] = names.map(|name| text.find(name).map(|at| at..at + name.len()));
            Instance::new(text, head?, tail?).ok()
        });
        let relations = Relations::new(&descriptions)?;
        let most = SAMPLE_CLAIMS / descriptions.len();
        let pairs = Vec::from_iter(stated.chain(pairs(texts)).take(most));
        let bags = Vec::from_iter(pairs.iter().map(std::slice::from_ref));

        let model = EntailmentModel::new(self.clone(), Device::Cpu, int8, None, 1)?;
        let cancel = Cancel::new();
        let ask = |questions: &[&Sentence]| model.answer(questions, &cancel);
        Ok(of_predictions(model.score(&bags, &relations, ask, &cancel)?))
    }
}

fn pairs(texts: &[AnnotatedText]) -> impl Iterator<Item = Instance> {
    texts.iter().flat_map(|AnnotatedText { text, mentions, relations, .. }| {
        relations.keys().filter_map(|pair| {
            let [head, tail] = pair.map(|at| mentions.get(at).map(|mention| mention.span.range()));
            Instance::new(text.clone(), head?, tail?).ok()
        })
    })
}

/// "No relation" is left out: it is most of the answers, and would hide changes in the rest.
fn of_predictions(predictions: Vec<Result<Prediction>>) -> Scores {
    let mut all = Scores::new();
    for (at, prediction) in predictions.into_iter().enumerate() {
        let Ok(Prediction { labels, scores, .. }) = prediction else { continue };
        let relations = (0..scores.len()).filter(|&label| labels.is_relation(label));
        all.extend(relations.map(|label| ((at, labels.names()[label].clone()), scores[label])));
    }
    all
}
