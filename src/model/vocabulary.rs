//! Text to token ids.

use std::path::Path;

use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{Model as _, Tokenizer};

use super::files::{damaged, read_json, read_text};
use crate::error::{Error, Result, ensure, error};
use crate::text::Span;

/// A tokenizer that adds nothing, cuts nothing, and reads `[SEP]` in a text as five characters.
#[derive(Clone)]
pub(crate) struct Vocabulary(Tokenizer);

/// A token, and where it came from.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub id: u32,
    pub span: Span,
    pub word: Option<u32>,
}

impl Vocabulary {
    pub const FILE: &str = "tokenizer.json";

    /// Reads `tokenizer.json`, or else `vocab.txt`. Every id must be below `rows`.
    pub fn read(folder: &Path, rows: usize) -> Result<Self> {
        let (json, list) = (folder.join(Self::FILE), folder.join("vocab.txt"));
        let mut tokenizer = if json.exists() || !list.exists() {
            read_text(&json)?.parse().map_err(|cause| damaged(cause).within(json.display()))?
        } else {
            word_piece(&list, &folder.join("tokenizer_config.json"))?
        };
        tokenizer.with_padding(None).with_truncation(None).map_err(damaged)?;
        tokenizer.set_encode_special_tokens(true);

        let added = tokenizer.get_added_tokens_decoder().into_keys();
        let highest =
            tokenizer.get_model().get_vocab().into_values().chain(added).max().unwrap_or(0);
        ensure!(
            (highest as usize) < rows,
            Damaged,
            "{}: the tokenizer has id {highest}, but the encoder has only {rows} words",
            folder.display()
        );
        Ok(Self(tokenizer))
    }

    pub fn to_json(&self) -> Result<String> {
        self.0
            .to_string(false)
            .map_err(|cause| error!(Internal, "cannot write the tokenizer: {cause}"))
    }

    pub fn id(&self, token: &str) -> Option<u32> {
        self.0.token_to_id(token)
    }

    /// The id of the first of `spellings` that it has.
    pub fn required(&self, spellings: &[&str]) -> Result<u32> {
        let found = spellings.iter().find_map(|token| self.id(token));
        found.ok_or_else(|| error!(Unsupported, "the encoder's vocabulary has no {}", spellings[0]))
    }

    /// What goes before and after every text.
    pub fn frame(&self) -> Result<[u32; 2]> {
        Ok([self.required(&["[CLS]", "<s>"])?, self.required(&["[SEP]", "</s>"])?])
    }

    pub fn ids(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.0.encode_fast(text, false).map_err(untokenisable)?.get_ids().to_vec())
    }

    pub(super) fn pieces(&self, text: &str) -> Result<Vec<Piece>> {
        let encoding = self.0.encode(text, false).map_err(untokenisable)?;
        let pieces =
            encoding.get_ids().iter().zip(encoding.get_offsets()).zip(encoding.get_word_ids());
        Ok(pieces
            .map(|((&id, &(start, end)), &word)| Piece { id, span: Span { start, end }, word })
            .collect())
    }
}

fn untokenisable(cause: tokenizers::Error) -> Error {
    error!(InvalidInput, "cannot tokenise: {cause}")
}

fn word_piece(list: &Path, config: &Path) -> Result<Tokenizer> {
    let words = read_text(list)?;
    let config = if config.exists() { read_json(config)? } else { Default::default() };
    let is_capitalised = |word: &str| word.starts_with(|first: char| first.is_ascii_uppercase());
    let lowercase =
        config["do_lower_case"].as_bool().unwrap_or_else(|| !words.lines().any(is_capitalised));
    let split_chinese = config["tokenize_chinese_chars"].as_bool().unwrap_or(true);
    let normalizer =
        BertNormalizer::new(true, split_chinese, config["strip_accents"].as_bool(), lowercase);

    let model = WordPiece::read_bytes(words.as_bytes())
        .and_then(|words| WordPiece::builder().vocab(words).build());
    let mut tokenizer =
        Tokenizer::new(model.map_err(|cause| damaged(cause).within(list.display()))?);
    tokenizer
        .with_normalizer(Some(normalizer))
        .map_err(damaged)?
        .with_pre_tokenizer(Some(BertPreTokenizer));
    Ok(tokenizer)
}
