//! One bag's Huffman tree, drawn as nested boxes so that its sentences can wrap.

use maud::{Markup, html};

use super::excerpt::highlighted;
use super::item::{Item, NO_RELATION};
use crate::text::{Merge, Prediction};

/// A tree of more leaves takes longer to read, and shows nothing new.
const IDEAL_LEAVES: usize = 5;

/// The tree that shows best what fusing does.
#[derive(Debug, Default)]
pub(super) struct ExampleTree(Option<(Merit, Markup)>);

/// The fields are compared in order.
#[derive(Debug, PartialEq, PartialOrd)]
struct Merit {
    finds_a_fact: bool,
    closeness_to_ideal: isize,
    /// How much its sentences disagree, as they do in a noisy bag.
    spread: f32,
}

impl ExampleTree {
    pub fn add(&mut self, item: &Item) {
        let evidence = &item.prediction.evidence;
        if evidence.merges.is_empty() {
            return;
        }
        let scores = evidence.sentences.iter().map(|sentence| sentence.score);
        let merit = Merit {
            finds_a_fact: item.answer.is_some() && item.is_right(),
            closeness_to_ideal: -(IDEAL_LEAVES.abs_diff(evidence.merges.len() + 1) as isize),
            spread: scores.clone().fold(0.0, f32::max) - scores.fold(1.0, f32::min),
        };
        if self.0.as_ref().is_none_or(|(best, _)| merit > *best) {
            self.0 = Some((merit, drawing(item)));
        }
    }

    /// Empty if no bag was fused: for an index, or for rows that were scored alone.
    pub fn section(&self) -> Markup {
        html! {
            @if let Some((_, drawing)) = &self.0 {
                section {
                    h2 { "A bag's Huffman tree" }
                    p.note {
                        "A weight says how much a sentence resembles the others. The two lightest "
                        "nodes merge, the lighter one (dashed) scaled down, and all weights are "
                        "computed again, so a stray sentence counts least. Circles number the "
                        "merges. Each sentence shows its first weight, and its score alone."
                    }
                    (drawing)
                }
            }
        }
    }
}

fn drawing(item: &Item) -> Markup {
    let Prediction { evidence, .. } = item.prediction;
    let (sentences, merges) = (evidence.sentences.len(), evidence.merges.len());
    let first = &item.bag.sources()[0];
    html! {
        article.scroll {
            header {
                "Answered " b.right[item.is_right()].wrong[!item.is_right()] {
                    (item.answer.unwrap_or(NO_RELATION))
                }
                (format!(" {:.2} ", item.prediction.score())) small { (first.origin) }
            }
            div.node { (node(item, sentences + merges - 1)) }
            @if sentences > merges + 1 {
                p.note { "Repeated, or too light for the tree: " (sentences - merges - 1) " more." }
            }
        }
    }
}

/// Nodes are numbered as [`Evidence`](crate::text::Evidence) describes.
fn node(item: &Item, number: usize) -> Markup {
    let evidence = &item.prediction.evidence;
    let Some(merge) = number.checked_sub(evidence.sentences.len()) else {
        let sentence = evidence.sentences[number];
        return html! {
            p.leaf {
                (highlighted(&item.bag.as_ref()[number]))
                small { (format!("weight {:.2}, alone {:.2}", sentence.weight, sentence.score)) }
            }
        };
    };
    let Merge { heavy, light } = evidence.merges[merge];
    html! {
        span.merge { (merge + 1) }
        div.branches {
            div.node.heavy { (node(item, heavy)) }
            div.node.light { (node(item, light)) }
        }
    }
}
