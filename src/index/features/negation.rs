//! How far a negative word reaches: from where it stands to the end of its own clause.

use std::ops::Range;

use super::lexicon::Role;
use super::words::{Shape, Word};

/// After these, "not" or "no" denies nothing: "not only", "no less than", "No. 5", "not-for-profit".
const HARMLESS_AFTER: &str = "only just merely simply least less fewer more other until long far \
    surprisingly unlike - . seulement nur alleen solo sólo só apenas только 仅 但 只 久 过 常 来 少 同 \
    断 管 论";

/// A denial that is in force.
#[derive(Clone, Copy)]
pub(super) struct Negation {
    /// The position of the word that denies.
    pub at: usize,
    /// Whether it began in an aside or a later clause, and so ends with that.
    embedded: bool,
    /// Whether it began in a relative clause.
    relative: bool,
}

/// The denial that is still in force at the end of `range`, if one began in it.
pub(super) fn reaching_end(words: &[Word], range: Range<usize>) -> Option<Negation> {
    let mut negation: Option<Negation> = None;
    let (mut embedded, mut relative) = (false, false);
    for at in range.clone() {
        let (word, rest) = (&words[at], &words[at + 1..range.end]);
        if denies(words, at) {
            negation = Some(Negation { at, embedded, relative });
        } else if reverses(words, at, rest, negation.is_some()) {
            negation = negation.xor(Some(Negation { at, embedded, relative }));
        } else if negation.is_some_and(|negation| ends(negation, words, at, rest)) {
            negation = None;
        }
        if word.is_pause() || matches!(word.role, Role::Contrast | Role::Conjunction) {
            (embedded, relative) = (true, false);
        }
        relative |= word.role == Role::Relative;
    }
    negation
}

/// Whether a word is negative by itself. Two such words in a clause deny together: "neither … nor".
fn denies(words: &[Word], at: usize) -> bool {
    let (word, previous, next) = (&words[at], words[..at].last(), words.get(at + 1));
    let follows = |list| previous.is_some_and(|previous| previous.is_any(list));
    let precedes = |list| next.is_some_and(|next| next.is_any(list));
    match word.role {
        Role::Negator => {
            let opens = previous.is_none_or(|previous| previous.shape == Shape::Punctuation);
            let is_name = word.shape == Shape::Capitalised && !opens;
            // Portuguese has "no Brasil" for "in Brazil".
            let is_preposition = word.text == "no"
                && next.is_some_and(|next| next.shape == Shape::Capitalised)
                && !previous.is_some_and(|previous| previous.role == Role::Auxiliary);
            let is_modifier = follows("with or if the an");
            !(is_name || is_preposition || is_modifier || precedes(HARMLESS_AFTER))
        }
        Role::PhrasalNegator if word.is_any("t") => {
            follows("' ’")
                && words[..at - 1].last().is_some_and(|verb| verb.text.ends_with(['n', 'N']))
                && !precedes("only just merely simply until long")
        }
        Role::PhrasalNegator => {
            (word.is_any("rather") && precedes("than"))
                || (word.is_any("instead") && precedes("of"))
                || (word.is_any("yet") && precedes("to"))
                || (word.is_any("almost nearly") && next.is_some_and(Word::is_participle))
                || (word.is_any("without")
                    && (precedes("ever") || next.is_some_and(Word::is_gerund)))
        }
        _ => false,
    }
}

/// Whether a word turns what follows around, so that two cancel: "never denied that".
fn reverses(words: &[Word], at: usize, rest: &[Word], negated: bool) -> bool {
    let (previous, next) = (words[..at].last(), words.get(at + 1));
    let precedes = |list| next.is_some_and(|next| next.is_any(list));
    match words[at].role {
        Role::Failure => precedes("to"),
        Role::Falsity => precedes("to") || opens_clause(rest),
        Role::Falsely => previous.into_iter().chain(next).any(|verb| verb.role == Role::Belief),
        Role::Denial => {
            let has_clause = opens_clause(rest)
                || rest.is_empty()
                || precedes("ever any he she they")
                || next.is_some_and(Word::is_gerund);
            let is_waived = previous.is_some_and(|word| word.is_any("without beyond little"));
            (negated || has_clause) && !is_waived
        }
        _ => false,
    }
}

/// Whether the clause of `negation` ends at a word. `rest` is what follows, up to the entity.
fn ends(negation: Negation, words: &[Word], at: usize, rest: &[Word]) -> bool {
    let (word, previous, next) = (&words[at], &words[at - 1], rest.first());
    // In "did not found X and Y", nothing new is said of Y.
    let says_more =
        || rest.iter().any(|word| word.is_plain_content() || word.role == Role::Auxiliary);
    if word.is_stop(previous) {
        return true;
    }
    if word.is_pause() {
        let interrupts = negation.at + 1 == at;
        let lists = previous.shape == Shape::Capitalised && !rest.is_empty() && !says_more();
        return match next {
            // Chinese joins whole clauses with a comma.
            _ if previous.shape == Shape::Unspaced => true,
            Some(next) if next.role == Role::Complementiser => false,
            Some(next) if !interrupts && (next.role == Role::Pronoun || next.is_gerund()) => true,
            _ => negation.embedded && !interrupts && !lists,
        };
    }
    match word.role {
        Role::Contrast => !previous.is_pause() || !next.is_some_and(Word::is_pause),
        Role::PhrasalNegator => word.is_any("yet instead") && negation.at + 1 < at,
        Role::Conjunction | Role::Subordinator => negation.at + 1 < at && says_more(),
        Role::Factive => {
            opens_clause(rest) || next.is_some_and(|next| next.is_gerund() || next.is_any("to"))
        }
        // The main verb, after "who never married".
        _ => {
            let is_verb = |word: &Word| word.is_plain_content() && !word.text.ends_with("ly");
            negation.relative
                && word.is_participle()
                && words[negation.at + 1..at].iter().any(is_verb)
        }
    }
}

/// Whether "that" comes soon, as in "denied the report that".
fn opens_clause(rest: &[Word]) -> bool {
    rest.iter().take(4).any(|word| word.role == Role::Complementiser)
}
