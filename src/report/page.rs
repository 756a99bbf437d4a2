//! What every report has: the page's outline, tables of figures, and bars.

use maud::{Markup, PreEscaped, html};

use crate::metrics::Decisions;

/// How every report starts, and so how an earlier one is recognised.
pub(super) const OPENING: &str = "<!DOCTYPE html><!-- relata report -->";

pub(super) fn frame(title: &str, bad_rows: usize, body: &Markup) -> String {
    let page = html! {
        (PreEscaped(OPENING))
        html lang="en" {
            (head(title, include_str!("style.css")))
            body {
                h1 { (title) }
                @if bad_rows > 0 {
                    p.warning { "Bad rows that this page leaves out: " (bad_rows) }
                }
                (body)
                footer { "relata " (env!("CARGO_PKG_VERSION")) }
            }
        }
    };
    page.into_string()
}

pub(super) fn head(title: &str, style: &'static str) -> Markup {
    html! {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy"
                content="default-src 'none'; style-src 'unsafe-inline'";
            title { (title) }
            style { (PreEscaped(style)) }
        }
    }
}

/// A row for each relation or type, the commonest first.
pub(super) fn table(heading: &str, decisions: &Decisions) -> Markup {
    let mut rows: Vec<_> = decisions.relations.iter().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.gold));
    html! {
        table {
            tr {
                @for name in [heading, "Gold", "Predicted", "Precision", "Recall", "F1", ""] {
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

/// A bar that is filled to `share`, from 0 to 1.
pub(super) fn bar(share: f64) -> Markup {
    html! { span.bar { span style=(format!("width:{:.0}%", 100.0 * share)) {} } }
}
