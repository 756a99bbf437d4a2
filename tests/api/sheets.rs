//! The command reads Parquet and xlsx as it reads the same table in CSV.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;

use crate::common::fixture;

const ROWS: &str = "id,text,head,tail,relation,head_id,tail_id,head_start,tail_start
11,\"Zoë left, and Zoë founded Acme.\",Zoë,Acme,founded,1,2024-03-01,0,26
12,\"Acme is in Oslo.\nIt rains.\",Acme,Oslo,based in/near,,,,
13,Bo saw Oslo.,Bo,Oslo,NA,3,1999-12-31 09:30:00,0,7
";

/// A folder in which `sheets` and `formats` are the fixtures, and `model` is a tiny model.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        for (name, target) in [
            ("sheets", "sheets"),
            ("formats", "formats"),
            ("model", "pytorch/entities"),
            ("entailment", "entailment/bert"),
        ] {
            symlink(fixture(target), workspace.0.path().join(name)).unwrap();
        }
        workspace.write("rows.csv", ROWS);
        workspace
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// The status, standard output and standard error.
    fn run(&self, arguments: &str) -> (Option<i32>, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let [out, errors] =
            [output.stdout, output.stderr].map(|all| String::from_utf8(all).unwrap());
        (output.status.code(), out, errors)
    }

    #[track_caller]
    fn output(&self, arguments: &str) -> String {
        let (status, out, errors) = self.run(arguments);
        assert_eq!(status, Some(0), "{arguments}: {errors}");
        out
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, message: &str) {
        let (status, _, errors) = self.run(arguments);
        assert!(status == Some(1) && errors.contains(message), "{arguments}: {status:?}: {errors}");
    }

    /// What an index that has learnt `data` says of each row of it, without the row's place.
    fn answers(&self, data: &str) -> Vec<String> {
        let index = data.replace(['/', '#'], "-") + ".index";
        self.output(&format!("index {data} --out {index}"));
        let answer = |line: &str| {
            let mut answer: serde_json::Value = serde_json::from_str(line).unwrap();
            let sentence = &mut answer["evidence"]["sentences"][0];
            (sentence["file"], sentence["line"]) = Default::default();
            ["h", "t", "relation", "evidence"].map(|field| answer[field].to_string()).join(" ")
        };
        let mut answers =
            Vec::from_iter(self.output(&format!("predict {index} {data}")).lines().map(answer));
        answers.sort();
        answers
    }
}

#[test]
fn a_corpus_gives_what_its_text_file_gives() {
    let workspace = Workspace::new();
    for (text, tables) in [
        ("rows.csv", &["pandas.parquet", "partitioned", "rows.xlsx", "splits.xlsx#Train"][..]),
        ("formats/tagged.csv", &["datasets.parquet"]),
        ("formats/docred.json", &["docred.parquet"]),
    ] {
        let expected = workspace.answers(text);
        assert!(expected.len() > 1);
        for table in tables {
            assert_eq!(workspace.answers(&format!("sheets/{table}")), expected, "{table}");
        }
    }
}

#[test]
fn names_facts_and_documents_give_what_csv_gives() {
    let workspace = Workspace::new();
    workspace.write("names.csv", "id,name,aliases\nQ1,Zoë Park,Zoë|Park\nQ2,Acme,\nQ3,Oslo,\n");
    workspace.write("facts.csv", "Q1,founded,Q2\nQ2,based_in,Oslo\n");
    workspace.write("documents.csv", "id,text\n7,Zoë founded Acme.\n8,Acme is in Oslo.\n");
    let expected = workspace.output("label documents.csv --entities names.csv --kb facts.csv");
    assert!(expected.contains("\"founded\"") && expected.contains("\"based_in\""), "{expected}");
    for arguments in [
        "label sheets/tables.xlsx --entities sheets/tables.xlsx --kb sheets/facts.xlsx",
        "label documents.csv --entities sheets/names.parquet --kb facts.csv",
    ] {
        assert_eq!(workspace.output(arguments), expected, "{arguments}");
    }

    workspace.write("story.jsonl", r#"{"id": 7, "text": "Zoë founded Acme.", "entities": [{"pos": [0, 3], "id": "Q1"}, {"pos": [12, 16], "id": "Q2"}]}"#);
    let facts =
        |documents| workspace.output(&format!("extract model {documents} --threshold 0.001"));
    assert!(facts("story.jsonl").contains("Q1"));
    assert_eq!(facts("sheets/documents.parquet"), facts("story.jsonl"));
}

#[test]
fn descriptions_give_what_csv_gives() {
    let workspace = Workspace::new();
    workspace
        .write("relations.csv", "relation,description,symmetric\nmet,{head} met {tail}.,yes\n");
    let [expected, found] =
        [("relations.csv", "a"), ("sheets/tables.xlsx", "b")].map(|(table, out)| {
            workspace.output(&format!("describe {table} --encoder entailment --out {out}"));
            fs::read_to_string(workspace.0.path().join(out).join("manifest.json")).unwrap()
        });
    assert_eq!(found, expected);
}

#[test]
fn errors_and_warnings_name_the_sheet_and_the_row() {
    let workspace = Workspace::new();
    let (status, out, errors) = workspace.run("predict model sheets/splits.xlsx#test");
    assert!(
        errors.contains("splits.xlsx#test:3: the tail \"2024-03-01\" is not in the text"),
        "{errors}"
    );
    assert_eq!((status, out.lines().count()), (Some(1), 2));
    let (_, _, errors) = workspace.run("predict model sheets/rows.xlsx");
    assert!(errors.contains("warning: sheets/rows.xlsx#Notes: found no header"), "{errors}");
    workspace
        .assert_refused("predict model sheets/rows.xlsx#Third", "no such sheet; it has [\"Notes\"");
    workspace
        .assert_refused("predict model sheets/tables.xlsx", "tables.xlsx#names: found no header");
}

#[test]
fn training_and_test_data_are_not_read_as_one() {
    let workspace = Workspace::new();
    workspace
        .assert_refused("index sheets/splits.xlsx --out index", "both training and test sheets");
    for name in ["data/train-00000-of-00001.parquet", "data/test-00000-of-00001.parquet"] {
        workspace.write(name, fs::read(fixture("sheets/datasets.parquet")).unwrap());
    }
    workspace.assert_refused("index data --out index", "both training and test files");
}

#[test]
fn a_damaged_file_or_a_bomb_is_refused() {
    let workspace = Workspace::new();
    for name in ["pandas.parquet", "rows.xlsx"] {
        let bytes = fs::read(fixture("sheets").join(name)).unwrap();
        workspace.write(name, &bytes[..bytes.len() / 2]);
        workspace.assert_refused(&format!("predict model {name}"), "damaged");
        for at in (8..bytes.len()).step_by(bytes.len() / 12) {
            workspace.write(name, [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat());
            let (status, _, errors) = workspace.run(&format!("predict model {name}"));
            assert!(status == Some(0) || status == Some(1) && errors.contains(name), "{errors}");
        }
    }
    workspace.assert_refused("predict model sheets/bomb-list.parquet", "unpacks to far more");
    workspace.assert_refused("predict model sheets/bomb-rows.parquet", "over 1000 times its size");
}

#[test]
fn a_list_of_genes_is_not_parquet() {
    let workspace = Workspace::new();
    workspace.write("genes.txt", "PAR1\nZOR2\n");
    workspace.write("story.txt", "PAR1 binds ZOR2.");
    assert!(
        workspace
            .output("extract model story.txt --entities genes.txt --threshold 0.001")
            .contains("ZOR2")
    );
}
