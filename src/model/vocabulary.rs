//! Text to token ids.

use std::path::Path;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use smallvec::SmallVec;
use tokenizers::models::ModelWrapper;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{Model as _, Token, Tokenizer};

use super::ascii_words::AsciiWords;
use super::files::{damaged, read_optional_json, read_text};
use super::tokenizer_file::{self, without_panic};
use crate::error::{Error, Result, ensure, error};
use crate::text::Span;

/// How a text that will have markers in it is tokenised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tokenization {
    /// Each stretch between two markers on its own.
    #[default]
    BetweenMarkers,
    /// All of it at once, with the markers then put between the tokens. It is for tokenizers whose
    /// tokens hold the space before a word, and so change when the text is cut there.
    Whole,
}

/// A tokenizer that adds nothing, cuts nothing, and reads `[SEP]` in a text as five characters.
#[derive(Clone)]
pub(crate) struct Vocabulary {
    tokenizer: Tokenizer,
    ascii_words: Option<AsciiWords>,
    /// A SentencePiece model lists `<s>` as a word, and would find it in a text. This has the
    /// characters of each such token.
    spelled_out: HashMap<u32, Vec<u32>>,
}

/// A token, and where it came from.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub id: u32,
    pub span: Span,
    pub word: Option<u32>,
}

impl Vocabulary {
    pub const FILE: &str = "tokenizer.json";

    /// A stored model's: `tokenizer.json`, or else `vocab.txt`.
    pub fn read(folder: &Path, rows: usize) -> Result<Self> {
        let (json, list) = (folder.join(Self::FILE), folder.join("vocab.txt"));
        let tokenizer = if json.exists() || !list.exists() {
            tokenizer_file::read(&json)?
        } else {
            word_piece(&list, &read_optional_json(&folder.join("tokenizer_config.json"))?)?
        };
        Self::new(tokenizer, folder, rows)
    }

    /// Every id must be below `rows`. An error names `folder`.
    pub(super) fn new(mut tokenizer: Tokenizer, folder: &Path, rows: usize) -> Result<Self> {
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
        Ok(Self {
            ascii_words: AsciiWords::of(&tokenizer),
            spelled_out: spell_out_special_tokens(&tokenizer),
            tokenizer,
        })
    }

    pub fn to_json(&self) -> Result<String> {
        self.tokenizer
            .to_string(false)
            .map_err(|cause| error!(Internal, "cannot write the tokenizer: {cause}"))
    }

    pub(super) fn is_byte_pair(&self) -> bool {
        matches!(self.tokenizer.get_model(), ModelWrapper::BPE(_))
    }

    pub fn id(&self, token: &str) -> Option<u32> {
        self.tokenizer.token_to_id(token)
    }

    /// The ids of its tokens that are all letters and more than one or two, in order.
    pub fn words(&self) -> Vec<u32> {
        let is_word = |token: &str| {
            token.len() > 2 && token.trim_start_matches('▁').chars().all(char::is_alphabetic)
        };
        let tokens = self.tokenizer.get_vocab(false).into_iter();
        let mut ids = Vec::from_iter(tokens.filter(|(token, _)| is_word(token)).map(|(_, id)| id));
        ids.sort_unstable();
        ids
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
        if let Some(pieces) = self.ascii_pieces(text) {
            return Ok(pieces.map(|piece| piece.id).collect());
        }
        let encoding =
            without_panic(|| self.tokenizer.encode_fast(text, false)).map_err(untokenisable)?;
        Ok(encoding.get_ids().iter().flat_map(|id| self.as_text(id)).copied().collect())
    }

    fn as_text<'a>(&'a self, id: &'a u32) -> &'a [u32] {
        self.spelled_out.get(id).map_or(std::slice::from_ref(id), Vec::as_slice)
    }

    pub(super) fn pieces(&self, text: &str) -> Result<Vec<Piece>> {
        if let Some(pieces) = self.ascii_pieces(text) {
            return Ok(pieces.collect());
        }
        let encoding =
            without_panic(|| self.tokenizer.encode(text, false)).map_err(untokenisable)?;
        let pieces =
            encoding.get_ids().iter().zip(encoding.get_offsets()).zip(encoding.get_word_ids());
        Ok(pieces.flat_map(|((&id, &offsets), &word)| self.spell(id, offsets, word)).collect())
    }

    fn ascii_pieces(&self, text: &str) -> Option<impl Iterator<Item = Piece>> {
        let tokens = self.ascii_words?.tokens(&self.tokenizer, text)?.into_iter();
        Some(
            tokens
                .flat_map(|(Token { id, offsets, .. }, word)| self.spell(id, offsets, Some(word))),
        )
    }

    fn spell(
        &self,
        id: u32,
        (start, end): (usize, usize),
        word: Option<u32>,
    ) -> impl Iterator<Item = Piece> {
        let ids = SmallVec::<[u32; 1]>::from(self.as_text(&id));
        ids.into_iter().map(move |id| Piece { id, span: Span { start, end }, word })
    }
}

fn spell_out_special_tokens(tokenizer: &Tokenizer) -> HashMap<u32, Vec<u32>> {
    let id_of = |character: char| tokenizer.token_to_id(character.encode_utf8(&mut [0; 4]));
    (tokenizer.get_added_tokens_decoder().into_iter())
        .filter(|(_, token)| token.special && !token.content.to_lowercase().contains("unk"))
        .map(|(id, token)| (id, token.content.chars().filter_map(id_of).collect()))
        .collect()
}

fn untokenisable(cause: tokenizers::Error) -> Error {
    error!(InvalidInput, "cannot tokenise: {cause}")
}

/// `config` is `tokenizer_config.json`.
pub(super) fn word_piece(list: &Path, config: &Value) -> Result<Tokenizer> {
    let words = read_text(list)?;
    let is_capitalised = |word: &str| word.starts_with(|first: char| first.is_ascii_uppercase());
    let lowercase =
        config["do_lower_case"].as_bool().unwrap_or_else(|| !words.lines().any(is_capitalised));
    let split_chinese = config["tokenize_chinese_chars"].as_bool().unwrap_or(true);
    let normalizer =
        BertNormalizer::new(true, split_chinese, config["strip_accents"].as_bool(), lowercase);

    let unknown = config["unk_token"].as_str().unwrap_or("[UNK]").to_owned();
    let model = WordPiece::read_bytes(words.as_bytes())
        .and_then(|words| WordPiece::builder().vocab(words).unk_token(unknown).build());
    let mut tokenizer =
        Tokenizer::new(model.map_err(|cause| damaged(cause).within(list.display()))?);
    tokenizer
        .with_normalizer(Some(normalizer))
        .map_err(damaged)?
        .with_pre_tokenizer(Some(BertPreTokenizer));
    Ok(tokenizer)
}
