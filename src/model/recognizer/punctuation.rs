//! The punctuation inside and around names.

use crate::text::{Span, ends_in_abbreviation, is_word_part};

pub(super) const HYPHENS: [char; 3] = ['-', '‐', '‑'];
const APOSTROPHES: [char; 2] = ['\'', '’'];

/// Punctuation that no name starts or ends with, unless it is one of a pair within the name.
const LOOSE: &str = " ,;:?…/|*_-‐‑–—'’‘，、。；：？";
const PAIRS: [(char, char); 8] = [
    ('(', ')'),
    ('[', ']'),
    ('"', '"'),
    ('“', '”'),
    ('«', '»'),
    ('（', '）'),
    ('「', '」'),
    ('《', '》'),
];

/// Punctuation that stands inside names.
pub(super) fn is_joiner(character: char) -> bool {
    HYPHENS.contains(&character) || APOSTROPHES.contains(&character) || ".&".contains(character)
}

pub(super) fn ends_in_initial(text: &str) -> bool {
    text.strip_suffix(char::is_uppercase).is_some_and(|before| !before.ends_with(is_word_part))
}

/// `before` without the "R. ", "O'" or "Anne-" that ends it, if one does.
pub(super) fn without_first_part(before: &str, is_person: bool) -> Option<&str> {
    let marked =
        before.strip_suffix(". ").or_else(|| before.strip_suffix(".-")).filter(|_| is_person);
    let marked = marked
        .or_else(|| before.strip_suffix(['.', '&']))
        .or_else(|| before.strip_suffix(APOSTROPHES).filter(|_| is_person));
    if let Some(initial) = marked.filter(|marked| ends_in_initial(marked)) {
        let rest = initial.trim_end_matches(char::is_uppercase);
        // The "S." of "U.S." is no person's initial.
        return (!(before.ends_with(' ') && (rest.ends_with("U.") || rest.ends_with("Ph."))))
            .then_some(rest);
    }
    let word = before.strip_suffix(HYPHENS).filter(|_| is_person)?;
    let rest = word.trim_end_matches(is_word_part);
    let is_prefix = ["Anti", "Ex", "Pro", "Post", "Pre", "Non"].contains(&&word[rest.len()..]);
    (word[rest.len()..].starts_with(char::is_uppercase) && !is_prefix).then_some(rest)
}

/// `after` without the "-Brell" that starts it, if one does.
pub(super) fn without_last_part(after: &str) -> Option<&str> {
    let word = after.strip_prefix(HYPHENS).filter(|word| word.starts_with(char::is_uppercase))?;
    Some(word.trim_start_matches(is_word_part))
}

/// The span without the marks, brackets and possessive ending that were tagged with a name.
pub(super) fn trimmed(text: &str, span: Span, is_person: bool) -> Span {
    let (mut name, mut start) = (&text[span.range()], span.start);
    let is_unpaired = |name: &str, mark: char| {
        PAIRS.iter().any(|&(open, close)| match open == close {
            true => mark == open && name.matches(open).count() % 2 == 1,
            false => mark == open && !name.contains(close) || mark == close && !name.contains(open),
        })
    };
    // Each round takes off one layer, as of `("Acme").`; names have no more.
    for _ in 0..4 {
        let rest = name.trim_start_matches(|first| LOOSE.contains(first));
        let rest = rest.strip_prefix(|first| is_unpaired(rest, first)).unwrap_or(rest);
        // ".NET" keeps its dot.
        let is_stop = |rest: &&str| {
            !rest.starts_with(char::is_alphanumeric)
                || text[..start].ends_with(char::is_alphanumeric)
        };
        let rest = rest.strip_prefix('.').filter(is_stop).unwrap_or(rest);
        let enclosed = PAIRS.iter().find_map(|&(open, close)| {
            rest.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(close))
        });
        let opener = enclosed.and(rest.chars().next()).map_or(0, char::len_utf8);
        start += name.len() - rest.len() + opener;

        name = enclosed.unwrap_or(rest).trim_end_matches(|last| LOOSE.contains(last));
        name = name.strip_suffix(|last| is_unpaired(name, last)).unwrap_or(name);
        name = name
            .strip_suffix('.')
            .filter(|word| {
                !ends_in_initial(word) && (is_person || !ends_in_abbreviation(word.trim_end()))
            })
            .unwrap_or(name);
        let owner = name.strip_suffix('s').and_then(|rest| rest.strip_suffix(APOSTROPHES));
        name = owner.filter(|_| is_person).unwrap_or(name);
    }
    // The "s" of "Ana's", with a tag of its own.
    let is_possessive = name == "s" && text[..start].ends_with(APOSTROPHES);
    Span { start, end: if is_possessive { start } else { start + name.len() } }
}
