//! Spans in the units that files and callers count in.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::span::{Span, check_range};
use crate::error::{Result, ensure};

/// Turns ranges of code points, UTF-16 units or words into bytes, each in constant time.
pub struct OffsetMap {
    /// The byte at which each unit starts, and then where one more would.
    starts: Vec<usize>,
    /// The bytes between two units.
    gap: usize,
    unit: &'static str,
}

impl OffsetMap {
    /// Counts the code points of `text`.
    pub fn code_points(text: &str) -> Self {
        let mut starts = Vec::with_capacity(text.len() + 1);
        starts.extend(text.char_indices().map(|(at, _)| at).chain([text.len()]));
        Self { starts, gap: 0, unit: "code points" }
    }

    /// Counts the UTF-16 units of `text`. Half a surrogate pair is rounded up.
    pub fn utf16(text: &str) -> Self {
        let units = |(at, character): (usize, char)| {
            [at, at + character.len_utf8()].into_iter().take(character.len_utf16())
        };
        let starts = text.char_indices().flat_map(units).chain([text.len()]).collect();
        Self { starts, gap: 0, unit: "UTF-16 units" }
    }

    /// Counts the grapheme clusters of `text`, which are what a reader takes for single characters.
    pub(crate) fn graphemes(text: &str) -> Self {
        let starts = text.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]).collect();
        Self { starts, gap: 0, unit: "grapheme clusters" }
    }

    /// Counts `words`, as they stand once they are joined by single spaces.
    pub fn words(words: &[impl AsRef<str>]) -> Self {
        let mut starts = vec![0];
        for word in words {
            starts.push(starts[starts.len() - 1] + word.as_ref().len() + 1);
        }
        Self { starts, gap: 1, unit: "words" }
    }

    /// The bytes that `range` covers. They are never empty.
    pub fn span(&self, range: Range<usize>) -> Result<Span> {
        check_range(&range, self.starts.len() - 1, self.unit)?;
        let span = Span { start: self.starts[range.start], end: self.starts[range.end] - self.gap };
        ensure!(span.start < span.end, InvalidInput, "span {range:?} covers no text");
        Ok(span)
    }

    /// The inverse of [`span`](Self::span).
    pub(super) fn range(&self, span: Span) -> Range<usize> {
        let unit = |byte| self.starts.partition_point(|&start| start <= byte) - 1;
        unit(span.start)..unit(span.end + self.gap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_finds_the_same_bytes() {
        let (text, zoe) = ("😀 Zoë joined 東京大学", Ok(Span::from(5..9)));
        assert_eq!(OffsetMap::code_points(text).span(2..5), zoe);
        assert_eq!(OffsetMap::utf16(text).span(3..6), zoe);
        assert_eq!(OffsetMap::words(&text.split(' ').collect::<Vec<_>>()).span(1..2), zoe);
    }

    #[test]
    fn an_error_counts_in_the_callers_unit() {
        let error = OffsetMap::code_points("Zoë").span(2..4).unwrap_err();
        assert_eq!(error.to_string(), "span 2..4 is past the end of the text (3 code points)");
        let error = OffsetMap::words(&["Zoë", ""]).span(1..2).unwrap_err();
        assert_eq!(error.to_string(), "span 1..2 covers no text");
    }
}
