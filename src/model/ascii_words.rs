//! BERT's cutting of a text into words, for a text that is all ASCII.
//!
//! The `tokenizers` crate tracks each character through its Unicode tables, which is slow enough to
//! show beside a small encoder. In ASCII, all of that comes down to lower case and punctuation.

use tokenizers::models::ModelWrapper;
use tokenizers::{
    Model as _, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper, Token, Tokenizer,
};

/// Proof that a tokenizer is BERT's, with nothing added that could match in a text.
#[derive(Clone, Copy)]
pub(super) struct AsciiWords {
    lowercase: bool,
}

impl AsciiWords {
    pub fn of(tokenizer: &Tokenizer) -> Option<Self> {
        let NormalizerWrapper::BertNormalizer(normalizer) = tokenizer.get_normalizer()? else {
            return None;
        };
        let is_bert = matches!(
            (tokenizer.get_pre_tokenizer()?, tokenizer.get_model(), tokenizer.get_post_processor()),
            (
                PreTokenizerWrapper::BertPreTokenizer(_),
                ModelWrapper::WordPiece(_),
                None | Some(PostProcessorWrapper::Bert(_) | PostProcessorWrapper::Template(_))
            )
        );
        let adds_words = tokenizer.get_added_tokens_decoder().values().any(|token| !token.special);
        (is_bert && !adds_words).then_some(Self { lowercase: normalizer.lowercase })
    }

    /// Each token with the number of its word. `None` if the text is not plain, or cannot be tokenised.
    pub fn tokens(self, tokenizer: &Tokenizer, text: &str) -> Option<Vec<(Token, u32)>> {
        if !text.bytes().all(|byte| byte.is_ascii_graphic() || b" \t\r\n".contains(&byte)) {
            return None;
        }
        let text = if self.lowercase { &text.to_ascii_lowercase() } else { text };
        let (mut tokens, mut words, mut start) = (Vec::new(), 0.., 0);
        let is_one_word = |a: &u8, b: &u8| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric();
        for run in text.as_bytes().chunk_by(is_one_word) {
            if !run[0].is_ascii_whitespace() {
                let word = words.next()?;
                for mut token in tokenizer.get_model().tokenize(&text[start..][..run.len()]).ok()? {
                    token.offsets = (start + token.offsets.0, start + token.offsets.1);
                    tokens.push((token, word));
                }
            }
            start += run.len();
        }
        Some(tokens)
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;
    use tokenizers::AddedToken;
    use tokenizers::normalizers::BertNormalizer;

    use super::*;

    fn english() -> Tokenizer {
        let mut tokenizer = Tokenizer::from_file("models/english/tokenizer.json").unwrap();
        tokenizer.set_encode_special_tokens(true);
        tokenizer
    }

    #[test]
    fn it_gives_the_tokens_of_the_crate_or_none() {
        let (mut tokenizer, mut random) = (english(), Xoshiro256PlusPlus::seed_from_u64(1));
        let (long, mut plain) = ("x".repeat(101), 0);
        let words = ["Ana", "founded", "unfoundedly", "[SEP]", "##ing", " ", " ", "\r\n", &long];
        for round in 0..600 {
            let normalizer = BertNormalizer::new(round % 3 > 0, true, None, round % 2 > 0);
            tokenizer.with_normalizer(Some(normalizer)).unwrap();
            let part = |_| match random.random_bool(0.3) {
                true => char::from(random.random_range(0..140_u8)).to_string(),
                false => (*words.choose(&mut random).unwrap()).to_owned(),
            };
            let text = String::from_iter((0..round % 12).map(part));
            let Some(tokens) = AsciiWords::of(&tokenizer).unwrap().tokens(&tokenizer, &text) else {
                continue;
            };
            let whole = tokenizer.encode(&*text, false).unwrap();
            let expected = (0..whole.len())
                .map(|at| (whole.get_ids()[at], whole.get_offsets()[at], whole.get_word_ids()[at]));
            let found = tokens.iter().map(|(token, word)| (token.id, token.offsets, Some(*word)));
            assert!(found.eq(expected), "{text:?}");
            plain += 1;
        }
        assert!((300..600).contains(&plain), "{plain}");
    }

    #[test]
    fn a_tokenizer_with_added_words_is_left_to_the_crate() {
        let mut tokenizer = english();
        tokenizer.add_tokens([AddedToken::from("acme corp", false)]).unwrap();
        assert!(AsciiWords::of(&tokenizer).is_none());
    }
}
