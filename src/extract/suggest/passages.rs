//! The pairs that a joint model finds in a text, with its scores for them, in one pass.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::extract::pairs::{Candidate, candidates};
use crate::extract::sentence::Sentence;
use crate::extract::whole::WholeDocument;
use crate::model::Reading;
use crate::text::{EntityMention, Notice, Span};

/// A longer document is read as several passages, so that it need not be held whole.
pub(super) const PASSAGE_BYTES: usize = 32 << 10;

pub(super) struct ScoredCandidate {
    pub candidate: Candidate,
    pub pairs_in_text: usize,
    /// By label. A relation that is not listed scores next to nothing.
    pub scores: Vec<(usize, f32)>,
}

/// Consecutive sentences of one document, as a document of their own.
pub(super) fn passage(sentences: &[Arc<Sentence>]) -> WholeDocument {
    let first = sentences[0].start.0;
    let moved = |sentence: &Arc<Sentence>| {
        let Sentence { document, text, start, mentions, searched } = &**sentence;
        Arc::new(Sentence {
            document: document.clone(),
            text: Arc::clone(text),
            start: (start.0 - first, start.1),
            mentions: mentions.clone(),
            searched: *searched,
        })
    };
    WholeDocument::new(&Vec::from_iter(sentences.iter().map(moved)))
}

/// Every pair within a sentence, and each pair across sentences that is a relation's best evidence.
pub(super) fn scored_candidates(
    passage: &WholeDocument,
    Reading { mentions, relations, .. }: &Reading,
    mut report: impl FnMut(Notice),
) -> Vec<ScoredCandidate> {
    let (mut scores, mut across) = (HashMap::<[Span; 2], Vec<_>>::new(), BTreeMap::new());
    let sentence_of = |mention: &EntityMention| passage.sentence_at(mention.span.start);
    for relation in relations {
        for (rank, &(pair, score)) in relation.evidence.iter().enumerate() {
            let pair = pair.map(|at| &mentions[at]);
            let spans = pair.map(|mention| mention.span);
            scores.entry(spans).or_default().push((relation.label, score));
            if rank == 0 && sentence_of(pair[0]) != sentence_of(pair[1]) {
                across.insert(spans, pair);
            }
        }
    }
    let scored = |candidate: Candidate, pairs_in_text| {
        let spans = [candidate.head(), candidate.tail()]
            .map(|mention| candidate.sentence.locate(mention.span).bytes);
        let scores = scores.get(&spans).cloned().unwrap_or_default();
        ScoredCandidate { candidate, pairs_in_text, scores }
    };

    let (mut in_order, mut all, mut excerpts) =
        (Vec::from_iter(mentions), Vec::new(), HashMap::new());
    in_order.sort();
    for own in in_order.chunk_by(|one, other| sentence_of(one) == sentence_of(other)) {
        let sentence = Arc::new(passage.excerpt(own, &mut excerpts));
        let (pairs, notice) = candidates(&sentence, 1, |_, _| true);
        notice.into_iter().for_each(&mut report);
        let count = pairs.len();
        all.extend(pairs.into_iter().map(|pair| scored(pair, count)));
    }
    for pair in across.into_values() {
        let candidate = passage.candidate(pair, &mut excerpts);
        let Span { start, end } = candidate.sentence.location().bytes;
        let before = |byte| in_order.partition_point(|mention| mention.span.start < byte);
        let entities = before(end) - before(start);
        all.push(scored(candidate, entities * (entities - 1)));
    }
    all
}
