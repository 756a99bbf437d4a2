//! A text whose file lists its entities, and only the relations that hold.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::ops::Range;

use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use super::row::{Argument, Entries, Origin, Row, unless_blank};
use crate::error::{Error, Result, ensure, error};
use crate::text::{
    AnnotatedText, Belief, EntityMention, OffsetMap, Span, check_length, sentence_ends,
};

/// The most ordered pairs that are made from one sentence, which allows it 100 entities.
pub const MAX_SENTENCE_PAIRS: usize = 10_000;

/// The label of a pair that its file does not relate.
pub(super) const NEGATIVE: &str = "NA";

/// What is marked in one text. Entities are added before the relations that name them.
#[derive(Default)]
pub(super) struct Annotations {
    entities: Vec<(Origin, Argument)>,
    positions: HashMap<String, usize>,
    listed: Pairs,
    uncertain: BTreeMap<([usize; 2], String), Belief>,
    problems: Vec<(Origin, Error)>,
    /// Whether the file says that the text may have unmarked entities.
    pub may_lack_entities: bool,
    /// Whether a document's file marks no relations at all, so that its pairs have no label.
    pub is_unlabelled: bool,
}

/// A text with all that its file marks in it.
pub(super) struct Annotated {
    annotations: Annotations,
    text: String,
    edges: Vec<usize>,
    unrelated: Option<&'static str>,
    is_sentence: bool,
    is_tokenised: bool,
    pub origin: Origin,
}

impl Annotated {
    /// Says that the text is the file's words, joined by spaces.
    pub fn tokenised(self) -> Self {
        Self { is_tokenised: true, ..self }
    }

    /// Every listed relation, and every other ordered pair within a sentence.
    pub fn rows(self) -> Entries {
        self.annotations.rows(self.text, self.edges, self.unrelated)
    }

    /// What could not be read, and the rest. What was lost is not taken to be absent.
    pub fn whole(self) -> (Vec<(Origin, Error)>, AnnotatedText) {
        let Annotations { entities, listed, uncertain, problems, may_lack_entities, .. } =
            self.annotations;
        let mention = |(_, Argument { span, kind, id, .. })| EntityMention {
            span,
            id: id.map(Into::into),
            kind: kind.as_deref().and_then(unless_blank).map(Into::into),
        };
        let relation = |Pair { entities, labels, .. }| {
            let labels = labels.filter(|labels| !labels.is_empty())?;
            Some((entities, labels.iter().map(|label| label.nfc().collect()).collect()))
        };
        let text = AnnotatedText {
            name: self.origin.to_string(),
            corpus: self.origin.file,
            text: self.text,
            is_sentence: self.is_sentence,
            is_tokenised: self.is_tokenised,
            mentions: entities.into_iter().map(mention).collect(),
            relations: listed.into_values().filter_map(relation).collect(),
            uncertain,
            lists_all_entities: problems.is_empty() && !may_lack_entities,
            lists_all_relations: problems.is_empty() && self.unrelated.is_some(),
        };
        (problems, text)
    }
}

/// By span, so that words which are marked twice are not both related and unrelated.
type Pairs = BTreeMap<[Span; 2], Pair>;

struct Pair {
    origin: Origin,
    entities: [usize; 2],
    /// `None` if the file lists no relation. Empty if it lists one without a label.
    labels: Option<IndexSet<String>>,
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

    /// For a file that knows an entity by its offsets, and may give it many times. Returns its key.
    pub fn add_entity_at(
        &mut self,
        origin: &Origin,
        pos: [usize; 2],
        entity: impl FnOnce([usize; 2]) -> Result<Argument>,
    ) -> String {
        let key = format!("{pos:?}");
        if !self.positions.contains_key(&key) {
            self.add_entity(origin, &key, entity(pos));
        }
        key
    }

    pub fn add_relation(&mut self, origin: &Origin, keys: [&str; 2], labels: &[impl AsRef<str>]) {
        if let Err(error) = self.relate(origin, keys, labels) {
            let [head, tail] = keys;
            self.add_problem(origin, error.within(format_args!("relation from {head} to {tail}")));
        }
    }

    /// As a row, a pair whose only relation is unknown is left out, and an unlikely one is unrelated.
    pub fn add_uncertain_relation(
        &mut self,
        origin: &Origin,
        keys: [&str; 2],
        label: &str,
        belief: Belief,
    ) {
        let (Ok(pair), Some(label)) = (self.pair(keys), unless_blank(label)) else {
            // That reports what is wrong.
            return self.add_relation(origin, keys, &[label]);
        };
        if let Err(error) = belief.check() {
            return self.add_problem(origin, error);
        }
        if belief.is_likely() {
            self.add_relation(origin, keys, &[&label]);
        } else if belief == Belief::Unknown {
            let (spans, unlisted) = self.unlisted(origin, pair);
            self.listed.entry(spans).or_insert(unlisted).labels.get_or_insert_default();
        }
        self.uncertain.insert((pair, label.nfc().collect()), belief);
    }

    pub fn add_problem(&mut self, origin: &Origin, error: Error) {
        self.problems.push((origin.clone(), error));
    }

    /// A text that is one sentence. `unrelated` labels the unlisted pairs, if they are known to be so.
    pub fn of_sentence(
        self,
        text: String,
        unrelated: Option<&'static str>,
        origin: &Origin,
    ) -> Annotated {
        let edges = vec![0, text.len()];
        Annotated { is_sentence: true, ..self.in_sentences(text, edges, unrelated, origin) }
    }

    /// A document whose file does not say where its sentences end.
    pub fn of_document(self, text: String, origin: &Origin) -> Annotated {
        let edges = self.sentence_edges(&text);
        let unrelated = (!self.is_unlabelled).then_some(NEGATIVE);
        self.in_sentences(text, edges, unrelated, origin)
    }

    /// Where the sentences of `text` start, and then its length. None starts inside an entity.
    pub fn sentence_edges(&self, text: &str) -> Vec<usize> {
        let mut spans: Vec<_> = self.entities.iter().map(|(_, entity)| entity.span).collect();
        spans.sort_unstable();
        [vec![0], sentence_ends(text, spans)].concat()
    }

    /// A document that its file gives as `words`, cut into `sentences`.
    pub fn of_words(
        self,
        words: &[&str],
        sentences: &[Range<usize>],
        unrelated: Option<&'static str>,
        origin: &Origin,
    ) -> Annotated {
        let (text, offsets) = (words.join(" "), OffsetMap::words(words));
        let starts = sentences.iter().skip(1).filter_map(|own| offsets.span(own.clone()).ok());
        let edges = [0].into_iter().chain(starts.map(|span| span.start)).chain([text.len()]);
        self.in_sentences(text, edges.collect(), unrelated, origin).tokenised()
    }

    /// `edges` are the offsets at which sentences start, and then the text's length.
    pub fn in_sentences(
        self,
        text: String,
        edges: Vec<usize>,
        unrelated: Option<&'static str>,
        origin: &Origin,
    ) -> Annotated {
        Annotated {
            annotations: self,
            text,
            edges,
            unrelated,
            is_sentence: false,
            is_tokenised: false,
            origin: origin.clone(),
        }
    }

    fn pair(&self, keys: [&str; 2]) -> Result<[usize; 2]> {
        let [head, tail] = keys.map(|key| {
            let missing = || error!(InvalidInput, "there is no usable entity {key}");
            self.positions.get(key).copied().ok_or_else(missing)
        });
        Ok([head?, tail?])
    }

    fn relate(&mut self, origin: &Origin, keys: [&str; 2], new: &[impl AsRef<str>]) -> Result<()> {
        let (spans, unlisted) = self.unlisted(origin, self.pair(keys)?);
        let labels = self.listed.entry(spans).or_insert(unlisted).labels.get_or_insert_default();
        let new: Vec<_> = new.iter().filter_map(|label| unless_blank(label.as_ref())).collect();
        ensure!(!new.is_empty(), InvalidInput, "it has no label");
        labels.extend(new);
        Ok(())
    }

    fn unlisted(&self, origin: &Origin, entities: [usize; 2]) -> ([Span; 2], Pair) {
        let spans = entities.map(|entity| self.entities[entity].1.span);
        (spans, Pair { origin: origin.clone(), entities, labels: None })
    }

    fn rows(mut self, text: String, edges: Vec<usize>, unrelated: Option<&'static str>) -> Entries {
        let mut sentences: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (position, (_, entity)) in self.entities.iter().enumerate() {
            let end = edges[edges.partition_point(|&edge| edge <= entity.span.start)];
            sentences.entry(end).or_default().push(position);
        }
        sentences.values_mut().for_each(|entities| self.forget_if_crowded(entities));

        let problems = mem::take(&mut self.problems);
        // A sentence at a time: all the pairs of a document can be a hundred times its entities.
        let (mut sentences, mut pairs) = (sentences.into_iter(), Pairs::new().into_values());
        let rows = std::iter::from_fn(move || {
            loop {
                let Some(Pair { origin, entities, labels }) = pairs.next() else {
                    let (end, entities) = sentences.next()?;
                    pairs = self.take_pairs(end, &entities).into_values();
                    continue;
                };
                let labels = match labels {
                    // Unknown or already reported, and not a negative either.
                    Some(labels) if labels.is_empty() => continue,
                    Some(labels) => labels.into_iter().collect(),
                    None => unrelated.into_iter().map(str::to_owned).collect(),
                };
                let mut arguments = entities.map(|entity| self.entities[entity].1.clone());
                let row = excerpt(&text, &edges, &mut arguments)
                    .and_then(|excerpt| Row::new(excerpt, arguments, labels, &origin));
                return Some((origin, row));
            }
        });
        Box::new(problems.into_iter().map(|(origin, error)| (origin, Err(error))).chain(rows))
    }

    fn forget_if_crowded(&mut self, sentence: &mut Vec<usize>) {
        let count = sentence.len();
        if count * (count - 1) > MAX_SENTENCE_PAIRS {
            let error = error!(
                Limit,
                "a sentence's {count} entities make more than {MAX_SENTENCE_PAIRS} pairs, so only \
                 its listed relations are read"
            );
            self.problems.push((self.entities[sentence[0]].0.clone(), error));
            sentence.clear();
        }
    }

    /// The listed pairs whose head starts before `end`, and all the others within `sentence`.
    fn take_pairs(&mut self, end: usize, sentence: &[usize]) -> Pairs {
        let mut pairs = Pairs::new();
        while let Some(pair) = self.listed.first_entry().filter(|pair| pair.key()[0].start < end) {
            pairs.extend([pair.remove_entry()]);
        }
        for &head in sentence {
            for &tail in sentence {
                let (spans, unlisted) = self.unlisted(&self.entities[head].0, [head, tail]);
                let [head, tail] = [head, tail].map(|entity| &self.entities[entity].1.id);
                if spans[0] != spans[1] && (head.is_none() || head != tail) {
                    pairs.entry(spans).or_insert(unlisted);
                }
            }
        }
        pairs
    }
}

/// The sentences from one argument to the other. Moves their spans to count from its start.
fn excerpt(text: &str, edges: &[usize], arguments: &mut [Argument; 2]) -> Result<String> {
    let [head, tail] = [arguments[0].span, arguments[1].span];
    let (first, last) = (head.start.min(tail.start), head.end.max(tail.end));
    let before = &text[edges[edges.partition_point(|&edge| edge <= first) - 1]..first];
    let after = &text[last..edges[edges.partition_point(|&edge| edge < last)]];
    check_length(before.len() + (last - first) + after.len())?;
    let start = first - before.trim_start().len();
    for Argument { span, .. } in arguments {
        *span = (span.start - start..span.end - start).into();
    }
    Ok(text[start..last + after.trim_end().len()].to_owned())
}
