//! The command with untidy data, closed pipes and a full disk.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::random_model::{RandomModel, Shape};

/// A folder that serves as an encoder.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(RandomModel::new(Shape::default()).write())
    }

    fn put(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &script.replace("relata", "\"$0\""), env!("CARGO_BIN_EXE_relata")]);
        command.current_dir(&self.0);
        command
    }

    /// The status, and all that was printed.
    fn run(&self, script: &str) -> (i32, String) {
        let Output { status, stdout, stderr } = self.shell(script).output().unwrap();
        (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
    }

    fn labels(&self, engine: &str) -> String {
        let (_, info) = self.run(&format!("relata info {engine}"));
        info.lines().find_map(|line| line.strip_prefix("labels")).expect(&info).trim().to_owned()
    }
}

fn rows(labels: &[&str]) -> String {
    let row = |(number, label)| format!("Ana met Acme {number},Ana,Acme,{label}\n");
    format!("text,head,tail,relation\n{}", labels.iter().enumerate().map(row).collect::<String>())
}

#[test]
fn spellings_of_a_label_are_one_label_for_every_command() {
    let folder = Folder::new();
    folder.put("a.csv", rows(&["works_for", "Works For", "NA", "no_relation", "works_for", "NA"]));
    folder
        .put("b.csv", rows(&["WorksFor", "works-for", "None", "N/A", "WORKS_FOR", "No Relation"]));
    for (engine, make, add) in [
        ("index", "index a.csv --out index", "index b.csv --out index"),
        (
            "model",
            "train a.csv --encoder . --out model --epochs 1",
            "train b.csv --from model --out model --epochs 1",
        ),
    ] {
        for command in [make, add] {
            let (status, printed) = folder.run(&format!("relata {command}"));
            assert_eq!((status, &*folder.labels(engine)), (0, "NA, works_for"), "{printed}");
        }
        let [own, other] =
            ["a", "b"].map(|data| folder.run(&format!("relata eval {engine} {data}.csv --json")).1);
        assert_eq!(own, other);
        assert_eq!(serde_json::from_str::<Value>(&own).unwrap()["facts"], 3);
    }
    assert!(
        folder.run("relata index b.csv --out second && relata eval model a.csv --index second").0
            == 0
    );
    let (_, cascade) = folder.run("relata predict model a.csv --index second | head -n 1");
    assert_eq!(
        serde_json::from_str::<Value>(&cascade).unwrap()["scores"].as_object().unwrap().len(),
        2
    );
}

#[test]
fn a_doubtful_second_negative_is_named_unless_the_user_has_chosen() {
    let folder = Folder::new();
    folder.put("a.csv", rows(&["NA", "NA", "Other", "founded"]));
    for make in ["index a.csv", "train a.csv --encoder . --epochs 1"] {
        let (status, printed) = folder.run(&format!("rm -rf x; relata {make} --out x"));
        assert!(status == 1 && printed.contains(r#""NA" and "Other" can both mean"#), "{printed}");
        for (negative, labels) in [("NA", "NA, Other, founded"), ("Other", "Other, founded")] {
            folder.run(&format!("rm -rf x; relata {make} --out x --negative {negative}"));
            assert_eq!(folder.labels("x"), labels);
        }
    }
}

#[test]
fn one_flag_trains_on_the_good_rows_but_not_on_part_of_a_file() {
    let folder = Folder::new();
    let long = "Ana ".repeat(200);
    let bad = format!("Ana left,Ana,Acme,NA\nAna met Bo,Ana,Bo,\n{long}met Bo,{long},Bo,NA\n");
    folder.put("a.csv", rows(&["NA", "founded", "NA"]) + &bad);
    let train =
        |data: &str| folder.run(&format!("relata train {data} --encoder . --out model --epochs 1"));
    let (status, printed) = train("a.csv");
    assert!(status == 1 && printed.contains("--skip-bad-rows"), "{printed}");

    let (status, printed) = train("a.csv --skip-bad-rows");
    assert!(status == 0 && printed.contains("a.csv:5: ") && printed.contains("skipped 2 bad rows"));
    assert!(printed.contains("do not fit the window: 1"), "{printed}");
    assert!(folder.run("relata info model").1.contains("3 examples"));

    folder.put(
        "cut.json",
        r#"[{"text": "a b", "h": {"pos": [0, 1]}, "t": {"pos": [2, 3]}, "relation": "NA"}, {"te"#,
    );
    folder.put("notes", "Not a corpus");
    for other in ["cut.json", "missing", "notes"] {
        assert_eq!(train(&format!("a.csv {other} --skip-bad-rows")).0, 1, "{other}");
    }
}

#[test]
fn no_command_minds_that_nobody_reads_what_it_prints() {
    let folder = Folder::new();
    let labels = ["NA", "founded"].repeat(3000);
    folder.put("many.csv", rows(&labels).replacen('\n', "\nAna left,Ana,Acme,NA\n", 1));
    folder.put("a.csv", rows(&labels[..8]));
    folder.put("kb.csv", "Ana,founded,Acme\n");
    folder.put("a.txt", "Ana met Acme.");
    folder.put("names.txt", "Ana\nAcme");
    for (command, expected, made) in [
        ("index many.csv --out index", 1, "index"),
        ("train a.csv --encoder . --out model --epochs 2", 0, "model/manifest.json"),
        ("label --kb kb.csv a.txt --out split", 0, "split/test.jsonl"),
        ("eval index a.csv --report page.html", 0, "page.html"),
        ("label --kb kb.csv a.txt", 0, ""),
        ("predict index many.csv", 0, ""),
        ("extract index a.txt --entities names.txt --format csv", 0, ""),
        ("info index", 0, ""),
        ("info missing", 1, ""),
        ("--help", 0, ""),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut shell = folder.shell(&format!("exec relata {command}"));
        let status = shell.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!(status.code(), Some(expected), "{command}");
        assert!(folder.0.path().join(made).exists(), "{command}");
    }
    assert!(folder.run("relata info index").1.contains("6000: "));
}

#[test]
fn a_full_disk_leaves_no_part_of_a_file() {
    let folder = Folder::new();
    let line = |number| json!({"text": format!("Ana met Acme {number}.")}).to_string() + "\n";
    folder.put("a.jsonl", (0..100).map(line).collect::<String>());
    folder.put("kb.csv", "Ana,founded,Acme\n");
    folder.put("a.csv", rows(&["NA", "founded"]));
    let on_full_disk = |command| folder.run(&format!("trap '' XFSZ; ulimit -f 1; {command}")).0;

    let label = "relata label --kb kb.csv a.jsonl --out split";
    assert_eq!((on_full_disk(label), folder.run("ls -A split").1), (1, String::new()));
    assert_eq!(folder.run(label).0, 0);

    let eval = "relata eval index a.csv --report split/page.html";
    assert_eq!(folder.run(&format!("relata index a.csv --out index && {eval}")).0, 0);
    let before = folder.run("ls -A split; cat split/page.html");
    assert_eq!(on_full_disk(eval), 1);
    assert_eq!(folder.run("ls -A split; cat split/page.html"), before);
}
