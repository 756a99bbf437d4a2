//! The rows of a corpus that can be learnt from, or measured on.

use std::sync::Arc;

use indexmap::IndexMap;

use super::row::Source;

/// Leaves out the rows that are [unanswered](Source::unanswered), and at the end logs how many each
/// file had.
pub(crate) fn answered<T>(
    mut items: impl Iterator<Item = T>,
    source: impl Fn(&T) -> Option<&Source>,
) -> impl Iterator<Item = T> {
    let mut counts = IndexMap::<Arc<str>, usize>::new();
    std::iter::from_fn(move || {
        for item in items.by_ref() {
            match source(&item).filter(|source| source.unanswered) {
                Some(source) => *counts.entry(Arc::clone(&source.origin.file)).or_default() += 1,
                None => return Some(item),
            }
        }
        for (file, count) in counts.drain(..) {
            let rows = if count == 1 { "row has" } else { "rows have" };
            log::warn!("{file}: {count} {rows} no answer in `relation`, and will not be used");
        }
        None
    })
}

/// Takes from an exported row the labels that a correction has overruled. Says whether the row is
/// still of use. An error is.
pub(super) fn keep_standing_labels(source: Option<&mut Source>) -> bool {
    let Some(Source { labels, stored: Some(stored), .. }) = source else { return true };
    labels.retain(|label| !stored.overruled.contains(label));
    stored.overruled.is_empty() || !labels.is_empty()
}
