//! A corpus as whole annotated texts.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::corpus::open;
use super::row::Entries;
use crate::error::Result;
use crate::text::{AnnotatedText, EntityMention};

/// Streams the texts of a corpus in any format that [`read_rows`](super::read_rows) reads, or in
/// CoNLL columns. Rows that have the same text become one text, after all the others.
///
/// ```
/// let path = std::path::Path::new("tests/fixtures/formats/docred.json");
/// let text = relata::formats::read_texts(path)?.next().expect("it has a document")?;
/// assert_eq!(&text.text[text.mentions[0].span.range()], "Zoë Park");
/// assert!(text.lists_all_entities && text.lists_all_relations);
/// # Ok::<(), relata::Error>(())
/// ```
pub fn read_texts(
    path: &Path,
) -> Result<impl Iterator<Item = Result<AnnotatedText>> + Send + use<>> {
    Ok(merge_rows(open(path)?, path.to_string_lossy().into()))
}

/// The texts of one `corpus`.
pub(super) fn merge_rows(
    mut records: Entries<AnnotatedText>,
    corpus: Arc<str>,
) -> impl Iterator<Item = Result<AnnotatedText>> + Send + use<> {
    let (mut partial, mut merged) = (IndexMap::<String, Merged>::new(), None);
    let texts = std::iter::from_fn(move || {
        while merged.is_none() {
            match records.next() {
                Some((origin, Err(error))) => return Some(Err(error.within(origin))),
                Some((_, Ok(text))) if text.lists_all_entities || !text.is_sentence => {
                    return Some(Ok(text));
                }
                Some((_, Ok(text))) => partial.entry(text.text.clone()).or_default().add(text),
                None => merged = Some(std::mem::take(&mut partial).into_values()),
            }
        }
        merged.as_mut()?.next().map(|merged| Ok(merged.text))
    });
    texts.map(move |text| text.map(|text| AnnotatedText { corpus: Arc::clone(&corpus), ..text }))
}

/// The rows of one text.
#[derive(Default)]
struct Merged {
    text: AnnotatedText,
    positions: BTreeMap<EntityMention, usize>,
}

impl Merged {
    fn add(&mut self, mut row: AnnotatedText) {
        let (mentions, relations) =
            (std::mem::take(&mut row.mentions), std::mem::take(&mut row.relations));
        if self.positions.is_empty() {
            self.text = row;
        }
        let position = |mention: EntityMention| {
            *self.positions.entry(mention.clone()).or_insert_with(|| {
                self.text.mentions.push(mention);
                self.text.mentions.len() - 1
            })
        };
        let positions: Vec<_> = mentions.into_iter().map(position).collect();
        for (pair, labels) in relations {
            self.text.relations.entry(pair.map(|at| positions[at])).or_default().extend(labels);
        }
    }
}
