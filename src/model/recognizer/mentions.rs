//! From tagged pieces to whole names.
//!
//! Classifiers learn from text in which "Anne-Sofie" and "R." are single words, but tokenizers cut
//! them at the punctuation, and the tags of those later parts were never trained. So the tags
//! say where names are, and the text says where they start and end.

use std::sync::Arc;

use unicode_normalization::char::is_combining_mark;

use super::punctuation::{
    HYPHENS, ends_in_initial, is_joiner, trimmed, without_first_part, without_last_part,
};
use super::tags::Tag;
use crate::model::vocabulary::Piece;
use crate::text::{
    EntityMention, Span, canonical_type, ends_in_abbreviation, is_unspaced, is_word_part,
};

struct Name {
    span: Span,
    kind: Option<Arc<str>>,
    /// Whether its first word was tagged as an entity's first.
    begins: bool,
}

/// The entities of `text`, whose only white space is single spaces. Each piece has its tag.
pub(super) fn mentions(text: &str, pieces: &[Piece], tags: &[Option<&Tag>]) -> Vec<EntityMention> {
    let words = words(text, pieces, tags);
    let runs = words.chunk_by(|(_, tag), (_, next)| {
        tag.zip(*next).is_some_and(|(tag, next)| tag.continues_with(next))
    });
    let mut names = Vec::<Name>::new();
    for run in runs {
        let (first, Some(tag)) = run[0] else { continue };
        let span = Span { start: first.start, end: run[run.len() - 1].0.end };
        let name = Name { span, kind: tag.kind.clone(), begins: tag.begins };
        match names.last_mut() {
            Some(last) if last.goes_on_with(&name, text) => last.absorb(name),
            _ => names.push(name),
        }
    }

    let mut mentions = Vec::<EntityMention>::new();
    for (at, name) in names.iter().enumerate() {
        let from = mentions.last().map_or(0, |last| last.span.end);
        let until = names.get(at + 1).map_or(text.len(), |next| next.span.start);
        let span = name.whole(text, (from..until).into());
        if text[span.range()].contains(char::is_alphanumeric) {
            mentions.push(EntityMention { span, id: None, kind: name.kind.clone() });
        }
    }
    mentions
}

/// Each word or punctuation mark, with the tag of its first piece. A tokenizer's own words may hold
/// the space before them, the punctuation around them, or a whole Chinese sentence.
fn words<'a>(
    text: &str,
    pieces: &[Piece],
    tags: &[Option<&'a Tag>],
) -> Vec<(Span, Option<&'a Tag>)> {
    let mut words = Vec::<(Span, Option<&Tag>)>::new();
    // A piece that is only a space is the first of the word after it.
    let (mut space, mut last_word) = (None, None);
    for (piece, &tag) in pieces.iter().zip(tags) {
        // A tokenizer that trims spaces off its offsets may cut into a character.
        let end = text.ceil_char_boundary(piece.span.end);
        let spelled = text[text.floor_char_boundary(piece.span.start.min(end))..end].trim_start();
        if spelled.is_empty() {
            space = Some((piece.word, tag));
            continue;
        }
        let start = end - spelled.len();
        let span = Span { start, end: start + spelled.trim_end().len() };
        let is_same_word = last_word.replace(piece.word) == Some(piece.word);
        let is_joined = text[..start].ends_with(is_word_part) && spelled.starts_with(is_word_part)
            || spelled.starts_with(is_combining_mark);
        let leading = space.take().filter(|&(word, _)| word == piece.word).and_then(|(_, tag)| tag);
        match words.last_mut() {
            // A text's first space, which the tokenizer added, has the offsets of the letter after it.
            Some((last, first_tag)) if start == last.start => {
                (last.end, *first_tag) = (last.end.max(span.end), first_tag.or(tag));
            }
            // The bytes of one character may be several pieces.
            Some((last, _)) if start < last.end || is_same_word && is_joined => {
                last.end = last.end.max(span.end)
            }
            _ => words.push((span, leading.or(tag))),
        }
    }
    words
}

impl Name {
    /// An untyped name may be a person's.
    fn may_be_person(&self) -> bool {
        self.kind.as_deref().and_then(canonical_type).is_none_or(|kind| kind == "person")
    }

    /// Whether the tags cut one name in two between this and `next`.
    fn goes_on_with(&self, next: &Self, text: &str) -> bool {
        let left = text[..self.span.end].trim_end_matches(is_joiner);
        let right =
            text[next.span.start..].trim_start_matches(|first| is_joiner(first) || first == ' ');
        let between = &text[left.len()..text.len() - right.len()];
        let is_tagged = !text[self.span.end..next.span.start].contains(is_joiner);
        let are_people = self.may_be_person() && next.may_be_person();
        let is_alike = self.kind == next.kind;
        if right.starts_with(is_unspaced) || between.trim().chars().count() > 2 {
            return false;
        }
        match between {
            // The parts of a word such as "R2D2", which a byte-level tokenizer takes for four.
            "" => left.ends_with(is_word_part) && right.starts_with(is_word_part),
            // Punctuation that was tagged as an entity of its own.
            _ if next.span.end <= text.len() - right.len() => self.span.end == next.span.start,
            "." | ". " if ends_in_initial(left) => {
                let is_initials = text[self.span.range()]
                    .split(|one: char| !one.is_alphanumeric())
                    .all(|part| part.chars().nth(1).is_none());
                // "J.R.R. Tolvane" is one name, but "U.S. Steel" and "the U.N. Ana Lee" may be two.
                let is_surname = next.may_be_person() && !text[next.span.range()].contains(' ');
                let is_one = !text[self.span.range()].trim_end_matches('.').contains('.');
                are_people
                    || is_initials
                        && (between == "." || is_one || is_surname && !left.ends_with("U.S"))
            }
            ". " => {
                is_alike && is_tagged && next.span.start == left.len() && ends_in_abbreviation(left)
            }
            ".-" => are_people,
            _ if between.contains(' ') => false,
            // "Paris-Berlin" is two places, unless the tags say otherwise.
            _ => {
                are_people || is_alike && (is_tagged || !next.begins || !between.contains(HYPHENS))
            }
        }
    }

    /// The longer part decides the type.
    fn absorb(&mut self, next: Self) {
        if next.span.range().len() > self.span.range().len() {
            self.kind = next.kind;
        }
        self.span.end = next.span.end;
    }

    /// With the parts that the tags missed, as far as `room` allows, and without stray punctuation.
    fn whole(&self, text: &str, room: Span) -> Span {
        let is_person = self.may_be_person();
        let Span { mut start, mut end } = trimmed(text, self.span, is_person);
        if start == end {
            return Span { start, end };
        }
        while let Some(before) = without_first_part(&text[room.start..start], is_person) {
            start = room.start + before.len();
        }
        while let Some(after) = without_last_part(&text[end..room.end]).filter(|_| is_person) {
            end = room.end - after.len();
        }
        let name = &text[start..end];
        // A surname may look like an abbreviation: "Penn", "Sen".
        let takes_stop = if is_person {
            name.ends_with(" Jr") || name.ends_with(" Sr")
        } else {
            ends_in_abbreviation(name)
        };
        Span { start, end: end + usize::from(takes_stop && text[end..room.end].starts_with('.')) }
    }
}
