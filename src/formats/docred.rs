//! DocRED's JSON: a document's sentences, its entities with all their mentions, and its facts.

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::annotations::{Annotations, NEGATIVE};
use super::json::{Offset, parse};
use super::locate::{MAX_MENTION_PAIRS, nearest_pairs};
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use super::treebank::restore_brackets;
use crate::backend::ranges;
use crate::error::{Result, ensure, error};
use crate::text::OffsetMap;

#[derive(Deserialize)]
struct Document {
    title: Option<String>,
    sents: Vec<Vec<String>>,
    #[serde(rename = "vertexSet")]
    entities: Vec<Vec<Mention>>,
    /// Absent in unlabelled data.
    labels: Option<Vec<Fact>>,
}

#[derive(Deserialize)]
struct Mention {
    sent_id: Offset,
    /// In words of that sentence.
    pos: [Offset; 2],
    #[serde(rename = "type")]
    kind: Option<String>,
}

/// `h` and `t` are positions in the list of entities.
#[derive(Deserialize)]
struct Fact {
    h: Offset,
    t: Offset,
    r: String,
}

pub(super) fn records<T: Record>(object: &str, origin: &Origin) -> Result<Entries<T>> {
    let Document { title, sents, entities, labels } = parse(object)?;
    let (sentences, words) = (ranges(sents.iter().map(Vec::len)), sents.concat());
    let words = restore_brackets(&words);
    let (mut annotations, offsets) = (Annotations::default(), OffsetMap::words(&words));
    // The file's entities are numbered afresh in each document, so an id names the document too.
    let title = title.unwrap_or_else(|| format!("{:x}", xxh3_64(object.as_bytes())));
    let key = |entity: usize, mention: usize| format!("{entity}.{mention}");
    for (entity, mentions) in entities.iter().enumerate() {
        for (number, Mention { sent_id, pos, kind }) in mentions.iter().enumerate() {
            let locate = || {
                let missing = || error!(InvalidInput, "there is no sentence {}", sent_id.0);
                let sentence = sentences.get(sent_id.0).ok_or_else(missing)?;
                let fits = pos.iter().all(|at| at.0 <= sentence.len());
                ensure!(fits, InvalidInput, "`pos` is past the end of sentence {}", sent_id.0);
                let found = Argument::at(&offsets, pos.map(|at| sentence.start + at.0))?;
                Ok(Argument { kind: kind.clone(), id: Some(format!("{title}#{entity}")), ..found })
            };
            annotations.add_entity(origin, &key(entity, number), locate());
        }
    }
    for Fact { h, t, r } in labels.iter().flatten() {
        match (entities.get(h.0), entities.get(t.0)) {
            (Some(heads), Some(tails)) if !heads.is_empty() && !tails.is_empty() => {
                let [heads, tails] = [heads, tails].map(|mentions| {
                    Vec::from_iter(mentions.iter().take(MAX_MENTION_PAIRS).map(|one| one.sent_id.0))
                });
                for [head, tail] in nearest_pairs(&heads, &tails) {
                    annotations.add_relation(origin, [&key(h.0, head), &key(t.0, tail)], &[r]);
                }
            }
            _ => {
                let error = error!(
                    InvalidInput,
                    "a fact joins the entities {} and {}, and one has no mention", h.0, t.0
                );
                annotations.add_problem(origin, error);
            }
        }
    }

    Ok(T::of_text(annotations.of_words(&words, &sentences, labels.map(|_| NEGATIVE), origin)))
}
