//! Labelled data from C, for training, evaluation and indexing.

use super::engine::read_path;
use super::error::{RelataError, RelataStatus};
use super::extract::RelataDocument;
use super::guard;
use super::input::{RelataInstance, RelataText};
use super::pointers::{free, handle, output, slice};
use crate::error::{Result, ensure};
use crate::formats::{Dataset, GivenDocument, GivenRow, Item};

/// Labelled data: corpus files, or a copy of the caller's rows or documents. A part of it that cannot
/// be used is a *bad row* of each call that reads it. Messages name it by its file and line, or by its
/// position, as in "row 0" or "document 0".
pub struct RelataCorpus(pub(super) Dataset);

/// An instance and the relations that hold in it.
#[repr(C)]
pub struct RelataRow {
    /// The text and its entities.
    pub instance: RelataInstance,
    /// At least one: the negative label, such as "NA", if no relation holds.
    pub labels: *const RelataText,
    /// Their number.
    pub label_count: usize,
    /// What identifies the head across rows; if empty, its text. Rows with the same two ids are one bag.
    pub head_id: RelataText,
    /// Likewise for the tail.
    pub tail_id: RelataText,
    /// The id of the example that an index makes of it. It may be empty.
    pub id: RelataText,
}

/// A relation between two mentions of a document.
#[repr(C)]
pub struct RelataRelation {
    /// The subject's position among the document's mentions.
    pub head: usize,
    /// The object's position.
    pub tail: usize,
    /// The relation's name.
    pub label: RelataText,
}

/// A text with all its entities and all its relations: a pair that is not listed is unrelated.
#[repr(C)]
pub struct RelataAnnotatedDocument {
    /// The text and its mentions. Mentions with the same id are one entity.
    pub document: RelataDocument,
    /// The relations that hold.
    pub relations: *const RelataRelation,
    /// Their number.
    pub relation_count: usize,
    /// 0, or `RELATA_DOCUMENT_IS_SENTENCE`.
    pub flags: u64,
}

/// The annotated document is one sentence, and is never split.
pub const RELATA_DOCUMENT_IS_SENTENCE: u64 = 1;

impl RelataRow {
    unsafe fn read(&self) -> Result<GivenRow> {
        // SAFETY: the header's contract.
        unsafe {
            let labels = slice(self.labels, self.label_count, "labels")?.iter();
            Ok(GivenRow {
                instance: self.instance.read()?,
                labels: labels.map(|one| Ok(one.read("label")?.into())).collect::<Result<_>>()?,
                entity_ids: [
                    self.head_id.read_optional("head_id")?,
                    self.tail_id.read_optional("tail_id")?,
                ],
                id: self.id.read_optional("id")?,
            })
        }
    }
}

impl RelataAnnotatedDocument {
    unsafe fn read(&self) -> Result<GivenDocument> {
        let flags = self.flags;
        ensure!(
            flags & !RELATA_DOCUMENT_IS_SENTENCE == 0,
            InvalidInput,
            "unknown flags {flags:#x}"
        );
        // SAFETY: the header's contract.
        unsafe {
            let relation =
                |one: &RelataRelation| Ok(([one.head, one.tail], one.label.read("label")?.into()));
            let relations = slice(self.relations, self.relation_count, "relations")?.iter();
            Ok(GivenDocument {
                document: self.document.read()?,
                relations: relations.map(relation).collect::<Result<_>>()?,
                is_sentence: flags != 0,
            })
        }
    }
}

unsafe fn make(
    out: *mut *mut RelataCorpus,
    error: *mut *mut RelataError,
    dataset: impl FnOnce() -> Result<Dataset>,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            output(out, "out")?.write(handle(RelataCorpus(dataset()?)));
            Ok(())
        })
    }
}

/// The corpus files at `count` paths, in any format that the command reads except Parquet and xlsx.
/// Each call that uses the corpus reads them. Free `*out` with `relata_corpus_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_corpus_from_files(
    paths: *const RelataText,
    count: usize,
    out: *mut *mut RelataCorpus,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        make(out, error, || {
            let paths = slice(paths, count, "paths")?.iter();
            let paths = paths.map(|path| read_path(path.data, path.length));
            Ok(Dataset::of_files(paths.collect::<Result<Vec<_>>>()?))
        })
    }
}

/// A copy of `count` rows. Free `*out` with `relata_corpus_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_corpus_from_rows(
    rows: *const RelataRow,
    count: usize,
    out: *mut *mut RelataCorpus,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        make(out, error, || {
            let rows = slice(rows, count, "rows")?.iter();
            Ok(Dataset::of_items(rows.map(|row| Item::Row(row.read()))))
        })
    }
}

/// A copy of `count` annotated documents. Where rows are needed, it has one for each listed relation,
/// and one labelled "NA" for each other pair within a sentence. Free `*out` with `relata_corpus_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_corpus_from_documents(
    documents: *const RelataAnnotatedDocument,
    count: usize,
    out: *mut *mut RelataCorpus,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        make(out, error, || {
            let documents = slice(documents, count, "documents")?.iter();
            Ok(Dataset::of_items(documents.map(|document| Item::Document(document.read()))))
        })
    }
}

/// Frees a corpus.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_corpus_free(corpus: *mut RelataCorpus) {
    // SAFETY: the header's contract.
    unsafe { free(corpus) }
}
