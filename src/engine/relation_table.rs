//! An engine's relations as a table, for its summary.

use std::collections::{BTreeMap, BTreeSet};

use super::handle::Engine;
use crate::error::Result;
use crate::text::{Symmetry, TypePair};

const HEADINGS: [&str; 9] = [
    "name",
    "accepted",
    "threshold",
    "precision",
    "recall",
    "facts",
    "reverse",
    "meaning",
    "types",
];

type Row = [String; HEADINGS.len()];

/// The headings, and then a line for each relation. There are none if it has no relations.
pub(super) fn lines(engine: &Engine) -> Result<Vec<String>> {
    let (labels, schema, mut rows) = (engine.labels()?, engine.schema()?, Vec::new());
    let relations = (0..labels.names().len()).filter(|&at| labels.is_relation(at));
    for name in BTreeSet::from_iter(relations.map(|at| &labels.names()[at])) {
        let note = engine.note(name).cloned().unwrap_or_default();
        let by_default = engine.threshold(name)?;
        let if_named = || engine.keeping(&[name]).ok()?.threshold(name).ok()?;
        let percent = |share: Option<f64>| share.map(|share| format!("{:.0}%", 100.0 * share));
        let reverse = |symmetry| if symmetry == Symmetry::Symmetric { "holds" } else { "never" };
        let row = [
            Some(name.clone()),
            Some(if by_default.is_some() { "yes" } else { "no" }.to_owned()),
            by_default.or_else(if_named).map(|threshold| format!("{threshold:.2}")),
            percent(note.precision),
            percent(note.recall),
            note.facts.map(|facts| facts.to_string()),
            schema.symmetry_of(name).map(|symmetry| reverse(symmetry).to_owned()),
            note.description,
            schema.types.get(name).map(describe_types),
        ];
        rows.push(row.map(Option::unwrap_or_default));
    }
    Ok(if rows.is_empty() { Vec::new() } else { aligned(&rows) })
}

/// A column that no row has anything for is left out.
fn aligned(rows: &[Row]) -> Vec<String> {
    let widths = HEADINGS.iter().enumerate().filter_map(|(column, heading)| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max()?;
        (widest > 0).then_some((column, widest.max(heading.len())))
    });
    let widths = Vec::from_iter(widths);
    let line = |row: &Row| {
        let padded = |&(column, width): &(usize, usize)| {
            row[column].clone() + &" ".repeat(width + 2 - row[column].chars().count())
        };
        String::from_iter(widths.iter().map(padded)).trim_end().to_owned()
    };
    [HEADINGS.map(String::from)].iter().chain(rows).map(line).collect()
}

/// Such as `location|person -> time`. Heads that have the same tails go together.
fn describe_types(pairs: &BTreeSet<TypePair>) -> String {
    let (mut tails, mut heads) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for pair in pairs {
        let [head, tail] = pair.each_ref().map(|kind| kind.as_deref().unwrap_or("any"));
        tails.entry(head).or_default().push(tail);
    }
    tails.into_iter().for_each(|(head, own)| heads.entry(own).or_default().push(head));
    let groups =
        heads.iter().map(|(tails, heads)| format!("{} -> {}", heads.join("|"), tails.join("|")));
    Vec::from_iter(groups).join(", ")
}
