//! Which labels are taken for which.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::item::{Item, NO_RELATION};

/// The commonest relations get a row and a column each, and the rest share one.
const MAX_RELATIONS: usize = 100;

/// Up to this many labels, a cell has room for its count.
const MAX_LABELS_WITH_COUNTS: usize = 24;

/// How many confusions are spelt out under a matrix that has no room for counts.
const LISTED: usize = 10;

const MAX_HEADING_CHARS: usize = 30;

/// In the drawing's units, generously.
const CHAR_WIDTH: usize = 7;

/// In the order of the matrix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Relation(String),
    Rare,
    Negative,
}

/// Counts of items by their true label and their answer.
#[derive(Debug, Default)]
pub(super) struct Confusion(BTreeMap<[Label; 2], usize>);

impl Confusion {
    /// An item with several true labels counts once, under the one that scores highest.
    pub fn add(&mut self, item: &Item) {
        let truth = if item.is_right() { item.answer } else { item.best_truth().0 };
        let label =
            |name: Option<&str>| name.map_or(Label::Negative, |n| Label::Relation(n.into()));
        *self.0.entry([truth, item.answer].map(label)).or_default() += 1;
    }

    pub fn section(&self) -> Markup {
        let shown = self.with_rare_relations_joined();
        let labels = Vec::from_iter(shown.0.keys().flatten().collect::<BTreeSet<_>>());
        let large = labels.len() > MAX_LABELS_WITH_COUNTS;
        html! {
            section.confusion.wide[labels.len() > 8] {
                h2 { "Confusion" }
                p.note {
                    "A row is a true label and a column an answer. The shade is the share of the "
                    "row: blue if right, red if wrong."
                }
                div.scroll { (shown.matrix(&labels, large)) }
                @if large { (self.commonest()) }
            }
        }
    }

    fn with_rare_relations_joined(&self) -> Self {
        let mut uses: BTreeMap<&Label, usize> = BTreeMap::new();
        for (cell, count) in &self.0 {
            cell.iter().for_each(|label| *uses.entry(label).or_default() += count);
        }
        uses.remove(&Label::Negative);
        let mut ranked = Vec::from_iter(uses);
        ranked.sort_by_key(|&(_, uses)| Reverse(uses));
        let rare: BTreeSet<_> =
            ranked.iter().skip(MAX_RELATIONS).map(|&(label, _)| label).collect();
        let mut joined = Self::default();
        for (cell, count) in &self.0 {
            let cell = cell.clone().map(|own| if rare.contains(&own) { Label::Rare } else { own });
            *joined.0.entry(cell).or_default() += count;
        }
        joined
    }

    fn matrix(&self, labels: &[&Label], large: bool) -> Markup {
        let cell = if large { 12 } else { (240 / labels.len().max(1)).clamp(34, 60) };
        let side = cell * labels.len();
        let headings: Vec<_> = labels.iter().map(|label| label.heading()).collect();
        let longest = headings.iter().map(|heading| heading.chars().count()).max().unwrap_or(0);
        let margin = 8 + CHAR_WIDTH * longest;
        let size = margin + side + 1;
        let offset = |label: &Label| cell * labels.partition_point(|&other| other < label);
        let mut totals: BTreeMap<&Label, usize> = BTreeMap::new();
        self.0.iter().for_each(|([truth, _], count)| *totals.entry(truth).or_default() += count);
        html! {
            svg.large[large] width=(size) viewBox=(format!("-{margin} -{margin} {size} {size}"))
                role="img" aria-label="The confusion matrix" {
                @for at in (0..=side).step_by(cell) {
                    line x1=(at) x2=(at) y2=(side) {}
                    line y1=(at) y2=(at) x2=(side) {}
                }
                @for (label, heading) in labels.iter().zip(&headings) {
                    @let middle = offset(label) + cell / 2;
                    text x="-6" y=(middle) text-anchor="end" { title { (label.name()) } (heading) }
                    text transform="rotate(-90)" x="6" y=(middle) { (heading) }
                }
                @for ([truth, answer], &count) in &self.0 {
                    // The root keeps a small share visible.
                    @let shade = (count as f64 / totals[truth] as f64).sqrt();
                    @let (x, y) = (offset(answer), offset(truth));
                    g.wrong[truth != answer].dark[shade > 0.7] {
                        title { (truth.name()) " answered as " (answer.name()) ": " (count) }
                        rect x=(x) y=(y) width=(cell) height=(cell)
                            fill-opacity=(format!("{:.2}", shade.max(0.1))) {}
                        @if !large {
                            text x=(x + cell / 2) y=(y + cell / 2) text-anchor="middle" { (count) }
                        }
                    }
                }
            }
        }
    }

    fn commonest(&self) -> Markup {
        let mut wrong: Vec<_> =
            self.0.iter().filter(|([truth, answer], _)| truth != answer).collect();
        wrong.sort_by_key(|&(_, count)| Reverse(count));
        html! {
            table {
                tr { th { "Commonest confusions" } th { "Items" } }
                @for ([truth, answer], count) in wrong.into_iter().take(LISTED) {
                    tr {
                        td { b { (truth.name()) } " answered as " b { (answer.name()) } }
                        td { (count) }
                    }
                }
            }
        }
    }
}

impl Label {
    fn name(&self) -> &str {
        match self {
            Self::Relation(name) => name,
            Self::Rare => "all rarer relations",
            Self::Negative => NO_RELATION,
        }
    }

    /// Long names are often alike at one end, so the middle goes.
    fn heading(&self) -> String {
        let mut letters: Vec<char> = self.name().chars().collect();
        if letters.len() > MAX_HEADING_CHARS {
            let kept = MAX_HEADING_CHARS / 2;
            letters.splice(kept - 1..letters.len() - kept, ['…']);
        }
        letters.into_iter().collect()
    }
}
