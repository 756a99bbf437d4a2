//! Byte ranges of a text, and conversion from the other units that callers count in.

use std::ops::Range;

use crate::error::{Result, ensure};

/// A half-open range of UTF-8 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

impl Span {
    /// The bytes that a range of code points covers.
    pub fn from_code_points(text: &str, range: Range<usize>) -> Result<Self> {
        check_range(&range, text.chars().count(), "code points")?;
        let byte = |index| text.char_indices().nth(index).map_or(text.len(), |(at, _)| at);
        Ok((byte(range.start)..byte(range.end)).into())
    }

    /// The same, given the byte at which each code point starts and then the text's length.
    pub(crate) fn from_starts(starts: &[usize], range: Range<usize>) -> Result<Self> {
        check_range(&range, starts.len() - 1, "code points")?;
        Ok((starts[range.start]..starts[range.end]).into())
    }

    /// The bytes that a range of words covers, once they are joined by single spaces.
    pub fn from_words(words: &[impl AsRef<str>], range: Range<usize>) -> Result<Self> {
        check_range(&range, words.len(), "words")?;
        let byte = |index| words[..index].iter().map(|word| word.as_ref().len() + 1).sum::<usize>();
        Ok((byte(range.start)..byte(range.end) - 1).into())
    }

    /// The same bytes, for slicing.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) fn check(self, text: &str) -> Result<()> {
        let Self { start, end } = self;
        check_range(&self.range(), text.len(), "bytes")?;
        ensure!(
            text.is_char_boundary(start) && text.is_char_boundary(end),
            InvalidInput,
            "span {start}..{end} starts or ends inside a character"
        );
        Ok(())
    }
}

impl From<Range<usize>> for Span {
    fn from(Range { start, end }: Range<usize>) -> Self {
        Self { start, end }
    }
}

fn check_range(range: &Range<usize>, length: usize, unit: &str) -> Result<()> {
    ensure!(range.start != range.end, InvalidInput, "span {range:?} is empty");
    ensure!(range.start < range.end, InvalidInput, "span {range:?} is reversed");
    ensure!(
        range.end <= length,
        InvalidInput,
        "span {range:?} is past the end of the text ({length} {unit})"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_finds_the_same_bytes() {
        let zoe = Span::from(5..9);
        assert_eq!(Span::from_code_points("😀 Zoë joined 東京大学", 2..5), Ok(zoe));
        assert_eq!(Span::from_words(&["😀", "Zoë", "joined", "東京大学"], 1..2), Ok(zoe));
    }

    #[test]
    fn an_error_counts_in_the_callers_unit() {
        let error = Span::from_code_points("Zoë", 2..4).unwrap_err();
        assert_eq!(error.to_string(), "span 2..4 is past the end of the text (3 code points)");
    }
}
