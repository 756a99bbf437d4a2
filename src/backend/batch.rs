//! What a backend takes and gives.

use std::ops::Range;

/// One tokenised sentence. Its ids and its length are within the network's tables.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Sentence {
    pub ids: Vec<u32>,
    /// The positions of the tokens whose states the head reads, with [`Keep::Pooled`].
    pub pooled: Vec<usize>,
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
            extents: extents(tokens.clone()),
            pooled: (sentences.zip(&tokens))
                .flat_map(|(sentence, rows)| sentence.pooled.iter().map(|at| rows.start + at))
                .collect(),
            pooled_extents: extents(pooled),
        }
    }
}
