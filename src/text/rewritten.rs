//! A text in a regular spelling, which knows its way back to the caller's offsets.

use std::iter::once;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::script::{is_invisible, is_line_break, is_unspaced};
use super::span::Span;

pub(crate) struct Rewritten {
    pub text: String,
    /// In text order. Between them, the two texts go byte for byte.
    changes: Vec<Change>,
}

struct Change {
    new: Span,
    old: Span,
}

/// The smallest stretch of a text that can be rewritten by itself.
pub(crate) struct Cluster<'a> {
    /// A character with its accents, or a gap: a run of white space and invisible characters.
    pub text: &'a str,
    pub before: &'a str,
    pub after: &'a str,
}

impl Rewritten {
    /// `rewrite` appends each cluster's new spelling.
    pub fn new(original: &str, mut rewrite: impl FnMut(&Cluster, &mut String)) -> Self {
        let (mut text, mut changes) = (String::with_capacity(original.len()), Vec::new());
        let mut at = 0;
        while at < original.len() {
            let (cluster, start) = (Cluster::at(original, at), text.len());
            rewrite(&cluster, &mut text);
            let (new, old) = (start..text.len(), at..at + cluster.text.len());
            at = old.end;
            if (new.len(), old.len()) != (1, 1) && text[start..] != *cluster.text {
                changes.push(Change { new: new.into(), old: old.into() });
            }
        }
        Self { text, changes }
    }

    /// The text as a reader sees it: in NFC, on one line with single spaces, and without ligatures,
    /// soft hyphens or other marks that only guide its layout.
    pub fn plain(original: &str) -> Self {
        // Joiners and variation selectors change how letters and emoji look.
        let shapes = |mark| matches!(mark, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}');
        Self::new(original, |cluster, out| match cluster.text {
            _ if cluster.parts_words() => out.push(' '),
            text if cluster.is_gap() => out.extend(text.chars().filter(|&mark| shapes(mark))),
            text if text.is_ascii() => out.push_str(text),
            text if text.starts_with(|first| ('ﬀ'..='ﬆ').contains(&first)) => {
                out.extend(text.nfkc())
            }
            text => out.extend(text.nfc()),
        })
    }

    /// The whole clusters of the original that a span of the new text came from.
    pub fn original(&self, Span { start, end }: Span) -> Span {
        let shifted =
            |at: usize, change: &Change| change.old.end + at.saturating_sub(change.new.end);
        let start = match self.last_change_before(start + 1) {
            Some(change) if start < change.new.end => change.old.start,
            Some(change) => shifted(start, change),
            None => start,
        };
        let end = self.last_change_before(end).map_or(end, |change| shifted(end, change));
        Span { start, end: end.max(start) }
    }

    /// Whether a place in the new text is inside what one cluster became, as between the letters of "ﬁ".
    pub fn is_inside_change(&self, at: usize) -> bool {
        self.last_change_before(at).is_some_and(|change| at < change.new.end)
    }

    fn last_change_before(&self, at: usize) -> Option<&Change> {
        self.changes[..self.changes.partition_point(|change| change.new.start < at)].last()
    }
}

impl<'a> Cluster<'a> {
    /// The one that starts at `start`, which is before the text's end.
    pub fn at(whole: &'a str, start: usize) -> Self {
        let (before, rest) = whole.split_at(start);
        let mut characters = rest.chars();
        let after = if characters.next().is_some_and(is_blank) {
            // The `>` that starts each line of a quoted mail is no part of its words.
            let mut broken = false;
            let mut goes_on = |next| {
                broken |= is_line_break(next);
                is_blank(next) || broken && next == '>'
            };
            &rest[rest.find(|next| !goes_on(next)).unwrap_or(rest.len())..]
        } else {
            characters.as_str().trim_start_matches(clings)
        };
        Self { text: &rest[..rest.len() - after.len()], before, after }
    }

    pub fn is_gap(&self) -> bool {
        self.text.starts_with(is_blank)
    }

    pub fn line_breaks(&self) -> usize {
        self.text.matches(is_line_break).count() - self.text.matches("\r\n").count()
    }

    /// Whether it reads as a space. A line break does not after a hyphen, nor in Chinese or Japanese.
    pub fn parts_words(&self) -> bool {
        if !self.is_gap() || !self.text.contains(char::is_whitespace) {
            return false;
        }
        let follows_hyphen = self.text.starts_with('\u{ad}')
            || self
                .before
                .strip_suffix(['-', '‐'])
                .is_some_and(|word| word.ends_with(char::is_alphabetic));
        let is_unspaced = self.before.ends_with(is_unspaced) && self.after.starts_with(is_unspaced);
        !((follows_hyphen || is_unspaced) && self.line_breaks() == 1)
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || is_invisible(character)
}

/// Whether the character can merge or change places with the one before it.
fn clings(character: char) -> bool {
    !character.is_ascii()
        && (canonical_combining_class(character) != 0
            || is_nfc_quick(once(character)) == IsNormalized::Maybe
            || matches!(character, '\u{ff9e}' | '\u{ff9f}')) // half-width kana's voicing marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_lead_back_over_accents_hangul_and_what_was_dropped() {
        let original = "\u{301}Zoe\u{308}\r\n\u{1112}\u{1161}\u{11ab} \u{200b}ﬁ\u{ad}n\u{200b}.";
        let plain = Rewritten::plain(original);
        assert_eq!(plain.text, "\u{301}Zoë 한 fin.");
        let found =
            [2..6, 7..10, 11..14].map(|span| &original[plain.original(span.into()).range()]);
        assert_eq!(found, ["Zoe\u{308}", "\u{1112}\u{1161}\u{11ab}", "ﬁ\u{ad}n"]);
    }
}
