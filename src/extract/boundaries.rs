//! Where sentences end.

use crate::text::EntityMention;

/// A longer run of text with no sentence end is cut at a space.
pub const MAX_SENTENCE_BYTES: usize = 4096;

const QUOTES: [char; 18] = [
    '"', '\'', '`', '“', '”', '„', '‘', '’', '«', '»', '‹', '›', '「', '」', '『', '』', '《', '》',
];

/// Where each sentence ends; the last end is the text's. None ends inside one of `mentions`.
pub(super) fn sentence_ends(text: &str, mentions: &[EntityMention]) -> Vec<usize> {
    let unquoted = without_quotes(text);
    let boundaries = sentencex::get_sentence_boundaries("en", &unquoted);
    let mut ends = Vec::new();
    for end in boundaries
        .iter()
        .map(|boundary| before_opening_quotes(text, boundary.end_byte))
        .chain([text.len()])
    {
        let mut start = ends.last().copied().unwrap_or(0);
        while end > start + MAX_SENTENCE_BYTES {
            let piece = &text[start..text.floor_char_boundary(start + MAX_SENTENCE_BYTES)];
            start +=
                piece.rfind(char::is_whitespace).filter(|&space| space > 0).unwrap_or(piece.len());
            ends.push(start);
        }
        ends.extend((end > start).then_some(end));
    }
    let (mut mentions, mut covered) = (mentions.iter().peekable(), 0);
    ends.retain(|&end| {
        while let Some(mention) = mentions.next_if(|mention| mention.span.start < end) {
            covered = covered.max(mention.span.end);
        }
        covered <= end
    });
    ends
}

/// The segmenter never ends a sentence between quotes, so it is shown spaces of the same length.
fn without_quotes(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_apostrophe = || {
            matches!(character, '\'' | '’')
                && text[..at].ends_with(char::is_alphanumeric)
                && text[at + character.len_utf8()..].starts_with(char::is_alphanumeric)
        };
        if QUOTES.contains(&character) && !is_apostrophe() {
            plain.extend(std::iter::repeat_n(' ', character.len_utf8()));
        } else {
            plain.push(character);
        }
    }
    plain
}

/// Those spaces are counted to the sentence before, even where they open the next.
fn before_opening_quotes(text: &str, end: usize) -> usize {
    let bare = text[..end].trim_end_matches(QUOTES);
    if bare.ends_with(char::is_whitespace) {
        bare.len()
    } else {
        text[..end].trim_end_matches(['「', '『', '《', '“']).len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_inside_quotations_but_not_at_abbreviations() {
        let sentences = [
            "Dr. Lee's firm left the U.S. in 2019. ",
            "\"Ana founded Acme. ",
            "Lee joined it.\" ",
            "“It sells 6\" nails. ",
            "Nobody minds,” she said.\r\n\r\n",
            "The end",
        ];
        let text = sentences.concat();
        let starts = [vec![0], sentence_ends(&text, &[])].concat();
        let found = starts
            .windows(2)
            .map(|ends| text[ends[0]..ends[1]].trim())
            .filter(|one| !one.is_empty());
        assert_eq!(found.collect::<Vec<_>>(), sentences.map(str::trim));
    }
}
