//! PubTator's text: a title, an abstract, mentions of concepts, and relations between concepts.

use std::collections::HashMap;
use std::iter::once;

use indexmap::{IndexMap, IndexSet};

use super::annotations::{Annotations, NEGATIVE};
use super::input::MAX_LINE_BYTES;
use super::lines::Lines;
use super::locate::{check_quotation, nearest_pairs};
use super::missing::is_missing;
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use crate::error::{Result, ensure, error};
use crate::text::{OffsetMap, check_mention};

/// The most pairs of mentions that all the relations of one document stand for.
const MAX_RELATED_PAIRS: usize = 1_000_000;

/// A line, after its document's id.
enum Line<'a> {
    /// The title or the abstract.
    Passage(&'a str),
    Mention(Mention<'a>),
    Relation(Relation<'a>),
}

struct Mention<'a> {
    pos: [usize; 2],
    quoted: &'a str,
    kind: &'a str,
    /// One concept's id, or several in a mention such as "renal and hepatic failure".
    id: Option<&'a str>,
}

struct Relation<'a> {
    label: &'a str,
    concepts: [&'a str; 2],
    /// BioRED's relations have no direction. Its lines end in a column that says if one is novel.
    is_symmetric: bool,
}

fn document_id(line: &str) -> &str {
    line.split(['|', '\t']).next().unwrap_or_default().trim_start_matches('\u{feff}').trim()
}

/// The letter that names a passage, and its text.
fn passage(line: &str) -> Option<(&str, &str)> {
    let (id, rest) = line.trim_end_matches(['\r', '\n', '\t']).split_once('|')?;
    let is_passage = |(letter, _): &(&str, &str)| ["t", "a"].contains(letter) && !id.contains('\t');
    rest.split_once('|').filter(is_passage)
}

pub(super) fn is_title(line: &str) -> bool {
    passage(line).is_some_and(|(letter, _)| letter == "t")
}

fn parse(line: &str) -> Result<Line<'_>> {
    if let Some((_, text)) = passage(line) {
        return Ok(Line::Passage(text));
    }
    let cells = Vec::from_iter(line.trim().split('\t').skip(1).map(str::trim));
    let pos = |start: &str, end: &str| Some([start.parse().ok()?, end.parse().ok()?]);
    match cells[..] {
        [start, end, quoted, kind, ref rest @ ..] if let Some(pos) = pos(start, end) => {
            let is_known = |id: &&str| !["", "-", "-1"].contains(id) && !is_missing(id);
            let id = rest.first().copied().filter(is_known);
            Ok(Line::Mention(Mention { pos, quoted, kind, id }))
        }
        [label, head, tail, ref rest @ ..] if rest.len() <= 1 && pos(label, head).is_none() => {
            let is_symmetric = matches!(rest, ["Novel" | "No"]);
            Ok(Line::Relation(Relation { label, concepts: [head, tail], is_symmetric }))
        }
        _ => Err(error!(
            InvalidInput,
            "expected `ID|t|title`, `ID|a|abstract`, a mention (ID, start, end, text, type and \
             concept) or a relation (ID, label and two concepts), with tabs between"
        )),
    }
}

pub(super) fn read<T: Record>(lines: Lines) -> Entries<T> {
    let mut lines = lines.peekable();
    let documents = std::iter::from_fn(move || {
        let (start, first) = lines.next()?;
        let (mut bytes, mut own) = (0, vec![(start.clone(), first)]);
        let is_own = |(_, line): &(_, Result<String>)| !line.as_deref().is_ok_and(is_title);
        while let Some((origin, line)) = lines.next_if(is_own) {
            bytes += line.as_ref().map_or(1, String::len);
            own.extend((bytes <= MAX_LINE_BYTES).then_some((origin, line)));
        }
        let records = match bytes {
            ..=MAX_LINE_BYTES => document(&own),
            _ => Err(error!(Limit, "the document is longer than {MAX_LINE_BYTES} bytes")),
        };
        Some(records.unwrap_or_else(|error| Box::new(once((start, Err(error))))))
    });
    Box::new(documents.flatten())
}

fn document<T: Record>(lines: &[(Origin, Result<String>)]) -> Result<Entries<T>> {
    let (start, title) = (&lines[0].0, lines[0].1.clone()?);
    ensure!(is_title(&title), InvalidInput, "expected a document to start with `ID|t|title`");
    let mut annotations = Annotations::default();
    let (mut passages, mut mentions, mut relations) = (Vec::new(), Vec::new(), Vec::new());
    for (origin, line) in lines {
        let line = line.as_deref().map_err(Clone::clone).and_then(|line| {
            let (parsed, id) = (parse(line)?, document_id(line));
            ensure!(id == document_id(&title), InvalidInput, "the document {id} has no title");
            Ok(parsed)
        });
        match line {
            Ok(Line::Passage(text)) => passages.push(text),
            Ok(Line::Mention(mention)) => mentions.push((origin, mention)),
            Ok(Line::Relation(relation)) => relations.push((origin, relation)),
            Err(error) => annotations.add_problem(origin, error),
        }
    }

    let text = as_annotated(&passages, &mentions);
    let (offsets, mut concepts) = (OffsetMap::code_points(&text), Concepts::default());
    for (origin, mention) in &mentions {
        let found = mention.resolve(&text, &offsets);
        let start = found.as_ref().ok().map(|found| found.span.start);
        let key = annotations.add_entity_at(origin, mention.pos, |_| found);
        if let Some(start) = start {
            concepts.add(mention, key, start);
        }
    }
    let (edges, mut related) = (annotations.sentence_edges(&text), 0);
    let sentences = |mentions: &[(String, usize)]| {
        Vec::from_iter(mentions.iter().map(|(_, at)| edges.partition_point(|edge| edge <= at)))
    };
    for (origin, Relation { label, concepts: ids, is_symmetric }) in relations {
        let [heads, tails] = ids.map(|id| concepts.entities(id));
        if let Some((_, id)) = [&heads, &tails].into_iter().zip(ids).find(|(own, _)| own.is_empty())
        {
            let error = error!(InvalidInput, "no usable mention has the concept {id}");
            annotations.add_problem(origin, error);
            continue;
        }
        for (heads, tails) in
            heads.iter().flat_map(|head| tails.iter().map(move |tail| (head, tail)))
        {
            related += heads.len() * tails.len();
            ensure!(
                related <= MAX_RELATED_PAIRS,
                Limit,
                "the document's relations join over {MAX_RELATED_PAIRS} pairs of mentions"
            );
            for [head, tail] in nearest_pairs(&sentences(heads), &sentences(tails)) {
                let (head, tail) = (&*heads[head].0, &*tails[tail].0);
                let pairs = once([head, tail]).chain(is_symmetric.then_some([tail, head]));
                for pair in pairs.filter(|_| head != tail) {
                    annotations.add_relation(origin, pair, &[label]);
                }
            }
        }
    }
    Ok(T::of_text(annotations.in_sentences(text, edges, Some(NEGATIVE), start)))
}

/// Spaces at the end of a title may have been counted, or added later. The mentions tell which.
fn as_annotated(passages: &[&str], mentions: &[(&Origin, Mention)]) -> String {
    let trimmed = Vec::from_iter(passages.iter().map(|passage| passage.trim_end()));
    let fitting = |text: &str| {
        let offsets = OffsetMap::code_points(text);
        mentions.iter().filter(|(_, mention)| mention.resolve(text, &offsets).is_ok()).count()
    };
    let (text, trimmed) = (passages.join(" "), trimmed.join(" "));
    if trimmed == text || fitting(&trimmed) >= fitting(&text) { trimmed } else { text }
}

impl Mention<'_> {
    fn resolve(&self, text: &str, offsets: &OffsetMap) -> Result<Argument> {
        let found = Argument::at(offsets, self.pos)?;
        check_mention(found.span.range().len())?;
        check_quotation(&text[found.span.range()], self.quoted)?;
        Ok(Argument { kind: Some(self.kind.to_owned()), id: self.id.map(str::to_owned), ..found })
    }
}

/// A document's entities, by the concepts that they stand for.
#[derive(Default)]
struct Concepts<'a> {
    /// For each entity's id, the key and the first byte of each of its mentions.
    mentions: IndexMap<&'a str, Vec<(String, usize)>>,
    /// For each concept, the ids that include it.
    ids: HashMap<&'a str, IndexSet<&'a str>>,
}

/// Mentions and relations do not always agree on this prefix.
fn bare(concept: &str) -> &str {
    concept.trim().trim_start_matches("MESH:")
}

impl<'a> Concepts<'a> {
    fn add(&mut self, mention: &Mention<'a>, key: String, start: usize) {
        let Some(id) = mention.id else { return };
        self.mentions.entry(id).or_default().push((key, start));
        // One variant's id has bars in it, as `p|SUB|V|600|E` does.
        let is_variant =
            ["Variant", "Mutation", "SNP"].iter().any(|own| mention.kind.contains(own));
        let separators: &[char] = if is_variant { &[',', ';'] } else { &[',', ';', '|', '+'] };
        for concept in id.split(separators).chain([id]) {
            self.ids.entry(bare(concept)).or_default().insert(id);
        }
    }

    /// The mentions of each entity that is `concept`, or includes it. PubTator 3 names a variant
    /// by some of the parts of its id, with `;` between them.
    fn entities(&self, concept: &str) -> Vec<&[(String, usize)]> {
        let Some(parts) =
            concept.split(';').map(|part| self.ids.get(bare(part))).collect::<Option<Vec<_>>>()
        else {
            return Vec::new();
        };
        let ids = parts[0].iter().filter(|id| parts.iter().all(|ids| ids.contains(*id)));
        ids.map(|id| self.mentions[id].as_slice()).collect()
    }
}
