//! `extract --format html`.

use std::cell::Cell;

use relata::extract::{ExtractOptions, by_document};
use relata::text::Document;
use relata::{Cancel, Device, Engine, Error, ErrorKind};
use serde_json::json;

use crate::common::fixture;
use crate::ready::Installation;

/// The words of each element that starts with `opening`, up to `closing`.
fn words(page: &str, opening: &str, closing: &str) -> Vec<String> {
    let plain = |element: &str| {
        let inside = element.split(closing).next().unwrap().split('<');
        let text = String::from_iter(inside.map(|part| part.split_once('>').unwrap().1));
        text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
    };
    page.split(opening).skip(1).map(plain).collect()
}

#[test]
fn the_page_has_the_whole_text_and_each_fact_beside_its_sentence() {
    let at = Installation::new();
    let page = at.run("extract english story --format html");
    let rows = words(&page, "<p ", "</p>");
    assert_eq!(rows.join(" "), "Ana Lee founded Acme. Filler never paid. Lee joined Bank of Peru.");
    let facts = words(&page, "<li", "</li>");
    assert!(facts[0].starts_with("Ana Lee founded Acme ") && facts.len() == 2, "{facts:?}");
    assert!(facts[1].starts_with("Ana Lee joined Bank of Peru "), "{facts:?}");
    assert_eq!(words(&page, "<mark", "</mark>"), ["Ana Lee", "Acme", "Lee", "Bank of Peru"]);
    assert!(page.contains("2 facts in 1 document") && page.ends_with("</html>\n"));
    assert!(!at.attempt("extract english story --format html --merge").0);
}

#[test]
fn hostile_and_overlapping_text_stays_text() {
    let (at, attack) = (Installation::new(), "\"><script>alert(1)</script>");
    let text = format!("Zoë Lee founded Bank of Peru & Co {attack}");
    let entity = |start: usize, end: usize| json!({"pos": [start, end], "id": format!("{attack}{start}"), "type": attack});
    let entities =
        [(0, 7), (0, 3), (16, 28), (24, 33), (24, 28), (34, 44)].map(|(a, b)| entity(a, b));
    let document = json!({"id": attack, "text": text, "entities": entities});
    at.write("texts.jsonl", &format!("not JSON\n{document}\n"));
    let (succeeded, page, errors) = at.attempt("extract english texts.jsonl --format html");
    assert!(!succeeded && errors.contains("1 bad row"), "{errors}");
    assert!(!page.contains("<script") && page.contains("texts.jsonl:1"));
    assert_eq!(words(&page, "<p dir", "</p>").join(" "), text);
    let marked = ["Zoë", " Lee", "Bank of ", "Peru", " & Co", "\"><script>"];
    assert_eq!(words(&page, "<mark", "</mark>"), marked);
}

#[test]
fn documents_are_read_only_as_they_are_needed_and_keep_their_own_facts() {
    let (engine, cancel) = (Engine::open(fixture("model-v2"), Device::Cpu).unwrap(), Cancel::new());
    let (read, options) = (Cell::new(0), ExtractOptions::default());
    // Every third document breaks off after its first part.
    let parts = (0..).map(|number: usize| {
        read.set(number);
        let (text, continues) = [("Ana Lee foun", true), ("ded Acme.", false)][number % 2];
        let part = Document {
            id: (number / 2).to_string(),
            text: text.into(),
            continues,
            ..Default::default()
        };
        if number % 6 == 5 { Err(Error::new(ErrorKind::Io, "cut off")) } else { Ok(part) }
    });
    let documents = by_document(&engine, None, &options, parts, &cancel).unwrap();
    for (number, document) in documents.take(1100).map(Result::unwrap).enumerate() {
        assert_eq!((document.id.number, &*document.id.name), (number, &*number.to_string()));
        assert_eq!(document.notices.len(), usize::from(number % 3 == 2));
        if document.notices.is_empty() {
            assert_eq!(document.text, "Ana Lee founded Acme.");
            assert_eq!(document.facts[0].support[0].document, document.id);
        }
    }
    assert!(read.get() < 5000);
}
