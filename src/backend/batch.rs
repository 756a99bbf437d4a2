//! What a backend takes and gives.

use std::ops::Range;

/// How many rows of the table of token types can be used.
pub(crate) const MAX_TOKEN_TYPES: usize = 8;

/// One tokenised sentence. Its ids and its length are within the network's tables.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Sentence {
    pub ids: Vec<u32>,
    /// Each token's row in the table of token types, below [`MAX_TOKEN_TYPES`]. Empty for all 0.
    pub types: Vec<u8>,
    /// The positions of the tokens whose states the head reads, with [`Keep::Pooled`].
    pub pooled: Vec<usize>,
}

impl Sentence {
    /// All of its tokens have the first type.
    pub fn new(ids: Vec<u32>, pooled: Vec<usize>) -> Self {
        Self { ids, types: Vec::new(), pooled }
    }

    pub fn token_types(&self) -> impl Iterator<Item = usize> {
        (0..self.ids.len()).map(|at| self.types.get(at).map_or(0, |&own| own.into()))
    }
}

/// Consecutive runs of `items`, each of at most `budget` in size, or else of one item.
pub(crate) fn split_by_size<T>(
    items: &[T],
    budget: usize,
    size: impl Fn(&T) -> usize,
) -> Vec<&[T]> {
    let (mut runs, mut start, mut total) = (Vec::new(), 0, 0);
    for (at, item) in items.iter().enumerate() {
        if at > start && total + size(item) > budget {
            runs.push(&items[start..at]);
            (start, total) = (at, 0);
        }
        total += size(item);
    }
    runs.extend((start < items.len()).then(|| &items[start..]));
    runs
}

/// Consecutive ranges of the given sizes, from 0.
pub(crate) fn ranges(sizes: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let mut end = 0;
    let next = |size| {
        end += size;
        end - size..end
    };
    sizes.into_iter().map(next).collect()
}

/// Which rows of the queries attend to which rows of the keys and values: one sentence.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    pub queries: Range<usize>,
    pub keys: Range<usize>,
}

/// Which rows of the last layer to compute.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    All,
    Pooled,
}

/// Sentences laid end to end with no padding, one row for each token.
#[derive(Debug)]
pub(crate) struct Packed {
    pub words: Vec<usize>,
    pub positions: Vec<usize>,
    pub types: Vec<usize>,
    /// Every token attends.
    pub extents: Vec<Extent>,
    /// The rows that the head reads.
    pub pooled: Vec<usize>,
    /// Only those rows attend, which is all the last layer needs.
    pub pooled_extents: Vec<Extent>,
}

impl Packed {
    pub fn new<'a>(sentences: impl Iterator<Item = &'a Sentence> + Clone) -> Self {
        let tokens = ranges(sentences.clone().map(|sentence| sentence.ids.len()));
        let pooled = ranges(sentences.clone().map(|sentence| sentence.pooled.len()));
        let extents = |queries: Vec<_>| {
            let pairs = queries.into_iter().zip(tokens.iter().cloned());
            pairs.map(|(queries, keys)| Extent { queries, keys }).collect()
        };
        Self {
            words: sentences
                .clone()
                .flat_map(|sentence| &sentence.ids)
                .map(|&id| id as usize)
                .collect(),
            positions: tokens.iter().flat_map(|rows| 0..rows.len()).collect(),
            types: sentences.clone().flat_map(Sentence::token_types).collect(),
            extents: extents(tokens.clone()),
            pooled: (sentences.zip(&tokens))
                .flat_map(|(sentence, rows)| sentence.pooled.iter().map(|at| rows.start + at))
                .collect(),
            pooled_extents: extents(pooled),
        }
    }
}
