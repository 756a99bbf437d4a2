//! Converting a text's offsets from one unit to another.

use std::ops::Range;

use super::offsets::OffsetMap;
use super::span::Span;
use crate::error::{Result, ensure};

/// What an offset counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OffsetUnit {
    /// Bytes of UTF-8, as in a [`Span`].
    Bytes,
    /// Unicode code points, as in Python and SQL.
    CodePoints,
    /// Units of UTF-16, as in Java and JavaScript.
    Utf16,
}

impl OffsetUnit {
    /// Restates `ranges` of `text`, which count in this unit, in the unit `to`. Each range must
    /// cover one or more whole characters.
    ///
    /// ```
    /// use relata::text::OffsetUnit::{Bytes, CodePoints};
    ///
    /// assert_eq!(CodePoints.convert("Zoë met Ana", [0..3, 8..11], Bytes)?, [0..4, 9..12]);
    /// # Ok::<(), relata::Error>(())
    /// ```
    pub fn convert(
        self,
        text: &str,
        ranges: impl IntoIterator<Item = Range<usize>>,
        to: Self,
    ) -> Result<Vec<Range<usize>>> {
        let (from, to) = (self.map(text), to.map(text));
        let convert = |range: Range<usize>| {
            let span = bytes(text, range, from.as_ref())?;
            Ok(to.as_ref().map_or(span.range(), |to| to.range(span)))
        };
        ranges.into_iter().map(convert).collect()
    }

    /// Bytes need none.
    fn map(self, text: &str) -> Option<OffsetMap> {
        match self {
            Self::Bytes => None,
            Self::CodePoints => Some(OffsetMap::code_points(text)),
            Self::Utf16 => Some(OffsetMap::utf16(text)),
        }
    }
}

fn bytes(text: &str, range: Range<usize>, offsets: Option<&OffsetMap>) -> Result<Span> {
    let Some(offsets) = offsets else {
        let span = Span::from(range);
        return span.check(text).map(|()| span);
    };
    let span = offsets.span(range.clone())?;
    // The map rounds half a surrogate pair up, so such a range does not come back unchanged.
    ensure!(
        offsets.range(span) == range,
        InvalidInput,
        "span {range:?} starts or ends inside a character"
    );
    Ok(span)
}
