//! The page for extraction from start to end.

use maud::{Markup, html};

use super::excerpt::highlighted;
use super::page::{frame, table};
use crate::metrics::{Decisions, FactReport, Mistake};

pub(super) fn page(title: &str, report: &FactReport, bad_rows: usize) -> String {
    let FactReport { mentions, facts, facts_with_given_entities: given, mistakes, .. } = report;
    let way = if facts.is_some() { "From raw text" } else { "With the entities given" };
    let body = html! {
        p.note { (report.texts) " texts. Figures are percentages." }
        @for (name, decisions) in report.rows() { (figures(name, decisions)) }
        section {
            h2 { "Relations" }
            p.note { (way) ", the commonest first." }
            (table("Relation", facts.as_ref().unwrap_or(given)))
        }
        @if let Some(mentions) = mentions {
            section {
                h2 { "Entity types" }
                p.note { "A mention is right if its span and its type are." }
                (table("Type", mentions))
            }
        }
        (errors("False facts", &format!("{way}, the surest first."), &mistakes.false_facts))
        (errors("Missed facts", "The first, each at its nearest two mentions.", &mistakes.missed_facts))
        (errors("False mentions", "The first.", &mistakes.false_mentions))
        (errors("Missed mentions", "The first.", &mistakes.missed_mentions))
    };
    frame(title, bad_rows, &body)
}

fn figures(name: &str, decisions: &Decisions) -> Markup {
    let Decisions { precision, recall, micro_f1, .. } = decisions;
    html! {
        h2 { (name) }
        dl.figures {
            @for (name, value) in [("Precision", precision), ("Recall", recall), ("F1", micro_f1)] {
                div { dt { (name) } dd { (format!("{value:.1}")) } }
            }
        }
    }
}

fn errors(heading: &str, note: &str, mistakes: &[Mistake]) -> Markup {
    html! {
        @if !mistakes.is_empty() {
            section {
                h2 { (heading) }
                p.note { (note) }
                @for Mistake { origin, label, score, excerpt } in mistakes {
                    article {
                        b.wrong { (label) }
                        @if let Some(score) = score { (format!(" {score:.2}")) }
                        " " small { (origin) }
                        p { (highlighted(excerpt)) }
                    }
                }
            }
        }
    }
}
