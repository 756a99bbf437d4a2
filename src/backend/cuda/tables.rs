//! All that the encoder's kernels need to know of some sentences: three lists, sent in one copy.

use super::launch::encoder::QUERIES;
use super::memory::View;
use crate::backend::{MAX_TOKEN_TYPES, Sentence};

/// The lists on the GPU.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    /// A (word, row of the table of positions) for each token.
    pub tokens: View<'a, u32>,
    /// A (first row, length, first query) for each [`QUERIES`] tokens of a sentence.
    pub spans: View<'a, u32>,
    /// The rows that make the sentences' vectors.
    pub pooled: View<'a, u32>,
}

/// The number of rows in each list.
#[derive(Clone, Copy)]
pub(crate) struct TableLayout {
    tokens: usize,
    spans: usize,
    pooled: usize,
}

impl TableLayout {
    pub fn exactly(sentences: &[Sentence]) -> Self {
        let total = |count: fn(&Sentence) -> usize| sentences.iter().map(count).sum();
        Self {
            tokens: total(|sentence| sentence.ids.len()),
            spans: total(|sentence| sentence.ids.len().div_ceil(QUERIES)),
            pooled: total(|sentence| sentence.pooled.len()),
        }
    }

    /// For up to so many `tokens` in up to so many `sentences`, each with `states` pooled rows.
    pub fn at_least(tokens: usize, sentences: usize, states: usize) -> Self {
        Self { tokens, spans: sentences + (tokens - 1) / QUERIES, pooled: sentences * states }
    }

    fn ends(self) -> [usize; 3] {
        let (tokens, spans) = (2 * self.tokens, 3 * self.spans);
        [tokens, tokens + spans, tokens + spans + self.pooled]
    }

    /// The lists for `sentences`, end to end. Spare rows are zeros, which are harmless in all three.
    pub fn write(self, sentences: &[Sentence]) -> Vec<u32> {
        let [mut tokens, mut spans, mut pooled] = self.ends().map(Vec::with_capacity);
        for sentence @ Sentence { ids, pooled: positions, .. } in sentences {
            let (start, length) = (tokens.len() as u32 / 2, ids.len() as u32);
            let rows =
                sentence.token_types().enumerate().map(|(at, own)| at * MAX_TOKEN_TYPES + own);
            tokens.extend(ids.iter().zip(rows).flat_map(|(&word, row)| [word, row as u32]));
            spans.extend((0..length).step_by(QUERIES).flat_map(|first| [start, length, first]));
            pooled.extend(positions.iter().map(|&position| start + position as u32));
        }
        let mut words = Vec::new();
        for (list, end) in [tokens, spans, pooled].into_iter().zip(self.ends()) {
            words.extend(list);
            assert!(words.len() <= end);
            words.resize(end, 0);
        }
        words
    }

    /// Finds the lists in a copy of what [`write`](Self::write) gave.
    pub fn find(self, words: View<'_, u32>) -> Tables<'_> {
        let [tokens, spans, pooled] = self.ends();
        Tables {
            tokens: words.slice(0..tokens).reshape(2),
            spans: words.slice(tokens..spans).reshape(3),
            pooled: words.slice(spans..pooled),
        }
    }
}
