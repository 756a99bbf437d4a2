//! DyGIE's JSON, in which SciERC comes. Offsets count the document's words, and include their end.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::annotations::{Annotations, NEGATIVE};
use super::json::{Offset, name_of, parse};
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use super::treebank::restore_brackets;
use crate::backend::ranges;
use crate::error::{Result, ensure};
use crate::text::OffsetMap;

/// `ner` and `relations` have a list for each sentence, and are absent in unlabelled data.
#[derive(Deserialize)]
struct Document {
    doc_key: Option<Value>,
    sentences: Vec<Vec<String>>,
    ner: Option<Vec<Vec<Entity>>>,
    relations: Option<Vec<Vec<Relation>>>,
    /// Each lists the mentions of one entity.
    clusters: Option<Vec<Vec<[Offset; 2]>>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an entity such as [0, 1, \"PER\"]")]
struct Entity(Offset, Offset, String);

#[derive(Deserialize)]
#[serde(expecting = "a relation such as [0, 1, 3, 3, \"founded\"]")]
struct Relation(Offset, Offset, Offset, Offset, String);

pub(super) fn records<T: Record>(object: &str, origin: &Origin) -> Result<Entries<T>> {
    let Document { doc_key, sentences, ner, relations, clusters } = parse(object)?;
    let (sentences, words) = (ranges(sentences.iter().map(Vec::len)), sentences.concat());
    let words = restore_brackets(&words);
    let offsets = OffsetMap::words(&words);
    // Clusters are numbered afresh in each document, so an id names the document too.
    let name = name_of(doc_key, "doc_key")?;
    let name = name.unwrap_or_else(|| format!("{:x}", xxh3_64(object.as_bytes())));
    let mut cluster_of = HashMap::new();
    for (number, cluster) in clusters.iter().flatten().enumerate() {
        cluster_of.extend(cluster.iter().map(|mention| (mention.map(|at| at.0), number)));
    }

    let mut annotations = Annotations::default();
    annotations.may_lack_entities = ner.is_none();
    let mark = |annotations: &mut Annotations, sentence, ends: [&Offset; 2], kind: Option<&str>| {
        annotations.add_entity_at(origin, ends.map(|at| at.0), |[first, last]| {
            let found = Argument::at(&offsets, [first, last.saturating_add(1)])?;
            // Offsets that count from the start of each sentence would mark other words.
            ensure!(
                sentences.get::<usize>(sentence).is_some_and(|own| first >= own.start),
                InvalidInput,
                "it is not in its sentence; offsets count words from the start of the document"
            );
            let id = cluster_of.get(&[first, last]).map(|number| format!("{name}#{number}"));
            Ok(Argument { id, kind: kind.map(str::to_owned), ..found })
        })
    };
    for (sentence, entities) in ner.iter().flatten().enumerate() {
        for Entity(first, last, kind) in entities {
            mark(&mut annotations, sentence, [first, last], Some(kind));
        }
    }
    for (sentence, relations) in relations.iter().flatten().enumerate() {
        for Relation(head_first, head_last, tail_first, tail_last, label) in relations {
            let [head, tail] = [[head_first, head_last], [tail_first, tail_last]]
                .map(|ends| mark(&mut annotations, sentence, ends, None));
            annotations.add_relation(origin, [&head, &tail], &[label]);
        }
    }
    let unrelated = relations.map(|_| NEGATIVE);
    Ok(T::of_text(annotations.of_words(&words, &sentences, unrelated, origin)))
}
