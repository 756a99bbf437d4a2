//! The page's outline, its headline figures and its table of relations.

use maud::{Markup, PreEscaped, html};

use super::{Findings, curve};
use crate::metrics::Report;

/// How every report starts, and so how an earlier one is recognised.
pub(super) const OPENING: &str = "<!DOCTYPE html><!-- relata report -->";

impl Findings {
    /// The whole page, for the items that were also given to the [`Report`]'s evaluation.
    pub fn page(&self, title: &str, report: &Report) -> String {
        let page = html! {
            (PreEscaped(OPENING))
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy"
                        content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (title) }
                    (headline(report))
                    @if self.bad_rows > 0 {
                        p.warning { "Bad rows that this page leaves out: " (self.bad_rows) }
                    }
                    div.columns {
                        (curve::section(report))
                        (self.confusion.section())
                    }
                    (self.tree.section())
                    (relations(report))
                    (self.mistakes.section())
                    footer { "relata " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        page.into_string()
    }
}

fn headline(report: &Report) -> Markup {
    html! {
        p.note { (report.items) " items, " (report.facts) " gold facts. Figures are percentages." }
        dl.figures {
            @for (name, value) in report.figures() {
                div { dt { (name) } dd { (format!("{value:.1}")) } }
            }
        }
        @if !report.unknown_labels.is_empty() {
            p.warning {
                "Not among the engine's labels, so counted as missed: "
                (report.unknown_labels.join(", "))
            }
        }
    }
}

fn relations(report: &Report) -> Markup {
    let mut rows: Vec<_> = report.best_label.relations.iter().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.gold));
    html! {
        section {
            h2 { "Relations" }
            p.note { "By each item's best label, the commonest relation first." }
            table {
                tr {
                    @for name in ["Relation", "Gold", "Predicted", "Precision", "Recall", "F1", ""] {
                        th { (name) }
                    }
                }
                @for row in rows {
                    tr {
                        td { (row.relation) }
                        td { (row.gold) }
                        td { (row.predicted) }
                        @for value in [row.precision, row.recall, row.f1] {
                            td { (format!("{value:.1}")) }
                        }
                        td { (bar(row.f1 / 100.0)) }
                    }
                }
            }
        }
    }
}

/// A bar that is filled to `share`, from 0 to 1.
pub(super) fn bar(share: f64) -> Markup {
    html! { span.bar { span style=(format!("width:{:.0}%", 100.0 * share)) {} } }
}
