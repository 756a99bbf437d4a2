//! `tokenizer.json`. It is a small program, and the crate that runs it trusts it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use tokenizers::Tokenizer;

use super::files::{damaged, read_text};
use crate::error::{Result, ensure, error};

/// The most steps that prepare a text.
const MAX_STEPS: usize = 32;

/// How many times longer they may make it. XLM-RoBERTa's could reach 132.
const MAX_GROWTH: usize = 256;

/// WordPiece takes cubic time in the length of a word. BERT's own limit is 100.
const MAX_WORD_CHARACTERS: usize = 512;

/// The most bytes of one pattern, and of all added tokens. Both are compiled to automata.
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_ADDED_BYTES: usize = 1 << 20;

/// The most bytes of one piece of a Unigram model, and of all. Its trie has a node for each byte, and
/// is freed by recursion.
const MAX_PIECE_BYTES: usize = 1024;
const MAX_UNIGRAM_BYTES: usize = 4 << 20;

/// The parts that decide what tokenising costs.
#[derive(Deserialize)]
struct Outline {
    #[serde(default)]
    normalizer: Value,
    #[serde(default)]
    pre_tokenizer: Value,
    #[serde(default)]
    added_tokens: Vec<AddedToken>,
    model: ModelOutline,
}

#[derive(Deserialize)]
struct AddedToken {
    content: String,
}

#[derive(Deserialize)]
struct ModelOutline {
    #[serde(default)]
    max_input_chars_per_word: usize,
    dropout: Option<f32>,
    /// Named so that a second one is refused, and cannot hide the first.
    #[serde(rename = "vocab")]
    _vocab: IgnoredAny,
}

/// Only a Unigram model has its vocabulary as a list.
#[derive(Deserialize)]
struct UnigramFile {
    model: Unigram,
}

#[derive(Deserialize)]
struct Unigram {
    vocab: Vec<(String, IgnoredAny)>,
}

pub(super) fn read(path: &Path) -> Result<Tokenizer> {
    let text = read_text(path)?;
    let parse = || {
        serde_json::from_str::<Outline>(&text).map_err(damaged)?.check()?;
        serde_json::from_str(&text).map_or(Ok(()), |UnigramFile { model }| model.check())?;
        without_panic(|| text.parse()).map_err(damaged)
    };
    parse().map_err(|error| error.within(path.display()))
}

/// The crate panics on some damaged files, as it loads them or later on some text.
pub(super) fn without_panic<T>(
    work: impl FnOnce() -> tokenizers::Result<T>,
) -> tokenizers::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("the tokenizer is damaged".into()))
}

pub(super) fn check_added_tokens<'a>(tokens: impl Iterator<Item = &'a str>) -> Result<()> {
    let bytes: usize = tokens.map(str::len).sum();
    ensure!(bytes <= MAX_ADDED_BYTES, Limit, "its added tokens are over {MAX_ADDED_BYTES} bytes");
    Ok(())
}

impl Outline {
    fn check(&self) -> Result<()> {
        let ModelOutline { max_input_chars_per_word: longest, dropout, .. } = self.model;
        ensure!(
            longest <= MAX_WORD_CHARACTERS,
            Limit,
            "max_input_chars_per_word is {longest}; the limit is {MAX_WORD_CHARACTERS}"
        );
        ensure!(dropout.unwrap_or(0.0) == 0.0, Unsupported, "dropout would make scores random");
        check_added_tokens(self.added_tokens.iter().map(|token| token.content.as_str()))?;
        let steps = [steps(&self.normalizer), steps(&self.pre_tokenizer)].concat();
        ensure!(steps.len() <= MAX_STEPS, Limit, "over {MAX_STEPS} steps prepare a text");
        let mut total = 1_usize;
        for step in steps {
            let pattern = step["Regex"].as_str().or(step["String"].as_str()).unwrap_or_default();
            ensure!(
                pattern.len() <= MAX_PATTERN_BYTES,
                Limit,
                "a pattern is over {MAX_PATTERN_BYTES} bytes"
            );
            total = total.saturating_mul(growth(step)?);
        }
        ensure!(total <= MAX_GROWTH, Limit, "it could make a text over {MAX_GROWTH} times as long");
        Ok(())
    }
}

impl Unigram {
    fn check(&self) -> Result<()> {
        let mut lengths = self.vocab.iter().map(|(piece, _)| piece.len());
        let total: usize = lengths.clone().sum();
        ensure!(total <= MAX_UNIGRAM_BYTES, Limit, "its pieces are over {MAX_UNIGRAM_BYTES} bytes");
        let short = lengths.all(|bytes| bytes <= MAX_PIECE_BYTES);
        ensure!(short, Limit, "a piece is over {MAX_PIECE_BYTES} bytes");
        Ok(())
    }
}

/// Every object, since the crate also takes a step that does not state its type.
fn steps(part: &Value) -> Vec<&Value> {
    match part {
        Value::Array(items) => items.iter().flat_map(steps).collect(),
        Value::Object(fields) => fields.values().flat_map(steps).chain([part]).collect(),
        _ => Vec::new(),
    }
}

/// How many times longer one step can make a text.
fn growth(step: &Value) -> Result<usize> {
    if step["type"] == "Precompiled" || !step["precompiled_charsmap"].is_null() {
        return longest_replacement(step["precompiled_charsmap"].as_str().unwrap_or_default())
            .ok_or_else(|| error!(Damaged, "its precompiled_charsmap is damaged"));
    }
    let inserted = step["content"].as_str().or(step["prepend"].as_str()).map_or(0, str::len);
    Ok(1 + inserted + usize::from(step["type"] == "ByteLevel"))
}

/// A SentencePiece map is the size of a trie, the trie, and replacements that end in NUL. The crate
/// allocates that size before it looks at the trie.
fn longest_replacement(encoded: &str) -> Option<usize> {
    let map = BASE64_STANDARD.decode(encoded).ok()?;
    let (size, rest) = map.split_first_chunk()?;
    let replacements = str::from_utf8(rest.get(u32::from_le_bytes(*size) as usize..)?).ok()?;
    Some(replacements.split('\0').map(str::len).fold(1, usize::max))
}
