//! The JSON in which NYT and WebNLG come for joint extraction: a text, and its facts by name.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::annotations::{Annotations, NEGATIVE};
use super::json::{name_of, parse};
use super::locate::{occurrences, with_plain_spaces};
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use crate::error::{Result, ensure, error};
use crate::text::{OffsetMap, Span, check_length, default_id};

const MAX_TRIPLES: usize = 256;

/// How many occurrences of a name are considered.
const MAX_OCCURRENCES: usize = 32;

#[derive(Deserialize)]
struct Sentence {
    text: String,
    triple_list: Vec<Triple>,
}

#[derive(Deserialize)]
#[serde(expecting = "a triple such as [\"Ana\", \"founded\", \"Acme\"]")]
struct Triple(Value, Value, Value);

/// Where each name may be marked.
type Candidates<'a> = IndexMap<&'a str, Vec<Span>>;

pub(super) fn records<T: Record>(object: &str, origin: &Origin) -> Result<Entries<T>> {
    let Sentence { text, triple_list } = parse(object)?;
    check_length(text.len())?;
    ensure!(triple_list.len() <= MAX_TRIPLES, Limit, "it has over {MAX_TRIPLES} triples");
    let mut facts = Vec::new();
    for Triple(head, label, tail) in triple_list {
        let name = |name| name_of(Some(name), "triple_list");
        let names =
            [name(head)?, name(tail)?].map(|name| with_plain_spaces(&name.unwrap_or_default()));
        facts.push((names, name(label)?));
    }
    let plain = with_plain_spaces(&text);
    let candidates = candidates(&plain, facts.iter().flat_map(|(names, _)| names));

    let (mut annotations, offsets) = (Annotations::default(), OffsetMap::code_points(&text));
    // A name that is in no fact is not listed.
    annotations.may_lack_entities = true;
    let mut keys = IndexMap::new();
    for &name in candidates.keys() {
        let partners = facts.iter().filter_map(|([head, tail], _)| {
            (head == name).then_some(&**tail).or((tail == name).then_some(head))
        });
        let mark = |span| {
            annotations.add_entity_at(origin, Argument::at_bytes(&plain, span).pos, |pos| {
                Ok(Argument { id: Some(default_id(name)), ..Argument::at(&offsets, pos)? })
            })
        };
        let mentions = mentions(name, &Vec::from_iter(partners), &candidates);
        keys.insert(name, Vec::from_iter(mentions.into_iter().map(mark)));
    }
    for ([head, tail], label) in &facts {
        let (heads, tails) = (&keys[&**head], &keys[&**tail]);
        let problem = if heads.is_empty() {
            error!(InvalidInput, "the head {head:?} is not in the text")
        } else if tails.is_empty() {
            error!(InvalidInput, "the tail {tail:?} is not in the text")
        } else if head == tail && heads.len() == 1 {
            error!(InvalidInput, "{head:?} is both head and tail, and is in the text only once")
        } else {
            let pairs = heads.iter().flat_map(|head| tails.iter().map(move |tail| [head, tail]));
            for [head, tail] in pairs.filter(|[own, other]| head != tail || own < other) {
                annotations.add_relation(origin, [head, tail], label.as_slice());
            }
            continue;
        };
        annotations.add_problem(origin, problem);
    }
    Ok(T::of_text(annotations.of_sentence(text, Some(NEGATIVE), origin)))
}

/// Each name's occurrences. One inside a longer name, as `Spain` is in `Felipe VI of Spain`, counts
/// only if there is no other.
fn candidates<'a>(text: &str, names: impl Iterator<Item = &'a String>) -> Candidates<'a> {
    let find = |name: &'a String| {
        let mut spans = occurrences(text, name);
        spans.truncate(MAX_OCCURRENCES);
        (name.as_str(), spans)
    };
    let all: Candidates = names.map(find).collect();
    let standing_alone = |(&name, spans): (&&'a str, &Vec<Span>)| {
        let longer =
            all.iter().filter(|(other, _)| other.len() > name.len() && other.contains(name));
        let longer = Vec::from_iter(longer.flat_map(|(_, spans)| spans));
        let is_alone = |span: &Span| {
            !longer.iter().any(|outer| outer.start <= span.start && span.end <= outer.end)
        };
        let alone = Vec::from_iter(spans.iter().copied().filter(is_alone));
        (name, if alone.is_empty() { spans.clone() } else { alone })
    };
    all.iter().map(standing_alone).collect()
}

/// The occurrence of `name` that is nearest to the names that it is related to, so that a fact
/// gives one row. A name that is related to itself needs two.
fn mentions(name: &str, partners: &[&str], candidates: &Candidates) -> Vec<Span> {
    let distance = |span: &Span| -> usize {
        let nearest = |partner: &&str| {
            candidates[*partner].iter().map(|other| other.start.abs_diff(span.start)).min()
        };
        partners.iter().filter_map(nearest).sum()
    };
    let mut spans = candidates[name].clone();
    spans.sort_by_cached_key(distance);
    spans.truncate(if partners.contains(&name) { 2 } else { 1 });
    spans
}
