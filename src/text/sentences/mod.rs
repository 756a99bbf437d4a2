//! Where sentences end: `layout` reads the line breaks, and `punctuation` the text between them.

mod full_stop;
mod layout;
mod line;
mod punctuation;
mod stop;
mod trailer;
mod words;

pub(crate) use self::words::ends_in_abbreviation;
use super::script::is_line_break;
use super::span::Span;

/// A longer run of text with no sentence end is cut into pieces.
pub const MAX_SENTENCE_BYTES: usize = 4096;

/// Text is split this much at a time, so that memory does not grow with its length.
pub(crate) const BLOCK_BYTES: usize = 8 * MAX_SENTENCE_BYTES;

/// The sentences of a text, without the white space around them, as extraction finds them.
///
/// ```
/// let text = "# Acme\nDr. Ana Lee founded\nAcme Pty. Ltd. in 1990. It grew.";
/// let spans = relata::text::sentences(text);
/// let found: Vec<_> = spans.iter().map(|span| &text[span.range()]).collect();
/// assert_eq!(found, ["# Acme", "Dr. Ana Lee founded\nAcme Pty. Ltd. in 1990.", "It grew."]);
/// ```
pub fn sentences(text: &str) -> Vec<Span> {
    let mut start = 0;
    let trimmed = |end| {
        let sentence = text[std::mem::replace(&mut start, end)..end].trim_start();
        let first = end - sentence.len();
        (!sentence.is_empty()).then(|| (first..first + sentence.trim_end().len()).into())
    };
    sentence_ends(text, []).into_iter().filter_map(trimmed).collect()
}

/// Where each sentence ends; the last end is the text's. None ends inside one of `mentions`, which
/// are in text order.
pub(crate) fn sentence_ends(text: &str, mentions: impl IntoIterator<Item = Span>) -> Vec<usize> {
    let (mut ends, mut done) = (Vec::new(), 0);
    while done < text.len() {
        let block = Block::at(text, done, BLOCK_BYTES);
        ends.extend(block.ends(&[]).iter().map(|end| done + end));
        done = ends[ends.len() - 1];
    }
    outside(ends, mentions)
}

/// A stretch of a document that starts with a sentence.
pub(crate) struct Block<'a> {
    /// The block, after some of the text before it: a line break is judged by the lines around it.
    with_context: &'a str,
    pub text: &'a str,
    /// Whether it reaches the end of the text.
    last: bool,
}

impl<'a> Block<'a> {
    /// At most `bytes` of `text` from `start`.
    pub fn at(text: &'a str, start: usize, bytes: usize) -> Self {
        let end = text.floor_char_boundary(start.saturating_add(bytes));
        let with_context = &text[Self::context_start(text, start)..end];
        Self { with_context, text: &text[start..end], last: end == text.len() }
    }

    /// The first byte that the block at `start` looks back to.
    pub fn context_start(text: &str, start: usize) -> usize {
        text.ceil_char_boundary(start.saturating_sub(MAX_SENTENCE_BYTES))
    }

    /// Where its sentences end, never inside one of `mentions`, which are in text order. Unless it
    /// is the last block, ends that more text could move are left out. There is at least one.
    pub fn ends(&self, mentions: &[Span]) -> Vec<usize> {
        let context = self.with_context.len() - self.text.len();
        let line_ends = layout::ends_at_lines(self.with_context).into_iter();
        let line_ends = line_ends.filter_map(|end| end.checked_sub(context));
        let (mut found, mut start) = (Vec::new(), 0);
        for end in line_ends.chain([self.text.len()]) {
            found.extend(
                punctuation::ends_at_stops(&self.text[start..end]).iter().map(|at| start + at),
            );
            found.extend((end > start).then_some(end));
            start = end;
        }

        let (mut ends, mut start) = (Vec::new(), 0);
        for end in found {
            while end - start > MAX_SENTENCE_BYTES {
                start = forced_end(self.text, start, mentions);
                ends.push(start);
            }
            ends.push(end);
            start = end;
        }
        let mut ends = outside(ends, mentions.iter().copied());
        if !self.last {
            let settled = self.text.len() - MAX_SENTENCE_BYTES;
            ends.truncate(ends.partition_point(|&end| end <= settled).max(1));
        }
        ends
    }
}

/// Where to cut a sentence that is too long, so as to part no related entities: in the second half
/// of what fits, in the widest gap between mentions, at the strongest punctuation there.
fn forced_end(text: &str, start: usize, mentions: &[Span]) -> usize {
    let [from, limit] = [MAX_SENTENCE_BYTES / 2, MAX_SENTENCE_BYTES]
        .map(|bytes| text.floor_char_boundary(start + bytes));
    let rank = |&(at, mark): &(usize, &str)| {
        let next = mentions.partition_point(|mention| mention.start < at);
        let gap_start = next.checked_sub(1).map_or(start, |last| mentions[last].end.max(start));
        let gap_end = mentions.get(next).map_or(usize::MAX, |mention| mention.start);
        let gap = gap_end.min(limit + MAX_SENTENCE_BYTES / 2).saturating_sub(gap_start);
        let strength = [";；", ",，、"].map(|marks| marks.contains(mark));
        (gap_start <= at, gap, strength, mark.starts_with(is_line_break), at)
    };
    let places = text[from..limit]
        .match_indices(|one: char| one.is_whitespace() || ";；,，、".contains(one));
    places
        .map(|(at, mark)| (from + at + mark.len(), mark))
        .max_by_key(rank)
        .map_or(limit, |(at, _)| at)
}

fn outside(mut ends: Vec<usize>, mentions: impl IntoIterator<Item = Span>) -> Vec<usize> {
    let (mut mentions, mut covered) = (mentions.into_iter().peekable(), 0);
    ends.retain(|&end| {
        while let Some(mention) = mentions.next_if(|mention| mention.start < end) {
            covered = covered.max(mention.end);
        }
        covered <= end
    });
    ends
}
