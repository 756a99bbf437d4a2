//! The errors of which the engine was surest.

use maud::{Markup, html};

use super::excerpt::highlighted;
use super::item::{Item, NO_RELATION};
use super::page::bar;
use crate::text::Prediction;

const MAX_MISTAKES: usize = 25;
const MAX_SENTENCES: usize = 3;
const MAX_NEIGHBOURS: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Mistakes {
    count: usize,
    /// Each with the lead of its answer over the truth, the widest first.
    worst: Vec<(f32, Markup)>,
}

impl Mistakes {
    pub fn add(&mut self, item: &Item) {
        if item.is_right() {
            return;
        }
        self.count += 1;
        let lead = item.prediction.score() - item.best_truth().1;
        let rank = self.worst.partition_point(|&(other, _)| other >= lead);
        if rank < MAX_MISTAKES {
            self.worst.insert(rank, (lead, card(item)));
            self.worst.truncate(MAX_MISTAKES);
        }
    }

    pub fn section(&self) -> Markup {
        html! {
            section {
                h2 { "Worst errors" }
                p.note {
                    @if self.count == 0 {
                        "Every answer is right."
                    } @else {
                        (self.worst.len()) " of " (self.count) ", by how far the answer outscored "
                        "the truth. The " mark.head { "head" } " and the " mark.tail { "tail" }
                        " are marked."
                    }
                }
                @for (_, card) in &self.worst { (card) }
            }
        }
    }
}

fn card(item: &Item) -> Markup {
    let Item { bag, prediction, answer, facts } = item;
    let evidence = &prediction.evidence.sentences;
    // The sentences that argue most for the wrong answer explain it best.
    let mut sentences: Vec<_> = bag.as_ref().iter().zip(bag.sources()).zip(evidence).collect();
    sentences.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
    let truth = if facts.is_empty() { NO_RELATION.into() } else { facts.join(", ") };
    html! {
        article {
            header {
                "Answered " b.wrong { (answer.unwrap_or(NO_RELATION)) }
                (format!(" {:.2}", prediction.score()))
                ", truly " b.right { (truth) } (format!(" {:.2}", item.best_truth().1))
            }
            @for ((instance, source), _) in sentences.iter().take(MAX_SENTENCES) {
                p { (highlighted(instance)) " " small { (source.origin) } }
            }
            @if sentences.len() > MAX_SENTENCES {
                p.note { "The bag has " (sentences.len() - MAX_SENTENCES) " more." }
            }
            @if !prediction.evidence.neighbours.is_empty() { (neighbours(prediction)) }
        }
    }
}

fn neighbours(Prediction { labels, evidence, .. }: &Prediction) -> Markup {
    html! {
        table.neighbours {
            tr { th { "Nearest examples" } th { "Label" } th { "Similarity" } th {} }
            @for neighbour in evidence.neighbours.iter().take(MAX_NEIGHBOURS) {
                tr {
                    td {
                        @if let Some(instance) = &neighbour.instance { (highlighted(instance)) " " }
                        code { (neighbour.id) }
                        @if neighbour.correction { " (a correction)" }
                        @if neighbour.examples > 1 { " and " (neighbour.examples - 1) " like it" }
                    }
                    td { (labels.names()[neighbour.label]) }
                    td { (format!("{:.2}", neighbour.similarity)) }
                    td { (bar(neighbour.similarity.into())) }
                }
            }
        }
    }
}
