//! Named entities from a BERT token-classification checkpoint, on our own encoder.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::Pretrained;
use super::files::read_json;
use super::vocabulary::{Piece, Vocabulary};
use crate::backend::{self, Device, Encoder, Keep, Network, Sentence, split_by_size};
use crate::error::{Result, ensure, error};
use crate::heads::tagger::Tagger;
use crate::runtime::{Cancel, ProcessBound, on_pool};
use crate::text::{Composed, EntityMention, Prediction, Span};

/// Tokens whose hidden states are held at one time.
const BATCH_TOKENS: usize = 8192;

/// Finds entities as the `transformers` pipeline does with `aggregation_strategy="first"`: a word
/// takes the tag of its first piece.
pub struct Recognizer {
    encoder: ProcessBound<Box<dyn Encoder>>,
    vocabulary: Vocabulary,
    /// `[CLS]` and `[SEP]`.
    frame: [u32; 2],
    /// The most pieces between them.
    window: usize,
    tagger: Tagger,
    tags: Vec<Tag>,
}

struct Tag {
    /// `None` for `O`.
    kind: Option<Arc<str>>,
    begins: bool,
}

/// As much of a text as the encoder takes at once.
struct Window {
    text: usize,
    pieces: Vec<Piece>,
}

impl Recognizer {
    /// Loads a checkpoint in Hugging Face's layout, with BIO tags in its `id2label`.
    pub fn open(folder: impl AsRef<Path>, device: Device) -> Result<Self> {
        let (folder, _caller) = (folder.as_ref(), device.note_caller());
        on_pool(|| {
            let Pretrained { spec, vocabulary, encoder, .. } = Pretrained::read(folder)?;
            let (tags, hidden) = (read_tags(&folder.join("config.json"))?, spec.hidden);
            let classifier = Pretrained::read_layer(folder, &Tagger::layout(tags.len(), hidden))?;
            ensure!(spec.positions > 2, Unsupported, "the encoder has no room for text");
            let max_tokens = BATCH_TOKENS.max(spec.positions);
            let network = Network { spec, max_tokens, weights: encoder };
            Ok(Self {
                frame: vocabulary.frame()?,
                encoder: ProcessBound::new(backend::open(device, false, network)?.0),
                window: spec.positions - 2,
                vocabulary,
                tagger: Tagger::new(classifier),
                tags,
            })
        })
    }

    /// The entities of each text, with their types.
    pub fn find(&self, texts: &[&str], cancel: &Cancel) -> Result<Vec<Vec<EntityMention>>> {
        let encoder = self.encoder.get()?;
        on_pool(|| {
            let windows: Vec<_> = texts
                .par_iter()
                .enumerate()
                .map(|(at, text)| self.windows(at, text))
                .collect::<Result<_>>()?;
            let windows: Vec<_> = windows.into_iter().flatten().collect();
            let mut words = vec![Vec::new(); texts.len()];
            for batch in split_by_size(&windows, BATCH_TOKENS, |window| window.pieces.len()) {
                let sentences: Vec<_> = batch.iter().map(|window| self.framed(window)).collect();
                let logits = self.tagger.logits(&encoder.states(&sentences, Keep::All, cancel)?);
                super::bag::check_finite(&logits.values)?;
                let mut rows = logits.values.chunks(logits.columns);
                for window in batch {
                    let rows: Vec<_> = rows.by_ref().take(window.pieces.len() + 2).collect();
                    words[window.text].extend(self.tag_words(&window.pieces, &rows[1..]));
                }
            }
            Ok(words.into_iter().map(group).collect())
        })
    }

    /// Cuts between words, unless one word fills a window.
    fn windows(&self, text: usize, words: &str) -> Result<Vec<Window>> {
        let composed = Composed::new(words);
        let mut pieces = self.vocabulary.pieces(&composed.text)?;
        pieces.iter_mut().for_each(|piece| piece.span = composed.original(piece.span));
        let words: Vec<_> = pieces
            .chunk_by(|a, b| a.word == b.word)
            .flat_map(|word| word.chunks(self.window))
            .collect();
        let runs = split_by_size(&words, self.window, |word| word.len());
        Ok(runs.into_iter().map(|run| Window { text, pieces: run.concat() }).collect())
    }

    fn framed(&self, window: &Window) -> Sentence {
        let ids = window.pieces.iter().map(|piece| piece.id);
        Sentence {
            ids: [self.frame[0]].into_iter().chain(ids).chain([self.frame[1]]).collect(),
            pooled: Vec::new(),
        }
    }

    /// Each word's span and tag.
    fn tag_words(&self, pieces: &[Piece], logits: &[&[f32]]) -> Vec<(Span, &Tag)> {
        let mut first = 0;
        let tagged = |word: &[Piece]| {
            let tag = &self.tags[Prediction::highest(logits[first]).expect("there are tags")];
            first += word.len();
            (Span { start: word[0].span.start, end: word[word.len() - 1].span.end }, tag)
        };
        pieces.chunk_by(|a, b| a.word == b.word).map(tagged).collect()
    }
}

fn group(words: Vec<(Span, &Tag)>) -> Vec<EntityMention> {
    let runs = words.chunk_by(|(_, tag), (_, next)| tag.kind == next.kind && !next.begins);
    let mention = |run: &[(Span, &Tag)]| {
        let span = Span { start: run[0].0.start, end: run[run.len() - 1].0.end };
        Some(EntityMention { span, id: None, kind: Some(run[0].1.kind.clone()?) })
    };
    runs.filter_map(mention).filter(|mention| mention.span.start < mention.span.end).collect()
}

fn read_tags(config: &Path) -> Result<Vec<Tag>> {
    let names = read_json(config)?["id2label"].take();
    let tag = |name: &str| {
        // BIOES and BILOU also mark an entity's last word, and one that stands alone.
        let marked =
            name.split_once('-').filter(|(mark, _)| ["B", "I", "E", "L", "S", "U"].contains(mark));
        let (mark, kind) = marked.unwrap_or(("I", name));
        Tag { kind: (name != "O").then(|| kind.into()), begins: ["B", "S", "U"].contains(&mark) }
    };
    let tags: Vec<_> =
        (0..).map_while(|number: usize| names[number.to_string()].as_str().map(tag)).collect();
    match tags.iter().any(|tag| tag.kind.is_none()) {
        true => Ok(tags),
        false => Err(error!(
            Unsupported,
            "{}: `id2label` has no tag O, so this is no entity recogniser",
            config.display()
        )),
    }
}
