//! Raw text in, facts out.

use std::ops::Range;
use std::sync::Arc;

use super::prediction::EngineKind;
use super::span::Span;
use crate::error::{Error, ErrorKind};

/// A text of any length, or a part of one. Build it from its default, so that new fields break nothing.
///
/// ```
/// use relata::text::{Document, EntityMention};
///
/// let mention = |span: std::ops::Range<usize>, id: &str, kind: &str| EntityMention {
///     span: span.into(),
///     id: Some(id.into()),
///     kind: Some(kind.into()),
/// };
/// let document = Document {
///     id: "minutes".into(),
///     text: "She founded Acme.".into(),
///     mentions: vec![mention(0..3, "ana", "PER"), mention(12..16, "acme", "ORG")],
///     ..Document::default()
/// };
/// assert_eq!(&document.text[document.mentions[1].span.range()], "Acme");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// What facts call it.
    pub id: String,
    /// Its text.
    pub text: String,
    /// Its entities, if the caller knows them. Then no others are looked for.
    pub mentions: Vec<EntityMention>,
    /// Whether its entities were looked for already, so that empty `mentions` mean it has none. An
    /// entity finder still looks.
    pub searched: bool,
    /// Whether the next `Document` is more of this text. A part may end anywhere.
    pub continues: bool,
}

/// A place in a document where an entity is named.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EntityMention {
    /// Where it stands.
    pub span: Span,
    /// What identifies the entity across mentions; by default the mention's text.
    pub id: Option<Arc<str>>,
    /// Its type, if known.
    pub kind: Option<Arc<str>>,
}

/// What extraction gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finding {
    /// A relation that holds.
    Fact(Fact),
    /// Text that was not fully looked at.
    Notice(Notice),
}

/// A relation between two entities, and the sentences that state it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fact {
    /// The subject.
    pub head: FactEntity,
    /// Never the negative label.
    pub relation: String,
    /// The object.
    pub tail: FactEntity,
    /// From 0 to 1.
    pub score: f32,
    /// Which engine gave it.
    pub engine: EngineKind,
    /// The [description](super::Description) that gave it its score, if the engine has descriptions.
    pub description: Option<Arc<str>>,
    /// Whether a [knowledge base](crate::extract::KnowledgeBase) has it; `None` if none was given.
    pub known: Option<bool>,
    /// At least one sentence, the strongest first.
    pub support: Vec<Support>,
}

/// One side of a fact.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FactEntity {
    /// What identifies it.
    pub id: Arc<str>,
    /// Its type, if known.
    pub kind: Option<Arc<str>>,
}

/// A sentence that states a fact.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Support {
    /// Its document.
    pub document: DocumentId,
    /// Its text.
    pub text: Arc<str>,
    /// Where it stands in the document.
    pub sentence: Location,
    /// Where the head stands in the document.
    pub head: Location,
    /// Where the tail stands in the document.
    pub tail: Location,
    /// What this sentence alone scores for the relation.
    pub score: f32,
    /// Whether it had so many entities that some of its pairs were not asked.
    pub limited: bool,
    /// Whether the engine read only the part of it around the entities.
    pub truncated: bool,
    /// Whether other sentences of its bag were left out of a model's tree.
    pub reduced: bool,
}

/// Which document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DocumentId {
    /// Its position among the documents, from 0.
    pub number: usize,
    /// Its [`Document::id`].
    pub name: Arc<str>,
}

/// A stretch of a document, in two units.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// In UTF-8 bytes.
    pub bytes: Span,
    /// In code points.
    pub code_points: Range<usize>,
}

/// A document or a sentence that was passed over, whole or in part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice {
    /// The document.
    pub document: DocumentId,
    /// The sentence; `None` if the whole document was refused.
    pub sentence: Option<Location>,
    /// Why.
    pub error: Error,
}

impl Notice {
    /// Whether it says only that a sentence met a limit. Any other notice is of bad input.
    pub fn is_warning(&self) -> bool {
        self.sentence.is_some() && self.error.kind() == ErrorKind::Limit
    }

    /// Its error, led by the document's name and the sentence's place in it.
    pub fn into_error(self) -> Error {
        let place = match &self.sentence {
            Some(at) => format!("{}, at character {}", self.document.name, at.code_points.start),
            None => self.document.name.to_string(),
        };
        if place.is_empty() { self.error } else { self.error.within(place) }
    }
}
