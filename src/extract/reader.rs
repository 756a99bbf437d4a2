//! Documents to sentences, each with its entities.

use std::collections::VecDeque;
use std::sync::Arc;

use super::names::NameList;
use super::namesakes::Introduced;
use super::sentence::Sentence;
use crate::error::{Result, ensure, error};
use crate::model::Recognizer;
use crate::runtime::Cancel;
use crate::text::{
    BLOCK_BYTES, Block, Document, DocumentId, EntityMention, MAX_TEXT_BYTES, Notice, check_mention,
};

/// Sentences that wait so that the recogniser gets a batch.
const RECOGNISED_TOGETHER: usize = 256;

/// How to find the entities of documents that do not bring their own.
#[non_exhaustive]
pub enum EntityFinder {
    /// By their names.
    Names(NameList),
    /// With a token-classification model.
    Recognizer(Box<Recognizer>),
}

/// The document being read.
struct OpenDocument {
    id: DocumentId,
    /// What is not yet cut into sentences, after `context` bytes of what is.
    text: String,
    context: usize,
    /// Where the uncut text starts in the document, in bytes and in code points.
    start: (usize, usize),
    /// The caller's mentions in the uncut text, in text order, with spans into the whole document.
    given: VecDeque<EntityMention>,
    brings_mentions: bool,
    introduced: Introduced,
    /// Whether the caller said that it has no entities but those.
    searched: bool,
}

/// Which sentences a reader gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Those with two mentions or more.
    Pairs,
    /// Those with any.
    Mentions,
    /// All, with their white space, so that they make up the document. It needs no entities.
    Everything,
}

impl Wanted {
    fn takes(self, mentions: usize) -> bool {
        self == Self::Everything || mentions > usize::from(self == Self::Pairs)
    }
}

pub(super) struct Reader<'a> {
    pub wanted: Wanted,
    finder: Option<&'a EntityFinder>,
    split: bool,
    cancel: &'a Cancel,
    documents: usize,
    open: Option<OpenDocument>,
    /// Whether more parts of a refused document are to come.
    skipping: bool,
    /// Each with whether the recogniser is still to see it.
    waiting: Vec<(Sentence, bool)>,
}

impl<'a> Reader<'a> {
    pub fn new(finder: Option<&'a EntityFinder>, split: bool, cancel: &'a Cancel) -> Self {
        Self {
            wanted: Wanted::Pairs,
            finder,
            split,
            cancel,
            documents: 0,
            open: None,
            skipping: false,
            waiting: Vec::new(),
        }
    }

    /// Takes in a document or a part of one. A part that is refused, or could not be read, ends its
    /// document.
    pub fn push(&mut self, part: Result<Document>) -> Option<Notice> {
        let continues = part.as_ref().is_ok_and(|part| part.continues);
        if self.skipping {
            self.skipping = continues;
            return None;
        }
        let mut open = self.open.take().unwrap_or_else(|| {
            self.documents += 1;
            let name = part.as_ref().map_or("", |part| &part.id).into();
            let id = DocumentId { number: self.documents - 1, name };
            OpenDocument {
                id,
                text: String::new(),
                context: 0,
                start: (0, 0),
                given: VecDeque::new(),
                brings_mentions: false,
                introduced: Introduced::default(),
                searched: false,
            }
        });
        let part = match part.and_then(|part| self.check(&open, &part).map(|()| part)) {
            Ok(part) => part,
            Err(error) => {
                self.skipping = continues;
                return Some(Notice { document: open.id, sentence: None, error });
            }
        };
        let Document { text, mut mentions, searched, .. } = part;
        let offset = open.start.0 + open.text.len() - open.context;
        mentions.sort();
        open.brings_mentions |= !mentions.is_empty();
        open.searched |= searched;
        open.given.extend(mentions.into_iter().map(|mention| moved(mention, |at| at + offset)));
        open.text.push_str(&text);
        self.cut(&mut open, continues);
        if continues {
            self.open = Some(open);
            return None;
        }
        let is_searched = self.finder.is_some() || open.brings_mentions || open.searched;
        (!is_searched && self.wanted != Wanted::Everything).then(|| Notice {
            document: open.id,
            sentence: None,
            error: error!(
                InvalidInput,
                "it brings no entities, and no name list or recogniser was given"
            ),
        })
    }

    /// The wanted sentences so far, and a notice for each that the recogniser
    /// failed on. Unless this is the `last` call, some may be held back.
    pub fn sentences(&mut self, last: bool) -> Result<(Vec<Arc<Sentence>>, Vec<Notice>)> {
        self.cancel.check()?;
        if let Some(mut open) = self.open.take_if(|_| last) {
            self.cut(&mut open, false);
        }
        let mut notices = Vec::new();
        if let Some(EntityFinder::Recognizer(recognizer)) = self.finder {
            if self.waiting.len() < RECOGNISED_TOGETHER && !last {
                return Ok(Default::default());
            }
            let unseen: Vec<_> = self
                .waiting
                .iter_mut()
                .filter_map(|(sentence, unseen)| unseen.then_some(sentence))
                .collect();
            let found = recognizer.find_each(
                &unseen.iter().map(|sentence| &*sentence.text).collect::<Vec<_>>(),
                self.cancel,
            )?;
            for (sentence, found) in unseen.into_iter().zip(found) {
                match found {
                    Ok(mentions) => sentence.set_mentions(mentions),
                    Err(error) => notices.push(sentence.notice(error.within("the recogniser"))),
                }
            }
        }
        let sentences = self.waiting.drain(..).map(|(sentence, _)| sentence);
        let wanted = sentences.filter(|sentence| self.wanted.takes(sentence.mentions.len()));
        Ok((wanted.map(Arc::new).collect(), notices))
    }

    fn check(&self, open: &OpenDocument, part: &Document) -> Result<()> {
        let whole = open.text.len() + part.text.len();
        ensure!(
            self.split || whole <= MAX_TEXT_BYTES,
            Limit,
            "a text that is not split has at most {MAX_TEXT_BYTES} bytes"
        );
        for (number, EntityMention { span, .. }) in part.mentions.iter().enumerate() {
            (span.check(&part.text).and_then(|()| check_mention(span.range().len())))
                .map_err(|error| error.within(format_args!("entity {number}")))?;
        }
        Ok(())
    }

    /// Cuts whole blocks only, so that where a document's parts end changes nothing.
    fn cut(&mut self, open: &mut OpenDocument, continues: bool) {
        let (mut text, mut done) = (std::mem::take(&mut open.text), open.context);
        let block_bytes = if self.split { BLOCK_BYTES } else { usize::MAX };
        while done < text.len() && (!continues || text.len() - done > block_bytes) {
            // The next call of `sentences` reports it.
            if self.cancel.check().is_err() {
                break;
            }
            done += self.cut_block(open, &Block::at(&text, done, block_bytes));
        }
        let kept = Block::context_start(&text, done);
        text.drain(..kept);
        (open.text, open.context) = (text, done - kept);
    }

    /// Gives the bytes used. The block's end is left for the next, unless it is the last.
    fn cut_block(&mut self, open: &mut OpenDocument, whole: &Block) -> usize {
        let (block, offset) = (whole.text, open.start.0);
        let found: Vec<_> = match self.finder {
            Some(EntityFinder::Names(names)) if !open.brings_mentions => names.find(block),
            _ => (open.given.iter().take_while(|mention| mention.span.end <= offset + block.len()))
                .map(|mention| moved(mention.clone(), |at| at - offset))
                .collect(),
        };
        let spans: Vec<_> = found.iter().map(|mention| mention.span).collect();
        let ends = if self.split { whole.ends(&spans) } else { vec![block.len()] };

        let (mut found, mut start) = (found.into_iter().peekable(), 0);
        for end in ends {
            let own: Vec<_> =
                std::iter::from_fn(|| found.next_if(|mention| mention.span.start < end)).collect();
            let own = if open.brings_mentions { own } else { open.introduced.narrow(&own) };
            // White space at either end goes, unless a mention claims it.
            let trimmed = end - block[start..end].trim_start().len();
            let first = own.first().map_or(trimmed, |mention| mention.span.start.min(trimmed));
            let until = own
                .iter()
                .map(|mention| mention.span.end)
                .fold(first + block[first..end].trim_end().len(), usize::max);
            let (first, until) =
                if self.wanted == Wanted::Everything { (start, end) } else { (first, until) };
            let unseen =
                matches!(self.finder, Some(EntityFinder::Recognizer(_))) && !open.brings_mentions;
            if first < until && (unseen || self.wanted.takes(own.len())) {
                let place = (offset + first, open.start.1 + block[start..first].chars().count());
                let mut sentence = Sentence {
                    document: open.id.clone(),
                    text: block[first..until].into(),
                    start: place,
                    mentions: Vec::new(),
                    searched: self.finder.is_some() || open.brings_mentions || open.searched,
                };
                sentence
                    .set_mentions(own.into_iter().map(|mention| moved(mention, |at| at - first)));
                self.waiting.push((sentence, unseen));
            }
            open.start = (offset + end, open.start.1 + block[start..end].chars().count());
            start = end;
        }
        while open.given.pop_front_if(|mention| mention.span.start < open.start.0).is_some() {}
        start
    }
}

fn moved(mention: EntityMention, by: impl Fn(usize) -> usize) -> EntityMention {
    EntityMention { span: (by(mention.span.start)..by(mention.span.end)).into(), ..mention }
}
