//! The name `english`, from the build tree and from an installation.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use relata::model::{ENGLISH, Recognizer, locate};
use relata::{Cancel, Device, Engine};
use tempfile::TempDir;

use crate::common::documents::write_documents;
use crate::common::fixture;
use crate::shipping::with_notes;

/// The command and a tiny model under the name `english`, laid out as `make install` does.
pub struct Installation {
    root: TempDir,
    command: PathBuf,
}

impl Installation {
    pub fn new() -> Self {
        // On the command's own file system, so that it can be linked and not copied.
        let root = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let (command, models) = ["prefix/bin/relata", "prefix/share/relata/models"]
            .map(|path| root.path().join(path))
            .into();
        fs::create_dir_all(command.parent().unwrap()).unwrap();
        fs::create_dir_all(&models).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_relata"), &command).unwrap();
        symlink(fixture("model-v2-compact"), models.join(ENGLISH)).unwrap();
        let installation = Self { root, command };
        installation
            .write("story", "Ana Lee founded Acme. Filler never paid. Lee joined Bank of Peru.");
        installation
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Whether it succeeded, its output, and its errors.
    pub fn attempt(&self, arguments: &str) -> (bool, String, String) {
        let mut command = Command::new(&self.command);
        command.args(arguments.split(' ')).current_dir(&self.root).env("HF_HUB_OFFLINE", "1");
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.success(), text(output.stdout), text(output.stderr))
    }

    pub fn run(&self, arguments: &str) -> String {
        let (succeeded, out, errors) = self.attempt(arguments);
        assert!(succeeded, "{arguments}: {errors}");
        out
    }
}

#[test]
fn the_ready_model_opens_in_the_build_tree_and_is_small() {
    let folder = locate(ENGLISH).unwrap();
    let expected = Path::new(env!("CARGO_MANIFEST_DIR")).join("models/english");
    assert_eq!(folder.canonicalize().unwrap(), expected.canonicalize().unwrap());
    let sizes = folder.read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() < 25_000_000);

    let engine = Engine::open(ENGLISH, Device::Cpu).unwrap();
    assert!(engine.finds_entities() && engine.int8_check().unwrap().passed);
    let recognizer = Recognizer::open(ENGLISH, Device::Cpu).unwrap();
    let found = recognizer.find(&["Phil Knight was born in Portland."], &Cancel::new()).unwrap();
    assert_eq!(found[0][0].span.range(), 0..11);
}

#[test]
fn every_command_takes_the_name() {
    let at = Installation::new();
    write_documents(at.root.path(), 24);
    at.write(
        "row.jsonl",
        r#"{"text": "Ana Lee founded Acme.", "h": {"pos": [0, 7]}, "t": {"pos": [16, 20]}}"#,
    );
    assert_eq!(at.run("extract english story").lines().count(), 2);
    assert!(at.run("predict english row.jsonl").contains("\"founded\""));
    assert!(at.run("eval english documents.json --facts").contains("joined"));
    assert!(at.run("info english").contains("prefix/share/relata/models/english"));
    assert!(at.run("label --engine english story").contains("founded"));
    assert!(at.run("extract english story --ner english --f32").contains("\"joined\""));
    at.run("train documents.json --from english --epochs 1 --out mine");
    at.run("compact english --out small --check documents.json");
    assert_eq!(at.run("extract small story --relations joined,funds").lines().count(), 1);
}

#[test]
fn an_installation_can_be_moved_and_linked_to() {
    let mut at = Installation::new();
    fs::rename(at.path("prefix"), at.path("moved elsewhere")).unwrap();
    at.command = at.path("link");
    symlink("moved elsewhere/bin/relata", &at.command).unwrap();
    assert!(at.run("info english").contains("joint model"));

    symlink(fixture("model-v1"), at.path(ENGLISH)).unwrap();
    assert!(!at.run("info english").contains("joint model"), "a path of that name wins");
    fs::remove_file(at.path(ENGLISH)).unwrap();

    assert!(!at.attempt("info ./english").0);
    fs::remove_dir_all(at.path("moved elsewhere/share")).unwrap();
    for arguments in ["extract english story", "train story --from english --out mine"] {
        let (succeeded, _, errors) = at.attempt(arguments);
        assert!(!succeeded && errors.contains("the ready model is not at"), "{errors}");
    }
}

#[test]
fn info_lists_each_relation() {
    let (at, model) = (Installation::new(), with_notes());
    symlink(model.path(), at.path("noted")).unwrap();
    let info = at.run("info noted");
    let row = |name: &str| {
        let line = info
            .lines()
            .map(|line| line.trim_start_matches("relation ").trim_start())
            .find(|line| line.starts_with(name))
            .unwrap();
        Vec::from_iter(line.split_whitespace()).join(" ")
    };
    assert_eq!(
        row("founded"),
        "founded yes 0.59 91% 50% 12 {head} founded {tail} person -> organization"
    );
    assert_eq!(row("joined"), "joined no 0.56 25% person -> organization");
    assert_eq!(row("int8"), "int8 not used; never checked");
}

#[test]
fn eval_judges_only_the_kept_relations() {
    let at = Installation::new();
    write_documents(at.root.path(), 36);
    let report = at.run("eval english documents.json --relations joined --json");
    assert!(report.contains("\"joined\"") && !report.contains("\"founded\""), "{report}");
}
