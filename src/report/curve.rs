//! The precision-recall curve, drawn.

use maud::{Markup, html};

use crate::metrics::{CurvePoint, Report};

/// The plot's size in the drawing's units. The axes' labels lie outside it.
const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 280.0;

pub(super) fn section(report: &Report) -> Markup {
    let line: Vec<_> = report.curve.iter().map(place).map(|(x, y)| format!("{x},{y}")).collect();
    html! {
        section.curve {
            h2 { "Precision and recall" }
            p.note {
                "Every score of every relation, from the highest down."
                @if let Some(best) = &report.best_point {
                    (format!(" The dot is the best F1, {:.1}, ", report.max_micro_f1))
                    (format!("from accepting scores of {:.3} and above.", best.score))
                }
            }
            svg viewBox=(format!("-50 -10 {} {}", WIDTH + 66.0, HEIGHT + 52.0)) role="img"
                aria-label="The precision-recall curve" {
                (axes())
                polyline points=(line.join(" ")) {}
                @if let Some((x, y)) = report.best_point.as_ref().map(place) {
                    circle cx=(x) cy=(y) r="4.5" {}
                }
            }
        }
    }
}

fn axes() -> Markup {
    html! {
        @for percent in [0.0, 20.0, 40.0, 60.0, 80.0, 100.0] {
            line x1=(across(percent)) x2=(across(percent)) y2=(HEIGHT) {}
            line y1=(down(percent)) y2=(down(percent)) x2=(WIDTH) {}
            text x=(across(percent)) y=(HEIGHT + 17.0) text-anchor="middle" { (percent) }
            text x="-8" y=(down(percent) + 4.0) text-anchor="end" { (percent) }
        }
        text x=(WIDTH / 2.0) y=(HEIGHT + 36.0) text-anchor="middle" { "Recall" }
        text transform="rotate(-90)" x=(-HEIGHT / 2.0) y="-37" text-anchor="middle" { "Precision" }
    }
}

fn place(point: &CurvePoint) -> (f64, f64) {
    (across(point.recall), down(point.precision))
}

fn across(recall: f64) -> f64 {
    (WIDTH * recall / 10.0).round() / 10.0
}

fn down(precision: f64) -> f64 {
    (HEIGHT * (100.0 - precision) / 10.0).round() / 10.0
}
