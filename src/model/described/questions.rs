//! A marked pair as token ids: its text, and each description with its names.

use super::model::EntailmentModel;
use super::relations::{Relations, Wording};
use crate::backend::Sentence;
use crate::error::{Result, ensure};
use crate::model::marking::BYTES_PER_TOKEN;
use crate::text::{Instance, Span, canonical_type, default_id};

/// No more of a long text than this, on either side of an entity, can fit in a window.
const REACH_BYTES: usize = 2048;

/// Entities that are further apart than this all count as equally far.
const FAR_WORDS: usize = 100;

/// What is asked about one instance.
pub(super) struct Questions<'a> {
    pub claims: Vec<Claim<'a>>,
    pub truncated: bool,
    pub words_apart: usize,
}

/// One description of one pair.
pub(super) struct Claim<'a> {
    pub wording: &'a Wording,
    /// With the names in the pair's order, and the other way round, where the types allow each.
    pub directions: [Option<Sentence>; 2],
}

impl EntailmentModel {
    pub(super) fn questions<'a>(
        &self,
        instance: &Instance,
        Relations { schema, wordings, .. }: &'a Relations,
    ) -> Result<Questions<'a>> {
        let instance = instance.normalized();
        let entities = [instance.head(), instance.tail()];
        let names = entities.map(|entity| default_id(&instance.text()[entity.span.range()]));
        let types = entities.map(|entity| entity.kind.as_deref().and_then(canonical_type));
        let types = [types.clone(), [types[1].clone(), types[0].clone()]];
        let (premise, truncated) = self.premise(instance.text(), entities.map(|one| one.span))?;
        let mut claims = Vec::new();
        for wording in wordings {
            let fits = types.each_ref().map(|types| schema.admits(&wording.types, types));
            if fits[0] || (fits[1] && wording.symmetric) {
                let [forward, backward] = [0, 1].map(|first| {
                    let hypothesis = || wording.template.fill(&names[first], &names[1 - first]);
                    fits[first].then(|| self.question(&premise, &hypothesis())).transpose()
                });
                claims.push(Claim { wording, directions: [forward?, backward?] });
            }
        }
        let [head, tail] = entities.map(|entity| entity.span);
        let between = instance.text().get(head.end.min(tail.end)..head.start.max(tail.start));
        let words_apart = between.unwrap_or_default().split_whitespace().take(FAR_WORDS).count();
        Ok(Questions { claims, truncated, words_apart })
    }

    fn premise_tokens(&self) -> usize {
        self.manifest.window * 5 / 8
    }

    /// The tokens nearest to the two entities, and whether any others were cut.
    pub(in crate::model) fn premise(
        &self,
        text: &str,
        mut spans: [Span; 2],
    ) -> Result<(Vec<u32>, bool)> {
        spans.sort();
        let [mut first, mut second] = spans.map(|span| {
            text.floor_char_boundary(span.start.saturating_sub(REACH_BYTES))
                ..text.ceil_char_boundary(span.start + REACH_BYTES)
        });
        if second.start <= first.end {
            (first.end, second.start) = (second.end, second.end);
        }
        let mut tokens = Vec::new();
        for stretch in [&first, &second].into_iter().filter(|stretch| !stretch.is_empty()) {
            // A line break or a run of spaces would be a token to some tokenizers, and mean nothing.
            let spaced = |end: usize| {
                let words = text[stretch.start..end.min(stretch.end)].split_whitespace();
                Vec::from_iter(words).join(" ")
            };
            let own = spans.iter().filter(|span| stretch.contains(&span.start));
            let own =
                Vec::from_iter(own.map(|span| [span.start, span.end].map(|at| spaced(at).len())));
            for piece in self.vocabulary.pieces(&spaced(stretch.end))? {
                let at = piece.span.start;
                let apart = own
                    .iter()
                    .map(|[start, end]| start.saturating_sub(at) + at.saturating_sub(*end));
                tokens.push((apart.min(), tokens.len(), piece.id));
            }
        }
        let is_cut =
            tokens.len() > self.premise_tokens() || first.len() + second.len() < text.len();
        tokens.sort_unstable();
        tokens.truncate(self.premise_tokens());
        tokens.sort_unstable_by_key(|&(_, order, _)| order);
        Ok((tokens.into_iter().map(|(_, _, id)| id).collect(), is_cut))
    }

    pub(in crate::model) fn question(&self, premise: &[u32], hypothesis: &str) -> Result<Sentence> {
        let ([first, last], separator) = (self.manifest.frame, &self.manifest.separator);
        // Tokenising a megabyte only to refuse it would take half a second.
        let may_fit = hypothesis.len() <= self.manifest.window * BYTES_PER_TOKEN;
        let hypothesis = if may_fit { self.vocabulary.ids(hypothesis)? } else { Vec::new() };
        let ids = [&[first], premise, separator, &hypothesis, &[last]].concat();
        ensure!(
            may_fit && ids.len() <= self.manifest.window,
            Limit,
            "a description with the two names in it does not fit the window of {} tokens",
            self.manifest.window
        );
        // An encoder that has two types of token gives the second to the hypothesis.
        let second = u8::from(self.manifest.encoder.token_types > 1);
        let mut types = vec![0; ids.len() - hypothesis.len() - 1];
        types.resize(ids.len(), second);
        Ok(Sentence { ids, types, pooled: vec![0] })
    }
}
