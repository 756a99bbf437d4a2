//! A tokenised sentence, taken apart so that it can be edited.

use rand::Rng;

use crate::backend::Sentence;
use crate::heads::hfmre::Pooling;
use crate::model::{Manifest, Markers};

/// The most tokens of each part of a short draft.
const LENGTHS: [usize; 5] = [2, 3, 6, 3, 2];

#[derive(Clone, Default)]
pub(super) struct Draft {
    /// The tokens before, in, between, in and after the two entities.
    parts: [Vec<u32>; 5],
    tail_first: bool,
}

impl Draft {
    /// `None` if the entities overlap, or the text has tokens that are also markers.
    pub fn parse(ids: &[u32], Markers { head, tail, .. }: Markers) -> Option<Self> {
        let (text, is_marker) =
            (&ids[1..ids.len() - 1], |id: &u32| head.contains(id) || tail.contains(id));
        let markers = Vec::from_iter(text.iter().copied().filter(is_marker));
        let order = [[head, tail], [tail, head]].iter().position(|one| one.concat() == markers)?;
        let parts: [_; 5] = Vec::from_iter(text.split(is_marker).map(Vec::from)).try_into().ok()?;
        Some(Self { parts, tail_first: order == 1 })
    }

    pub fn sentence(&self, manifest: &Manifest) -> Sentence {
        let Markers { text, head, tail } = manifest.markers;
        let [first, second] = if self.tail_first { [tail, head] } else { [head, tail] };
        let (mut ids, mut starts) = (Vec::new(), Vec::new());
        for (marker, part) in
            [text[0], first[0], first[1], second[0], second[1]].iter().zip(&self.parts)
        {
            starts.push(ids.len());
            ids.push(*marker);
            ids.extend(part);
        }
        ids.push(text[1]);
        let pooled = match manifest.pooling {
            Pooling::Entities if self.tail_first => vec![starts[3], starts[1]],
            Pooling::Entities => vec![starts[1], starts[3]],
            Pooling::Cls => vec![0],
        };
        Sentence::new(ids, pooled)
    }

    /// Only the tokens nearest to the entities, since a search encodes thousands of drafts.
    pub fn shortened(mut self) -> Self {
        self.parts[0].drain(..self.parts[0].len().saturating_sub(LENGTHS[0]));
        self.parts.iter_mut().zip(LENGTHS).for_each(|(part, length)| part.truncate(length));
        self
    }

    /// The entities with nothing but the last of `words` between them.
    pub fn joined_by(mut self, words: &[u32]) -> Self {
        let words = words[words.len().saturating_sub(LENGTHS[2])..].to_vec();
        (self.parts[0], self.parts[2], self.parts[4]) = (Vec::new(), words, Vec::new());
        self
    }

    /// The same wording about the head and the tail of `other`.
    pub fn about(mut self, other: &Self) -> Self {
        let [first, second] = if self.tail_first == other.tail_first { [1, 3] } else { [3, 1] };
        (self.parts[1], self.parts[3]) = (other.parts[first].clone(), other.parts[second].clone());
        self
    }

    pub fn reversed(mut self) -> Self {
        self.parts.swap(1, 3);
        Self { tail_first: !self.tail_first, ..self }
    }

    /// Most edits put one word between the entities, in place of up to two.
    pub fn edited(&self, words: &[u32], random: &mut impl Rng) -> Self {
        // A vocabulary lists its commonest words first, and squaring favours those.
        let word =
            words.get((random.random::<f32>().powi(2) * words.len() as f32) as usize).copied();
        let mut draft = self.clone();
        match random.random_range(0..12) {
            0 => return draft.reversed(),
            1 => draft.parts[1] = Vec::from_iter(word),
            2 => draft.parts[3] = Vec::from_iter(word),
            other => {
                let at = [0, 4].get(other - 3).copied().unwrap_or(2);
                let part = &mut draft.parts[at];
                let start = random.random_range(0..=part.len());
                let end = part.len().min(start + random.random_range(0..=2));
                part.splice(start..end, word);
                part.truncate(LENGTHS[at]);
            }
        }
        draft
    }
}
