//! Splitting text into words, in any script.

use super::hashing::{hash, join};
use super::lexicon::Role;
use crate::text::{is_unspaced, is_word_part};

/// A stem keeps at most this many characters, which merges inflections in many languages.
const STEM_CHARACTERS: usize = 6;

/// What a word looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Punctuation,
    Number,
    /// Capitals or digits after the first character: `IL2`, `NATO`.
    Code,
    Capitalised,
    Lower,
    /// One character of a script that is written without spaces.
    Unspaced,
}

/// A word, a punctuation mark, or one character of a script without spaces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub shape: Shape,
    pub role: Role,
    /// The hash of its lower case.
    pub exact: u64,
    /// The hash of its rough stem. Numbers of one length share one.
    pub stem: u64,
}

impl<'a> Word<'a> {
    /// `lower` is space to work in.
    pub fn new(text: &'a str, lower: &mut String) -> Self {
        let shape = shape(text);
        let lower = if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            text
        } else {
            lower.clear();
            lower.extend(lower_case(text));
            lower
        };
        let stem =
            if shape == Shape::Number { join(0, text.len() as u64) } else { hash(stem(lower)) };
        let exact = hash(lower);
        let role = match shape {
            Shape::Punctuation | Shape::Number => Role::Function,
            _ => Role::of(exact),
        };
        Self { text, shape, role, exact, stem }
    }

    /// Whether it is in a list of lower-case words with spaces between them.
    pub fn is_any(&self, list: &str) -> bool {
        list.split(' ').any(|word| lower_case(self.text).eq(word.chars()))
    }

    /// Whether it is a content word and no name.
    pub fn is_plain_content(&self) -> bool {
        self.role.is_content() && matches!(self.shape, Shape::Lower | Shape::Unspaced)
    }

    /// Whether it looks like an English past tense or past participle.
    pub fn is_participle(&self) -> bool {
        self.is_plain_content() && (self.text.ends_with("ed") || self.text == "born")
    }

    pub fn is_gerund(&self) -> bool {
        self.shape == Shape::Lower && self.text.len() > 4 && self.text.ends_with("ing")
    }

    /// Whether it can open or close an aside.
    pub fn is_pause(&self) -> bool {
        matches!(self.text, "," | "(" | ")" | "—" | "–" | "，" | "（" | "）")
    }

    /// Whether it ends a sentence. A full stop after an initial or a title does not.
    pub fn is_stop(&self, previous: &Self) -> bool {
        match self.text {
            "." => previous.shape == Shape::Lower || previous.text.len() > 3,
            text => matches!(text, ";" | ":" | "!" | "?" | "。" | "；" | "！" | "？"),
        }
    }
}

pub(super) fn lower_case(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().map(|character| {
        if character.is_ascii() {
            character.to_ascii_lowercase()
        } else {
            character.to_lowercase().next().unwrap_or(character)
        }
    })
}

/// The words of a text, from either end.
pub(super) struct Split<'a>(pub &'a str);

impl<'a> Iterator for Split<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start();
        let first = text.chars().next()?;
        let run = text.find(|character| !is_word_part(character)).unwrap_or(text.len());
        let word;
        (word, self.0) = text.split_at(run.max(first.len_utf8()));
        Some(word)
    }
}

impl<'a> DoubleEndedIterator for Split<'a> {
    fn next_back(&mut self) -> Option<&'a str> {
        let text = self.0.trim_end();
        let (last, _) = text.char_indices().next_back()?;
        let word;
        (self.0, word) = text.split_at(text.trim_end_matches(is_word_part).len().min(last));
        Some(word)
    }
}

fn shape(word: &str) -> Shape {
    let mut rest = word.chars();
    match rest.next() {
        Some(first) if is_unspaced(first) => Shape::Unspaced,
        Some(first) if first.is_alphanumeric() => {
            if word.chars().all(char::is_numeric) {
                Shape::Number
            } else if rest.any(|character| character.is_uppercase() || character.is_numeric()) {
                Shape::Code
            } else if first.is_uppercase() {
                Shape::Capitalised
            } else {
                Shape::Lower
            }
        }
        _ => Shape::Punctuation,
    }
}

fn stem(lower: &str) -> &str {
    let endings = ["ing", "ed", "es", "s", "e"];
    let mut stems = endings.iter().filter_map(|ending| lower.strip_suffix(ending));
    let stem = stems.find(|stem| stem.len() >= 3).unwrap_or(lower);
    stem.char_indices().nth(STEM_CHARACTERS).map_or(stem, |(end, _)| &stem[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_find_the_same_words() {
        let text = " Zoë's IL-2, हिन्दी 東京x ";
        let mut words = vec!["Zoë", "'", "s", "IL", "-", "2", ",", "हिन्दी", "東", "京", "x"];
        assert_eq!(Split(text).collect::<Vec<_>>(), words);
        words.reverse();
        assert_eq!(Split(text).rev().collect::<Vec<_>>(), words);
    }

    #[test]
    fn inflections_share_a_stem() {
        let stem = |text| Word::new(text, &mut String::new()).stem;
        assert_eq!([stem("Caused"), stem("causes"), stem("causing")], [stem("cause"); 3]);
        assert_eq!(stem("1984"), stem("2001"));
        assert_ne!(stem("is"), stem("i"));
    }
}
