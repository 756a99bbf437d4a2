//! Extraction that keeps each document's text with what was found in it.

use super::extractor::{ExtractOptions, Extractor};
use super::reader::EntityFinder;
use crate::engine::Engine;
use crate::error::{Result, ensure};
use crate::runtime::Cancel;
use crate::text::{Document, DocumentId, EntityMention, Fact, Finding, Notice};

/// Short documents wait for each other until there is this much text, or this many of them.
const BATCH_BYTES: usize = 64 << 10;
const BATCH_DOCUMENTS: usize = 1024;

/// A whole document, and all that was found in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExtractedDocument {
    /// Which document.
    pub id: DocumentId,
    /// Its text, as far as it could be read.
    pub text: String,
    /// In text order. They may overlap.
    pub mentions: Vec<EntityMention>,
    /// Its facts.
    pub facts: Vec<Fact>,
    /// What was passed over.
    pub notices: Vec<Notice>,
}

/// As [`Extractor::run`], but it gives each document in turn, with its text and its mentions. Memory
/// grows with the longest document, and not with their number.
///
/// ```
/// use relata::extract::{ExtractOptions, by_document};
/// use relata::text::Document;
/// use relata::{Cancel, Device, Engine};
///
/// let (engine, cancel) = (Engine::open("tests/fixtures/model-v2", Device::Cpu)?, Cancel::new());
/// let documents = [Ok(Document { text: "Ana founded Acme.".into(), ..Document::default() })];
/// let options = ExtractOptions::default();
/// for document in by_document(&engine, None, &options, documents.into_iter(), &cancel)? {
///     assert_eq!(document?.text, "Ana founded Acme.");
/// }
/// # Ok::<(), relata::Error>(())
/// ```
pub fn by_document<'a>(
    engine: &'a Engine,
    finder: Option<&'a EntityFinder>,
    options: &'a ExtractOptions,
    parts: impl Iterator<Item = Result<Document>>,
    cancel: &'a Cancel,
) -> Result<impl Iterator<Item = Result<ExtractedDocument>>> {
    ensure!(!options.merge, InvalidArgument, "merged facts belong to no one document");
    let extractor = move || Extractor::new(engine, finder, options, cancel);
    extractor()?;
    let (mut parts, mut number) = (parts.fuse(), 0);
    let batches = std::iter::from_fn(move || {
        let batch = Batch::read(&mut parts, number);
        number += batch.documents.len();
        (!batch.documents.is_empty()).then(|| batch.extract(extractor()?))
    });
    Ok(batches.flat_map(|batch| match batch {
        Ok(documents) => documents.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    }))
}

/// Whole documents, and the parts that they came in.
#[derive(Default)]
struct Batch {
    documents: Vec<ExtractedDocument>,
    parts: Vec<Document>,
}

impl Batch {
    /// Its first document gets the number `first`.
    fn read(parts: &mut impl Iterator<Item = Result<Document>>, first: usize) -> Self {
        let (mut batch, mut bytes, mut is_open) = (Self::default(), 0, false);
        while is_open || (bytes < BATCH_BYTES && batch.documents.len() < BATCH_DOCUMENTS) {
            let Some(part) = parts.next() else { break };
            if !is_open {
                let name = part.as_ref().map_or("", |part| &part.id).into();
                batch.documents.push(ExtractedDocument {
                    id: DocumentId { number: first + batch.documents.len(), name },
                    text: String::new(),
                    mentions: Vec::new(),
                    facts: Vec::new(),
                    notices: Vec::new(),
                });
            }
            let document = batch.documents.last_mut().expect("one is open");
            // A part that could not be read ends its document.
            let part = part.unwrap_or_else(|error| {
                let notice = Notice { document: document.id.clone(), sentence: None, error };
                document.notices.push(notice);
                Document { searched: true, ..Document::default() }
            });
            document.text.push_str(&part.text);
            (bytes, is_open) = (bytes + part.text.len(), part.continues);
            batch.parts.push(part);
        }
        batch
    }

    fn extract(self, extractor: Extractor) -> Result<Vec<ExtractedDocument>> {
        let Self { mut documents, parts } = self;
        let (findings, mentions) = extractor.run_with_mentions(parts.into_iter())?;
        mentions.into_iter().for_each(|(at, mention)| documents[at].mentions.push(mention));
        documents.iter_mut().for_each(|document| document.mentions.sort());
        // The extractor numbered the documents from the start of this batch.
        for finding in findings {
            match finding {
                Finding::Fact(mut fact) => {
                    let document = &mut documents[fact.support[0].document.number];
                    fact.support.iter_mut().for_each(|own| own.document = document.id.clone());
                    document.facts.push(fact);
                }
                Finding::Notice(notice) => {
                    let document = &mut documents[notice.document.number];
                    document.notices.push(Notice { document: document.id.clone(), ..notice });
                }
            }
        }
        Ok(documents)
    }
}
