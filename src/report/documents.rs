//! The page of documents, with each fact beside the words that state it.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use maud::{Markup, html};

use super::marks::{MarkedText, colour};
use super::page::head;
use crate::extract::ExtractedDocument;
use crate::text::{Fact, FactEntity};

/// Writes one HTML page a document at a time, and keeps none of them.
///
/// ```
/// let mut page = relata::report::DocumentsPage::begin(Vec::new(), "Tom & Ana")?;
/// // Here, `page.add` takes each document of `relata::extract::by_document`.
/// assert!(String::from_utf8_lossy(&page.finish()?).contains("<title>Tom &amp; Ana</title>"));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct DocumentsPage<W> {
    out: W,
    documents: usize,
    facts: usize,
}

impl<W: Write> DocumentsPage<W> {
    /// Writes all that comes before the first document.
    pub fn begin(mut out: W, title: &str) -> io::Result<Self> {
        let head = head(title, include_str!("documents.css")).0;
        write!(out, "<!DOCTYPE html><html lang=\"en\">{head}<body>")?;
        Ok(Self { out, documents: 0, facts: 0 })
    }

    /// Writes one document.
    pub fn add(&mut self, document: &ExtractedDocument) -> io::Result<()> {
        self.documents += 1;
        self.facts += document.facts.len();
        writeln!(self.out, "{}", article(document).0)
    }

    /// Ends the page, and gives back where it went.
    pub fn finish(mut self) -> io::Result<W> {
        let (facts, documents) = (counted(self.facts, "fact"), counted(self.documents, "document"));
        let version = env!("CARGO_PKG_VERSION");
        writeln!(
            self.out,
            "<footer>{facts} in {documents} · relata {version}</footer></body></html>"
        )?;
        self.out.flush().map(|()| self.out)
    }
}

fn article(ExtractedDocument { id, text, mentions, facts, notices }: &ExtractedDocument) -> Markup {
    let (mut marked, mut names) = (MarkedText::new(text, mentions), Names::new());
    for mention in mentions {
        let (Some(id), words) = (&mention.id, &text[mention.span.range()]) else { continue };
        let name = names.entry(id).or_default();
        if words.len() > name.len() {
            *name = words;
        }
    }
    html! {
        article {
            header { h2 dir="auto" { (id.name) } span { (counted(facts.len(), "fact")) } }
            @for notice in notices { p.warning { (notice.error) } }
            @for (end, facts) in rows(text, facts) {
                @let words = marked.up_to(end);
                @if !words.0.is_empty() || !facts.is_empty() {
                    section {
                        p dir="auto" { (words) }
                        ul { @for fact in facts { (item(fact, &names)) } }
                    }
                }
            }
        }
    }
}

/// Each entity's longest mention, by its id. An id may be a code, and a mention only "she".
type Names<'a> = HashMap<&'a str, &'a str>;

/// Where each row of the text ends, and the facts whose strongest evidence ends there.
fn rows<'a>(text: &str, facts: &'a [Fact]) -> BTreeMap<usize, Vec<&'a Fact>> {
    let mut rows = BTreeMap::from([(text.len(), Vec::new())]);
    for fact in facts {
        let evidence = fact.support[0].sentence.bytes;
        rows.entry(evidence.start).or_default();
        rows.entry(evidence.end).or_default().push(fact);
    }
    let place = |fact: &&Fact| (fact.support[0].head.bytes, fact.support[0].tail.bytes);
    rows.values_mut().for_each(|facts| facts.sort_by_key(place));
    rows
}

fn item(fact: &Fact, names: &Names) -> Markup {
    let entity = |FactEntity { id, kind, .. }: &FactEntity| {
        let name = names.get(&**id).copied().unwrap_or(id);
        html! { b dir="auto" style=(colour(kind.as_deref())) title=(id) { (name) } }
    };
    html! {
        li {
            span {
                (entity(&fact.head)) " "
                span.relation title=[fact.description.as_deref()] { (fact.relation) } " "
                (entity(&fact.tail))
                @if let Some(known) = fact.known {
                    " " small.known[known].new[!known] { @if known { "known" } @else { "new" } }
                }
            }
            " " span.score title="Score" { (format!("{:.2}", fact.score)) }
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
