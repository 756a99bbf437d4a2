//! A sentence with its entities highlighted, cut to a bounded length.

use maud::{Markup, html};

use crate::text::{Instance, Span};

/// How much of a long stretch is kept beside an entity's edge.
const CONTEXT_CHARS: usize = 140;

/// The entities may overlap, so the text is cut at all four of their edges.
pub(super) fn highlighted(instance: &Instance) -> Markup {
    let (text, head, tail) = (instance.text(), instance.head().span, instance.tail().span);
    let mut edges = [head.start, head.end, tail.start, tail.end];
    edges.sort_unstable();
    html! {
        span dir="auto" {
            (ending(&text[..edges[0]]))
            @for piece in edges.windows(2).filter(|piece| piece[0] < piece[1]) {
                @let within = |entity: Span| entity.range().contains(&piece[0]);
                @let words = both_ends(&text[piece[0]..piece[1]]);
                @if within(head) || within(tail) {
                    mark.head[within(head)].tail[within(tail)] { (words) }
                } @else {
                    (words)
                }
            }
            (beginning(&text[edges[3]..]))
        }
    }
}

fn beginning(text: &str) -> String {
    match text.char_indices().nth(CONTEXT_CHARS) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}

fn ending(text: &str) -> String {
    match text.char_indices().nth_back(CONTEXT_CHARS) {
        Some((at, last_cut)) => format!("…{}", &text[at + last_cut.len_utf8()..]),
        None => text.to_owned(),
    }
}

fn both_ends(text: &str) -> String {
    match text.chars().nth(2 * CONTEXT_CHARS) {
        Some(_) => format!("{} {}", beginning(text), ending(text)),
        None => text.to_owned(),
    }
}
