//! The int8 check of a token classifier, which has no manifest to keep a verdict in.

use super::tags::Tag;
use crate::backend::{Encoder, Keep, Sentence};
use crate::error::Result;
use crate::heads::tagger::Tagger;
use crate::model::int8_check::{Int8Check, Scores};
use crate::model::probes;
use crate::model::vocabulary::Vocabulary;
use crate::runtime::Cancel;

/// Few, since it runs each time that the classifier is opened.
const SENTENCES: usize = 8;

pub(super) struct Trial<'a> {
    sentences: Vec<Sentence>,
    tagger: &'a Tagger,
    tags: &'a [Option<Tag>],
}

impl<'a> Trial<'a> {
    pub fn new(
        vocabulary: &Vocabulary,
        positions: usize,
        tagger: &'a Tagger,
        tags: &'a [Option<Tag>],
    ) -> Result<Self> {
        let [first, last] = vocabulary.frame()?;
        // A tokenizer with no token for unknown words may refuse some.
        let texts =
            probes::sentences().take(SENTENCES).filter_map(|text| vocabulary.ids(text).ok());
        let framed = |ids: Vec<u32>| {
            let ids = [&[first], &ids[..ids.len().min(positions - 2)], &[last]].concat();
            Sentence::new(ids, Vec::new())
        };
        Ok(Self { sentences: texts.map(framed).collect(), tagger, tags })
    }

    pub fn passes(&self, float: &dyn Encoder, int8: &dyn Encoder) -> bool {
        let scores = |is_int8| self.scores(if is_int8 { int8 } else { float });
        !self.sentences.is_empty() && Int8Check::run(scores).is_ok_and(|check| check.passed)
    }

    /// Each token's probability of each tag that is within an entity.
    fn scores(&self, encoder: &dyn Encoder) -> Result<Scores> {
        let logits =
            self.tagger.logits(&encoder.states(&self.sentences, Keep::All, &Cancel::new())?);
        let mut scores = Scores::new();
        for (token, row) in logits.values.chunks(logits.columns).enumerate() {
            for (tag, logit) in row.iter().enumerate().filter(|&(tag, _)| self.tags[tag].is_some())
            {
                let odds: f32 = row.iter().map(|other| libm::expf(other - logit)).sum();
                scores.insert((token, tag.to_string()), odds.recip());
            }
        }
        Ok(scores)
    }
}
