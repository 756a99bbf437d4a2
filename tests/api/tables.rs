//! Tables as spreadsheets save them: corpora, name lists and triples.

use relata::formats::{NamedEntity, Triple, read_names, read_triples};

use crate::corpus::{after_file, read, summary, with_file};

#[test]
fn every_way_of_saving_a_sheet_gives_the_same_row() {
    let text = "\"Hi,\" said Ana to Bo";
    let quoted = "\"\"\"Hi,\"\" said Ana to Bo\"";
    for (name, line, content) in [
        ("a.csv", 2, format!("text,head,tail,relation\n{quoted},Ana,Bo,NA")),
        (
            "a.csv",
            4,
            format!("\u{feff}Text;Head;Tail;Relation\r\n\r\n;;;\r\n{quoted};Ana;Bo;NA\r\n"),
        ),
        (
            "a.csv",
            4,
            format!("\"My data, v2\n\n,Label,Object,Subject,Sentence\n0,NA,Bo,Ana,{quoted},\n"),
        ),
        (
            "a.csv",
            2,
            format!("head, tail, relation, text\nAna, Bo, NA, {text}\n").replace(", ", " | "),
        ),
        ("a.tsv", 2, format!("text\thead\ttail\trelation\n{text}\tAna\tBo\tNA\n")),
        (
            "a.txt",
            2,
            format!(
                "text\thead\ttail\trelation\n{quoted}\tAna\tBo\tNA\ntext\thead\ttail\trelation"
            ),
        ),
    ] {
        let rows = read(name, &content);
        assert_eq!(summary(&rows), [format!("{line} Ana>Bo NA")], "{content}");
        assert_eq!(rows[0].as_ref().unwrap().instance.text(), text, "{content}");
    }
}

#[test]
fn offsets_choose_the_mention_and_bad_rows_keep_their_lines() {
    let sheet = "id,text,head,tail,Head Start,tail_start,head_id\n\
                 a,\"Zoë left.\nZoë met Bo\",Zoë,Bo,0.0,18,Q1\n\
                 b,Zoë met Bo,Zoë,Bo,1,8\n\
                 c,Zoë met Bo,Zoë,Bo,one,8\n\
                 d,Zoë met Bo,Zoë,Bo,0\n\
                 e,Zoë met Bo,Zoë,Al\n\
                 f,Zoë, too, met Bo,Zoë,Bo,0,14\n\
                 g,\"Zoë met Bo,Zoë,Bo\nh,Zoë met Bo,Zoë,Bo\n";
    let rows = read("a.csv", sheet);
    assert_eq!(
        summary(&rows),
        [
            "2 Zoë>Bo ",
            "4: head: its offsets mark \"oë \", not \"Zoë\"",
            "5: `head_start` is \"one\", not a whole number",
            "6: give offsets for both entities, or for neither",
            "7: the tail \"Al\" is not in the text",
            "8: the row has 8 cells, and the table 7 columns; a cell with ',' in it needs quotes",
            "9: a quote is left open, so the row runs to the end of the file; reading stops here",
        ]
    );
    let source = &rows[0].as_ref().unwrap().source;
    assert_eq!(
        (source.id.as_deref(), &*source.head.id, source.head.pos),
        (Some("a"), "Q1", [0, 3])
    );
}

#[test]
fn rows_share_no_id_and_names_match_any_white_space() {
    let sheet = "id,text,head,tail\n7,Ana\u{a0}Li met Bo,Ana Li,Bo\n7,Ana met Bo,Bo,Ana\n";
    let rows = read("a.csv", sheet);
    assert_eq!(summary(&rows), ["2 Ana\u{a0}Li>Bo ", "3 Bo>Ana "]);
    let ids: Vec<_> = rows.into_iter().map(|row| row.unwrap().source.id).collect();
    assert_eq!(ids, [Some("7".into()), None]);
}

fn entity(id: &str, kind: Option<&str>, names: &[&str]) -> NamedEntity {
    let names = names.iter().map(|&name| name.into()).collect();
    NamedEntity { id: id.into(), kind: kind.map(Into::into), names }
}

#[test]
fn names_come_as_a_list_or_as_a_table_whose_rows_merge() {
    assert_eq!(
        with_file("a.txt", "\u{feff}Acme, Inc. \r\n\r\nname\r\nAcme, Inc.", read_names).unwrap(),
        [entity("Acme, Inc.", None, &["Acme, Inc."]), entity("name", None, &["name"])]
    );
    let table = "ID,Name,Type,Aliases\nQ1,Acme,,Acme Inc | ACME|\n,Oslo\nQ1,Acme Ltd,ORG,Acme\n";
    for (name, table) in [("a.csv", table.to_owned()), ("a.txt", table.replace(',', "\t"))] {
        assert_eq!(
            with_file(name, table, read_names).unwrap(),
            [
                entity("Q1", Some("ORG"), &["Acme", "Acme Inc", "ACME", "Acme Ltd"]),
                entity("Oslo", None, &["Oslo"])
            ]
        );
    }
}

#[test]
fn a_bad_name_list_fails_with_its_line() {
    for (table, complaint) in [
        ("id,name\n1,Acme\n2,\n", "3: the row has no `name`"),
        ("name\nAcme, Inc.\n", "2: the row has 2 cells"),
        ("name\n\"Acme\nOslo\"\n", "2: `name` runs over several lines"),
        ("name,type\nJava,LOC\nJava,MISC\n", "3: \"Java\" has the type \"MISC\" here"),
        ("Acme\nOslo\n", "found no header with the column `name`"),
    ] {
        let message = after_file(&with_file("a.csv", table, read_names).unwrap_err());
        assert!(message.starts_with(complaint), "{message}");
    }
}

#[test]
fn triples_come_with_or_without_a_header() {
    let fact = Triple { head: "Ana".into(), relation: "owns".into(), tail: "Acme, Inc.".into() };
    for (name, table) in [
        ("a.csv", "Ana,owns,\"Acme, Inc.\""),
        ("a.csv", "\r\nAna;owns;Acme, Inc.\r\n"),
        ("a.tsv", "Ana\towns\tAcme, Inc.\n"),
        ("a.csv", "Facts\nObject,Subject,Source,Predicate\n\"Acme, Inc.\",Ana,web,owns\n"),
    ] {
        let triples = with_file(name, table, read_triples).unwrap();
        assert_eq!(triples, std::slice::from_ref(&fact), "{table}");
    }
}

#[test]
fn bad_triples_fail_with_their_line() {
    for (table, complaint) in [
        ("Ana,owns,Acme\n\nBo,owns\n", "3: the row has no `tail`"),
        ("Ana,owns,Acme\nBo,owns,Acme, Inc.\n", "2: the row has 4 cells"),
        ("from,to,relation\nAna,Acme,owns\n", "the header needs the columns"),
    ] {
        let message = after_file(&with_file("a.csv", table, read_triples).unwrap_err());
        assert!(message.starts_with(complaint), "{message}");
    }
}
