//! The paper's features: character 4-grams and part-of-speech patterns, in three groups of words.

use std::sync::LazyLock;

use english_pos_tagger::{Tagger, Token};

use super::feature::{Class, Feature};
use super::hashing::{hash, join, quadgrams};
use super::window::Window;
use super::words::{Word, lower_case};

/// The outer groups reach this many words beyond their entity.
const OUTER_WORDS: usize = 3;

/// It knows English only. It takes other languages' words for names, which leaves the 4-grams.
static TAGGER: LazyLock<Tagger> = LazyLock::new(Tagger::new);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Quadgram,
    Verb,
    Preposition,
    Participle,
    Passive,
    Reverb,
}

pub(super) fn features(window: &Window) -> Vec<Feature> {
    let words = window.words();
    let [first, second] = window.entities();
    let tokens = TAGGER.tag_raw_tokens(&words.iter().map(|word| word.text).collect::<Vec<_>>());
    let groups = [
        first.start.saturating_sub(OUTER_WORDS)..second.start,
        first.end..second.start,
        first.end..words.len().min(second.end + OUTER_WORDS),
    ];
    let mut features = Vec::new();
    for (group, range) in (0..).zip(groups) {
        let mut add = |family: Family, value| {
            features.push(Feature::new(Class::Word, join(group, family as u64), value));
        };
        quadgrams(spaced(&words[range.clone()]), |gram| add(Family::Quadgram, gram));
        patterns(&tokens[range], |family, text| add(family, hash(text)));
    }
    features
}

/// The words in lower case, with a space around each.
fn spaced(words: &[Word]) -> impl Iterator<Item = char> {
    [' '].into_iter().chain(words.iter().flat_map(|word| lower_case(word.text).chain([' '])))
}

fn patterns(tokens: &[Token], mut add: impl FnMut(Family, &str)) {
    for (position, token) in tokens.iter().enumerate() {
        if is_preposition(token) {
            add(Family::Preposition, lemma(token));
        }
        if !is_verb(token) {
            continue;
        }
        add(Family::Verb, lemma(token));
        if tag(token) == "VBN" {
            add(Family::Participle, lemma(token));
        }
        if is_passive(&tokens[position..]) {
            add(Family::Passive, "");
        }
        if !tokens[..position].last().is_some_and(is_verb) {
            add(
                Family::Reverb,
                &reverb(&tokens[position..]).iter().map(lemma).collect::<Vec<_>>().join(" "),
            );
        }
    }
}

/// Whether the tokens start with a form of "be", any adverbs, a past participle and "by".
fn is_passive(tokens: &[Token]) -> bool {
    let mut rest = tokens[1..].iter().skip_while(|token| tag(token).starts_with("RB"));
    // The tagger often takes a participle for the past tense, which cannot follow "be".
    lemma(&tokens[0]) == "be"
        && rest.next().is_some_and(|token| matches!(tag(token), "VBN" | "VBD"))
        && rest.next().is_some_and(|token| lemma(token) == "by")
}

/// ReVerb's relation phrase at the start of the tokens: verbs, and then, if it ends in a
/// preposition, a run of nouns, adjectives, adverbs, pronouns and determiners.
fn reverb(tokens: &[Token]) -> &[Token] {
    let is_filler = |token: &&Token| {
        ["NN", "JJ", "RB", "PRP", "DT", "VB"].iter().any(|class| tag(token).starts_with(class))
    };
    let verbs = tokens.iter().take_while(|token| is_verb(token)).count();
    let filled = verbs + tokens[verbs..].iter().take_while(is_filler).count();
    if tokens.get(filled).is_some_and(is_preposition) {
        &tokens[..=filled]
    } else {
        &tokens[..verbs]
    }
}

fn tag(token: &Token) -> &str {
    token.pos.as_deref().unwrap_or_default()
}

fn lemma(token: &Token) -> &str {
    token.lemma.as_deref().or(token.normal.as_deref()).unwrap_or(&token.value)
}

fn is_verb(token: &Token) -> bool {
    tag(token).starts_with("VB")
}

fn is_preposition(token: &Token) -> bool {
    matches!(tag(token), "IN" | "TO" | "RP")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str, wanted: Family) -> Vec<String> {
        let mut found = Vec::new();
        patterns(&TAGGER.tag_sentence(text), |family, text| {
            found.extend((family == wanted).then(|| text.to_owned()));
        });
        found
    }

    #[test]
    fn a_passive_clause_yields_every_pattern() {
        let text = "the bread was quickly eaten by goats";
        assert_eq!(found(text, Family::Verb), ["be", "eat"]);
        assert_eq!(found(text, Family::Participle), ["eat"]);
        assert_eq!(found(text, Family::Preposition), ["by"]);
        assert_eq!(found(text, Family::Passive).len(), 1);
        assert!(found("goats ate the bread by the gate", Family::Passive).is_empty());
    }

    #[test]
    fn a_reverb_phrase_runs_to_its_preposition() {
        assert_eq!(
            found("she was the first mayor of Lima", Family::Reverb),
            ["be the first mayor of"]
        );
        assert_eq!(found("she founded the firm", Family::Reverb), ["found"]);
    }
}
