//! Keeping only some of an engine's relations.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::error::{Error, Result, ensure, error};
use crate::text::{Labels, Prediction, directed_relation};

const MOST_SUGGESTIONS: usize = 5;

/// The Jaro similarity from which a name is worth suggesting.
const SIMILAR: f64 = 0.8;

/// The relations that the caller named, as the engine spells them.
#[derive(Clone)]
pub(super) struct Selection(Arc<BTreeSet<String>>);

impl Selection {
    pub fn new(names: &[impl AsRef<str>], labels: &Labels) -> Result<Self> {
        ensure!(!names.is_empty(), InvalidArgument, "no relation is named, so none would be kept");
        let relations = (0..labels.names().len()).filter(|&at| labels.is_relation(at));
        let known: BTreeSet<_> = relations.map(|at| labels.names()[at].as_str()).collect();
        let of_facts: BTreeSet<_> = known.iter().map(|label| directed_relation(label).0).collect();
        let spelled = |name: &str| {
            let label = labels.find(name).map_or(name, |at| &labels.names()[at]);
            let found = known.get(label).or_else(|| of_facts.get(name));
            found.map(|&own| own.to_owned()).ok_or_else(|| unknown(name, &of_facts))
        };
        let names = names.iter().map(|name| spelled(name.as_ref().trim()));
        Ok(Self(Arc::new(names.collect::<Result<_>>()?)))
    }

    /// `R` stands for both of SemEval's `R(e1,e2)` and `R(e2,e1)`.
    pub fn has(&self, label: &str) -> bool {
        self.0.contains(label) || self.0.contains(directed_relation(label).0)
    }

    /// If the best label is not kept, the best accepted one takes its place, or else "no relation".
    pub fn choose_best(&self, prediction: &mut Prediction) {
        let Prediction { labels, scores, accepted, best, .. } = &*prediction;
        if best.is_none_or(|best| !labels.is_relation(best) || self.has(&labels.names()[best])) {
            return;
        }
        let higher = |a: usize, b: usize| if scores[b] > scores[a] { b } else { a };
        let best = accepted.iter().copied().reduce(higher).or(labels.negative());
        prediction.best = best;
        for sentence in 0..prediction.evidence.sentences.len() {
            let score = best.map_or(0.0, |best| prediction.sentence_score(sentence, best));
            prediction.evidence.sentences[sentence].score = score;
        }
    }
}

fn unknown(name: &str, known: &BTreeSet<&str>) -> Error {
    let asked = name.to_lowercase();
    let likeness = |own: &str| {
        let own = own.to_lowercase();
        let words = || own.split(|letter: char| !letter.is_alphanumeric());
        let initials = String::from_iter(words().filter_map(|word| word.chars().next()));
        let is_part = asked.len() > 2 && (own.contains(&asked) || initials == asked);
        strsim::jaro(&asked, &own).max(if is_part { SIMILAR } else { 0.0 })
    };
    let mut near = Vec::from_iter(known.iter().map(|&own| (likeness(own), own)));
    near.retain(|&(likeness, _)| likeness >= SIMILAR);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near = Vec::from_iter(near.iter().take(MOST_SUGGESTIONS).map(|&(_, own)| own));
    let advice = match near.is_empty() {
        true => "`relata info` lists those that it has".to_owned(),
        false => format!("did you mean {}?", near.join(" or ")),
    };
    error!(InvalidArgument, "the engine has no relation {name:?}; {advice}")
}
