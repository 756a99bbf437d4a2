//! A pair of mentions as a vector, and its logits. No pair depends on another.

use super::attention::{Inputs, attend};
use super::passage::{Mention, Passage, distance};
use super::tape::{Node, Tape};
use super::weights::Head;
use crate::backend::{Dropout, Tensor, ranges};
use crate::heads::weights::Parameters;

/// The column of the logit for two mentions being one entity. Relations take the others.
pub(crate) const SAME_ENTITY: usize = 0;

/// A row of logits for each pair of each passage. `states` has a row for each of their words.
pub(crate) fn pair_logits(head: &Head<Tensor>, states: &Tensor, passages: &[Passage]) -> Tensor {
    let mut tape = Tape::default();
    let (head, states) = (head.map(&mut |weights| tape.input(weights)), tape.input(states));
    let logits = forward(&mut tape, &head, states, passages, Dropout::NONE);
    tape.values[logits].clone()
}

/// Two entities' logit from those of their mentions' pairs: the odds add up.
pub(crate) fn soft_maximum(logits: impl Iterator<Item = f32> + Clone) -> f32 {
    let highest = logits.clone().fold(f32::MIN, f32::max);
    highest + logits.map(|logit| (logit - highest).exp()).sum::<f32>().ln()
}

/// There must be at least one pair.
pub(super) fn forward<'a>(
    tape: &mut Tape<'a>,
    head: &Head<Node>,
    states: Node,
    passages: &[Passage<'a>],
    dropout: Dropout,
) -> Node {
    let word_rows = ranges(passages.iter().map(|passage| passage.words.len()));
    let of_mentions = |row: fn(usize, &Mention) -> usize| -> Vec<usize> {
        let all = passages.iter().zip(&word_rows);
        all.flat_map(|(one, words)| one.mentions.iter().map(move |own| row(words.start, own)))
            .collect()
    };
    let first = tape.rows(states, of_mentions(|offset, own| offset + own.words.start));
    let last = tape.rows(states, of_mentions(|offset, own| offset + own.words.end - 1));
    let ends = tape.concatenate([first, last]);
    let queries = head.roles.each_ref().map(|role| {
        let types = tape.rows(role.types, of_mentions(|_, own| own.kind.expect("it is typed")));
        let vectors = tape.linear(&role.ends, ends);
        tape.sum([vectors, types])
    });

    let inputs = Inputs {
        queries,
        nearness: head.roles.each_ref().map(|role| role.nearness),
        keys: tape.linear(&head.key, states),
        values: tape.linear(&head.value, states),
        between: head.between,
    };
    let read = attend(tape, inputs, passages);

    let mention_rows = ranges(passages.iter().map(|passage| passage.mentions.len()));
    let of_pairs = |row: &dyn Fn(usize, &Passage, [usize; 2]) -> usize| -> Vec<usize> {
        let all = passages.iter().zip(&mention_rows);
        all.flat_map(|(one, own)| one.pairs.iter().map(move |&pair| row(own.start, one, pair)))
            .collect()
    };
    let [heads, tails] = [0, 1]
        .map(|role| tape.rows(queries[role], of_pairs(&|offset, _, pair| offset + pair[role])));
    let product = tape.multiply(heads, tails);
    let both = tape.concatenate([product, read]);
    let starts = |one: &Passage, pair: [usize; 2]| pair.map(|at| one.mentions[at].words.start);
    let words_apart = of_pairs(&|_, one, pair| {
        let [head, tail] = starts(one, pair);
        distance(head, tail)
    });
    let sentences_apart = of_pairs(&|_, one, pair| {
        let [head, tail] = starts(one, pair).map(|word| one.words[word].sentence as usize);
        distance(head, tail)
    });
    let terms = [
        heads,
        tails,
        tape.linear(&head.combine, both),
        tape.rows(head.words_apart, words_apart),
        tape.rows(head.sentences_apart, sentences_apart),
        tape.rows(head.likeness, of_pairs(&|_, one, pair| one.likeness(pair))),
    ];
    let vectors = tape.sum(terms);
    let activated = tape.gelu(vectors);
    let dropped = tape.dropout(activated, dropout);
    tape.linear(&head.output, dropped)
}
