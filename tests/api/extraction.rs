//! Raw text to facts, with a small index as the engine.

use std::fs;

use relata::extract::{
    EntityFinder, ExtractOptions, Extractor, LabelOptions, MAX_PAIRS, NameList, label,
};
use relata::formats::{DocumentLayout, FactFormat, NamedEntity, Triple, read_documents};
use relata::index::{Example, Index, Settings};
use relata::text::{Document, EntityMention, Fact, Finding};
use relata::{Acceptance, Cancel, Device, Engine, Entity, ErrorKind, Instance};
use serde_json::json;
use tempfile::TempDir;

use crate::common::instance;
use crate::common::random_model::{RandomModel, Shape};

fn taught(examples: &[(&str, &str, &str, &str)]) -> Engine {
    let example = |&(text, head, tail, label): &(&str, &str, &str, &str)| {
        let plain = instance(text, head, tail);
        let typed = |entity: &Entity| {
            let kind = if &text[entity.span.range()] == "Ana" { "Peop" } else { "Org" };
            Entity { span: entity.span, kind: Some(kind.into()) }
        };
        Example::new(Instance::new(text, typed(plain.head()), typed(plain.tail())).unwrap(), label)
    };
    let index = Index::in_memory(&Settings::default()).unwrap();
    index.add(&examples.iter().map(example).collect::<Vec<_>>()).unwrap();
    index.into()
}

fn engine() -> Engine {
    taught(&[
        ("Ana founded Acme.", "Ana", "Acme", "founder"),
        ("Acme was founded by Ana.", "Ana", "Acme", "founder"),
        ("Ana works at Acme.", "Ana", "Acme", "employee"),
        ("Ana visited Acme.", "Ana", "Acme", "NA"),
    ])
}

fn finder(entities: &[(&str, &str, &str)]) -> EntityFinder {
    let entity = |&(id, kind, names): &(&str, &str, &str)| NamedEntity {
        id: id.into(),
        kind: Some(kind.into()),
        names: names.split('|').map(String::from).collect(),
    };
    EntityFinder::Names(
        NameList::new(&entities.iter().map(entity).collect::<Vec<_>>(), false).unwrap(),
    )
}

fn people() -> EntityFinder {
    finder(&[
        ("zoe", "PER", "Zoë|Zoë Lee"),
        ("peru", "ORG", "Bank_of_Peru|Bank of Per"),
        ("yahoo", "ORG", "Yahoo! Japan"),
        ("thing", "widget", "Gizmo"),
    ])
}

pub fn document(text: &str) -> relata::Result<Document> {
    Ok(Document { id: "doc".into(), text: text.into(), ..Document::default() })
}

fn run(
    engine: &Engine,
    finder: &EntityFinder,
    options: &ExtractOptions,
    documents: impl IntoIterator<Item = relata::Result<Document>>,
) -> Vec<Finding> {
    let cancel = Cancel::new();
    Extractor::new(engine, Some(finder), options, &cancel)
        .unwrap()
        .run(documents.into_iter())
        .map(Result::unwrap)
        .collect()
}

fn facts(findings: Vec<Finding>) -> Vec<Fact> {
    findings
        .into_iter()
        .filter_map(|finding| if let Finding::Fact(fact) = finding { Some(fact) } else { None })
        .collect()
}

fn facts_in(text: &str) -> Vec<Fact> {
    facts(run(&engine(), &people(), &ExtractOptions::default(), [document(text)]))
}

fn triples(facts: &[Fact]) -> Vec<String> {
    facts
        .iter()
        .map(|fact| format!("{} {} {}", fact.head.id, fact.relation, fact.tail.id))
        .collect()
}

#[test]
fn facts_point_back_into_the_source() {
    let text = "😀 It rained in the U.S. all week.\r\n\r\n  Dr. Zoe\u{308}\r\nLee founded Bank of Peru. Zoë works at Yahoo! Japan. Zoëtrope founded Bank of Peru.";
    let facts = facts_in(text);
    assert_eq!(triples(&facts), ["zoe founder peru", "zoe employee yahoo"]);
    let support = &facts[0].support[0];
    for (place, expected) in [
        (&support.sentence, "Dr. Zoe\u{308}\r\nLee founded Bank of Peru."),
        (&support.head, "Zoe\u{308}\r\nLee"),
        (&support.tail, "Bank of Peru"),
    ] {
        assert_eq!(&text[place.bytes.range()], expected);
        assert_eq!(
            text.chars()
                .skip(place.code_points.start)
                .take(place.code_points.len())
                .collect::<String>(),
            expected
        );
    }
}

#[test]
fn each_relation_of_a_pair_has_its_own_sentences() {
    let facts =
        facts_in("Zoë works at Bank of Peru. Zoë visited Bank of Peru. Zoë founded Bank of Peru.");
    let support = |fact: &Fact| {
        fact.support.iter().map(|sentence| sentence.text.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(
        facts.iter().map(support).collect::<Vec<_>>(),
        [["Zoë works at Bank of Peru."], ["Zoë founded Bank of Peru."]]
    );
}

#[test]
fn types_rule_out_pairs_and_unknown_types_do_not() {
    let text = "Yahoo! Japan founded Bank of Peru. Gizmo founded Bank of Peru.";
    assert_eq!(triples(&facts_in(text)), ["thing founder peru"]);
    let mut options = ExtractOptions::default();
    options.types.push("founder=organisation,ORG".parse().unwrap());
    assert_eq!(
        triples(&facts(run(&engine(), &people(), &options, [document(text)]))),
        ["yahoo founder peru"]
    );
}

#[test]
fn a_label_with_its_direction_in_its_name_swaps_the_entities() {
    let engine = taught(&[
        ("Acme was founded by Ana.", "Acme", "Ana", "Founder(e2,e1)"),
        ("Ana visited Acme.", "Ana", "Acme", "Other"),
    ]);
    let facts = facts(run(
        &engine,
        &people(),
        &ExtractOptions::default(),
        [document("Bank of Peru was founded by Zoë.")],
    ));
    assert_eq!(
        (triples(&facts), facts[0].support[0].head.bytes.start),
        (vec!["zoe Founder peru".to_owned()], 28)
    );
}

#[test]
fn an_engine_with_no_negative_label_needs_a_threshold() {
    let (engine, cancel) =
        (taught(&[("Ana founded Acme.", "Ana", "Acme", "founder")]), Cancel::new());
    let start = |engine| {
        Extractor::new(engine, None, &ExtractOptions::default(), &cancel)
            .err()
            .map(|error| error.kind())
    };
    let strict = engine.accepting(Acceptance::Threshold(0.9)).unwrap();
    assert_eq!((start(&engine), start(&strict)), (Some(ErrorKind::InvalidArgument), None));
}

#[test]
fn facts_are_per_document_or_merged_and_a_bad_document_costs_only_itself() {
    let mention = |span: std::ops::Range<usize>, id: &str, kind: &str| EntityMention {
        span: span.into(),
        id: Some(id.into()),
        kind: Some(kind.into()),
    };
    let own = |end| {
        Ok(Document {
            mentions: vec![mention(0..3, "zoe", "PER"), mention(12..end, "peru", "ORG")],
            ..document("She founded it.")?
        })
    };
    let documents = || [document("Zoë founded Bank of Peru."), own(99), own(14)];
    let mut options = ExtractOptions::default();
    let findings = run(&engine(), &people(), &options, documents());
    let [Finding::Notice(notice), Finding::Fact(_), Finding::Fact(_)] = &findings[..] else {
        panic!("{findings:?}")
    };
    assert_eq!((notice.document.number, notice.error.kind()), (1, ErrorKind::InvalidInput));

    options.merge = true;
    let merged = facts(run(&engine(), &people(), &options, documents()));
    let mut numbers: Vec<_> =
        merged[0].support.iter().map(|sentence| sentence.document.number).collect();
    numbers.sort_unstable();
    assert_eq!((merged.len(), numbers), (1, vec![0, 2]));
}

#[test]
fn a_sentence_with_500_entities_meets_the_limit_and_says_so() {
    let names: Vec<_> = (0..500).map(|number| format!("N{number}")).collect();
    let finder = finder(&names.iter().map(|name| (&**name, "", &**name)).collect::<Vec<_>>());
    let findings = run(
        &engine(),
        &finder,
        &ExtractOptions::default(),
        [document(&names.join(" ").replace("N250 ", "N250 founded "))],
    );
    let Finding::Notice(notice) = &findings[0] else { panic!("{findings:?}") };
    assert_eq!(
        notice.error.to_string(),
        format!(
            "a sentence has 500 mentions of entities; only its nearest {MAX_PAIRS} pairs were taken"
        )
    );
    let facts = facts(findings);
    assert!(
        triples(&facts).contains(&"N250 founder N251".to_owned())
            && facts.iter().all(|fact| fact.support[0].limited)
    );
}

#[test]
fn a_long_file_gives_the_same_facts_whole_or_in_parts_and_broken_text_is_reported() {
    let filler =
        "東京 is far away, as Mr. Lee said. ".repeat(9000) + &"no end in sight ".repeat(5000);
    let text = format!("Zoë works at Yahoo! Japan. {filler}. Zoë founded Bank of Peru.");
    let path = TempDir::new().unwrap();
    let path = path.path().join("long.txt");
    let read = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let parts = read_documents(&path, DocumentLayout::Text).unwrap();
        run(
            &engine(),
            &people(),
            &ExtractOptions::default(),
            parts.map(|part| Ok(Document { id: "doc".into(), ..part? })),
        )
    };
    let whole = facts_in(&text);
    assert_eq!(whole[1].support[0].tail.code_points.end, text.chars().count() - 1);
    assert_eq!(facts(read(text.as_bytes())), whole);

    let findings = read(b"Zo\xc3\xab founded Bank of Peru.\nZo\xeb works at Bank of Peru.");
    let [Finding::Notice(notice), Finding::Fact(_)] = &findings[..] else { panic!("{findings:?}") };
    assert!(notice.error.to_string().contains("long.txt:2: not valid UTF-8"));
}

#[test]
fn names_stay_text_in_every_format() {
    let finder =
        finder(&[("=SUM(A1) \"x\" <y>", "PER", "Zoë"), ("http://example.org/a b>", "ORG", "Acme")]);
    let fact =
        facts(run(&engine(), &finder, &ExtractOptions::default(), [document("Zoë founded Acme.")]))
            .remove(0);
    let written = |format: FactFormat| {
        let mut out = Vec::new();
        format.write(&mut out, &fact).unwrap();
        String::from_utf8(out).unwrap()
    };
    assert!(written(FactFormat::Csv).starts_with("\"'=SUM(A1) \"\"x\"\" <y>\",founder,"));
    assert_eq!(
        written(FactFormat::NTriples),
        "<urn:relata:entity:%3DSUM%28A1%29%20%22x%22%20%3Cy%3E> <urn:relata:relation:founder> <http://example.org/a%20b%3E> .\n"
    );
    let line: serde_json::Value = serde_json::from_str(&written(FactFormat::Json)).unwrap();
    assert_eq!((&line["h"]["name"], &line["evidence"][0]["t"]), (&json!("Zoë"), &json!([12, 16])));
}

#[test]
fn a_sentence_that_the_model_refuses_costs_its_pair_nothing_else() {
    let model = RandomModel::new(Shape { window: 16, ..Shape::default() }).write();
    let engine =
        Engine::open(model, Device::Cpu).unwrap().accepting(Acceptance::Threshold(0.001)).unwrap();
    let long = "filler ".repeat(20) + "Ana";
    let finder = finder(&[("ana", "", &format!("Ana|{long}")), ("acme", "", "Acme")]);
    let text = format!("Ana founded Acme {}at last.\n\n{long} joined Acme.", "of ".repeat(20));
    let findings = run(&engine, &finder, &ExtractOptions::default(), [document(&text)]);
    let Finding::Notice(notice) = &findings[0] else { panic!("{findings:?}") };
    assert!(text[notice.sentence.as_ref().unwrap().bytes.range()].ends_with("joined Acme."));
    let facts = facts(findings);
    assert!(
        facts.len() == 6
            && facts.iter().all(|fact| fact.support.len() == 1 && fact.support[0].truncated)
    );
}

#[test]
fn the_rest_of_a_refused_document_is_not_taken_for_another() {
    let part = |text: &str, continues| Ok(Document { continues, ..document(text)? });
    let parts = [
        part(&"x ".repeat(1 << 20), true),
        part("Zoë founded Bank of Peru.", false),
        document("Zoë works at Bank of Peru."),
    ];
    let mut options = ExtractOptions::default();
    options.unsplit = true;
    let facts = facts(run(&engine(), &people(), &options, parts));
    assert_eq!(
        (triples(&facts), facts[0].support[0].document.number),
        (vec!["zoe employee peru".to_owned()], 1)
    );
}

#[test]
fn a_well_known_type_is_no_other_even_if_training_never_saw_it() {
    let founded = |kind| {
        let finder = finder(&[("zoe", "PER", "Zoë"), ("it", kind, "Quillon")]);
        !facts(run(
            &engine(),
            &finder,
            &ExtractOptions::default(),
            [document("Zoë founded Quillon.")],
        ))
        .is_empty()
    };
    for kind in
        ["MISC", "misc", "Miscellaneous", "Other", "OTH", "O", "none", "LOC", "DATE", "WORK_OF_ART"]
    {
        assert!(!founded(kind), "{kind}");
    }
    for kind in ["ORG", "Company", "", "unknown", "start-up"] {
        assert!(founded(kind), "{kind}");
    }
}

#[test]
fn a_name_that_recurs_is_asked_at_each_mention_and_one_correction_decides_them_all() {
    let text = "Acme rose soon after Ana founded Acme.";
    let finder = finder(&[("ana", "PER", "Ana"), ("acme", "ORG", "Acme")]);
    let found = |corrected: Option<usize>| {
        let marked = |text: &str, ana: usize, acme: usize| {
            let typed = |span: std::ops::Range<usize>, kind: &str| Entity {
                span: span.into(),
                kind: Some(kind.into()),
            };
            Instance::new(text, typed(ana..ana + 3, "PER"), typed(acme..acme + 4, "ORG")).unwrap()
        };
        let mut examples = vec![
            Example::new(marked("Ana founded Acme.", 0, 12), "founder"),
            Example::new(marked(text, 21, 33), "founder"),
            Example::new(marked("Acme rose soon after Ana left.", 21, 0), "NA"),
        ];
        examples
            .extend(corrected.map(|acme| Example::new(marked(text, 21, acme), "NA").correcting()));
        let index = Index::in_memory(&Settings::default()).unwrap();
        index.add(&examples).unwrap();
        let facts =
            facts(run(&index.into(), &finder, &ExtractOptions::default(), [document(text)]));
        facts
            .iter()
            .flat_map(|fact| &fact.support)
            .map(|one| one.tail.bytes.start)
            .collect::<Vec<_>>()
    };
    assert_eq!([None, Some(0), Some(33)].map(found), [vec![33], vec![], vec![]]);
}

#[test]
fn headings_and_lists_make_no_facts_and_parts_may_end_anywhere() {
    let section = "# Zoë\r\nYahoo! Japan founded Bank of Peru.\r\n \r\n- Zoë\r\n- founded Yahoo! Japan\r\n\r\n\
        It rained for most of that week, and so it was only on the Friday that Zoë\r\nfounded Bank of Peru.\r\n";
    let text = section.repeat(400);
    let whole = facts_in(&text);
    assert_eq!(triples(&whole), ["zoe founder peru"]);
    for length in [7, 5000, 40_000] {
        let characters: Vec<_> = text.chars().collect();
        let parts = characters.chunks(length).map(|part| {
            Ok(Document { continues: true, ..document(&part.iter().collect::<String>())? })
        });
        assert_eq!(facts(run(&engine(), &people(), &ExtractOptions::default(), parts)), whole);
    }
}

#[test]
fn an_endless_sentence_is_not_cut_between_two_entities() {
    for fillers in 810..820 {
        let text =
            format!("{}Zoë founded Bank of Peru {}", "rain ".repeat(fillers), "rain ".repeat(99));
        let bags = label(
            &[Triple { head: "zoe".into(), relation: "founder".into(), tail: "peru".into() }],
            Some(&people()),
            [document(&text)].into_iter(),
            &LabelOptions::default(),
            &Cancel::new(),
            |notice| panic!("{notice:?}"),
        );
        assert!(bags.unwrap()[0].instances[0].text().contains("Zoë founded Bank of Peru"));
    }
}

#[test]
fn a_shared_name_means_the_entity_that_the_document_has_introduced() {
    let finder = finder(&[
        ("ana", "PER", "Ana Lee|Lee"),
        ("oskar", "PER", "Oskar Lee|Lee"),
        ("acme", "ORG", "Acme"),
    ]);
    let documents = ["Ana Lee is here. Lee founded Acme.", "Lee founded Acme."].map(document);
    let found = facts(run(&engine(), &finder, &ExtractOptions::default(), documents));
    assert_eq!(triples(&found), ["ana founder acme", "oskar founder acme", "ana founder acme"]);
}
