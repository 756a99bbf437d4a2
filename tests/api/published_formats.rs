//! doccano, Prodigy, DyGIE, PubTator, FewRel, triple lists and tagged tables, as their files vary.

use relata::formats::DocumentLayout;
use relata::formats::{MAX_LINE_BYTES, ends_reading, read_documents, read_texts};
use relata::text::AnnotatedText;
use serde_json::{Value, json};

use crate::common::fixture;
use crate::corpus::{read, summary, with_file};

fn rows(file: impl ToString) -> Vec<String> {
    summary(&read("data", file.to_string()))
}

/// The rows and errors, without made negatives.
fn facts(file: impl ToString) -> Vec<String> {
    rows(file).into_iter().filter(|row| !row.ends_with(" NA")).collect()
}

fn texts(file: impl ToString) -> Vec<AnnotatedText> {
    with_file("data", file.to_string(), |path| {
        read_texts(path).unwrap().map(Result::unwrap).collect()
    })
}

fn mentions(text: &AnnotatedText) -> Vec<&str> {
    text.mentions.iter().map(|mention| &text.text[mention.span.range()]).collect()
}

#[test]
fn each_gives_one_whole_text_and_says_what_it_lists_in_full() {
    for (name, all_entities, all_relations) in [
        ("doccano.jsonl", true, true),
        ("prodigy.jsonl", true, true),
        ("dygie.jsonl", true, true),
        ("pubtator.txt", true, true),
        ("triple_list.json", false, true),
        ("fewrel.json", false, false),
        ("tagged.csv", false, false),
    ] {
        let texts = Vec::from_iter(read_texts(&fixture("formats").join(name)).unwrap());
        let [Ok(text)] = &texts[..] else { panic!("{name}: {texts:?}") };
        let names = mentions(text);
        let facts = text.relations.iter().map(|(&[head, tail], labels)| {
            format!("{} {} {}", names[head], labels.first().unwrap(), names[tail])
        });
        assert_eq!(
            Vec::from_iter(facts),
            ["Zoë Park founded Acme", "Acme based_in Oslo"],
            "{name}"
        );
        assert_eq!(
            (text.lists_all_entities, text.lists_all_relations),
            (all_entities, all_relations),
            "{name}"
        );
    }
}

fn doccano(text: &str, [head, tail]: [[usize; 2]; 2]) -> Value {
    let entity = |id, [start, end]: [usize; 2]| json!({"id": id, "start_offset": start, "end_offset": end, "label": "PER"});
    let relation = json!({"from_id": 4, "to_id": 9, "type": "met"});
    json!({"text": text, "entities": [entity(4, head), entity(9, tail)], "relations": [relation]})
}

#[test]
fn doccano_counts_in_whichever_unit_marks_whole_words() {
    for (unit, text, offsets) in [
        ("UTF-16", "👍🏽 Ana met Bo today", [[5, 8], [13, 15]]),
        ("code points", "👍🏽 Ana met Bo today", [[3, 6], [11, 13]]),
        ("graphemes", "👍🏽 Ana met Bo today", [[2, 5], [10, 12]]),
        ("CRLF as two", "Hi.\r\n\r\nAna met Bo today", [[7, 10], [15, 17]]),
        ("CRLF as one", "😀.\r\n\r\nAna met Bo today", [[5, 8], [13, 15]]),
        ("with spaces", "So Ana met Bo today", [[3, 7], [10, 13]]),
    ] {
        assert_eq!(facts(doccano(text, offsets)), ["1 Ana>Bo met"], "{unit}");
    }
    assert_eq!(facts(doccano("😀李明见了王芳。", [[2, 4], [6, 8]])), ["1 李明>王芳 met"]);
    assert_eq!(
        facts(doccano("Ana met Bo", [[0, 3], [8, 12]]))[1],
        "1: relation from 4 to 9: there is no usable entity 9"
    );
}

#[test]
fn doccano_without_relations_has_entities_and_unlabelled_pairs() {
    let spans = json!([[0, 3, "PER"], [8, 10, "PER"]]);
    let objects = json!([{"start_offset": 0, "end_offset": 3, "label": 2}, {"start_offset": 8, "end_offset": 10, "label": 2}]);
    for (text, field, entities) in [
        ("text", "label", &spans),
        ("data", "label", &spans),
        ("text", "labels", &spans),
        ("text", "annotations", &objects),
    ] {
        let file = format!(
            "{}\n{}",
            json!({text: "Unseen.", field: []}),
            json!({text: "Ana met Bo", field: entities})
        );
        assert_eq!(rows(&file), ["2 Ana>Bo ", "2 Bo>Ana "], "{field}");
        let [text] = &texts(&file)[..] else { panic!("{field}") };
        assert!(text.lists_all_entities && !text.lists_all_relations);
    }
}

#[test]
fn prodigy_reads_only_what_was_accepted() {
    let span = |start, end| json!({"start": start, "end": end, "label": "PER"});
    let relation = json!({"head_span": span(0, 3), "child_span": span(8, 10), "label": "met"});
    let task = |answer| json!({"text": "Ana met Bo", "spans": [span(0, 3)], "relations": [relation], "answer": answer});
    let file = ["reject", "ignore", "accept"].map(|answer| task(answer).to_string()).join("\n");
    assert_eq!(rows(&file), ["3 Ana>Bo met", "3 Bo>Ana NA"]);
    assert_eq!(texts(&file).len(), 1);

    let rejected = json!({"start": 4, "end": 7, "label": "PER", "answer": "reject"});
    let binary =
        texts(json!({"text": "Ana met Bo", "spans": [span(0, 3), rejected], "_view_id": "ner"}));
    assert_eq!(mentions(&binary[0]), ["Ana"]);
    assert!(!binary[0].lists_all_entities && !binary[0].lists_all_relations);
}

#[test]
fn prodigy_relations_may_name_tokens() {
    let tokens =
        [[0, 3], [4, 8], [9, 12], [13, 15]].map(|[start, end]| json!({"start": start, "end": end}));
    let task = json!({"text": "Ana Lund met Bo", "tokens": tokens, "spans": [{"start": 0, "end": 8, "label": "PER"}],
        "relations": [{"head": 1, "child": 3, "label": "met"}, {"head": 1, "child": 4, "label": "met"}]});
    let facts = facts(task);
    assert!(facts[0].starts_with("1: a relation needs `head_span`"), "{facts:?}");
    assert_eq!(facts[1..], ["1 Ana Lund>Bo met"]);
}

#[test]
fn prodigy_tokens_show_that_a_text_was_changed() {
    let tokens = json!([{"text": "Ana", "start": 0, "end": 3}]);
    let task = json!({"text": " Ana", "tokens": tokens, "spans": [{"start": 0, "end": 3}]});
    assert_eq!(rows(task), ["1: entity [0, 3]: its offsets mark \" An\", not \"Ana\""]);
}

#[test]
fn brat_names_lone_carriage_returns_as_the_cause() {
    let rows = with_file("a.ann", "T1\tPER 0 3\tAna\rT2\tPER 8 10\tBo\r", |path| {
        std::fs::write(path.with_extension("txt"), "Ana met Bo").unwrap();
        summary(&Vec::from_iter(relata::formats::read_rows(path).unwrap()))
    });
    assert!(rows[0].starts_with("1: its lines end in a lone carriage return"), "{rows:?}");
}

#[test]
fn dygie_counts_through_the_document_and_joins_clusters() {
    let mut document = json!({"doc_key": "d", "sentences": [["Ana", "Lund", "left", "."], [], ["She", "met", "Bo", "."]],
        "ner": [[[0, 1, "PER"], [0, 1, "AGENT"]], [], [[4, 4, "PER"]]], "relations": [[], [], [[4, 4, 6, 6, "met"]]],
        "clusters": [[[0, 1], [4, 4]]], "events": [[[[2, "Leave"], [0, 1, "Agent"]]], [], []]});
    assert_eq!(rows(&document), ["1 She>Bo met", "1 Bo>She NA"]);
    let row = read("data", document.to_string()).remove(0).unwrap();
    assert_eq!(
        (row.instance.text(), &*row.source.head.id, row.source.head.pos),
        ("She met Bo .", "d#0", [4, 5])
    );
    let text = texts(&document).remove(0);
    assert_eq!(mentions(&text), ["Ana Lund", "She", "Bo"]);
    assert_eq!(text.mentions[0].id, text.mentions[1].id);

    document["ner"][2][0] = json!([0, 0, "PER"]);
    assert!(rows(&document)[0].ends_with("offsets count words from the start of the document"));
}

/// One document, whose mentions are found in its text in the order given.
fn pubtator(summary: &str, mentions: &[[&str; 3]], relations: &[&str]) -> String {
    let (mut file, mut done) = (format!("1|t|Notes.\n1|a|{summary}\n"), 0);
    for [name, kind, id] in mentions {
        let start = done + summary[done..].find(name).unwrap();
        done = start + name.len();
        file += &format!("1\t{}\t{}\t{name}\t{kind}\t{id}\n", start + 7, done + 7);
    }
    file + &String::from_iter(
        relations.iter().map(|cells| format!("1\t{}\n", cells.replace(' ', "\t"))),
    )
}

#[test]
fn pubtator_relates_concepts_through_composite_mentions_and_across_sentences() {
    let file = pubtator(
        "Zorol caused renal and hepatic failure. Then came a rash and unease.",
        &[
            ["Zorol", "Chemical", "MESH:C1"],
            ["renal and hepatic failure", "Disease", "D1|D2\trenal failure|hepatic failure"],
            ["rash", "Disease", "D3"],
            ["unease", "Disease", "-1"],
        ],
        &["CID C1 D1", "CID C1 D2", "CID MESH:C1 D3", "CID C1 D4"],
    );
    assert_eq!(
        facts(&file),
        [
            "10: no usable mention has the concept D4",
            "7 Zorol>renal and hepatic failure CID",
            "9 Zorol>rash CID"
        ]
    );
    assert_eq!(rows(file.replace('\n', "\r\n")), rows(&file));
    assert_eq!(rows(file.replace('\n', "  \n")), rows(&file));
    assert_eq!(rows(file.replace("Notes.", "Note. ")), rows(&file));
    let last = read("data", &file).pop().unwrap().unwrap();
    assert_eq!(
        (last.instance.text(), &*last.source.head.id),
        ("Then came a rash and unease.", "unease")
    );
}

#[test]
fn biored_relations_hold_both_ways_and_a_variant_is_one_concept() {
    let mentions = [
        ["A7B", "SequenceVariant", "p|SUB|A|7|B"],
        ["ZOR1/2", "GeneOrGeneProduct", "7,8"],
        ["rash", "Disease", "D3"],
    ];
    let file = pubtator(
        "A7B in ZOR1/2 gives a rash.",
        &mentions,
        &["Association D3 7 Novel", "Cause p|SUB|A|7|B D3"],
    );
    assert_eq!(
        facts(file),
        ["7 A7B>rash Cause", "6 ZOR1/2>rash Association", "6 rash>ZOR1/2 Association"]
    );

    let mentions = [
        ["A7B", "ProteinMutation", "tmVar:p|SUB|A|7|B;HGVS:p.A7B;RS#:5"],
        ["rash", "Disease", "D3"],
    ];
    assert_eq!(
        facts(pubtator("A7B gives a rash.", &mentions, &["cause RS#:5;HGVS:p.A7B D3"])),
        ["5 A7B>rash cause"]
    );
}

#[test]
fn a_bad_line_of_pubtator_costs_only_itself() {
    let good = pubtator(
        "Zorol gives a rash.",
        &[["Zorol", "Chemical", "C1"], ["rash", "Disease", "D3"]],
        &["CID C1 D3"],
    );
    let facts = facts(format!(
        "A title\n{good}1\t0\t5\tZorol\tChemical\tC1\n1 CID C1 D3\n2\tCID\tC1\tD3\n\n{good}"
    ));
    assert_eq!(facts[0], "1: expected a document to start with `ID|t|title`");
    assert!(facts[1].starts_with("8: expected `ID|t|title`"), "{facts:?}");
    assert_eq!(
        facts[2..],
        [
            "9: the document 2 has no title",
            "7: entity [0, 5]: its offsets mark \"Notes\", not \"Zorol\"",
            "6 Zorol>rash CID",
            "15 Zorol>rash CID"
        ]
    );
}

#[test]
fn fewrel_takes_the_nearest_mentions_in_any_layout() {
    let sentence = json!({"tokens": ["Ana", "left", ",", "and", "Ana", "met", "Bo", "Ek"],
        "h": ["ana", "Q1", [[0], [4]]], "t": ["bo ek", "Q2", [[6, 7]]]});
    let file = json!({"P1": [sentence, {"tokens": [], "h": ["", "", []], "t": ["", "", []]}], "P2": [], "P]3": [sentence]});
    assert_eq!(
        rows(&file),
        ["1 Ana>Bo Ek P1", "1: record 2: head: it has no mention", "1 Ana>Bo Ek P]3"]
    );
    let indented = read("data", format!("{file:#}"));
    let source = &indented[2].as_ref().unwrap().source;
    assert_eq!((source.head.pos, &*source.tail.id, &*source.labels[0]), ([4, 5], "Q2", "P]3"));
    assert_eq!(rows(json!([sentence])), ["1 Ana>Bo Ek "]);

    let cut = read("data", file.to_string().strip_suffix('}').unwrap());
    assert!(ends_reading(cut[3].as_ref().unwrap_err()));
}

#[test]
fn fewrel_may_be_one_line_that_is_longer_than_a_row() {
    let sentence = |padding| json!({"tokens": ["Ana", "Bo"], "h": ["", 1, [[0]]], "t": ["", 2, [[1]]], "note": " ".repeat(padding)});
    let half = sentence(MAX_LINE_BYTES / 2);
    assert_eq!(rows(json!({"met": [sentence(0), half, half]})), ["1 Ana>Bo met"; 3]);
}

#[test]
fn a_triple_gives_one_row_and_its_names_may_be_parts_of_others() {
    let file = json!({"text": "Rex II of Norland was born far from Norland , and at Fell Hall in Norland .",
        "triple_list": [["Fell Hall", "in", "Norland"], ["Rex II of Norland", "born", "Fell Hall"], ["Fell", "names", "Fell Hall"]]});
    assert_eq!(
        facts(&file),
        ["1 Rex II of Norland>Fell Hall born", "1 Fell>Fell Hall names", "1 Fell Hall>Norland in"]
    );
    let rows = read("data", file.to_string());
    let last = &rows.last().unwrap().as_ref().unwrap().source;
    assert_eq!((rows.len(), &*last.head.name, last.head.pos), (12, "Norland", [66, 73]));

    let file = json!({"text": "Old Hall faces New\u{a0}Hall , built in 1901 by Norlanders .", "triple_list":
        [["Hall", "faces", "Hall"], ["1901", "is", 1901], ["Norland", "built", "Hall"], ["Hall", "in", "Oslo"]]});
    assert_eq!(
        facts(file),
        [
            "1: \"1901\" is both head and tail, and is in the text only once",
            "1: the tail \"Oslo\" is not in the text",
            "1 Hall>Hall faces",
            "1 Norland>Hall built",
            "1 Norland>Hall built"
        ]
    );
}

#[test]
fn every_way_of_saving_a_tagged_table_gives_the_same_row() {
    let tagged = "Today, <e2>Bo</e2> met <e1>Ana</e1> here";
    for (name, file) in [
        ("a.csv", format!("My notes\nSentence;Label\n{tagged};met\n")),
        ("a.csv", format!("\"{tagged}\",met\n")),
        ("a.tsv", format!("id\ttext\trelation\n1\t{tagged}\tmet\n")),
        ("a.tsv", "met\tToday, <e2> Bo </e2> met <e1> Ana </e1> here\n".into()),
        ("a.txt", format!("1\t{tagged}\tmet\n")),
        ("a.txt", "Today, [E2]Bo[/E2] met [E1]Ana[/E1] here\tmet\n".into()),
        ("a.csv", format!("text,head,tail,relation\n\"{tagged}\",Ana,Bo,met\n")),
        (
            "a.csv",
            "text,head,tail,relation\n\"Today, <e1>Bo</e1> met <e2>Ana</e2> here\",Ana,Bo,met\n"
                .into(),
        ),
        ("a.jsonl", json!({"sentence": tagged, "relation": "met"}).to_string()),
    ] {
        let [Ok(row)] = &read(name, &file)[..] else { panic!("{file}") };
        let read =
            (row.instance.text(), row.source.head.pos, row.source.tail.pos, &*row.source.labels[0]);
        assert_eq!(read, ("Today, Bo met Ana here", [14, 17], [7, 9], "met"), "{file}");
    }
    assert_eq!(
        rows(format!("text\thead\ttail\n{tagged}\tAna\tCy\nAna met <e2>Bo</e2>\tAna\tBo\n")),
        [
            "2: the tags do not mark \"Ana\" and \"Cy\"",
            "3: the sentence has 0 <e1> tags, and needs one"
        ]
    );
}

#[test]
fn each_row_of_a_table_is_a_document() {
    let documents = with_file(
        "notes.csv",
        "ID,Text,Year\na,\"Ana left.\nBo, too.\",1999\n,Cy came.,2001\n",
        |path| {
            Vec::from_iter(
                read_documents(path, DocumentLayout::of(path)).unwrap().map(Result::unwrap),
            )
        },
    );
    assert_eq!((&*documents[0].id, &*documents[0].text), ("a", "Ana left.\nBo, too."));
    assert!(documents[1].id.ends_with("notes.csv:4") && documents.len() == 2);
}

#[test]
fn a_table_without_a_column_of_texts_is_one_plain_text() {
    with_file("notes.tsv", "Ana left.\t1999\n", |path| {
        let mut documents = read_documents(path, DocumentLayout::of(path)).unwrap();
        assert_eq!(documents.next().unwrap().unwrap().text, "Ana left.\t1999\n");
        assert!(read_documents(path, DocumentLayout::Table).is_err());
    });
}

#[test]
fn a_text_without_entities_chooses_doccano_only_if_nothing_else_does() {
    let bare = format!("{}\n", json!({"text": "Unseen.", "entities": []}));
    let row = json!({"text": "Ana met Bo", "h": {"pos": [0, 3]}, "t": {"pos": [8, 10]}});
    let found = rows(format!("{bare}{row}"));
    assert!(found[0].starts_with("1: missing field `h`"), "{found:?}");
    assert_eq!(found[1..], ["2 Ana>Bo "]);
    let export = format!("{}{}", bare.repeat(40), doccano("Ana met Bo", [[0, 3], [8, 10]]));
    assert_eq!(facts(export), ["41 Ana>Bo met"]);
}

#[test]
fn any_numbered_sentence_tells_semeval_from_a_tagged_table() {
    let tagged = "<e1>Ana</e1> met <e2>Bo</e2>";
    let found = rows(format!("\"{tagged}\"\nmet\n\n2\t\"{tagged}\"\nmet\n"));
    assert!(found[0].starts_with("1: expected a number"), "{found:?}");
    assert_eq!(found[1..], ["4 Ana>Bo met"]);
    assert_eq!(rows(format!("2 days ago {tagged}\tmet\n")), ["1 Ana>Bo met"]);
}
