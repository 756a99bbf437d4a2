//! A text as words and tokens, and the overlapping windows that cover it.

use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use xxhash_rust::xxh3::xxh3_64;

use super::manifest::JointManifest;
use crate::backend::Sentence;
use crate::error::Result;
use crate::heads::joint::Word;
use crate::model::vocabulary::Vocabulary;
use crate::text::{Rewritten, Span, is_word_part};

/// The tokens that are read of one word.
const MAX_WORD_TOKENS: usize = 12;

/// The words of a text. Punctuation is a word, and so is each token of a script without spaces.
#[derive(Default)]
pub(crate) struct Words {
    pub words: Vec<Word>,
    pub spans: Vec<Span>,
    shapes: Vec<u8>,
    /// Where each word's tokens end in `ids`.
    ends: Vec<usize>,
    ids: Vec<u32>,
}

impl Words {
    /// `sentence_ends` are in bytes, and the last is the text's length.
    pub fn new(vocabulary: &Vocabulary, text: &str, sentence_ends: &[usize]) -> Result<Self> {
        let (mut words, mut start) = (Self::default(), 0);
        for (number, &end) in (0..).zip(sentence_ends) {
            let sentence = text[start..end].trim_start();
            words.add_sentence(vocabulary, sentence.trim_end(), end - sentence.len(), number)?;
            start = end;
        }
        Ok(words)
    }

    fn add_sentence(
        &mut self,
        vocabulary: &Vocabulary,
        text: &str,
        offset: usize,
        sentence: u32,
    ) -> Result<()> {
        let plain = Rewritten::plain(text);
        let (text, mut tokens) = (&*plain.text, vocabulary.pieces(&plain.text)?);
        // Some tokenizers count the space before a word to its first token, or make a token of it.
        tokens.retain_mut(|token| {
            let shown = text.get(token.span.range()).unwrap_or_default().trim_start();
            token.span.start = token.span.end - shown.len();
            !shown.is_empty()
        });
        let is_within_word =
            |at: usize| text[..at].ends_with(is_word_part) && text[at..].starts_with(is_word_part);
        for word in
            tokens.chunk_by(|a, b| b.span.start < a.span.end || is_within_word(b.span.start))
        {
            let span = Span { start: word[0].span.start, end: word[word.len() - 1].span.end };
            let letters = text.get(span.range()).unwrap_or_default();
            let spelling = xxh3_64(letters.to_lowercase().as_bytes()) as u32;
            let Span { start, end } = plain.original(span);
            let is_punctuation = letters.chars().all(is_punctuation);
            self.words.push(Word { spelling, sentence, is_punctuation });
            self.spans.push(Span { start: offset + start, end: offset + end });
            self.shapes.push(shape(letters));
            self.ids.extend(word.iter().take(MAX_WORD_TOKENS).map(|token| token.id));
            self.ends.push(self.ids.len());
        }
        Ok(())
    }

    pub fn is_capitalised(&self, word: usize) -> bool {
        matches!(self.shapes[word], 1 | 2)
    }

    /// The words that `span` touches, or else the nearest one. There must be a word.
    pub fn covering(&self, span: Span) -> Range<usize> {
        let first = self.spans.partition_point(|word| word.end <= span.start);
        let first = first.min(self.spans.len() - 1);
        first..self.spans.partition_point(|word| word.start < span.end).max(first + 1)
    }

    pub fn span(&self, words: &Range<usize>) -> Span {
        Span { start: self.spans[words.start].start, end: self.spans[words.end - 1].end }
    }

    /// Where the tokens of `word` start.
    fn start(&self, word: usize) -> usize {
        word.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    pub fn token_count(&self, words: &Range<usize>) -> usize {
        self.start(words.end) - self.start(words.start)
    }

    /// What the encoder reads of some runs of words. It pools each word's first token.
    pub fn tokens(&self, runs: &[Range<usize>], frame: [u32; 2]) -> Sentence {
        let mut tokens = Sentence { ids: vec![frame[0]], types: vec![0], pooled: Vec::new() };
        for word in runs.iter().cloned().flatten() {
            tokens.pooled.push(tokens.ids.len());
            tokens.ids.extend(&self.ids[self.start(word)..self.ends[word]]);
            tokens.types.resize(tokens.ids.len(), self.shapes[word]);
        }
        tokens.ids.push(frame[1]);
        tokens.types.push(0);
        tokens
    }

    /// Whether a sentence, or the text, ends before `word`.
    pub fn is_boundary(&self, word: usize) -> bool {
        word == 0
            || word == self.words.len()
            || self.words[word - 1].sentence != self.words[word].sentence
    }

    /// Windows that cover the text. They end with a sentence where they can, and each starts about a
    /// third before the last one's end, so that entities near a cut still meet.
    pub fn windows(&self, manifest: &JointManifest) -> Vec<Range<usize>> {
        let (mut windows, mut start) = (Vec::new(), 0);
        while start < self.words.len() {
            let most = self.start(start) + manifest.window - 2;
            let furthest = self.ends.partition_point(|&end| end <= most);
            let mut boundaries = (start + 1..=furthest).filter(|&word| self.is_boundary(word));
            let end = match manifest.across_sentences {
                true => boundaries.next_back().filter(|&end| end - start > (furthest - start) / 2),
                false => boundaries.next(),
            };
            let end = end.unwrap_or(furthest);
            windows.push(start..end);
            if end == self.words.len() || (!manifest.across_sentences && self.is_boundary(end)) {
                start = end;
                continue;
            }
            let (earliest, wanted) = (start + (end - start).div_ceil(3), end - (end - start) / 3);
            let boundaries = (earliest..end).filter(|&word| self.is_boundary(word));
            start = boundaries.min_by_key(|word| word.abs_diff(wanted)).unwrap_or(wanted);
        }
        windows
    }
}

fn is_punctuation(character: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    GeneralCategoryGroup::Punctuation.contains(category)
}

fn shape(word: &str) -> u8 {
    let (upper, lower) = (word.contains(char::is_uppercase), word.contains(char::is_lowercase));
    match (upper, lower) {
        (true, false) => 1,
        (true, true) if word.starts_with(char::is_uppercase) => 2,
        (false, true) => 3,
        _ => 4,
    }
}
