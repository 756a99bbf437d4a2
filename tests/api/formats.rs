//! Each corpus format, and what is particular to it.

use std::fs;

use relata::formats::{Row, read_rows};
use relata::{ErrorKind, Result};
use serde_json::{Value, json};

use crate::common::fixture;
use crate::corpus::{read, summary, with_file};

#[test]
fn every_format_gives_the_same_facts() {
    for (name, negatives, typed) in [
        ("semeval.txt", 0, false),
        ("riedel.tsv", 0, false),
        ("tacred.json", 0, true),
        ("spreadsheet.csv", 0, true),
        ("spert.json", 4, true),
        ("label_studio.json", 4, true),
        ("doccano.jsonl", 4, true),
        ("prodigy.jsonl", 4, true),
        ("dygie.jsonl", 4, true),
        ("pubtator.txt", 4, true),
        ("fewrel.json", 0, false),
        ("triple_list.json", 4, false),
        ("tagged.csv", 0, false),
        ("brat", 4, true),
        ("brat/acme.ann", 4, true),
    ] {
        let rows = read_rows(&fixture("formats").join(name)).unwrap().map(Result::unwrap);
        let (unrelated, facts): (Vec<_>, Vec<_>) =
            rows.partition(|row| row.source.labels == ["NA"]);
        let fact = |Row { instance, source }: &Row| {
            let [head, tail] =
                [instance.head(), instance.tail()].map(|own| &instance.text()[own.span.range()]);
            format!("{head} {} {tail}", source.labels[0])
        };
        let stated: Vec<_> = facts.iter().map(fact).collect();
        assert_eq!(stated, ["Zoë Park founded Acme", "Acme based_in Oslo"], "{name}");
        assert_eq!(unrelated.len(), negatives, "{name}");
        assert_eq!(facts[0].instance.tail().kind.as_deref(), typed.then_some("ORG"), "{name}");
        let ids = [&facts[0].source.id, &facts[1].source.id];
        assert!(ids[0].is_none() || ids[0] != ids[1], "{name}");
    }
}

#[test]
fn semeval_may_lack_labels_and_a_bad_record_is_one_error() {
    let file = "1\t\"A \"<e2>cup</e2>\" of<e1>tea</e1>.\"\r\n2\t\"<e1>Ice</e1> melts.\"\r\nOther\r\n\
                Comment:\r\n\r\n3\t\"<e1>Ice</e1> in <e2>tea</e2>.\"\r\nOther\r\n";
    let rows = read("data", file);
    assert_eq!(
        summary(&rows),
        ["1 tea>cup ", "2: the sentence has 0 <e2> tags, and needs one", "6 Ice>tea Other"]
    );
    assert_eq!(rows[0].as_ref().unwrap().instance.text(), "A \"cup\" oftea.");
}

#[test]
fn riedel_takes_the_nearest_whole_words_and_reports_a_missing_name() {
    let file = "a\tb\tAl\tRome\tNA\tAl left , and Al saw Romeo , Alba and Rome ###END###\n\
                a\tc\tAl\tParis\tNA\tAl left ###END###\na\tb\tAl\tBo\tNA\tAl met Bo\t0.9\n";
    let rows = read("data", file);
    let source = &rows[0].as_ref().unwrap().source;
    assert_eq!((source.head.pos, source.tail.pos, &*source.tail.id), ([14, 16], [38, 42], "b"));
    assert_eq!(summary(&rows)[1], "2: the tail \"Paris\" is not in the text");
    assert!(summary(&rows)[2].starts_with("3: expected six columns"));
}

#[test]
fn tokens_are_not_taken_for_a_header_and_accents_make_one_label() {
    let row = json!({"token": ["a", "text", "head", "tail", "b"], "h": {"pos": [0, 1]}, "t": {"pos": [4, 5]}, "relation": "ne\u{301}"});
    assert_eq!(summary(&read("data", row.to_string())), ["1 a>b né"]);
}

fn spert(words: usize, relations: &Value) -> Vec<Result<Row>> {
    let tokens: Vec<_> = (0..words).map(|word| format!("w{word}")).collect();
    let entities: Vec<_> = (0..words).map(|at| json!({"start": at, "end": at + 1})).collect();
    read(
        "data",
        json!([{"tokens": tokens, "entities": entities, "relations": relations}]).to_string(),
    )
}

#[test]
fn spert_pairs_its_entities_up_to_a_limit() {
    let relation = |label, tail| json!({"type": label, "head": 0, "tail": tail});
    assert_eq!(
        summary(&spert(2, &json!([relation("r", 1), relation("s", 1), relation("r", 2)]))),
        [
            "1: record 1: relation from 0 to 2: there is no usable entity 2",
            "1 w0>w1 r+s",
            "1 w1>w0 NA"
        ]
    );
    assert_eq!(summary(&spert(2, &Value::Null)), ["1 w0>w1 ", "1 w1>w0 "]);

    assert_eq!(spert(100, &json!([])).len(), 9900);
    let crowded = spert(101, &json!([relation("r", 1)]));
    assert_eq!(crowded[0].as_ref().unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(summary(&crowded[1..]), ["1 w0>w1 r"]);
}

#[test]
fn riedel_as_a_spreadsheet_saves_it_loses_its_quotes() {
    let file = "a\tb\tAl\t\"Rome,_Ohio\"\tNA\t\"Al said \"\"Rome,_Ohio\"\" ###END###\"\r\n\
                a\tb\tAl\tBo\tNA\t\"Hi\" said Al to Bo\t###END###\r\n";
    let texts: Vec<_> = read("data", file).into_iter().map(|row| row.unwrap().instance).collect();
    assert_eq!(
        [texts[0].text(), texts[1].text()],
        ["Al said \"Rome, Ohio\"", "\"Hi\" said Al to Bo"]
    );
}

#[test]
fn spellings_of_one_name_share_their_default_id() {
    let row = |name| format!("{name} left Acme.,{name},Acme\n");
    let rows = ["Zoë Park", "Zoë\u{a0}Park", "Zoe\u{308}  Park"].map(row).concat();
    let ids = read("a.csv", format!("text,head,tail\n{rows}"))
        .into_iter()
        .map(|row| row.unwrap().source.head.id);
    assert_eq!(ids.collect::<Vec<_>>(), ["Zoë Park"; 3]);
}

#[test]
fn annotated_documents_have_the_sentences_that_extraction_finds() {
    let annotations = "T1\tPER 1 4\tAna\nT2\tPER 9 11\tBo\nT3\tPER 20 22\tCy\n";
    let rows = brat("\"Ana met Bo in May. Cy left.\"", annotations);
    assert_eq!(summary(&rows), ["1 Ana>Bo NA", "2 Bo>Ana NA"]);
}

fn brat(text: &str, annotations: &str) -> Vec<Result<Row>> {
    with_file("a.ann", annotations, |path| {
        fs::write(path.with_extension("txt"), text).unwrap();
        read_rows(path).unwrap().collect()
    })
}

#[test]
fn brat_follows_a_relation_across_sentences_whatever_the_line_ends() {
    let annotations = "T1\tPER 11 14\tAna\nT2\tORG 30 34\tAcme\nR1\towns Arg2:T2 Arg1:T1\n";
    let text = "It rained.\nAna came. She owns Acme. It grew.";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let rows = brat(&text, annotations);
        assert_eq!(summary(&rows), ["3 Ana>Acme owns"]);
        let Row { instance, source } = rows[0].as_ref().unwrap();
        assert_eq!((instance.text(), source.tail.pos), ("Ana came. She owns Acme.", [30, 34]));
    }
}

#[test]
fn brat_reads_equivalences_and_fragments_and_reports_bad_lines() {
    let annotations = "T1\tPER 0 3;7 11\tAna Lund\nT2\tPER 13 15\tAL\nT3\tGo 17 21\tleft\n\
                       E1\tGo:T3 Who:T1\n*\talias T1 T2\nT4\tPER 1 3\tBo\nR1\tknows T1\n";
    assert_eq!(
        summary(&brat("Ana M. Lund (AL) left.", annotations)),
        [
            "7: expected an annotation such as `R1<TAB>Founded Arg1:T1 Arg2:T2`",
            "6: entity T4: its offsets mark \"na\", not \"Bo\"",
            "5 Ana M. Lund>AL alias",
            "5 AL>Ana M. Lund alias",
        ]
    );
}

#[test]
fn label_studio_takes_the_last_finished_annotation_in_either_unit() {
    let task = |shift: usize, direction, labels: &[&str]| {
        let region = |id: &str, start: usize| {
            let value = json!({"start": start + shift, "end": start + shift + 3, "text": id});
            json!({"id": id, "type": "labels", "value": value})
        };
        let relation = json!({"type": "relation", "from_id": "Ana", "to_id": "Bob", "direction": direction, "labels": labels});
        let result = [relation, region("Ana", 2), region("Bob", 10), json!({"type": "choices"})];
        let annotations =
            json!([{"result": []}, {"result": result}, {"result": [], "was_cancelled": true}]);
        json!({"data": {"lang": "en", "body": "😀 Ana met Bob."}, "annotations": annotations})
    };
    let untouched = json!({"data": {"text": "Hello."}, "annotations": []});
    let tasks = json!([task(1, "bi", &["met"]), task(0, "right", &[]), untouched]);
    assert_eq!(
        summary(&read("export.json", tasks.to_string())),
        [
            "1 Ana>Bob met",
            "1 Bob>Ana met",
            "1: record 2: relation from Ana to Bob: it has no label",
            "1 Bob>Ana NA",
        ]
    );
}
