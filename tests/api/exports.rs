//! Files as other tools export them, and relata's own output read back.

use std::fs;

use relata::extract::{ExtractOptions, Extractor};
use relata::formats::{FactFormat, Row, group, read_names, read_rows};
use relata::index::{Example, Index, Settings};
use relata::text::{Document, EntityMention, Fact, Finding};
use relata::{Acceptance, Cancel, Engine, Entity, Instance};
use serde_json::{Value, json};

use crate::corpus::{read, summary, with_file};

/// The fact that an index finds in `instance`, whose entities have these ids, after a first sentence.
fn fact(instance: &Instance, ids: [&str; 2], relation: &str) -> Fact {
    const BEFORE: &str = "It rained in Malmö.\n\n";
    let index = Index::in_memory(&Settings::default()).unwrap();
    index.add(&[Example::new(instance.clone(), relation).correcting()]).unwrap();
    let engine = Engine::from(index).accepting(Acceptance::Threshold(1.0)).unwrap();
    let mention = |Entity { span, kind }: &Entity, id: &str| {
        let span = (span.start + BEFORE.len()..span.end + BEFORE.len()).into();
        EntityMention { span, id: Some(id.into()), kind: kind.as_deref().map(Into::into) }
    };
    let document = Document {
        text: [BEFORE, instance.text()].concat(),
        mentions: vec![mention(instance.head(), ids[0]), mention(instance.tail(), ids[1])],
        ..Document::default()
    };
    let (options, cancel) = (ExtractOptions::default(), Cancel::new());
    let extractor = Extractor::new(&engine, None, &options, &cancel).unwrap();
    match extractor.run([Ok(document)].into_iter()).next().unwrap().unwrap() {
        Finding::Fact(fact) => fact,
        other => panic!("{other:?}"),
    }
}

fn written(format: FactFormat, fact: &Fact) -> String {
    let mut out = Vec::new();
    format.begin(&mut out).and_then(|()| format.write(&mut out, fact)).unwrap();
    String::from_utf8(out).unwrap()
}

/// The first `head` and the first `tail`.
fn typed(text: &str, head: &str, tail: &str, kinds: [&str; 2]) -> Instance {
    let entity = |name: &str, kind: &str| {
        let start = text.find(name).unwrap();
        Entity { span: (start..start + name.len()).into(), kind: Some(kind.into()) }
    };
    Instance::new(text, entity(head, kinds[0]), entity(tail, kinds[1])).unwrap()
}

#[test]
fn a_fact_is_read_back_exactly() {
    for (text, [head, tail], ids, kinds, relation) in [
        ("Ana founded Acme, and Ana Bank.", ["Ana", "Bank"], ["Ana", "Q7"], ["PER", "ORG"], "r"),
        ("@ana founded +Acme.", ["@ana", "+Acme"], ["@ana", "=1"], ["-x", "NA"], "-part"),
        ("'@ana' met 'Bo'.", ["'@ana'", "'Bo'"], ["'@ana'", "NA"], ["'NA", "P"], "'=r"),
        (
            "Zoë 😀 Park\r\nof \"Acme\" met\n{Bo}.",
            ["Park\r\nof", "Bo"],
            ["a\nb", "Bo"],
            ["P", "P"],
            "NA2",
        ),
    ] {
        let instance = typed(text, head, tail, kinds);
        let fact = fact(&instance, ids, relation);
        for format in [FactFormat::Csv, FactFormat::Json] {
            let rows = read("facts", written(format, &fact));
            let [Ok(Row { instance: found, source })] = &rows[..] else { panic!("{rows:?}") };
            assert_eq!((found, [&*source.head.id, &*source.tail.id]), (&instance, ids));
            assert_eq!(source.labels, [relation]);
        }
    }
}

#[test]
fn an_edited_table_of_facts_lands_on_its_mentions_or_says_why_not() {
    let instance = typed("Then Ana\nfounded Acme, and Ana Bank.", "Ana", "Bank", ["PER", "ORG"]);
    let table = written(FactFormat::Csv, &fact(&instance, ["Q1", "Q2"], "founded"));
    let saved_on_windows = table.replacen(",founded,", ",NA,", 1).replace('\n', "\r\n");
    let row = read("facts.csv", saved_on_windows).remove(0).unwrap();
    assert_eq!((row.instance, row.source.labels), (instance, vec!["NA".to_owned()]));

    let swapped = summary(&read("facts.csv", table.replace("Q1,founded,Q2", "Q2,founded,Q1")));
    assert!(swapped[0].starts_with("2: `head` was changed to \"Q2\""), "{swapped:?}");
    let without_offsets = "head,relation,tail,engine,document,sentence\n\
                           Ana,NA,Bank,index,a,Ana left Ana Bank\n'@bo,NA,Cy,index,a,'@bo met Cy\n";
    assert_eq!(
        summary(&read("facts.csv", without_offsets)),
        [
            "2: \"Ana\" is in the sentence more than once; give `head_start` and `tail_start`",
            "3 @bo>Cy NA"
        ]
    );
}

#[test]
fn iris_are_kept_and_made_valid() {
    let instance = typed("Ana founded Acme.", "Ana", "Acme", ["PER", "ORG"]);
    for (id, expected) in [
        ("https://example.org/Zoë", "https://example.org/Zoë"),
        ("HTTP://[::1]:80/東京?a=%C3%ab#b", "HTTP://[::1]:80/東京?a=%C3%ab#b"),
        ("https://example.org/100%_ë%2F%2", "https://example.org/100%25_ë%2F%252"),
        ("http://[::1]/a[1]|\\\u{85}#b#c", "http://[::1]/a%5B1%5D%7C%5C%C2%85#b%23c"),
        ("ftp://example.org/a\u{a0}b\u{fffe}", "ftp://example.org/a\\u00A0b%EF%BF%BE"),
        ("mailto:zoë@example.org", "mailto:zoë@example.org"),
        ("urn:isbn:1 2", "urn:isbn:1%202"),
        ("http://a:b/", "urn:relata:entity:http%3A//a%3Ab/"),
        ("per:Zoë", "urn:relata:entity:per%3AZo%C3%AB"),
    ] {
        let line = written(FactFormat::NTriples, &fact(&instance, [id, "b"], "r"));
        assert_eq!(line, format!("<{expected}> <urn:relata:relation:r> <urn:relata:entity:b> .\n"));
    }
}

#[test]
fn words_for_a_missing_value_are_not_ids_types_or_offsets() {
    for word in ["NA", "NaN", "nan", "#N/A", "<NA>", "NULL", "None", "\\N"] {
        let row = |head, tail| {
            format!("{head} met {tail},{head},{tail},NA{}\n", format!(",{word}").repeat(6))
        };
        let header = "text,head,tail,relation,id,head_id,tail_id,head_type,head_start,tail_start\n";
        let rows = read("a.csv", [header, &row("Ana", "Bo"), &row("Cy", "Di")].concat());
        let Row { instance, source } = rows[0].as_ref().unwrap();
        assert_eq!((&source.id, &instance.head().kind, &*source.head.id), (&None, &None, "Ana"));
        assert_eq!((&source.labels.join("+")[..], group(rows.clone()).len()), ("NA", 2));

        let list = format!("name,id,type,aliases\nAna,{word},{word},{word}\nBo,{word}\n");
        let names = with_file("a.csv", list, read_names).unwrap();
        assert_eq!((names.len(), &names[0].kind, names[0].names.len()), (2, &None, 1));
    }
    assert_eq!(summary(&read("a.csv", "text,head,tail,relation\nA met B,A,B,NaN")), ["2 A>B "]);
}

#[test]
fn json_from_python_has_whole_floats_and_a_nan_costs_one_record() {
    let row = |start: &str| {
        format!(
            r#"{{"text": "NaN \" Ian Bo", "h": {{"pos": [{start}, 9.0]}}, "t": {{"pos": ["10", 12]}}}}"#
        )
    };
    let rows = ["NaN", "6.0", "-Infinity", "6.5", "6"].map(row);
    for file in [rows.join("\n"), format!("[{}]", rows.join(",\n"))] {
        let found = summary(&read("a.json", file));
        assert_eq!([&found[1], &found[4]], ["2 Ian>Bo ", "5 Ian>Bo "]);
        for (at, complaint) in [(0, "Python's `NaN`"), (2, "`Infinity`"), (3, "a whole number")] {
            assert!(found[at].contains(complaint), "{found:?}");
        }
    }
}

#[test]
fn treebank_brackets_become_brackets_in_every_tokenised_format() {
    let words = ["Ana", "-LRB-", "Acme", "-rsb-", "x-LRB-"];
    let entity = |at: usize| json!({"start": at as f32, "end": at + 1, "pos": [at, at + 1]});
    for file in [
        json!([{"token": words, "subj_start": 0.0, "subj_end": 0, "obj_start": 2, "obj_end": 2.0}])
            .to_string(),
        json!({"token": words, "h": entity(0), "t": entity(2)}).to_string(),
        json!([{"tokens": words, "entities": [entity(0), entity(2)]}]).to_string(),
        format!("a\tb\tAna\tAcme\tNA\t{} ###END###", words.join(" ")),
    ] {
        let instance = read("data", &file).remove(0).unwrap().instance;
        assert_eq!(instance, Instance::new("Ana ( Acme ] x-LRB-", 0..3, 6..10).unwrap(), "{file}");
    }
}

#[test]
fn brat_offsets_may_count_a_byte_order_mark_and_utf16_units() {
    for (text, ana, bo) in [
        ("\u{feff}Ana met\nBo", 1, 9),
        ("\u{feff}Ana met\nBo", 0, 8),
        ("\u{feff}Ana met\r\nBo", 1, 10),
        ("\u{feff}Ana 😀t\r\nBo", 1, 9),
    ] {
        let lines =
            format!("T1\tP {ana} {}\tAna\nT2\tP {bo} {}\tBo\nR1\tr A:T1 B:T2", ana + 3, bo + 2);
        let rows: Vec<_> = with_file("a.ann", lines, |path| {
            fs::write(path.with_extension("txt"), text).unwrap();
            read_rows(path).unwrap().collect()
        });
        assert_eq!(summary(&rows)[0], "3 Ana>Bo r", "{text:?}");
        assert!(rows[0].as_ref().unwrap().instance.text().starts_with("Ana"));
    }
}

/// Two regions of three letters on the tag `to_name`, and a relation between them.
fn regions(to_name: &str, quotations: [Option<&str>; 2]) -> Vec<Value> {
    let region = |at: usize| {
        let value = json!({"start": 8 * at, "end": 8 * at + 3, "text": quotations[at]});
        json!({"id": format!("{to_name}{at}"), "type": "labels", "to_name": to_name, "value": value})
    };
    let [from, to] = [0, 1].map(|at| format!("{to_name}{at}"));
    vec![
        region(0),
        region(1),
        json!({"type": "relation", "from_id": from, "to_id": to, "labels": ["r"]}),
    ]
}

fn related(data: &Value, result: &[Value]) -> Vec<String> {
    let task = json!([{"data": data, "annotations": [{"result": result}]}]);
    summary(&read("a.json", task.to_string()))
        .into_iter()
        .filter(|row| !row.ends_with(" NA"))
        .collect()
}

#[test]
fn label_studio_regions_are_on_the_field_that_they_quote_or_name() {
    let data = json!({"text": "Cyd saw Dee at the long meeting", "subject": "Ana met Bob"});
    let (of_subject, of_text) = ([Some("Ana"), Some("Bob")], [Some("Cyd"), Some("Dee")]);
    for (tag, quotations) in [("subject", [None; 2]), ("subject", of_subject), ("text", of_subject)]
    {
        assert_eq!(related(&data, &regions(tag, quotations)), ["1 Ana>Bob r"]);
    }
    let both = [regions("subject", of_subject), regions("body", of_text)].concat();
    assert_eq!(related(&data, &both), ["1 Ana>Bob r", "1 Cyd>Dee r"]);
}

#[test]
fn label_studio_text_that_is_only_an_address_is_named() {
    for address in ["/data/upload/7/my minutes.txt", "s3://bucket/minutes", "https://example.org/m"]
    {
        for quotations in [[None; 2], [Some("Ana"), Some("Bob")]] {
            let rows = related(&json!({"text": address}), &regions("text", quotations));
            assert!(rows.len() == 1 && rows[0].contains("`data.text` is the address of a file"));
        }
    }
}
