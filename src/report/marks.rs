//! A text with its mentions marked, however they overlap.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::vec;

use maud::{Markup, html};
use xxhash_rust::xxh3::xxh3_64;

use crate::text::{EntityMention, canonical_type};

/// The usual types keep their colours from page to page. These are for the rest.
const SPARE_HUES: [u16; 6] = [280, 335, 185, 5, 60, 250];

/// Goes through a text once, a stretch at a time.
pub(super) struct MarkedText<'a> {
    text: &'a str,
    mentions: &'a [EntityMention],
    done: usize,
    /// Where each mention starts and ends, in order.
    edges: Peekable<vec::IntoIter<(usize, usize)>>,
    /// The mentions around `done`, by their length. The shortest is the one that shows.
    open: BTreeSet<(usize, usize)>,
}

impl<'a> MarkedText<'a> {
    pub fn new(text: &'a str, mentions: &'a [EntityMention]) -> Self {
        let spans = mentions.iter().map(|mention| mention.span).zip(0..);
        let mut edges =
            Vec::from_iter(spans.flat_map(|(span, at)| [(span.start, at), (span.end, at)]));
        edges.sort_unstable();
        Self { text, mentions, done: 0, edges: edges.into_iter().peekable(), open: BTreeSet::new() }
    }

    /// The next stretch, without the white space around it.
    pub fn up_to(&mut self, end: usize) -> Markup {
        let stretch = &self.text[self.done..end];
        let shown = end - stretch.trim_start().len()..self.done + stretch.trim_end().len();
        let mut page = String::new();
        while self.done < end {
            let next = self.edges.peek().map_or(end, |&(edge, _)| edge.min(end));
            let words = self.text.get(self.done.max(shown.start)..next.min(shown.end));
            let (around, depth) = (self.open.first().map(|&(_, at)| at), self.open.len());
            self.done = next;
            let ended = self.pass_edges();
            let piece = html! {
                @if let Some(words) = words.filter(|words| !words.is_empty()) {
                    @if let Some(at) = around {
                        @let EntityMention { id, kind, .. } = &self.mentions[at];
                        mark.nested[depth > 1] style=(colour(kind.as_deref())) title=[id.as_deref()] {
                            (words)
                            @for kind in ended { small data-type=(kind) {} }
                        }
                    } @else {
                        (words)
                    }
                }
            };
            page.push_str(&piece.0);
        }
        maud::PreEscaped(page)
    }

    /// Gives the types of the mentions that end here.
    fn pass_edges(&mut self) -> BTreeSet<&'a str> {
        let mut ended = BTreeSet::new();
        while let Some((_, at)) = self.edges.next_if(|&(edge, _)| edge <= self.done) {
            let key = (self.mentions[at].span.range().len(), at);
            if !self.open.insert(key) {
                self.open.remove(&key);
                ended.extend(self.mentions[at].kind.as_deref());
            }
        }
        ended
    }
}

/// The `style` of an entity of this type.
pub(super) fn colour(kind: Option<&str>) -> String {
    let hue = match kind.and_then(canonical_type).as_deref() {
        Some("person") | None => 212,
        Some("organization") => 36,
        Some("location") => 140,
        Some(other) => SPARE_HUES[xxh3_64(other.as_bytes()) as usize % SPARE_HUES.len()],
    };
    format!("--hue:{hue}")
}
