//! What a pair of mentions reads in its passage.
//!
//! A pair's score for a word is the sum of one term for its head and one for its tail. So products
//! are made for each mention and word, and not for each pair and word.

use std::ops::Range;

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::passage::Passage;
use super::tape::{Gradients, Node, Tape, Values};
use super::weights::HEADS;
use crate::backend::cpu::elementwise::{add_scaled, dot};
use crate::backend::cpu::matmul::{product, view};
use crate::backend::{Tensor, ranges};

/// The matrices that attention reads. The rows of all passages lie end to end.
#[derive(Clone, Copy)]
pub(super) struct Inputs {
    /// A row for each mention: as a head, and as a tail.
    pub queries: [Node; 2],
    pub nearness: [Node; 2],
    /// A row for each word.
    pub keys: Node,
    pub values: Node,
    pub between: Node,
}

/// One attention head in one passage.
struct Block<'a> {
    passage: Passage<'a>,
    head: usize,
    columns: Range<usize>,
    /// The passage's rows among all passages'.
    words: Range<usize>,
    mentions: Range<usize>,
    pairs: Range<usize>,
}

/// A row for each pair of each passage.
pub(super) fn attend<'a>(tape: &mut Tape<'a>, inputs: Inputs, passages: &[Passage<'a>]) -> Node {
    let width = tape.values[inputs.values].columns;
    let rows = |count: fn(&Passage) -> usize| ranges(passages.iter().map(count));
    let (words, mentions) = (rows(|one| one.words.len()), rows(|one| one.mentions.len()));
    let pairs = rows(|one| one.pairs.len());

    let mut read = Tensor::zeros(pairs.last().map_or(0, |last| last.end), width);
    let mut trace = Vec::new();
    for (at, &passage) in passages.iter().enumerate().filter(|(_, one)| !one.pairs.is_empty()) {
        for (head, columns) in ranges([width / HEADS; HEADS]).into_iter().enumerate() {
            let [words, mentions, pairs] = [&words, &mentions, &pairs].map(|all| all[at].clone());
            let block = Block { passage, head, columns, words, mentions, pairs };
            let weights = block.weights(&tape.values, inputs);
            let values = block.part(&tape.values[inputs.values], &block.words);
            block.add(&mut read, &block.pairs, &product(view(&weights), view(&values), 1.0));
            trace.push((block, weights));
        }
    }
    tape.record(read, move |values, gradient, sums| {
        for (block, weights) in trace {
            block.backward(values, inputs, &weights, &gradient, sums);
        }
    })
}

impl Block<'_> {
    fn scale(&self) -> f32 {
        (self.columns.len() as f32).sqrt().recip()
    }

    /// This head's columns of some `rows`.
    fn part(&self, whole: &Tensor, rows: &Range<usize>) -> Tensor {
        let parts: Vec<_> = rows.clone().map(|row| &whole.row(row)[self.columns.clone()]).collect();
        Tensor::new(rows.len(), self.columns.len(), parts.concat())
    }

    fn add(&self, whole: &mut Tensor, rows: &Range<usize>, part: &Tensor) {
        for (row, term) in rows.clone().zip(part.values.chunks_exact(part.columns)) {
            add_scaled(&mut whole.row_mut(row)[self.columns.clone()], term, 1.0);
        }
    }

    /// How much each pair reads of each word.
    fn weights(&self, values: &Values, inputs: Inputs) -> Tensor {
        let Passage { words, mentions, pairs } = self.passage;
        let keys = self.part(&values[inputs.keys], &self.words);
        let [of_heads, of_tails] = [0, 1].map(|role| {
            let queries = self.part(&values[inputs.queries[role]], &self.mentions);
            let mut scores = product(view(&queries), view(&keys).transposed(), self.scale());
            let nearness = &values[inputs.nearness[role]];
            for (mention, row) in mentions.iter().zip(scores.values.chunks_exact_mut(words.len())) {
                for (word, score) in row.iter_mut().enumerate() {
                    *score += nearness.row(mention.distance_to(word))[self.head];
                }
            }
            scores
        });
        let between = values[inputs.between].values[self.head];
        let mut weights = Tensor::zeros(pairs.len(), words.len());
        for (&[head, tail], row) in pairs.iter().zip(weights.values.chunks_exact_mut(words.len())) {
            row.copy_from_slice(of_heads.row(head));
            add_scaled(row, of_tails.row(tail), 1.0);
            row[mentions[head].gap(&mentions[tail])].iter_mut().for_each(|score| *score += between);
            Softmax::new_mut(row).dispatch();
        }
        weights
    }

    fn backward(
        &self,
        values: &Values,
        inputs: Inputs,
        weights: &Tensor,
        gradient: &Tensor,
        sums: &mut Gradients,
    ) {
        let Passage { words, mentions, pairs } = self.passage;
        let gradient = self.part(gradient, &self.pairs);
        let of_values = product(view(weights).transposed(), view(&gradient), 1.0);
        self.add(sums.of(inputs.values), &self.words, &of_values);

        let read = self.part(&values[inputs.values], &self.words);
        let mut of_pairs = product(view(&gradient), view(&read).transposed(), 1.0);
        let mut of_roles = [(); 2].map(|()| Tensor::zeros(mentions.len(), words.len()));
        for (at, &[head, tail]) in pairs.iter().enumerate() {
            let (row, weights) = (of_pairs.row_mut(at), weights.row(at));
            let mean = dot(row, weights);
            row.iter_mut()
                .zip(weights)
                .for_each(|(slope, weight)| *slope = (*slope - mean) * weight);
            add_scaled(of_roles[0].row_mut(head), row, 1.0);
            add_scaled(of_roles[1].row_mut(tail), row, 1.0);
            let between: f32 = row[mentions[head].gap(&mentions[tail])].iter().sum();
            sums.of(inputs.between).values[self.head] += between;
        }

        let keys = self.part(&values[inputs.keys], &self.words);
        for (role, scores) in of_roles.iter().enumerate() {
            let nearness = sums.of(inputs.nearness[role]);
            for (mention, row) in mentions.iter().zip(scores.values.chunks_exact(words.len())) {
                for (word, slope) in row.iter().enumerate() {
                    nearness.row_mut(mention.distance_to(word))[self.head] += slope;
                }
            }
            let queries = self.part(&values[inputs.queries[role]], &self.mentions);
            let of_queries = product(view(scores), view(&keys), self.scale());
            self.add(sums.of(inputs.queries[role]), &self.mentions, &of_queries);
            let of_keys = product(view(scores).transposed(), view(&queries), self.scale());
            self.add(sums.of(inputs.keys), &self.words, &of_keys);
        }
    }
}
