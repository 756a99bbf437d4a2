//! Pairs that the caller has marked, scored as any other engine scores them.

use std::ops::Range;

use rayon::prelude::*;

use super::model::{Answer, Ask, JointModel, Pairs, Question, score_of};
use super::words::Words;
use crate::backend::split_by_size;
use crate::error::{Result, ensure};
use crate::heads::joint::Mention;
use crate::model::by_sentence::by_sentence;
use crate::runtime::{Cancel, on_pool};
use crate::text::{Instance, Prediction, sentence_ends};

/// The bytes of text that are tokenised in one job on the pool.
const BYTES_TOGETHER: usize = 64 << 10;

/// One instance's scores, and whether it was cut.
type Row = (Vec<f32>, bool);

impl JointModel {
    /// In a bag, each relation takes its highest score.
    pub(crate) fn score(
        &self,
        bags: &[&[Instance]],
        ask: impl Ask,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let bags = by_sentence(bags, |instances| self.rows(instances, ask, cancel))?;
        Ok(bags.map(|rows| Ok(Prediction::of_strongest(&self.labels, rows?))).collect())
    }

    fn rows(
        &self,
        instances: &[&Instance],
        ask: impl Ask,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Row>>> {
        let mut rows = Vec::with_capacity(instances.len());
        for piece in split_by_size(instances, BYTES_TOGETHER, |instance| instance.text().len()) {
            cancel.check()?;
            let asked: Vec<_> =
                on_pool(|| Ok(piece.par_iter().map(|one| self.question(one)).collect()))?;
            let questions = Vec::from_iter(asked.iter().flatten().map(|(question, _)| question));
            let mut answers = ask(&questions)?.into_iter();
            rows.extend(asked.into_iter().map(|asked| {
                let (_, truncated) = asked?;
                Ok((scores(&answers.next().expect("one for each question")?), truncated))
            }));
        }
        Ok(rows)
    }

    /// Also whether some of the text was cut.
    fn question(&self, instance: &Instance) -> Result<(Question, bool)> {
        let (text, entities) = (instance.text(), [instance.head(), instance.tail()]);
        let mut spans = entities.map(|entity| entity.span);
        spans.sort();
        let ends = match self.manifest.across_sentences {
            true => sentence_ends(text, spans),
            false => vec![text.len()],
        };
        let words = Words::new(&self.vocabulary, text, &ends)?;
        ensure!(!words.words.is_empty(), InvalidInput, "the text has no words");
        let runs =
            around(&words, spans.map(|span| words.covering(span)), self.manifest.window - 2)?;

        let kept = Vec::from_iter(runs.iter().cloned().flatten());
        let mentions = entities.map(|entity| {
            let own = words.covering(entity.span);
            let start = kept.partition_point(|&word| word < own.start);
            Mention {
                words: start..start + own.len(),
                kind: self.type_named(entity.kind.as_deref()),
            }
        });
        let question = Question {
            tokens: words.tokens(&runs, self.manifest.frame),
            words: kept.iter().map(|&word| words.words[word]).collect(),
            mentions: Some(mentions.into()),
            pairs: Pairs::Marked,
        };
        Ok((question, kept.len() < words.words.len()))
    }
}

/// Two runs of words, one around each mention, that grow evenly until they have `capacity` tokens.
fn around(
    words: &Words,
    [first, second]: [Range<usize>; 2],
    capacity: usize,
) -> Result<[Range<usize>; 2]> {
    let second = second.start.max(first.end)..second.end.max(first.end);
    let mut runs = [first, second];
    let tokens =
        |runs: &[Range<usize>; 2]| words.token_count(&runs[0]) + words.token_count(&runs[1]);
    ensure!(
        tokens(&runs) <= capacity,
        Limit,
        "the two entities alone do not fit the model's window of {} tokens",
        capacity + 2
    );
    loop {
        let before = runs.clone();
        for side in 0..4 {
            let mut wider = runs.clone();
            let [first, second] = &mut wider;
            match side {
                0 if first.end < second.start => first.end += 1,
                1 if first.end < second.start => second.start -= 1,
                2 if first.start > 0 => first.start -= 1,
                3 if second.end < words.words.len() => second.end += 1,
                _ => {}
            }
            if tokens(&wider) <= capacity {
                runs = wider;
            }
        }
        if runs == before {
            return Ok(runs);
        }
    }
}

/// "No relation" is as likely as the likeliest relation is not.
fn scores(answer: &Answer) -> Vec<f32> {
    let mut scores: Vec<_> = answer.logits.iter().map(|&(_, _, logit)| score_of(logit)).collect();
    scores[0] = 1.0 - scores[1..].iter().copied().fold(0.0, f32::max);
    scores
}
