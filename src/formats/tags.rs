//! A text in which tags mark the two entities, as in `<e1>Ana</e1> founded <e2>Acme</e2>`.

use serde::Deserialize;
use serde_json::Value;

use super::json::{id_of, names_of, parse};
use super::row::{Argument, Origin, Row};
use crate::error::{Result, ensure};
use crate::text::Span;

/// Each has the tags around the head, and then those around the tail.
const STYLES: [[&str; 4]; 3] = [
    ["<e1>", "</e1>", "<e2>", "</e2>"],
    ["<E1>", "</E1>", "<E2>", "</E2>"],
    ["[E1]", "[/E1]", "[E2]", "[/E2]"],
];

/// Square brackets are also found in ordinary text, so there only a closing tag counts.
fn style(text: &str) -> Option<[&'static str; 4]> {
    let is_telling = |tag: &str| tag.starts_with('<') || tag.contains('/');
    STYLES.into_iter().find(|tags| tags.iter().any(|tag| is_telling(tag) && text.contains(tag)))
}

pub(super) fn has_tags(text: &str) -> bool {
    style(text).is_some()
}

/// The plain text, with its head and its tail.
pub(super) fn remove_tags(tagged: &str) -> Result<(String, [Argument; 2])> {
    let (tags, mut found) = (style(tagged).unwrap_or(STYLES[0]), Vec::new());
    for (which, tag) in tags.into_iter().enumerate() {
        let count = tagged.matches(tag).count();
        ensure!(count == 1, InvalidInput, "the sentence has {count} {tag} tags, and needs one");
        found.extend(tagged.find(tag).map(|at| (at, which)));
    }
    found.sort_unstable();
    let (mut text, mut edges, mut done) = (String::new(), [0; 4], 0);
    for (at, which) in found {
        let mut piece = &tagged[done..at];
        // Some files set their tags off as words, which would leave two spaces.
        if text.is_empty() || text.ends_with(' ') {
            piece = piece.trim_start_matches(' ');
        }
        text.push_str(piece);
        edges[which] = text.len();
        done = at + tags[which].len();
    }
    let rest = &tagged[done..];
    text.push_str(if text.ends_with(' ') { rest.trim_start_matches(' ') } else { rest });

    let argument = |start: usize, end: usize| {
        let marked = text.get(start..end).unwrap_or_default();
        ensure!(!marked.trim().is_empty(), InvalidInput, "a pair of tags is empty or reversed");
        let start = end - marked.trim_start().len();
        Ok(Argument::at_bytes(&text, Span::from(start..start + marked.trim().len())))
    };
    let arguments = [argument(edges[0], edges[1])?, argument(edges[2], edges[3])?];
    text.truncate(text.trim_end().len());
    Ok((text, arguments))
}

/// A row of a table of tagged texts, saved as JSON.
#[derive(Deserialize)]
struct Object {
    id: Option<Value>,
    #[serde(alias = "sentence")]
    text: String,
    relation: Option<Value>,
    label: Option<Value>,
}

pub(super) fn is_row(object: &str) -> bool {
    parse::<Object>(object).is_ok_and(|object| has_tags(&object.text))
}

pub(super) fn row(object: &str, origin: &Origin) -> Result<Row> {
    let Object { id, text, relation, label } = parse(object)?;
    let (text, arguments) = remove_tags(&text)?;
    let labels = names_of(relation.or(label), "relation")?;
    Ok(Row::new(text, arguments, labels, origin)?.with_id(id_of(id)?))
}
