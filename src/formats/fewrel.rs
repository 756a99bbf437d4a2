//! FewRel's JSON: for each relation, sentences with every mention of their head and their tail.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::json::{Offset, id_of, names_of, parse};
use super::locate::nearest;
use super::row::{Argument, Origin, Row};
use super::treebank::restore_brackets;
use crate::error::{Result, ensure};
use crate::text::OffsetMap;

#[derive(Deserialize)]
struct Sentence {
    tokens: Vec<String>,
    h: Entity,
    t: Entity,
    /// Only in a list of sentences that is not grouped by relation.
    relation: Option<Value>,
}

/// A name, an id, and for each mention the positions of all its words.
#[derive(Deserialize)]
#[serde(expecting = "an entity such as [\"ana lund\", \"Q1\", [[0, 1]]]")]
struct Entity(IgnoredAny, Option<Value>, Vec<Vec<Offset>>);

pub(super) fn is_sentence(object: &str) -> bool {
    parse::<Sentence>(object).is_ok()
}

/// `group` is the relation under which the file lists the sentence.
pub(super) fn row(object: &str, group: Option<&str>, origin: &Origin) -> Result<Row> {
    let Sentence { tokens, h, t, relation } = parse(object)?;
    let words = restore_brackets(&tokens);
    let offsets = OffsetMap::words(&words);
    let heads = h.mentions(&offsets).map_err(|error| error.within("head"))?;
    let tails = t.mentions(&offsets).map_err(|error| error.within("tail"))?;
    let [head_spans, tail_spans] =
        [&heads, &tails].map(|mentions| Vec::from_iter(mentions.iter().map(|one| one.span)));
    let [head, tail] = nearest(&head_spans, &tail_spans).unwrap_or([head_spans[0], tail_spans[0]]);
    let arguments = [(heads, head), (tails, tail)].map(|(mentions, span)| {
        mentions.into_iter().find(|one| one.span == span).expect("it was chosen from them")
    });
    let labels = names_of(group.map(Value::from).or(relation), "relation")?;
    Row::new(words.join(" "), arguments, labels, origin)
}

impl Entity {
    /// In text order, and never empty.
    fn mentions(self, offsets: &OffsetMap) -> Result<Vec<Argument>> {
        let Self(_, id, mentions) = self;
        let id = id_of(id)?;
        let mention = |words: &Vec<Offset>| {
            let positions = words.iter().map(|at| at.0);
            let pos = [positions.clone().min()?, positions.max()?.saturating_add(1)];
            Some(Argument::at(offsets, pos).map(|found| Argument { id: id.clone(), ..found }))
        };
        let mut mentions: Vec<_> = mentions.iter().filter_map(mention).collect::<Result<_>>()?;
        ensure!(!mentions.is_empty(), InvalidInput, "it has no mention");
        mentions.sort_by_key(|one| one.span);
        Ok(mentions)
    }
}
