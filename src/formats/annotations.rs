//! Rows from a text whose file lists its entities, and only the relations that hold.

use std::collections::{BTreeMap, HashMap};

use super::row::{Argument, Entries, unless_blank};
use super::{Origin, Row};
use crate::error::{Error, Result, ensure, error};
use crate::text::Span;

/// The most ordered pairs that are made from one sentence, which allows it 100 entities.
pub const MAX_SENTENCE_PAIRS: usize = 10_000;

/// The label of a pair that its file does not relate.
pub(super) const NEGATIVE: &str = "NA";

/// What is marked in one text. Entities are added before the relations that name them.
#[derive(Default)]
pub(super) struct Annotations {
    entities: Vec<(Origin, Argument)>,
    positions: HashMap<String, usize>,
    /// By span, so that words which are marked twice are not both related and unrelated.
    pairs: BTreeMap<[Span; 2], Pair>,
    problems: Vec<(Origin, Error)>,
}

struct Pair {
    origin: Origin,
    entities: [usize; 2],
    /// `None` if the file lists no relation. Empty if it lists one without a label.
    labels: Option<Vec<String>>,
}

impl Annotations {
    /// `key` is what the file's relations call the entity.
    pub fn add_entity(&mut self, origin: &Origin, key: &str, entity: Result<Argument>) {
        let entity = entity.and_then(|entity| {
            ensure!(!self.positions.contains_key(key), InvalidInput, "its id is already taken");
            Ok(entity)
        });
        match entity {
            Ok(entity) => {
                self.positions.insert(key.to_owned(), self.entities.len());
                self.entities.push((origin.clone(), entity));
            }
            Err(error) => self.add_problem(origin, error.within(format_args!("entity {key}"))),
        }
    }

    pub fn add_relation(&mut self, origin: &Origin, keys: [&str; 2], labels: &[impl AsRef<str>]) {
        if let Err(error) = self.relate(origin, keys, labels) {
            let [head, tail] = keys;
            self.add_problem(origin, error.within(format_args!("relation from {head} to {tail}")));
        }
    }

    pub fn add_problem(&mut self, origin: &Origin, error: Error) {
        self.problems.push((origin.clone(), error));
    }

    /// Every ordered pair of a text that is one sentence. `unrelated` labels the unlisted ones.
    pub fn sentence_rows(self, text: String, unrelated: Option<&'static str>) -> Entries {
        let edges = vec![0, text.len()];
        self.rows(text, edges, unrelated)
    }

    /// Every listed relation of a document, and every other ordered pair within a sentence.
    pub fn document_rows(self, text: String) -> Entries {
        let mut inside_entity = vec![false; text.len() + 1];
        for (_, Argument { span, .. }) in &self.entities {
            inside_entity[span.start + 1..span.end].fill(true);
        }
        let sentences = sentencex::get_sentence_boundaries("en", &text);
        let starts = sentences.iter().map(|sentence| sentence.start_byte);
        let inner = starts.filter(|&start| !inside_entity[start]);
        let edges = [0].into_iter().chain(inner).chain([text.len()]).collect();
        self.rows(text, edges, Some(NEGATIVE))
    }

    fn relate(&mut self, origin: &Origin, keys: [&str; 2], new: &[impl AsRef<str>]) -> Result<()> {
        let [head, tail] = keys.map(|key| {
            let missing = || error!(InvalidInput, "there is no usable entity {key}");
            self.positions.get(key).copied().ok_or_else(missing)
        });
        let labels = self.pair(origin, [head?, tail?]).labels.get_or_insert_default();
        let new: Vec<_> = new.iter().filter_map(|label| unless_blank(label.as_ref())).collect();
        ensure!(!new.is_empty(), InvalidInput, "it has no label");
        for label in new {
            if !labels.contains(&label) {
                labels.push(label);
            }
        }
        Ok(())
    }

    fn pair(&mut self, origin: &Origin, entities: [usize; 2]) -> &mut Pair {
        let spans = entities.map(|entity| self.entities[entity].1.span);
        let unlisted = || Pair { origin: origin.clone(), entities, labels: None };
        self.pairs.entry(spans).or_insert_with(unlisted)
    }

    /// `edges` are the offsets at which sentences start, and then the text's length.
    fn rows(mut self, text: String, edges: Vec<usize>, unrelated: Option<&'static str>) -> Entries {
        let mut sentences: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (position, (_, entity)) in self.entities.iter().enumerate() {
            let sentence = edges.partition_point(|&edge| edge <= entity.span.start);
            sentences.entry(sentence).or_default().push(position);
        }
        sentences.values().for_each(|entities| self.pair_all(entities));

        let Self { entities, pairs, problems, .. } = self;
        let rows =
            pairs.into_values().filter_map(move |Pair { origin, entities: pair, labels }| {
                let labels = match labels {
                    // Already reported, and not a negative either.
                    Some(labels) if labels.is_empty() => return None,
                    Some(labels) => labels,
                    None => unrelated.into_iter().map(str::to_owned).collect(),
                };
                let mut arguments = pair.map(|entity| entities[entity].1.clone());
                let excerpt = excerpt(&text, &edges, &mut arguments);
                let row = Row::new(excerpt.to_owned(), arguments, labels, &origin);
                Some((origin, row))
            });
        Box::new(problems.into_iter().map(|(origin, error)| (origin, Err(error))).chain(rows))
    }

    fn pair_all(&mut self, sentence: &[usize]) {
        let count = sentence.len();
        if count * (count - 1) > MAX_SENTENCE_PAIRS {
            let error = error!(
                Limit,
                "a sentence's {count} entities make more than {MAX_SENTENCE_PAIRS} pairs, so only \
                 its listed relations are read"
            );
            return self.problems.push((self.entities[sentence[0]].0.clone(), error));
        }
        for &head in sentence {
            let (origin, Argument { span, .. }) = self.entities[head].clone();
            for &tail in sentence {
                if self.entities[tail].1.span != span {
                    self.pair(&origin, [head, tail]);
                }
            }
        }
    }
}

/// The sentences from one argument to the other. Moves their spans to count from its start.
fn excerpt<'a>(text: &'a str, edges: &[usize], arguments: &mut [Argument; 2]) -> &'a str {
    let [head, tail] = [arguments[0].span, arguments[1].span];
    let (first, last) = (head.start.min(tail.start), head.end.max(tail.end));
    let before = &text[edges[edges.partition_point(|&edge| edge <= first) - 1]..first];
    let after = &text[last..edges[edges.partition_point(|&edge| edge < last)]];
    let start = first - before.trim_start().len();
    for Argument { span, .. } in arguments {
        *span = (span.start - start..span.end - start).into();
    }
    &text[start..last + after.trim_end().len()]
}
