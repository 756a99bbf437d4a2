//! The head's tensors, their names in a model's file, and their first values.

use rand::Rng;

use super::passage::DISTANCES;
use super::tags::tag_count;
use crate::backend::{Linear, Slot, Tensor};
use crate::heads::weights::{self, Parameters};

/// Attention heads of a pair.
pub(super) const HEADS: usize = 4;

/// A new relation starts at a score of about 1 in 150, since nearly all pairs are unrelated.
pub(super) const FIRST_LOGIT: f32 = -5.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    /// The encoder's.
    pub hidden: usize,
    /// That of a pair's vector.
    pub width: usize,
    pub types: usize,
    /// The relations, and "the same entity".
    pub outputs: usize,
}

impl Sizes {
    /// Whether a pair's vector can be shared among the attention heads.
    pub fn is_valid(self) -> bool {
        self.width.is_multiple_of(HEADS) && (HEADS..=4096).contains(&self.width)
    }

    /// The width for a new model.
    pub fn width_for(hidden: usize) -> usize {
        hidden.next_multiple_of(HEADS).min(256)
    }
}

pub(crate) type Weights<T> = weights::Weights<T, Head<T>>;

#[derive(Clone, Debug)]
pub(crate) struct Head<T> {
    /// From a word's state to its tags.
    pub tagger: Linear<T>,
    /// For a mention as the head of a pair, and as its tail.
    pub roles: [Role<T>; 2],
    /// What a pair attends to, and what it reads there.
    pub key: Linear<T>,
    pub value: Linear<T>,
    /// What each attention head adds for a word between the two mentions.
    pub between: T,
    /// From the product of the two mentions' vectors, and what the pair read.
    pub combine: Linear<T>,
    /// A vector for each distance in words, each distance in sentences, and each likeness.
    pub words_apart: T,
    pub sentences_apart: T,
    pub likeness: T,
    /// From a pair's vector to its logits.
    pub output: Linear<T>,
}

#[derive(Clone, Debug)]
pub(crate) struct Role<T> {
    /// From the states of a mention's first and last word to its vector.
    pub ends: Linear<T>,
    /// What each entity type adds to that.
    pub types: T,
    /// What each attention head adds for a word at each distance from the mention.
    pub nearness: T,
}

impl<T> Parameters<T> for Head<T> {
    type Of<U> = Head<U>;

    fn map<'a, U>(&'a self, convert: &mut impl FnMut(&'a T) -> U) -> Head<U>
    where
        T: 'a,
    {
        Head {
            tagger: self.tagger.map(convert),
            roles: self.roles.each_ref().map(|role| Role {
                ends: role.ends.map(convert),
                types: convert(&role.types),
                nearness: convert(&role.nearness),
            }),
            key: self.key.map(convert),
            value: self.value.map(convert),
            between: convert(&self.between),
            combine: self.combine.map(convert),
            words_apart: convert(&self.words_apart),
            sentences_apart: convert(&self.sentences_apart),
            likeness: convert(&self.likeness),
            output: self.output.map(convert),
        }
    }
}

impl Head<Slot> {
    pub fn layout(Sizes { hidden, width, types, outputs }: Sizes) -> Self {
        let role = |name: &str| Role {
            ends: Slot::linear(&format!("{name}.ends"), width, 2 * hidden),
            types: Slot::table(&format!("{name}.types"), types, width),
            nearness: Slot::table(&format!("{name}.nearness"), DISTANCES, HEADS),
        };
        Self {
            tagger: Slot::linear("tagger", tag_count(types), hidden),
            roles: ["head", "tail"].map(role),
            key: Slot::linear("key", width, hidden),
            value: Slot::linear("value", width, hidden),
            between: Slot::table("between", 1, HEADS),
            combine: Slot::linear("combine", width, 2 * width),
            words_apart: Slot::table("words_apart", DISTANCES, width),
            sentences_apart: Slot::table("sentences_apart", DISTANCES, width),
            likeness: Slot::table("likeness", 3, width),
            output: Slot::linear("output", outputs, width),
        }
    }
}

impl Head<Tensor> {
    /// Random weights, but for the rows that an `earlier` head has: its types and relations come
    /// first.
    pub fn initial(sizes: Sizes, earlier: Option<&Self>, random: &mut impl Rng) -> Self {
        let mut earlier = earlier.map(Self::list).unwrap_or_default().into_iter();
        Head::layout(sizes).map(&mut |Slot { name, shape }| {
            let (count, columns) = (shape.iter().product::<usize>(), shape[shape.len() - 1]);
            let reach = (columns as f32).sqrt().recip().min(0.2);
            let mut values: Vec<f32> = match name.as_str() {
                "output.bias" => vec![FIRST_LOGIT; count],
                // Half of the heads start by reading between the mentions.
                "between.weight" => (0..count).map(|head| [2.0, 0.0][2 * head / HEADS]).collect(),
                _ if shape.len() == 1 => vec![0.0; count],
                _ => (0..count).map(|_| random.random_range(-reach..reach)).collect(),
            };
            if let Some(kept) = earlier.next() {
                values[..kept.values.len()].copy_from_slice(&kept.values);
            }
            Tensor::new(count / columns, columns, values)
        })
    }
}
