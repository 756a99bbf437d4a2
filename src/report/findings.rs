//! The page for an evaluation of marked pairs.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::confusion::Confusion;
use super::curve;
use super::item::Item;
use super::mistakes::Mistakes;
use super::page::{frame, table};
use super::tree::ExampleTree;
use crate::error::Result;
use crate::formats::Bag;
use crate::metrics::Report;
use crate::text::Prediction;

/// Gathers what the page shows beside the metrics. Its size does not grow with the number of bags.
#[derive(Debug, Default)]
pub struct Findings {
    /// How many rows could not be used. The page says that it leaves them out.
    pub bad_rows: usize,
    confusion: Confusion,
    mistakes: Mistakes,
    tree: ExampleTree,
}

impl Findings {
    /// Adds one item; an error if a row of it has no label.
    pub fn add(&mut self, bag: &Bag, prediction: &Prediction) -> Result<()> {
        self.add_with(bag, prediction, bag.labels()?);
        Ok(())
    }

    /// With `gold` in place of the bag's own labels.
    pub(super) fn add_with(&mut self, bag: &Bag, prediction: &Prediction, gold: BTreeSet<&str>) {
        let item = Item::new(bag, prediction, gold);
        self.confusion.add(&item);
        self.mistakes.add(&item);
        self.tree.add(&item);
    }

    /// The whole page, for the items that were also given to the [`Report`]'s evaluation.
    pub fn page(&self, title: &str, report: &Report) -> String {
        let body = html! {
            (headline(report))
            div.columns {
                (curve::section(report))
                (self.confusion.section())
            }
            (self.tree.section())
            section {
                h2 { "Relations" }
                p.note { "By each item's best label, the commonest relation first." }
                (table("Relation", &report.best_label))
            }
            (self.mistakes.section())
        };
        frame(title, self.bad_rows, &body)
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
