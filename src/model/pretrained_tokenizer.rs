//! A checkpoint's tokenizer, put together from its several files as `transformers` does.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use tokenizers::models::bpe::{BPE, Vocab};
use tokenizers::normalizers::NormalizerWrapper;
use tokenizers::pre_tokenizers::PreTokenizerWrapper;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::{AddedToken, Tokenizer};

use super::files::{damaged, read_json, read_optional_json, read_text};
use super::tokenizer_file::{self, check_added_tokens, without_panic};
use super::vocabulary::{Vocabulary, word_piece};
use crate::error::{Result, ensure, error};

/// Classes that take `tokenizer.json` as it is, whatever their settings say.
const PLAIN_CLASSES: [&str; 2] = ["PreTrainedTokenizer", "TokenizersBackend"];

/// Classes that do nothing but apply their settings to it. Others run code of their own.
const CONFIGURED_CLASSES: [&str; 7] = [
    "BertTokenizer",
    "DistilBertTokenizer",
    "ElectraTokenizer",
    "RobertaTokenizer",
    "GPT2Tokenizer",
    "XLMRobertaTokenizer",
    "CamembertTokenizer",
];

/// `config` is the checkpoint's `config.json`.
pub(super) fn read(folder: &Path, config: &Value) -> Result<Tokenizer> {
    let path = folder.join("tokenizer_config.json");
    let settings = read_optional_json(&path)?;
    let class = settings["tokenizer_class"].as_str().or(config["tokenizer_class"].as_str());
    let class = class.unwrap_or(CONFIGURED_CLASSES[0]);
    let is_among = |classes: &[&str]| classes.contains(&class.trim_end_matches("Fast"));
    ensure!(
        is_among(&PLAIN_CLASSES) || is_among(&CONFIGURED_CLASSES),
        Unsupported,
        "{}: the tokenizer is {class}, which splits words with code that relata does not have",
        folder.display()
    );
    ensure!(
        settings["auto_map"].is_null(),
        Unsupported,
        "{}: auto_map names a tokenizer with code of its own",
        path.display()
    );

    let mut tokenizer = from_files(folder, &settings)?;
    if is_among(&CONFIGURED_CLASSES) {
        configure(&mut tokenizer, &settings).map_err(|error| error.within(path.display()))?;
    }
    add_tokens(&mut tokenizer, folder, &settings)
        .map_err(|error| error.within(folder.display()))?;
    Ok(tokenizer)
}

fn from_files(folder: &Path, settings: &Value) -> Result<Tokenizer> {
    let [whole, words, pieces] =
        [Vocabulary::FILE, "vocab.txt", "vocab.json"].map(|name| folder.join(name));
    if whole.exists() {
        tokenizer_file::read(&whole)
    } else if words.exists() {
        word_piece(&words, settings)
    } else if pieces.exists() {
        byte_pair(&pieces, &folder.join("merges.txt"))
    } else {
        Err(error!(
            Unsupported,
            "{}: no tokenizer.json, vocab.txt or vocab.json; a tokenizer's `save_pretrained` in \
             transformers writes the first",
            folder.display()
        ))
    }
}

fn byte_pair(pieces: &Path, merges: &Path) -> Result<Tokenizer> {
    let vocabulary = Vocab::deserialize(read_json(pieces)?)
        .map_err(|cause| damaged(cause).within(pieces.display()))?;
    let lines = read_text(merges)?;
    let pairs = (lines.lines().filter(|line| !line.starts_with("#version")))
        .filter_map(|line| line.split_once(' '))
        .map(|(left, right)| (left.to_owned(), right.to_owned()));
    let model =
        without_panic(|| BPE::builder().vocab_and_merges(vocabulary, pairs.collect()).build());
    let mut tokenizer =
        Tokenizer::new(model.map_err(|cause| damaged(cause).within(merges.display()))?);
    let bytes = ByteLevel::default().add_prefix_space(false);
    // As a post-processor, it takes the leading space off each token's offsets.
    tokenizer.with_pre_tokenizer(Some(bytes)).with_post_processor(Some(bytes));
    Ok(tokenizer)
}

/// What the settings state wins over `tokenizer.json`.
fn configure(tokenizer: &mut Tokenizer, settings: &Value) -> Result<()> {
    if let Some(&NormalizerWrapper::BertNormalizer(mut bert)) = tokenizer.get_normalizer() {
        bert.lowercase = settings["do_lower_case"].as_bool().unwrap_or(bert.lowercase);
        bert.handle_chinese_chars =
            settings["tokenize_chinese_chars"].as_bool().unwrap_or(bert.handle_chinese_chars);
        bert.strip_accents =
            settings.get("strip_accents").map_or(bert.strip_accents, Value::as_bool);
        tokenizer.with_normalizer(Some(bert)).map_err(damaged)?;
    }
    let Some(prefix_space) = settings["add_prefix_space"].as_bool() else { return Ok(()) };
    match tokenizer.get_pre_tokenizer() {
        Some(&PreTokenizerWrapper::ByteLevel(bytes)) => {
            tokenizer.with_pre_tokenizer(Some(bytes.add_prefix_space(prefix_space)));
        }
        Some(PreTokenizerWrapper::Metaspace(_) | PreTokenizerWrapper::Sequence(_)) => {
            ensure!(prefix_space, Unsupported, "add_prefix_space is false for SentencePiece");
        }
        _ => {}
    }
    Ok(())
}

/// The tokens that were added after pretraining, where `tokenizer.json` does not have them.
fn add_tokens(tokenizer: &mut Tokenizer, folder: &Path, settings: &Value) -> Result<()> {
    let listed: BTreeMap<u32, AddedToken> = match settings["added_tokens_decoder"].as_object() {
        Some(tokens) => (tokens.iter())
            .map(|(id, token)| Ok((id.parse().map_err(damaged)?, described(token))))
            .collect::<Result<_>>()?,
        None => from_added_tokens_file(folder, settings)?,
    };
    let known = tokenizer.get_added_tokens_decoder();
    let new = Vec::from_iter(listed.iter().filter(|(id, _)| !known.contains_key(id)));
    check_added_tokens(new.iter().map(|(_, token)| token.content.as_str()))?;
    without_panic(|| tokenizer.add_tokens(new.iter().map(|&(_, token)| token.clone())))
        .map_err(damaged)?;
    for (&id, AddedToken { content, .. }) in new {
        ensure!(
            tokenizer.token_to_id(content) == Some(id),
            Damaged,
            "the added token {content:?} has id {id}, which does not follow from the vocabulary"
        );
    }
    Ok(())
}

fn described(token: &Value) -> AddedToken {
    let flag = |name: &str| token[name].as_bool().unwrap_or(false);
    AddedToken::from(token["content"].as_str().unwrap_or_default(), flag("special"))
        .single_word(flag("single_word"))
        .lstrip(flag("lstrip"))
        .rstrip(flag("rstrip"))
        .normalized(token["normalized"].as_bool().unwrap_or(!flag("special")))
}

/// The older form: ids in one file, and in others which tokens are special.
fn from_added_tokens_file(folder: &Path, settings: &Value) -> Result<BTreeMap<u32, AddedToken>> {
    let ids = Option::<BTreeMap<String, u32>>::deserialize(read_optional_json(
        &folder.join("added_tokens.json"),
    )?)
    .map_err(|cause| damaged(cause).within("added_tokens.json"))?;
    let roles = read_optional_json(&folder.join("special_tokens_map.json"))?;
    let special: foldhash::HashSet<&str> = [settings, &roles]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten()
        .filter(|(key, _)| key.ends_with("_token") || key.ends_with("_special_tokens"))
        .flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
        .filter_map(|token| token.as_str().or(token["content"].as_str()))
        .collect();
    let token = |(content, id): (String, u32)| {
        let is_special = special.contains(content.as_str());
        (id, AddedToken::from(content, is_special))
    };
    Ok(ids.into_iter().flatten().map(token).collect())
}
