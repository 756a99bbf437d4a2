//! An instance as token ids: markers around its entities, and a window around both (equation 1).

use std::array::from_fn;
use std::cmp::Reverse;

use rayon::prelude::*;

use super::manifest::{Manifest, Markers};
use super::vocabulary::{Tokenization, Vocabulary};
use crate::backend::Sentence;
use crate::error::{Result, ensure};
use crate::heads::hfmre::Pooling;
use crate::text::{Instance, check_bag};

/// Text further than this many bytes a token from an entity cannot reach the window, so it is not
/// tokenised.
pub(super) const BYTES_PER_TOKEN: usize = 64;

pub(crate) struct Marker {
    pub(super) vocabulary: Vocabulary,
    pub(super) markers: Markers,
    pub(super) window: usize,
    pub(super) tokenization: Tokenization,
    pub(super) pooling: Pooling,
}

pub(crate) struct Marked {
    pub sentence: Sentence,
    pub truncated: bool,
}

/// One end of an entity.
struct Edge {
    at: usize,
    /// 0 for the head, 1 for the tail.
    entity: usize,
    opens: bool,
}

impl Marker {
    pub fn new(vocabulary: Vocabulary, manifest: &Manifest) -> Self {
        let Manifest { markers, window, tokenization, pooling, .. } = *manifest;
        Self { vocabulary, markers, window, tokenization, pooling }
    }

    pub fn pooling(&self) -> Pooling {
        self.pooling
    }

    /// Marks every instance of a bag, or gives the first one's error.
    pub fn mark_bag(&self, instances: &[Instance]) -> Result<Vec<Marked>> {
        check_bag(instances.len())?;
        let marked: Vec<_> = instances.par_iter().map(|instance| self.mark(instance)).collect();
        let locate = |(position, marked): (usize, Result<_>)| {
            marked.map_err(|error| error.in_bag(position, instances.len()))
        };
        marked.into_iter().enumerate().map(locate).collect()
    }

    pub fn mark(&self, instance: &Instance) -> Result<Marked> {
        let instance = instance.normalized();
        let (text, edges) = (instance.text(), edges(&instance));
        let cuts = [0, edges[0].at, edges[1].at, edges[2].at, edges[3].at, text.len()];
        let stretches: [_; 5] = from_fn(|at| self.ends(&text[cuts[at]..cuts[at + 1]]));
        let clipped = stretches.map(|[_, end]| !end.is_empty());
        let mut pieces = self.tokenise(stretches, &edges)?;

        // Where the entities overlap, the middle piece belongs to both.
        let overlap = edges[1].opens;
        let named: &[usize] = if overlap { &[1, 2, 3] } else { &[1, 3] };
        let fixed = 6 + named.iter().map(|&piece| pieces[piece].len()).sum::<usize>();
        ensure!(
            fixed <= self.window && !named.iter().any(|&piece| clipped[piece]),
            Limit,
            "the two entities alone do not fit the model's window of {} tokens",
            self.window
        );
        let [before, _, middle, _, after] = &mut pieces;
        let between = if overlap { &mut Vec::new() } else { middle };
        let truncated = fit(before, between, after, self.window - fixed) || clipped.contains(&true);

        let (mut ids, mut starts) = (vec![self.markers.text[0]], vec![0; 2]);
        for (piece, Edge { entity, opens, .. }) in pieces.iter().zip(edges) {
            ids.extend(piece);
            if opens {
                starts[entity] = ids.len();
            }
            ids.push([self.markers.head, self.markers.tail][entity][usize::from(!opens)]);
        }
        ids.extend(&pieces[4]);
        ids.push(self.markers.text[1]);
        let pooled = match self.pooling {
            Pooling::Entities => starts,
            Pooling::Cls => vec![0],
        };
        Ok(Marked { sentence: Sentence::new(ids, pooled), truncated })
    }

    /// `text` and nothing, or if it is very long its two ends.
    fn ends<'a>(&self, text: &'a str) -> [&'a str; 2] {
        let reach = self.window * BYTES_PER_TOKEN;
        if text.len() <= 2 * reach {
            return [text, ""];
        }
        [
            &text[..text.floor_char_boundary(reach)],
            &text[text.ceil_char_boundary(text.len() - reach)..],
        ]
    }

    /// The ids of the stretches before, between and after the four `edges`.
    fn tokenise(&self, stretches: [[&str; 2]; 5], edges: &[Edge; 4]) -> Result<[Vec<u32>; 5]> {
        if self.tokenization == Tokenization::Whole
            && let Some(ids) = self.tokenise_whole(stretches, edges)?
        {
            return Ok(ids);
        }
        let mut pieces: [Vec<u32>; 5] = Default::default();
        for (ids, ends) in pieces.iter_mut().zip(stretches) {
            for text in ends.into_iter().filter(|text| !text.is_empty()) {
                ids.extend(self.vocabulary.ids(text)?);
            }
        }
        Ok(pieces)
    }

    /// An entity takes every token that it touches. `None` if the two would then swap places, as
    /// when both lie side by side in one token.
    fn tokenise_whole(
        &self,
        stretches: [[&str; 2]; 5],
        edges: &[Edge; 4],
    ) -> Result<Option<[Vec<u32>; 5]>> {
        let tokens = self.vocabulary.pieces(&stretches.as_flattened().concat())?;
        let (mut cuts, mut at) = ([0, 0, 0, 0, 0, tokens.len()], 0);
        for ((cut, edge), [start, end]) in cuts[1..].iter_mut().zip(edges).zip(stretches) {
            at += start.len() + end.len();
            *cut = match edge.opens {
                true => tokens.partition_point(|token| token.span.end <= at),
                false => tokens.partition_point(|token| token.span.start < at),
            };
        }
        let ids = |at: usize| tokens[cuts[at]..cuts[at + 1]].iter().map(|token| token.id).collect();
        Ok(cuts.is_sorted().then(|| from_fn(ids)))
    }
}

/// The four edges in text order. Where they coincide, entities close before others open, and one
/// that contains the other stays outside it.
fn edges(instance: &Instance) -> [Edge; 4] {
    let spans = [instance.head().span, instance.tail().span];
    let (outer, inner) = match spans.map(|span| (span.start, Reverse(span.end))) {
        [head, tail] if head <= tail => (0, 1),
        _ => (1, 0),
    };
    let open = |entity: usize| Edge { at: spans[entity].start, entity, opens: true };
    let close = |entity: usize| Edge { at: spans[entity].end, entity, opens: false };
    let mut edges = [close(inner), close(outer), open(outer), open(inner)];
    edges.sort_by_key(|edge| edge.at);
    edges
}

/// Cuts the context down to `room` tokens, those furthest from the entities first. What lies between
/// them says the most, so it may take three quarters. True if anything was cut.
fn fit(before: &mut Vec<u32>, between: &mut Vec<u32>, after: &mut Vec<u32>, room: usize) -> bool {
    let outside = before.len() + after.len();
    if outside + between.len() <= room {
        return false;
    }
    let kept = between.len().min(room - outside.min(room / 4));
    between.drain(kept.div_ceil(2)..between.len() - kept / 2);
    let room = room - kept;
    let kept = before.len().min((room / 2).max(room.saturating_sub(after.len())));
    before.drain(..before.len() - kept);
    after.truncate(room - kept);
    true
}
