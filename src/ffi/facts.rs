//! The outcome of extraction as flat arrays.

use std::ffi::{CString, c_char};

use super::error::{RelataError, RelataStatus, c_message};
use super::guard;
use super::input::{RelataSpan, RelataText};
use super::pointers::{Growable, borrow, free, lend};
use super::predictions::RelataEngineKind;
use crate::text::{Fact, Finding, Location, Support};

/// The facts of one call.
#[derive(Default)]
pub struct RelataFacts {
    facts: Vec<RelataFact>,
    supports: Vec<RelataSupport>,
    notices: Vec<RelataNotice>,
    descriptions: Vec<RelataText>,
    known: Vec<bool>,
    /// What those point into.
    owned_facts: Vec<Fact>,
    owned_messages: Vec<CString>,
}

/// A relation between two entities.
#[repr(C)]
pub struct RelataFact {
    /// The subject's id.
    pub head: RelataText,
    /// Its type; empty if unknown.
    pub head_kind: RelataText,
    /// Never the negative label.
    pub relation: RelataText,
    /// The object's id.
    pub tail: RelataText,
    /// Its type; empty if unknown.
    pub tail_kind: RelataText,
    /// Where its sentences start among the view's `supports`, the strongest first.
    pub first_support: usize,
    /// From 1 to 10.
    pub support_count: usize,
    /// From 0 to 1.
    pub score: f32,
    /// Which engine gave it.
    pub engine: RelataEngineKind,
}

/// A sentence that states a fact.
#[repr(C)]
pub struct RelataSupport {
    /// The document's position in the call.
    pub document: usize,
    /// The sentence.
    pub sentence: RelataSpan,
    /// The head's mention.
    pub head: RelataSpan,
    /// The tail's mention.
    pub tail: RelataSpan,
    /// What this sentence alone scores for the relation.
    pub score: f32,
    /// Whether it had so many entities that some of its pairs were not asked.
    pub limited: bool,
    /// Whether the engine read only the part of it around the entities.
    pub truncated: bool,
    /// Whether other sentences of its bag were left out, as in `RelataEvidence`.
    pub reduced: bool,
}

/// A document or a sentence that was passed over, whole or in part.
#[repr(C)]
pub struct RelataNotice {
    /// The document's position in the call.
    pub document: usize,
    /// The sentence; empty if the whole document was refused.
    pub sentence: RelataSpan,
    /// Why, as NUL-terminated UTF-8.
    pub message: *const c_char,
    /// `RELATA_STATUS_LIMIT`, `RELATA_STATUS_INVALID_INPUT` or the like.
    pub status: RelataStatus,
}

/// The arrays of a `RelataFacts`. They live as long as it does.
#[repr(C)]
pub struct RelataFactsView {
    /// Set it to the struct's size before the call.
    pub size: usize,
    /// The number of facts.
    pub count: usize,
    /// In the order of their documents.
    pub facts: *const RelataFact,
    /// The number of supporting sentences of all facts together.
    pub support_count: usize,
    /// Those sentences.
    pub supports: *const RelataSupport,
    /// The number of notices.
    pub notice_count: usize,
    /// What was passed over.
    pub notices: *const RelataNotice,
    /// For each fact, the description that gave it its score; empty unless the engine has descriptions.
    pub descriptions: *const RelataText,
    /// For each fact, whether the options' knowledge base has it; false if there is none.
    pub known: *const bool,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataFactsView {}

impl From<&Location> for RelataSpan {
    fn from(location: &Location) -> Self {
        Self { start: location.bytes.start, end: location.bytes.end }
    }
}

impl RelataFacts {
    pub(super) fn new(findings: Vec<Finding>) -> Self {
        let mut all = Self::default();
        for finding in findings {
            match finding {
                Finding::Fact(fact) => all.add(fact),
                Finding::Notice(notice) => {
                    let message = c_message(&notice.error);
                    all.notices.push(RelataNotice {
                        document: notice.document.number,
                        sentence: notice
                            .sentence
                            .as_ref()
                            .map(RelataSpan::from)
                            .unwrap_or_default(),
                        message: message.as_ptr(),
                        status: notice.error.kind().into(),
                    });
                    all.owned_messages.push(message);
                }
            }
        }
        all
    }

    fn add(&mut self, fact: Fact) {
        let Fact { head, tail, .. } = &fact;
        self.facts.push(RelataFact {
            head: RelataText::of(&head.id),
            head_kind: RelataText::of(head.kind.as_deref().unwrap_or("")),
            relation: RelataText::of(&fact.relation),
            tail: RelataText::of(&tail.id),
            tail_kind: RelataText::of(tail.kind.as_deref().unwrap_or("")),
            first_support: self.supports.len(),
            support_count: fact.support.len(),
            score: fact.score,
            engine: fact.engine.into(),
        });
        self.supports.extend(fact.support.iter().map(|support: &Support| RelataSupport {
            document: support.document.number,
            sentence: (&support.sentence).into(),
            head: (&support.head).into(),
            tail: (&support.tail).into(),
            score: support.score,
            limited: support.limited,
            truncated: support.truncated,
            reduced: support.reduced,
        }));
        self.descriptions.push(RelataText::of(fact.description.as_deref().unwrap_or("")));
        self.known.push(fact.known == Some(true));
        self.owned_facts.push(fact);
    }
}

/// Lends the arrays of `facts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_facts_view(
    facts: *const RelataFacts,
    out: *mut RelataFactsView,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let RelataFacts { facts, supports, notices, descriptions, known, .. } =
                borrow(facts, "facts")?;
            let view = RelataFactsView {
                size: 0,
                count: facts.len(),
                facts: lend(facts),
                support_count: supports.len(),
                supports: lend(supports),
                notice_count: notices.len(),
                notices: lend(notices),
                descriptions: lend(descriptions),
                known: lend(known),
            };
            view.write(out)
        })
    }
}

/// Frees facts, and all that was lent from them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_facts_free(facts: *mut RelataFacts) {
    // SAFETY: the header's contract.
    unsafe { free(facts) }
}
