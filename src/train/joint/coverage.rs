//! Which entity types and relations each corpus annotates. It says nothing against the others.

use std::collections::HashMap;
use std::sync::Arc;

use crate::heads::joint::SAME_ENTITY;
use crate::text::{AnnotatedText, default_id};

/// A corpus of fewer texts is too small to show what it annotates, so all such are taken as one.
const MIN_TEXTS: usize = 10;

#[derive(Clone)]
pub(super) struct Coverage {
    /// A flag for each of the model's types.
    pub types: Arc<[bool]>,
    /// A flag for each column of a pair's logits.
    pub columns: Arc<[bool]>,
}

/// What some texts use.
#[derive(Clone)]
struct Used {
    types: Vec<bool>,
    columns: Vec<bool>,
    annotates_pairs: bool,
}

/// By corpus. `type_of` and `column_of` give the model's number for a name, out of `sizes`.
pub(super) fn by_corpus(
    texts: &[AnnotatedText],
    [types, columns]: [usize; 2],
    type_of: impl Fn(&str) -> Option<usize>,
    column_of: impl Fn(&str) -> Option<usize>,
) -> HashMap<Arc<str>, Coverage> {
    let mut sizes = HashMap::<&Arc<str>, usize>::new();
    texts.iter().for_each(|text| *sizes.entry(&text.corpus).or_default() += 1);
    let group = |corpus: &Arc<str>| (sizes[corpus] >= MIN_TEXTS).then(|| Arc::clone(corpus));

    let nothing =
        Used { types: vec![false; types], columns: vec![false; columns], annotates_pairs: false };
    let (mut groups, mut all) = (HashMap::new(), nothing.clone());
    for text in texts {
        for used in [groups.entry(group(&text.corpus)).or_insert_with(|| nothing.clone()), &mut all]
        {
            let kinds =
                text.mentions.iter().filter_map(|mention| type_of(mention.kind.as_deref()?));
            kinds.for_each(|kind| used.types[kind] = true);
            let labels = text.relations.values().flatten().filter_map(|label| column_of(label));
            labels.for_each(|column| used.columns[column] = true);
            used.columns[SAME_ENTITY] |= has_coreference(text);
            used.annotates_pairs |= text.lists_all_relations || !text.relations.is_empty();
        }
    }
    let coverage = |used: &Used| {
        let mut columns = used.columns.clone();
        // Texts with no fact at all are given as examples of what is none.
        if used.annotates_pairs && !columns[1..].contains(&true) {
            columns[1..].copy_from_slice(&all.columns[1..]);
        }
        let is_typed = used.types.contains(&true);
        Coverage {
            types: used.types.iter().map(|&used| used || !is_typed).collect(),
            columns: columns.into(),
        }
    };
    sizes.keys().map(|&corpus| (Arc::clone(corpus), coverage(&groups[&group(corpus)]))).collect()
}

/// Whether some entity has mentions with different words.
fn has_coreference(text: &AnnotatedText) -> bool {
    let name = |mention: usize| default_id(&text.text[text.mentions[mention].span.range()]);
    (text.entities().into_iter().enumerate())
        .any(|(mention, first)| mention != first && name(mention) != name(first))
}
