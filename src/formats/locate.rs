//! Finding entities in a text by their names, and checking offsets against them.

use crate::error::{Result, ensure, error};
use crate::text::Span;

/// The most pairs of mentions that one fact is listed for.
pub(super) const MAX_MENTION_PAIRS: usize = 1024;

/// Pasted text has no-break spaces and line breaks where a typed name has spaces. Code points keep
/// their positions.
pub(super) fn with_plain_spaces(text: &str) -> String {
    text.replace(char::is_whitespace, " ")
}

/// Where `name` stands as whole words; if nowhere, where it stands at all.
pub(super) fn occurrences(text: &str, name: &str) -> Vec<Span> {
    if name.is_empty() {
        return Vec::new();
    }
    let spans = text.match_indices(name).map(|(at, _)| Span::from(at..at + name.len()));
    let (whole, partial): (Vec<_>, _) = spans.partition(|&span| is_whole_word(text, span));
    if whole.is_empty() { partial } else { whole }
}

/// The nearest two occurrences of `head` and `tail` that do not overlap; whole words, if possible.
pub(super) fn closest_pair(text: &str, head: &str, tail: &str) -> Result<[Span; 2]> {
    let find = |role: &str, name: &str| -> Result<Vec<Span>> {
        ensure!(!name.is_empty(), InvalidInput, "the {role} is empty");
        let spans = text.match_indices(name).map(|(at, _)| Span::from(at..at + name.len()));
        let spans: Vec<_> = spans.collect();
        ensure!(!spans.is_empty(), InvalidInput, "the {role} {name:?} is not in the text");
        Ok(spans)
    };
    let (heads, tails) = (find("head", head)?, find("tail", tail)?);
    let whole = |spans: &[Span]| -> Vec<Span> {
        spans.iter().copied().filter(|&span| is_whole_word(text, span)).collect()
    };
    nearest(&whole(&heads), &whole(&tails)).or_else(|| nearest(&heads, &tails)).ok_or_else(|| {
        error!(InvalidInput, "the head {head:?} and the tail {tail:?} are only found overlapping")
    })
}

pub(super) fn count_whole_words(text: &str, name: &str) -> usize {
    let spans = text.match_indices(name).map(|(at, _)| Span::from(at..at + name.len()));
    spans.filter(|&span| is_whole_word(text, span)).count()
}

fn is_whole_word(text: &str, span: Span) -> bool {
    let in_word = |character: char| character.is_alphanumeric() || character == '_';
    !text[..span.start].ends_with(in_word) && !text[span.end..].starts_with(in_word)
}

/// Both lists are in text order, so each head has two candidates: one before it and one after.
pub(super) fn nearest(heads: &[Span], tails: &[Span]) -> Option<[Span; 2]> {
    let pairs = heads.iter().flat_map(|&head| {
        let before = tails[..tails.partition_point(|tail| tail.end <= head.start)].last();
        let after = tails.get(tails.partition_point(|tail| tail.start < head.end));
        before.into_iter().chain(after).map(move |&tail| [head, tail])
    });
    pairs.min_by_key(|[head, tail]| head.start.abs_diff(tail.start))
}

/// The pairs of mentions that share a sentence, or else the nearest one. `heads` and `tails` have
/// the sentence of each mention, and a pair has positions in them.
pub(super) fn nearest_pairs(heads: &[usize], tails: &[usize]) -> Vec<[usize; 2]> {
    let apart = |&[head, tail]: &[usize; 2]| heads[head].abs_diff(tails[tail]);
    let all = (0..heads.len()).flat_map(|head| (0..tails.len()).map(move |tail| [head, tail]));
    let together: Vec<_> =
        all.clone().filter(|pair| apart(pair) == 0).take(MAX_MENTION_PAIRS).collect();
    if together.is_empty() { Vec::from_iter(all.min_by_key(apart)) } else { together }
}

/// Checks that offsets mark the words that the file quotes beside them, white space aside.
pub(super) fn check_quotation(marked: &str, quoted: &str) -> Result<()> {
    ensure!(
        marked.split_whitespace().eq(quoted.split_whitespace()),
        InvalidInput,
        "its offsets mark {marked:?}, not {quoted:?}"
    );
    Ok(())
}

/// The text with LF line ends, as it is, and with CRLF, without repeats. Editors and version
/// control change line ends, and leave the offsets as they were counted.
pub(super) fn line_end_variants(text: &str) -> Vec<String> {
    let lf = text.replace("\r\n", "\n");
    let crlf = lf.replace('\n', "\r\n");
    let mut variants = vec![lf, text.to_owned(), crlf];
    variants.dedup();
    variants
}
