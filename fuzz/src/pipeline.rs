//! Takes a text through the index's features, the model's markers, and extraction.
#![no_main]

use std::sync::LazyLock;

use relata::extract::{EntityFinder, ExtractOptions, Extractor, NameList};
use relata::formats::{FactFormat, NamedEntity};
use relata::index::{Example, Index, Settings};
use relata::model::Recognizer;
use relata::text::{Document, EntityMention, Finding, Location, Span};
use relata::{Acceptance, Cancel, Device, Engine, ErrorKind, Instance};
use relata_fuzz::fixture;

static MODEL: LazyLock<Engine> = LazyLock::new(|| {
    let model = Engine::open(fixture("fixtures/model-v1"), Device::Cpu).unwrap();
    model.accepting(Acceptance::Threshold(0.001)).unwrap()
});

static RECOGNIZER: LazyLock<EntityFinder> = LazyLock::new(|| {
    let recognizer = Recognizer::open(fixture("bindings/recognizer"), Device::Cpu).unwrap();
    EntityFinder::Recognizer(Box::new(recognizer))
});

libfuzzer_sys::fuzz_target!(init: relata::runtime::set_threads(1).unwrap(), |bytes: &[u8]| {
    // The last bytes say where the entities are, and what is done with the text.
    let Some((text, &[a, b, c, d, choice])) = bytes.split_last_chunk() else { return };
    let text = String::from_utf8_lossy(text);
    let span = |start: u8, length: u8| {
        let start = text.floor_char_boundary(usize::from(start) * text.len() / 256);
        Span { start, end: text.ceil_char_boundary(start + 1 + usize::from(length % 32)) }
    };
    let spans = [span(a, b), span(c, d)];
    let Ok(instance) = Instance::new(&*text, spans[0], spans[1]) else { return };
    match choice % 6 {
        0 => find_again(&instance, &Settings::default()),
        1 => find_again(&instance, &Settings::paper()),
        2 => mark(instance),
        3 => {
            let mentions = spans.map(|span| EntityMention { span, id: None, kind: None }).into();
            extract(None, vec![Document { mentions, ..whole(&text) }]);
        }
        4 => drop(extract(Some(&RECOGNIZER), vec![whole(&text[..text.floor_char_boundary(120)])])),
        _ => extract_by_names(&text, spans, choice),
    }
});

fn whole(text: &str) -> Document {
    Document { text: text.into(), ..Document::default() }
}

fn find_again(instance: &Instance, settings: &Settings) {
    let index = Index::in_memory(settings).unwrap();
    index.add(&[Example::new(instance.clone(), "r").correcting()]).unwrap().remove(0).unwrap();
    let answer = index.score(&[instance], &Cancel::new()).unwrap().remove(0).unwrap();
    assert_eq!((answer.relation(), answer.score()), (Some("r"), 1.0));
}

fn mark(instance: Instance) {
    match MODEL.score(&[instance], &Cancel::new()).unwrap().remove(0) {
        Ok(answer) => assert!(answer.scores.iter().all(|score| (0.0..=1.0).contains(score))),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Limit, "{error}"),
    }
}

/// Where a document's parts end must change nothing, even where the text crosses a block's end.
fn extract_by_names(text: &str, spans: [Span; 2], choice: u8) {
    let entity = |span: Span| {
        let name = text[span.range()].to_owned();
        NamedEntity { id: name.clone(), kind: None, names: vec![name] }
    };
    let Ok(names) = NameList::new(&spans.map(entity), choice % 4 == 1) else { return };
    let finder = EntityFinder::Names(names);
    let text = " ".repeat(if choice > 240 { 32_700 } else { 0 }) + text;
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() - spans[0].start));
    let parts = vec![Document { continues: true, ..whole(first) }, whole(second)];
    assert_eq!(extract(Some(&finder), vec![whole(&text)]), extract(Some(&finder), parts));
}

/// Checks that facts point back into the text, and can be written.
fn extract(finder: Option<&EntityFinder>, parts: Vec<Document>) -> Vec<Finding> {
    let text: String = parts.iter().map(|part| &*part.text).collect();
    let quote = |Location { bytes, code_points, .. }: &Location| {
        assert_eq!(
            [bytes.start, bytes.end].map(|at| text[..at].chars().count()),
            [code_points.start, code_points.end]
        );
        &text[bytes.range()]
    };
    let cancel = Cancel::new();
    let extractor = Extractor::new(&MODEL, finder, &ExtractOptions::default(), &cancel).unwrap();
    let findings: Vec<_> = extractor.run(parts.into_iter().map(Ok)).map(Result::unwrap).collect();
    for finding in findings.iter().take(8) {
        let Finding::Fact(fact) = finding else { continue };
        for support in &fact.support {
            let sentence = quote(&support.sentence);
            assert_eq!(sentence, &*support.text);
            assert!(
                sentence.contains(quote(&support.head)) && sentence.contains(quote(&support.tail))
            );
        }
        for format in [FactFormat::Json, FactFormat::Csv, FactFormat::NTriples] {
            format.write(&mut Vec::new(), fact).unwrap();
        }
    }
    findings
}
