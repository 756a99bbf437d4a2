//! `predict -` and `extract -` as worker processes, on real pipes that stay open.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsRawFd;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use relata::formats::{in_bursts, read_bags};
use serde_json::Value;

use crate::common::fixture;

const ROW: &str = r#"{"text": "Ana founded Acme.", "h": {"pos": [0, 3]}, "t": {"pos": [12, 16]}}"#;

struct Worker {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Worker {
    /// Runs among the fixtures.
    fn start(arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
        command.args(arguments.split(' ')).current_dir(fixture(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (output, (sender, lines)) = (child.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|one| sender.send(one))
        });
        Self { input: child.stdin.take().unwrap(), child, lines }
    }

    fn send(&mut self, text: &str) {
        self.input.write_all(text.as_bytes()).unwrap();
    }

    /// The limit only turns a hang into a failure.
    fn line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(120)).expect("an answer")
    }

    fn ask(&mut self, line: &str) -> Value {
        self.send(&format!("{line}\n"));
        serde_json::from_str(&self.line()).unwrap()
    }

    /// Closes its input. Gives its status, and the lines that were not yet read.
    fn finish(mut self) -> (i32, Vec<String>) {
        drop(self.input);
        (self.child.wait().unwrap().code().unwrap(), self.lines.into_iter().collect())
    }
}

#[test]
fn predict_answers_each_line_from_the_first_even_if_it_is_bad() {
    for first in [r#"{"text": "cut off"#, r#"{"no": "format"}"#, "{}"] {
        let mut worker = Worker::start("predict model-v1 -");
        assert!(worker.ask(first)["error"].as_str().unwrap().starts_with("standard input:1: "));
        assert_eq!(worker.ask(ROW)["h"]["name"], "Ana");
        assert!(worker.ask("not JSON")["error"].is_string());
        assert_eq!(worker.finish(), (1, vec![]));
    }
}

#[test]
fn half_a_line_does_not_hold_back_the_answer_before_it() {
    let (mut worker, (start, rest)) = (Worker::start("predict model-v1 -"), ROW.split_at(20));
    worker.send(&format!("{ROW}\n{start}"));
    let first: Value = serde_json::from_str(&worker.line()).unwrap();
    assert_eq!(worker.ask(rest)["scores"], first["scores"]);
    assert_eq!(worker.finish(), (0, vec![]));
}

#[test]
fn a_table_is_answered_row_by_row_and_a_title_does_not_decide_its_format() {
    for start in ["text,head,tail\n", "Our data\ntext,head,tail\n"] {
        let mut worker = Worker::start("predict model-v1 /dev/stdin");
        start.split_inclusive('\n').for_each(|line| worker.send(line));
        assert_eq!(worker.ask("Ana founded Acme.,Ana,Acme")["t"]["name"], "Acme");
        assert_eq!(worker.finish(), (0, vec![]));
    }
}

#[test]
fn extract_can_answer_each_document_with_one_line() {
    let mut worker = Worker::start("extract model-v2 - --format documents");
    let found = worker.ask(r#"{"id": "a", "text": "Ana Lee founded Acme."}"#);
    assert_eq!(
        (&found["document"], &found["facts"][0]["relation"]),
        (&"a".into(), &"founded".into())
    );
    let nothing = worker.ask(r#"{"id": "b", "text": "filler."}"#);
    assert_eq!(nothing.to_string(), r#"{"document":"b","facts":[],"errors":[]}"#);
    let bad = worker.ask(r#"{"id": "c"}"#);
    assert!(bad["errors"][0].as_str().unwrap().starts_with("standard input:3: "), "{bad}");
    assert_eq!(worker.finish(), (1, vec![]));

    let mut worker = Worker::start("extract model-v2 - --documents lines --format documents");
    assert_eq!(worker.ask("a")["document"], "standard input:1");
    assert_eq!(worker.finish(), (0, vec![]));
}

#[test]
fn extract_prints_a_lines_facts_at_once_unless_they_are_merged() {
    let mut worker = Worker::start("extract model-v2 - --documents lines --format csv");
    assert!(worker.line().contains("relation"));
    for _ in 0..2 {
        worker.send("Ana Lee founded Acme.\n");
        assert!(worker.line().contains("founded"));
    }
    assert_eq!(worker.finish(), (0, vec![]));

    let mut worker = Worker::start("extract model-v2 - --documents lines --format csv --merge");
    (0..2).for_each(|_| worker.send("Ana Lee founded Acme.\n"));
    assert_eq!(worker.finish().1.len(), 2, "the header, and one fact");
}

#[test]
fn a_pipe_gives_the_answers_of_a_file() {
    let rows = fs::read_to_string(fixture("pytorch/bags.jsonl")).unwrap();
    let scores = |lines: Vec<String>| {
        let scores = |line: &String| serde_json::from_str::<Value>(line).unwrap()["scores"].take();
        Vec::from_iter(lines.iter().map(scores))
    };
    for (option, copies) in [("", 150), (" --bags", 1)] {
        let of_file = Worker::start(&format!("predict model-v1 pytorch/bags.jsonl{option}"));
        let of_file = scores(of_file.finish().1);
        let mut worker = Worker::start(&format!("predict model-v1 -{option}"));
        worker.send(&rows.repeat(copies));
        assert!(scores(worker.finish().1) == vec![of_file; copies].concat());
    }
}

#[test]
fn all_that_waits_in_a_pipe_is_one_burst() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(format!("{ROW}\n").repeat(700).as_bytes()).unwrap();
    let (paths, mut writer) = ([format!("/proc/self/fd/{}", reader.as_raw_fd())], Some(writer));
    let (opened, mut sizes) = (paths.clone(), Vec::new());
    let count = |burst: &mut dyn Iterator<Item = _>| {
        sizes.push(burst.count());
        match sizes.len() {
            2 => writeln!(writer.as_ref().unwrap(), "{ROW}").unwrap(),
            3 => writer = None,
            _ => {}
        }
        Ok::<(), relata::Error>(())
    };
    in_bursts(&paths, move || read_bags(&opened, false), |_| true, count).unwrap();
    assert_eq!(sizes, [0, 700, 1]);
}
