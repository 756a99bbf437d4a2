//! Mentions as a tag for each word: outside any, or the beginning, inside or end of one, or a single
//! word, of some type (BIOES).

use std::ops::Range;

use super::passage::{Mention, Word};
use crate::backend::cpu::matmul::{biased_product, view};
use crate::backend::{Linear, Tensor};

const OUTSIDE: usize = 0;
const BEGIN: usize = 0;
const INSIDE: usize = 1;
const END: usize = 2;
const SINGLE: usize = 3;

pub(super) fn tag_count(types: usize) -> usize {
    1 + 4 * types
}

fn tag(kind: usize, place: usize) -> usize {
    1 + 4 * kind + place
}

fn place_of(word: usize, mention: &Range<usize>) -> usize {
    match (word == mention.start, word + 1 == mention.end) {
        (true, true) => SINGLE,
        (true, false) => BEGIN,
        (false, true) => END,
        (false, false) => INSIDE,
    }
}

/// What the data says of one word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TagTarget {
    Unknown,
    /// In no mention of a type that the data annotates.
    Outside,
    /// In a mention, whose type the data may not give.
    Within {
        place: u8,
        kind: Option<u16>,
    },
}

impl TagTarget {
    /// Marks the words of `mentions`. Of mentions that overlap, the longest is tagged.
    pub fn mark(targets: &mut [Self], mentions: &[Mention]) {
        let mut longest_first = Vec::from_iter(mentions);
        longest_first.sort_by_key(|mention| std::cmp::Reverse(mention.words.len()));
        for Mention { words, kind } in longest_first {
            if !targets[words.clone()].iter().any(|word| matches!(word, Self::Within { .. })) {
                for word in words.clone() {
                    let (place, kind) = (place_of(word, words) as u8, kind.map(|kind| kind as u16));
                    targets[word] = Self::Within { place, kind };
                }
            }
        }
    }

    /// Whether the word may have the tag `number`. `annotated` has a flag for each type.
    pub(super) fn allows(self, number: usize, annotated: &[bool]) -> bool {
        let within = number.checked_sub(1).map(|number| (number / 4, number % 4));
        match self {
            Self::Unknown => true,
            Self::Outside => within.is_none_or(|(kind, _)| !annotated[kind]),
            Self::Within { place, kind } => within.is_some_and(|(own_kind, own_place)| {
                own_place == usize::from(place)
                    && kind.is_none_or(|kind| own_kind == usize::from(kind))
            }),
        }
    }
}

/// The logarithm of each tag's probability, a row for each word of a passage.
pub(crate) struct WordTags(pub(super) Tensor);

impl WordTags {
    pub fn new(tagger: &Linear<Tensor>, states: &Tensor) -> Self {
        Self::of_logits(biased_product(
            view(states),
            view(&tagger.weight).transposed(),
            &tagger.bias.values,
        ))
    }

    pub(super) fn of_logits(mut logits: Tensor) -> Self {
        for row in logits.values.chunks_exact_mut(logits.columns) {
            let highest = row.iter().copied().fold(f32::MIN, f32::max);
            let total = highest + row.iter().map(|logit| (logit - highest).exp()).sum::<f32>().ln();
            row.iter_mut().for_each(|logit| *logit -= total);
        }
        Self(logits)
    }

    fn types(&self) -> usize {
        self.0.columns / 4
    }

    /// The likeliest tags that make whole mentions, each within a sentence (Viterbi's algorithm).
    pub fn mentions(&self, words: &[Word]) -> Vec<Mention> {
        // The best score of the words so far with no mention open, and with one of each type open
        // since some word. `last[n]` is the mention that ends the best closed tagging of n words.
        let (mut closed, mut open) = (0.0, vec![(f32::NEG_INFINITY, 0); self.types()]);
        let mut last = vec![None];
        for (at, row) in self.0.values.chunks_exact(self.0.columns).enumerate() {
            let goes_on = at > 0 && words[at].sentence == words[at - 1].sentence;
            let mut best = (closed + row[OUTSIDE], None);
            for (kind, (score, start)) in open.iter_mut().enumerate() {
                let so_far = if goes_on { *score } else { f32::NEG_INFINITY };
                for (score, start) in
                    [(so_far + row[tag(kind, END)], *start), (closed + row[tag(kind, SINGLE)], at)]
                {
                    if score > best.0 {
                        best = (score, Some(Mention { words: start..at + 1, kind: Some(kind) }));
                    }
                }
                let (longer, new) =
                    (so_far + row[tag(kind, INSIDE)], closed + row[tag(kind, BEGIN)]);
                (*score, *start) = if longer > new { (longer, *start) } else { (new, at) };
            }
            closed = best.0;
            last.push(best.1);
        }
        let (mut mentions, mut end) = (Vec::new(), words.len());
        while end > 0 {
            let mention = last[end].take();
            end = mention.as_ref().map_or(end - 1, |mention| mention.words.start);
            mentions.extend(mention);
        }
        mentions.reverse();
        mentions
    }

    /// The mention with the likeliest type, if it has none.
    pub fn typed(&self, Mention { words, kind }: &Mention) -> Mention {
        let score = |&kind: &usize| -> f32 {
            words.clone().map(|word| self.0.row(word)[tag(kind, place_of(word, words))]).sum()
        };
        let likeliest = || (0..self.types()).max_by(|a, b| score(a).total_cmp(&score(b)));
        Mention { words: words.clone(), kind: kind.or_else(likeliest) }
    }

    /// How likely it is that `words` are a mention of any type: as likely as its least sure word.
    pub fn confidence(&self, words: &Range<usize>) -> f32 {
        let of_word = |word: usize| -> f32 {
            let tags = (0..self.types()).map(|kind| tag(kind, place_of(word, words)));
            tags.map(|tag| self.0.row(word)[tag].exp()).sum()
        };
        words.clone().map(of_word).fold(1.0, f32::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(rows: &[[f32; 5]], sentences: &[u32]) -> Vec<Range<usize>> {
        let tags = WordTags::of_logits(Tensor::new(rows.len(), 5, rows.concat()));
        let words: Vec<_> = sentences
            .iter()
            .map(|&sentence| Word { spelling: 0, sentence, is_punctuation: false })
            .collect();
        tags.mentions(&words).into_iter().map(|mention| mention.words).collect()
    }

    #[test]
    fn tags_that_make_no_mention_give_way_to_the_likeliest_that_do() {
        // Alone, the words would be: begin, outside, end, single.
        let rows = [
            [0.0, 5.0, 0.0, 0.0, 1.0],
            [2.0, 0.0, 1.0, 0.0, 0.0],
            [1.0, 0.0, 0.0, 5.0, 0.0],
            [0.0, 0.0, 0.0, 0.0, 5.0],
        ];
        assert_eq!(decode(&rows, &[0, 0, 0, 0]), [0..3, 3..4]);
        assert_eq!(decode(&rows, &[0, 1, 2, 2]), [0..1, 3..4]);
    }
}
