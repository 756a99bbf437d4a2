//! Named entities from a token-classification checkpoint, on our own encoder.

use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::mentions;
use super::tags::{self, Tag};
use super::trial::Trial;
use crate::backend::{
    self, Arithmetic, Device, Encoder, Keep, Network, Placement, Sentence, split_by_size,
};
use crate::error::{Result, ensure};
use crate::heads::tagger::Tagger;
use crate::model::bag::check_finite;
use crate::model::budget::piece_tokens;
use crate::model::files::read_json;
use crate::model::pieces::TOKENISED_TOGETHER;
use crate::model::pretrained::Pretrained;
use crate::model::vocabulary::{Piece, Vocabulary};
use crate::runtime::{Cancel, ProcessBound, on_pool};
use crate::text::{EntityMention, Prediction, Rewritten};

/// Tokens whose hidden states are held at one time.
const BATCH_TOKENS: usize = 8192;

/// Finds entities with a token classifier. A word takes the tag of its first piece, and the parts
/// of a name such as "Anne-Sofie Tolvane" or "R. T. Sandow" are put together.
pub(super) struct Classifier {
    encoder: ProcessBound<Box<dyn Encoder>>,
    pub placement: Placement,
    vocabulary: Vocabulary,
    /// `[CLS]` and `[SEP]`.
    frame: [u32; 2],
    /// The most pieces between them.
    window: usize,
    tagger: Tagger,
    /// For each of its outputs; `None` is outside any entity.
    tags: Vec<Option<Tag>>,
}

/// A text as the classifier reads it.
struct Tokenized {
    plain: Rewritten,
    pieces: Vec<Piece>,
}

/// As much of a text as the encoder takes at once.
struct Window<'a> {
    text: usize,
    pieces: &'a [Piece],
    /// Those of them whose tags are used. The others are context, and another window's to tag.
    tagged: Range<usize>,
}

impl Classifier {
    /// Loads a checkpoint in Hugging Face's layout, whose `id2label` has tags such as `B-PER`.
    pub fn open(folder: &Path, device: Device, arithmetic: Arithmetic) -> Result<Self> {
        let _caller = device.note_caller();
        on_pool(|| {
            let Pretrained { spec, vocabulary, encoder, .. } = Pretrained::read(folder)?;
            let (tags, hidden) = (read_tags(&folder.join("config.json"))?, spec.hidden);
            let classifier = Pretrained::read_layer(folder, &Tagger::layout(tags.len(), hidden))?;
            ensure!(spec.positions > 2, Unsupported, "the encoder has no room for text");
            let max_tokens = BATCH_TOKENS.max(spec.positions);
            let network = Network { spec, max_tokens, weights: encoder };
            let tagger = Tagger::new(classifier);
            let (encoder, placement) = if arithmetic.depends_on_check() {
                let trial = Trial::new(&vocabulary, spec.positions, &tagger, &tags)?;
                backend::open_after_trial(device, network, |float, int8| trial.passes(float, int8))?
            } else {
                backend::open(device, arithmetic.is_int8(false), network)?
            };
            Ok(Self {
                frame: vocabulary.frame()?,
                encoder: ProcessBound::new(encoder),
                placement,
                window: spec.positions - 2,
                vocabulary,
                tagger,
                tags,
            })
        })
    }

    pub fn find_each(
        &self,
        texts: &[&str],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Vec<EntityMention>>>> {
        let encoder = self.encoder.get()?;
        // In many short jobs on the pool, so that other callers get in between.
        let tokenize = |texts: &[&str]| {
            on_pool(|| Ok(texts.par_iter().map(|text| self.tokenize(text)).collect::<Vec<_>>()))
        };
        let texts = texts.chunks(TOKENISED_TOGETHER).map(tokenize).collect::<Result<Vec<_>>>()?;
        let texts = Vec::from_iter(texts.into_iter().flatten());
        let windows = texts
            .iter()
            .enumerate()
            .filter_map(|(at, text)| Some(self.windows(at, &text.as_ref().ok()?.pieces)));
        let windows: Vec<_> = windows.flatten().collect();
        let mut tags = vec![Ok(Vec::new()); texts.len()];
        let most = BATCH_TOKENS.min(piece_tokens(self.placement.device));
        for batch in split_by_size(&windows, most, |window| window.pieces.len()) {
            let sentences: Vec<_> = batch.iter().map(|window| self.framed(window)).collect();
            let logits = on_pool(|| {
                Ok(self.tagger.logits(&encoder.states(&sentences, Keep::All, cancel)?))
            })?;
            let mut rows = logits.values.chunks(logits.columns);
            for window in batch {
                let rows: Vec<_> = rows.by_ref().take(window.pieces.len() + 2).collect();
                let found = rows[1..][window.tagged.clone()].iter().map(|row| self.tag(row));
                match (found.collect::<Result<Vec<_>>>(), &mut tags[window.text]) {
                    (Ok(found), Ok(earlier)) => earlier.extend(found),
                    (Err(error), outcome) => *outcome = Err(error),
                    (Ok(_), Err(_)) => {}
                }
            }
        }
        Ok(texts.into_iter().zip(tags).map(|(text, tags)| Ok(text?.mentions(&tags?))).collect())
    }

    fn tokenize(&self, text: &str) -> Result<Tokenized> {
        let plain = Rewritten::plain(text);
        Ok(Tokenized { pieces: self.vocabulary.pieces(&plain.text)?, plain })
    }

    /// The windows of a long text overlap, so that no name is tagged from half of its words.
    fn windows<'a>(&self, text: usize, pieces: &'a [Piece]) -> impl Iterator<Item = Window<'a>> {
        let context = if pieces.len() > self.window { self.window / 8 } else { 0 };
        let step = self.window - 2 * context;
        (0..pieces.len()).step_by(step).map(move |first| {
            let (start, end) = (first.saturating_sub(context), pieces.len().min(first + step));
            let pieces = &pieces[start..pieces.len().min(end + context)];
            Window { text, pieces, tagged: first - start..end - start }
        })
    }

    fn framed(&self, window: &Window) -> Sentence {
        let ids = window.pieces.iter().map(|piece| piece.id);
        Sentence {
            ids: [self.frame[0]].into_iter().chain(ids).chain([self.frame[1]]).collect(),
            types: Vec::new(),
            pooled: Vec::new(),
        }
    }

    fn tag(&self, logits: &[f32]) -> Result<Option<&Tag>> {
        check_finite(logits)?;
        Ok(Prediction::highest(logits).and_then(|best| self.tags[best].as_ref()))
    }
}

impl Tokenized {
    fn mentions(&self, tags: &[Option<&Tag>]) -> Vec<EntityMention> {
        let mut found = mentions::mentions(&self.plain.text, &self.pieces, tags);
        found.iter_mut().for_each(|mention| mention.span = self.plain.original(mention.span));
        found
    }
}

fn read_tags(config: &Path) -> Result<Vec<Option<Tag>>> {
    let names = read_json(config)?["id2label"].take();
    let labels: Vec<_> =
        (0..).map_while(|number: usize| names[number.to_string()].as_str()).collect();
    ensure!(
        labels.iter().any(|label| tags::is_outside(label)),
        Unsupported,
        "{}: `id2label` has no tag O, so this is no entity recogniser",
        config.display()
    );
    Ok(tags::read_tags(&labels))
}
