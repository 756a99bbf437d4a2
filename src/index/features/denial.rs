//! Whether a sentence denies the statement that links its two entities.

use super::lexicon::Role;
use super::negation::reaching_end;
use super::window::Window;
use super::words::{Shape, Word};

/// A negation further than this from the second entity, and not at the first one's verb, is taken to
/// be about something else.
const LONGEST_CLAUSE: usize = 10;

/// How many words after an entity can still belong to its verb.
const VERB_GROUP: usize = 4;

pub(super) fn is_denied(window: &Window) -> bool {
    window.words().iter().any(|word| word.role.can_deny())
        && (denied_between(window) || denied_before(window) || denied_after(window))
}

/// "A never founded B", but not "A did not found B until 1990".
fn denied_between(window: &Window) -> bool {
    let [first, second] = window.entities();
    let is_near = |at| at < first.end + VERB_GROUP || second.start - at <= LONGEST_CLAUSE;
    reaching_end(window.words(), first.end..second.start)
        .is_some_and(|negation| is_near(negation.at))
        && !window.after().first().is_some_and(|word| word.is_any("until till alone"))
}

/// "Neither A nor …", "It is false that A …" and "Not born in B, A …".
fn denied_before(window: &Window) -> bool {
    let (before, between) = (window.before(), window.between());
    let Some(negation) = reaching_end(window.words(), 0..before.len()) else { return false };
    let (negator, reached) = (&before[negation.at], &before[negation.at + 1..]);
    // In "Although she had no money, A …" the negation belongs to the opening clause.
    let pause = reached.iter().rposition(Word::is_pause);
    let next_role = |pause: usize| reached.get(pause + 1).map(|word| word.role);
    if pause.is_some_and(|pause| next_role(pause) != Some(Role::Complementiser)) {
        return false;
    }
    if reached.len() < VERB_GROUP
        && reached.first().is_some_and(Word::is_participle)
        && between.iter().all(Word::is_pause)
        && !between.is_empty()
    {
        return true;
    }

    let of_subject = reached.iter().all(|word| !word.is_plain_content())
        || (negator.is_any("neither nor weder ni ни nem") && reached.len() <= VERB_GROUP)
        || reached.last().is_some_and(|word| word.role == Role::Auxiliary);
    let of_clause =
        reached.iter().any(|word| matches!(word.role, Role::Complementiser | Role::Belief));
    let in_aside = between.iter().filter(|word| word.is_pause()).count() % 2 == 1;
    (if of_clause { !in_aside } else { of_subject }) && is_asserted(between)
}

/// "A and B never married", "The claim that A founded B is false", and German's "A gründete B nie".
fn denied_after(window: &Window) -> bool {
    let (words, after) = (window.words(), window.after());
    let start = words.len() - after.len();
    let verb_group = after.iter().take(VERB_GROUP).take_while(|word| !word.is_pause()).count();
    let denies_verb =
        || (1..=verb_group).any(|length| reaching_end(words, start..start + length).is_some());
    let is_quoted = window.before().iter().any(|word| word.role == Role::Complementiser)
        || after.iter().take(3).any(|word| word.is_any("which that this"));
    after.first().is_some_and(|word| word.is_any("nicht nie niemals niet nooit"))
        || (verb_follows(window.between()) && denies_verb())
        || (is_quoted && is_asserted(window.between()) && calls_it_false(after))
}

/// Whether the words between the entities leave the verb to come: "A and B", "B, where A".
fn verb_follows(between: &[Word]) -> bool {
    match between {
        [only] if only.role == Role::Conjunction => true,
        [.., last] => matches!(last.role, Role::Relative | Role::Complementiser),
        [] => false,
    }
}

/// Whether the link between the entities is the sentence's own claim. What a noun phrase or an aside
/// says is taken for granted, and survives a denial: "It is false that Acme founder Ana has died".
fn is_asserted(between: &[Word]) -> bool {
    let last_pause = between.iter().rposition(Word::is_pause);
    let link = &between[last_pause.map_or(0, |pause| pause + 1)..];
    let is_title = |word: &Word| {
        word.shape != Shape::Lower && word.shape != Shape::Unspaced
            || ["er", "or", "ent", "man", "chief"].iter().any(|ending| word.text.ends_with(ending))
    };
    match link {
        [] => false,
        [first, ..] if first.role == Role::Relative => last_pause.is_none(),
        _ if link.iter().any(|word| word.role == Role::Auxiliary || word.is_participle()) => true,
        [first, .., last] => first.role.is_content() && !is_title(first) && !is_title(last),
        [only] => only.role == Role::Conjunction || (only.role.is_content() && !is_title(only)),
    }
}

/// "… is false", "… was a myth", "… is not true", "… has been denied".
fn calls_it_false(after: &[Word]) -> bool {
    let Some(verb) = after.iter().position(|word| word.role == Role::Auxiliary) else {
        return false;
    };
    let predicate = &after[verb + 1..after.len().min(verb + 1 + VERB_GROUP)];
    let negated = predicate.iter().any(|word| word.is_any("not t never no"));
    let verdict =
        predicate.iter().find(|word| word.role.is_content() && !word.text.ends_with("ly"));
    verdict.is_some_and(|word| match word.role {
        Role::Falsity => !negated,
        Role::Denial => !negated && word.is_participle(),
        _ => negated && word.is_any("true correct accurate"),
    })
}
