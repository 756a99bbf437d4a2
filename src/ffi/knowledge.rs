//! Facts that are already known, by which extraction tells them from new ones.

use std::ffi::c_char;
use std::sync::Arc;

use super::engine::read_path;
use super::error::{RelataError, RelataStatus};
use super::finder::RelataFinder;
use super::guard;
use super::input::RelataText;
use super::pointers::{borrow, free, handle, output, slice};
use crate::error::{Result, ensure};
use crate::extract::KnowledgeBase;
use crate::formats::{NamedEntity, Triple};

/// Facts that are already known.
pub struct RelataKnowledgeBase(pub(super) Arc<KnowledgeBase>);

/// One known fact. None of its texts may be blank.
#[repr(C)]
pub struct RelataTriple {
    /// The subject's name or id.
    pub head: RelataText,
    /// The relation.
    pub relation: RelataText,
    /// The object's name or id.
    pub tail: RelataText,
}

impl RelataTriple {
    unsafe fn read(&self) -> Result<Triple> {
        let part = |text: RelataText, name| {
            // SAFETY: the header's contract.
            let text = unsafe { text.read(name) }?.trim();
            ensure!(!text.is_empty(), InvalidInput, "it has no `{name}`");
            Ok(text.to_owned())
        };
        Ok(Triple {
            head: part(self.head, "head")?,
            relation: part(self.relation, "relation")?,
            tail: part(self.tail, "tail")?,
        })
    }
}

unsafe fn make(
    finder: *const RelataFinder,
    out: *mut *mut RelataKnowledgeBase,
    error: *mut *mut RelataError,
    known: impl FnOnce(Vec<NamedEntity>) -> Result<KnowledgeBase>,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let listed = finder.as_ref().map(|finder| finder.listed.clone()).unwrap_or_default();
            output(out, "out")?.write(handle(RelataKnowledgeBase(known(listed)?.into())));
            Ok(())
        })
    }
}

/// Reads the facts in the file at `path`, as the command's `--kb` does. `finder`, which may be null, is
/// the name list that will find the mentions: a fact may call one of its entities by the id or by any
/// name. Free `*out` with `relata_knowledge_base_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_knowledge_base_open(
    path: *const c_char,
    path_length: usize,
    finder: *const RelataFinder,
    out: *mut *mut RelataKnowledgeBase,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        make(finder, out, error, |listed| {
            KnowledgeBase::read(read_path(path, path_length)?, listed)
        })
    }
}

/// As `relata_knowledge_base_open`, for `count` triples. One bad triple fails the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_knowledge_base_from_triples(
    triples: *const RelataTriple,
    count: usize,
    finder: *const RelataFinder,
    out: *mut *mut RelataKnowledgeBase,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        make(finder, out, error, |listed| {
            let read = |(at, triple): (usize, &RelataTriple)| {
                triple.read().map_err(|error| error.within(format_args!("triple {at}")))
            };
            let triples = slice(triples, count, "triples")?.iter().enumerate().map(read);
            Ok(KnowledgeBase::new(triples.collect::<Result<_>>()?, listed))
        })
    }
}

/// As `relata_finder_from_names`, for the entities of a knowledge base.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_finder_from_knowledge_base(
    known: *const RelataKnowledgeBase,
    flags: u64,
    out: *mut *mut RelataFinder,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (known, out) = (&borrow(known, "known")?.0, output(out, "out")?);
            out.write(RelataFinder::of_names(known.entities(), flags)?);
            Ok(())
        })
    }
}

/// Frees a knowledge base.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_knowledge_base_free(known: *mut RelataKnowledgeBase) {
    // SAFETY: the header's contract.
    unsafe { free(known) }
}
