//! Annotated texts as windows to learn from.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::inventory::Inventory;
use crate::error::Result;
use crate::heads::joint::{Mention, Sample, TagTarget, Targets};
use crate::model::{JointManifest, Vocabulary, Words};
use crate::runtime::Cancel;
use crate::text::{AnnotatedText, Belief, Paragraphs, sentence_ends};
use crate::train::options::TrainOptions;

/// The shortest window that short documents give a model.
const MIN_DOCUMENT_WINDOW: usize = 128;

/// The most mentions that are learnt from in one window. It bounds a step's memory.
const MAX_MENTIONS: usize = 256;

/// A text as words.
struct Tokenised<'a> {
    text: &'a AnnotatedText,
    words: Words,
    /// In text order, each with its entity.
    mentions: Vec<(Mention, usize)>,
    /// The columns of the relations that hold, by head and tail entity.
    facts: BTreeMap<[usize; 2], Vec<usize>>,
    uncertain: BTreeMap<([usize; 2], usize), Belief>,
}

/// Also fits the model's windows to the data: it is served text only as it was taught.
pub(super) fn make(
    texts: &[AnnotatedText],
    inventory: &Inventory,
    vocabulary: &Vocabulary,
    manifest: &mut JointManifest,
    options: &TrainOptions,
    cancel: &Cancel,
) -> Result<Vec<Sample>> {
    let tokenise = |text: &'_ AnnotatedText| {
        cancel.check()?;
        words_of(text, vocabulary).map_err(|error| error.within(&text.name))
    };
    let words: Vec<_> = texts.par_iter().map(tokenise).collect();
    let mut all = Vec::new();
    for (text, words) in texts.iter().zip(words) {
        let words = words?;
        all.extend((!words.words.is_empty()).then(|| Tokenised::new(text, words, inventory)));
    }

    let may_widen = inventory.trains_encoder && !manifest.across_sentences;
    if may_widen && all.iter().any(Tokenised::crosses_sentences) {
        manifest.across_sentences = true;
        let tokens = |text: &Tokenised| text.words.token_count(&(0..text.words.words.len())) + 2;
        let longest = all.iter().map(tokens).fold(MIN_DOCUMENT_WINDOW, usize::max);
        manifest.window = options.window.unwrap_or(manifest.window.min(longest));
    }
    manifest.across_paragraphs |=
        inventory.trains_encoder && texts.iter().any(|text| crosses_paragraphs(text, inventory));
    let ordinary = ordinary_words(&all);
    let samples = |text: &Tokenised| -> Vec<_> {
        let sample = |window| text.sample(window, manifest, inventory, &ordinary);
        text.words.windows(manifest).into_iter().map(sample).collect()
    };
    Ok(all.par_iter().flat_map_iter(samples).collect())
}

fn words_of(text: &AnnotatedText, vocabulary: &Vocabulary) -> Result<Words> {
    let spans = BTreeSet::from_iter(text.mentions.iter().map(|mention| mention.span));
    let ends =
        if text.is_sentence { vec![text.text.len()] } else { sentence_ends(&text.text, spans) };
    Words::new(vocabulary, &text.text, &ends)
}

/// The spellings that are seen outside mentions and without a capital more often than in mentions.
/// Where a text marks only some of its entities, any other word could be an unmarked name.
fn ordinary_words(texts: &[Tokenised]) -> BTreeSet<u32> {
    let mut lead = HashMap::<u32, isize>::new();
    for Tokenised { words, mentions, .. } in texts {
        let mut is_marked = vec![false; words.words.len()];
        mentions.iter().for_each(|(mention, _)| is_marked[mention.words.clone()].fill(true));
        for (at, word) in words.words.iter().enumerate() {
            let vote = if is_marked[at] { -1 } else { isize::from(!words.is_capitalised(at)) };
            *lead.entry(word.spelling).or_default() += vote;
        }
    }
    lead.into_iter().filter(|&(_, lead)| lead > 0).map(|(spelling, _)| spelling).collect()
}

impl<'a> Tokenised<'a> {
    fn new(text: &'a AnnotatedText, words: Words, inventory: &Inventory) -> Self {
        let entities = text.entities();
        let uncertain = (text.uncertain.iter())
            .filter_map(|((pair, label), &belief)| {
                Some(((pair.map(|mention| entities[mention]), inventory.column(label)?), belief))
            })
            .collect();
        let mut mentions: Vec<_> = (text.mentions.iter().zip(entities))
            .map(|(mention, entity)| {
                let kind = inventory.kind(mention.kind.as_deref());
                (Mention { words: words.covering(mention.span), kind }, entity)
            })
            .collect();
        mentions.sort_by_key(|(Mention { words, .. }, entity)| (words.start, words.end, *entity));
        mentions.dedup();
        let columns = |(pair, labels): (_, BTreeSet<&str>)| {
            (pair, labels.into_iter().filter_map(|label| inventory.column(label)).collect())
        };
        let facts = text.facts().into_iter().map(columns).collect();
        Self { text, words, mentions, facts, uncertain }
    }

    /// Whether one of its entities, or one of its relations, spans two sentences.
    fn crosses_sentences(&self) -> bool {
        let mut sentences = HashMap::new();
        let spreads = self.mentions.iter().any(|(mention, entity)| {
            let own = self.words.words[mention.words.start].sentence;
            *sentences.entry(*entity).or_insert(own) != own
        });
        let is_apart = |[head, tail]: &[usize; 2]| sentences[head] != sentences[tail];
        spreads || self.facts.iter().any(|(pair, columns)| !columns.is_empty() && is_apart(pair))
    }

    fn sample(
        &self,
        window: Range<usize>,
        manifest: &JointManifest,
        inventory: &Inventory,
        ordinary: &BTreeSet<u32>,
    ) -> Sample {
        let before =
            |word| self.mentions.partition_point(|(mention, _)| mention.words.start < word);
        let within = |(Mention { words, kind }, entity): &(Mention, usize)| {
            let words = words.start - window.start..words.end.min(window.end) - window.start;
            (Mention { words, kind: *kind }, *entity)
        };
        let (mut mentions, mut entities): (Vec<_>, Vec<_>) =
            self.mentions[before(window.start)..before(window.end)].iter().map(within).unzip();

        let words = self.words.words[window.clone()].to_vec();
        let is_outside = |spelling| self.text.lists_all_entities || ordinary.contains(&spelling);
        let mut tags: Vec<_> =
            (words.iter())
                .map(|word| {
                    if is_outside(word.spelling) { TagTarget::Outside } else { TagTarget::Unknown }
                })
                .collect();
        TagTarget::mark(&mut tags, &mentions);
        mentions.truncate(MAX_MENTIONS);
        entities.truncate(MAX_MENTIONS);

        let present = BTreeSet::from_iter(entities.iter().copied());
        let facts = (present.iter())
            .flat_map(|&head| self.facts.range([head, 0]..=[head, usize::MAX]))
            .filter(|([_, tail], _)| present.contains(tail));
        let uncertain = (present.iter())
            .flat_map(|&head| self.uncertain.range(([head, 0], 0)..([head + 1, 0], 0)))
            .filter(|(([_, tail], _), _)| present.contains(tail));
        let coverage = inventory.coverage(self.text);
        let targets = Targets {
            tags,
            entities,
            facts: facts.map(|(pair, columns)| (*pair, columns.clone())).collect(),
            uncertain: uncertain.map(|(&key, &belief)| (key, belief)).collect(),
            lists_all_facts: self.text.lists_all_relations,
            annotated_types: Arc::clone(&coverage.types),
            annotated_columns: Arc::clone(&coverage.columns),
        };
        Sample { tokens: self.words.tokens(&[window], manifest.frame), words, mentions, targets }
    }
}

fn crosses_paragraphs(text: &AnnotatedText, inventory: &Inventory) -> bool {
    let paragraphs = Paragraphs::new(&text.text);
    text.relations.iter().any(|(pair, labels)| {
        labels.iter().any(|label| inventory.column(label).is_some())
            && paragraphs.part(pair.map(|mention| text.mentions[mention].span))
    })
}
