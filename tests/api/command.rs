//! The `relata` command, as a user runs it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::fixture;
use crate::common::random_model::{RandomModel, Shape};

struct Ran {
    status: i32,
    out: String,
    errors: String,
}

/// Runs in `folder`, where the file `data` is also standard input.
fn relata(folder: &TempDir, arguments: &str) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .stdin(File::open(folder.path().join("data")).unwrap());
    let output = command.output().unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), out, errors }
}

/// A folder that serves as an encoder, with the file `data` and the model `tiny` in it.
fn workspace(data: &str) -> TempDir {
    let folder = RandomModel::new(Shape::default()).write();
    fs::write(folder.path().join("data"), data).unwrap();
    std::os::unix::fs::symlink(fixture("pytorch/entities"), folder.path().join("tiny")).unwrap();
    folder
}

fn bags() -> String {
    fs::read_to_string(fixture("pytorch/bags.jsonl")).unwrap()
}

fn lines(ran: &Ran) -> Vec<Value> {
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn train_then_predict_eval_and_info() {
    let folder = workspace(&bags());
    // Giving alpha asks for the tree.
    let train = "train data --bags --alpha 0.5 --encoder . --out new/model --epochs 2";
    let trained = relata(&folder, train);
    assert!(trained.status == 0 && trained.errors.contains("epoch 2: loss"), "{}", trained.errors);

    assert_eq!(lines(&relata(&folder, "predict new/model - --threads 1")).len(), 21);
    let predictions = lines(&relata(&folder, "predict new/model data --bags --paper-scores"));
    let large = &predictions[4];
    assert_eq!(
        (predictions.len(), &large["h"]["id"], &large["t"]["id"]),
        (5, &json!("Zoe"), &json!("Acme"))
    );
    assert_eq!(large["score"], large["scores"][large["relation"].as_str().unwrap()]);
    assert_eq!(large["evidence"]["reduced"], true);
    assert_eq!(large["evidence"]["sentences"][8]["duplicate_of"], 2);

    let report: Value =
        serde_json::from_str(&relata(&folder, "eval new/model data --bags --json").out).unwrap();
    assert_eq!(
        (&report["items"], &report["facts"], &report["semeval_f1"]),
        (&json!(5), &json!(5), &Value::Null)
    );
    let table = relata(&folder, "eval new/model data --bags").out;
    assert!(
        table.contains(&format!("{:.1}\n", report["auc"].as_f64().unwrap()))
            && table.contains("  works_at\n")
    );
    assert!(relata(&folder, "info new/model").out.contains("NA, founded, works_at"));
}

#[test]
fn index_then_correct_relabel_and_delete() {
    let row = |id, verb, relation| json!({"id": id, "text": format!("Ana {verb} Acme"), "h": {"pos": [0, 3]}, "t": {"pos": [11, 15]}, "relation": relation});
    let folder =
        workspace(&format!("{}\n{}", row("a", "joined", "member"), row("b", "bought", "owner")));
    let first = || lines(&relata(&folder, "predict index data")).remove(0);
    for _ in 0..2 {
        assert!(relata(&folder, "index data --out index -k 3").errors.contains("holds 2 examples"));
    }
    assert_eq!(
        (&first()["relation"], &first()["evidence"]["neighbours"][0]["id"]),
        (&json!("member"), &json!("a"))
    );
    assert!(relata(&folder, "eval index data --json").out.contains(r#""micro_f1": 100.0"#));
    assert!(relata(&folder, "info index").out.contains("3 neighbours"));
    assert!(relata(&folder, "index data --out index -k 4").errors.contains("other settings"));

    fs::write(folder.path().join("fix"), row("a", "joined", "NA").to_string()).unwrap();
    let refused = relata(&folder, "index fix --out index");
    assert!(refused.status == 1 && refused.errors.contains(r#"fix:1: the id "a" already names"#));
    assert_eq!(relata(&folder, "index fix --out index --replace --corrections").status, 0);
    assert_eq!(first()["relation"], "NA");

    assert_eq!(relata(&folder, "index --out index --relabel a employee --delete b").status, 0);
    assert_eq!(first()["scores"].as_object().unwrap().keys().collect::<Vec<_>>(), ["employee"]);
    assert_eq!(relata(&folder, "index --out index --delete b").status, 1);
}

#[test]
fn label_then_index_then_extract() {
    let folder = workspace(
        "Ana founded Acme.\nLee founded Initech.\nLee visited Acme.\nAna visited Initech.\n",
    );
    let put = |name, text| fs::write(folder.path().join(name), text).unwrap();
    put("kb.csv", "head,relation,tail\nAna,founder,Acme\nLee,founder,Initech\n");
    put("new.txt", "Zoe visited Acme. Zoe founded Globex.");
    put("names.txt", "Zoe\nAcme\nGlobex\n");
    let labelled =
        relata(&folder, "label --kb kb.csv data --out split --test-share 0 --negatives 3");
    assert!(labelled.errors.contains("train.jsonl: 8 rows"), "{}", labelled.errors);
    assert!(relata(&folder, "label --kb kb.csv data --out split").errors.contains("exists"));
    assert_eq!(relata(&folder, "index split/train.jsonl --out index").status, 0);

    let extracted = relata(&folder, "extract index new.txt --entities names.txt --format ntriples");
    assert_eq!(
        extracted.out,
        "<urn:relata:entity:Zoe> <urn:relata:relation:founder> <urn:relata:entity:Globex> .\n"
    );
    assert!(relata(&folder, "extract index new.txt").errors.contains("--entities"));
    let missing = relata(&folder, "extract index gone.txt new.txt --entities names.txt");
    assert!(
        missing.status == 1
            && missing.errors.contains("gone.txt: No such file")
            && lines(&missing).len() == 1
    );
    assert_eq!(
        lines(&relata(&folder, "predict tiny split/train.jsonl --index index --sure 0.1"))[0]["engine"],
        "index"
    );
}

#[test]
fn offsets_come_back_in_the_files_unit() {
    let text = json!({"text": "😀 Zoë joined Acme", "h": {"pos": [2, 5]}, "t": {"pos": [13, 17]}});
    let words = json!({"token": ["😀", "Zoë", "joined", "Acme"], "h": {"pos": [1, 2]}, "t": {"pos": [3, 4]}});
    let predictions = lines(&relata(&workspace(&format!("{text}\n{words}")), "predict tiny data"));
    assert_eq!(predictions[0]["scores"], predictions[1]["scores"]);
    assert_eq!(predictions[0]["h"], json!({"id": "Zoë", "name": "Zoë", "pos": [2, 5]}));
    assert_eq!(predictions[1]["h"]["pos"], json!([1, 2]));
}

#[test]
#[allow(unsafe_code)]
fn training_goes_on_after_ctrl_c_and_after_a_kill() {
    let folder = workspace(&bags());
    let train = |out| format!("train data --bags --encoder . --epochs 500 --batch 3 --out {out}");
    assert_eq!(relata(&folder, &train("whole")).status, 0);
    for (signal, flags) in [(libc::SIGINT, ""), (libc::SIGKILL, " --checkpoint-every 0")] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
        command.args((train("parts") + flags).split(' ')).current_dir(&folder);
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        log.next().unwrap().unwrap();
        // SAFETY: the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
        assert!(!child.wait().unwrap().success());

        assert!(relata(&folder, &train("parts")).errors.starts_with("resuming after step"));
        let read = |out| fs::read(folder.path().join(out).join("model.safetensors")).unwrap();
        assert!(read("parts") == read("whole") && !folder.path().join("parts.checkpoint").exists());
    }
}

#[test]
fn a_bad_row_keeps_its_place_and_fails_the_command() {
    let folder = workspace(&bags().replacen('\n', "\nnot a row\n", 1));
    let predicted = relata(&folder, "predict tiny data");
    assert_eq!((predicted.status, lines(&predicted).len()), (1, 22));
    assert_eq!(
        lines(&predicted)[1],
        json!({"error": "data:2: expected one JSON object on each line"})
    );
    assert!(predicted.errors.contains("1 bad row"));

    for arguments in ["eval tiny data", "train data --encoder . --out model"] {
        let ran = relata(&folder, arguments);
        assert!(ran.status == 1 && ran.errors.contains("data:2: "), "{}", ran.errors);
    }
    assert!(!Path::exists(&folder.path().join("model")));
}

#[test]
fn mistakes_get_a_message() {
    let folder = workspace(r#"{"text": "a b", "h": {"pos": [0, 1]}, "t": {"pos": [2, 3]}}"#);
    for (arguments, complaint) in [
        ("eval tiny data", "data:1: the row has no `relation`"),
        ("eval tiny /dev/null", "no rows"),
        ("predict tiny missing", "missing: No such file"),
        ("predict tiny data --device gpu", "auto, cpu, cuda"),
        ("predict tiny data --device cuda:99", "relata: "),
        ("train data --encoder . --out model --aggregator att", "--bags"),
        ("train data --bags --from tiny --out model --leaves 4", "cannot be used with"),
        ("train data --encoder tiny --out model", "a trained model, not an encoder"),
        ("train /dev/null --encoder ./missing --out model", "./missing: no such folder"),
    ] {
        let ran = relata(&folder, arguments);
        assert!(ran.status != 0 && ran.errors.contains(complaint), "{arguments}: {}", ran.errors);
    }
}
