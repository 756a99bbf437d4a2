//! Documents from C, and extraction.

use std::ffi::c_char;
use std::sync::Arc;

use super::cancel::{RelataCancel, flag};
use super::engine::RelataEngine;
use super::error::{RelataError, RelataStatus};
use super::facts::RelataFacts;
use super::finder::RelataFinder;
use super::guard;
use super::input::{RelataEntity, RelataText};
use super::knowledge::RelataKnowledgeBase;
use super::pointers::{Growable, borrow, handle, output, slice};
use crate::error::Result;
use crate::extract::{ExtractOptions, Extractor, TypeRule};
use crate::text::{Document, EntityMention};

/// A place in a document where an entity is named.
#[repr(C)]
pub struct RelataMention {
    /// Its bytes in the document, at most 1024 of them, and its type.
    pub entity: RelataEntity,
    /// What identifies the entity across mentions; if empty, the mention's text.
    pub id: RelataText,
}

/// A text of any length.
#[repr(C)]
pub struct RelataDocument {
    /// The text.
    pub text: RelataText,
    /// Its entities, or null if the caller has not looked for them. To say that it has none, give any
    /// other pointer, and a count of 0. A finder reads only the documents whose count is 0.
    pub mentions: *const RelataMention,
    /// Their number.
    pub mention_count: usize,
}

/// Limits a relation to some types. A relation may have several rules.
#[repr(C)]
pub struct RelataTypeRule {
    /// As facts name it.
    pub relation: RelataText,
    /// The head's type; empty for any.
    pub head: RelataText,
    /// The tail's type; empty for any.
    pub tail: RelataText,
}

/// How to extract. Start from `relata_extract_options_init`.
#[repr(C)]
pub struct RelataExtractOptions {
    /// The struct's size.
    pub size: usize,
    /// 1 to gather an entity pair's sentences from all documents, and give each fact once.
    pub merge: u32,
    /// 1 to take each document as one sentence.
    pub unsplit: u32,
    /// They replace what training saw, for the relations that they name.
    pub type_rules: *const RelataTypeRule,
    /// Their number.
    pub type_rule_count: usize,
    /// If it is not null, each fact is marked as known or new by it.
    pub known: *const RelataKnowledgeBase,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataExtractOptions {}

impl RelataExtractOptions {
    fn defaults() -> Self {
        Self {
            size: 0,
            merge: 0,
            unsplit: 0,
            type_rules: std::ptr::null(),
            type_rule_count: 0,
            known: std::ptr::null(),
        }
    }

    unsafe fn options(options: *const Self) -> Result<ExtractOptions> {
        // SAFETY: the header's contract.
        unsafe {
            let Self { merge, unsplit, type_rules, type_rule_count, known, .. } =
                Self::read(options, Self::defaults())?;
            let rule = |RelataTypeRule { relation, head, tail }: &_| {
                Ok(TypeRule {
                    relation: relation.read("relation")?.into(),
                    head: head.read("head")?.into(),
                    tail: tail.read("tail")?.into(),
                })
            };
            let types = slice(type_rules, type_rule_count, "type_rules")?
                .iter()
                .map(rule)
                .collect::<Result<_>>()?;
            let known = known.as_ref().map(|known| Arc::clone(&known.0));
            Ok(ExtractOptions { merge: merge != 0, unsplit: unsplit != 0, types, known })
        }
    }
}

impl RelataDocument {
    pub(super) unsafe fn read(&self) -> Result<Document> {
        // SAFETY: the header's contract.
        unsafe {
            let mention = |RelataMention { entity, id }: &_| {
                Ok(EntityMention {
                    span: (entity.start..entity.end).into(),
                    id: id.read_optional("id")?.map(Arc::from),
                    kind: entity.kind.read_optional("kind")?.map(Arc::from),
                })
            };
            Ok(Document {
                text: self.text.read_unlimited("text")?.to_owned(),
                mentions: slice(self.mentions, self.mention_count, "mentions")?
                    .iter()
                    .map(mention)
                    .collect::<Result<_>>()?,
                searched: !self.mentions.is_null(),
                ..Document::default()
            })
        }
    }
}

/// Fills `options` with the defaults. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_extract_options_init(
    options: *mut RelataExtractOptions,
    size: usize,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(std::ptr::null_mut(), || {
            RelataExtractOptions::defaults().initialise(options, size)
        })
    }
}

/// Reads a rule in the form of the command's `--types`, such as "founded=PER,ORG". The three texts of
/// `*out` point into `text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_type_rule_parse(
    text: *const c_char,
    text_length: usize,
    out: *mut RelataTypeRule,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let rule = RelataText { data: text, length: text_length }.read("text")?;
            let [relation, head, tail] = TypeRule::split(rule)?.map(RelataText::of);
            output(out, "out")?.write(RelataTypeRule { relation, head, tail });
            Ok(())
        })
    }
}

/// Finds the facts in `count` documents. `finder` finds the entities of those that bring none; it and
/// `options` may be null. A bad document gets a notice, and the rest are read. With no finder, a document
/// whose `mentions` are null is a bad one.
///
/// Free `*out` with `relata_facts_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_extract(
    engine: *const RelataEngine,
    finder: *const RelataFinder,
    documents: *const RelataDocument,
    count: usize,
    options: *const RelataExtractOptions,
    cancel: *const RelataCancel,
    out: *mut *mut RelataFacts,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out, cancel) =
                (&borrow(engine, "engine")?.engine, output(out, "out")?, flag(cancel));
            let (finder, options) =
                (finder.as_ref().map(|own| &own.finder), RelataExtractOptions::options(options)?);
            let documents =
                slice(documents, count, "documents")?.iter().map(|document| document.read());
            let findings = Extractor::new(engine, finder, &options, &cancel)?
                .run(documents)
                .collect::<Result<_>>()?;
            out.write(handle(RelataFacts::new(findings)));
            Ok(())
        })
    }
}
