//! What `suggest`, `predict`, `extract` and `export` print, once a person has been through it.

use std::fs;
use std::process::Command;

use relata::formats::{read_labelled_bags, read_texts};
use relata::index::{Access, Example, Index, Settings};
use relata::{Cancel, Engine, Instance};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::random_model::{RandomModel, Shape};
use crate::common::{fixture, instance};

/// Texts and names that a spreadsheet or a CSV reader could spoil.
const AWKWARD: [[&str; 3]; 5] = [
    ["=SUM(Ana) founded @acme.", "=SUM(Ana)", "@acme"],
    ["- Zoë 😀, \"the\r\nfirst\"; met +Bo.", "Zoë 😀", "+Bo"],
    [" 'NA' left NA. ", "NA", "left"],
    ["On March 3, Cy met agent 007.", "March 3", "007"],
    ["東京大学は東京にある。", "東京大学", "東京"],
];

/// A folder that also serves as an encoder.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(RandomModel::new(Shape::default()).write())
    }

    /// With the [`AWKWARD`] pairs in `pairs.jsonl`, and the index `taught` that has the label `met`.
    fn with_pairs() -> Self {
        let row = |[text, head, tail]: [&str; 3]| {
            let entity = |name: &str, kind| {
                let start = text[..text.find(name).unwrap()].chars().count();
                json!({"pos": [start, start + name.chars().count()], "type": kind})
            };
            format!("{}\n", json!({"text": text, "h": entity(head, "A"), "t": entity(tail, "NA")}))
        };
        let desk = Self::new();
        desk.write("pairs.jsonl", &AWKWARD.map(row).concat());
        desk.write("taught.csv", "text,head,tail,relation\nDee met Eli.,Dee,Eli,met\n");
        desk.out("index taught.csv --out taught");
        desk
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    /// Whether it succeeded, its output, and its messages.
    fn run(&self, arguments: &str) -> (bool, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let [out, errors] =
            [output.stdout, output.stderr].map(|own| String::from_utf8(own).unwrap());
        (output.status.success(), out, errors)
    }

    fn out(&self, arguments: &str) -> String {
        let (succeeded, out, errors) = self.run(arguments);
        assert!(succeeded, "{arguments}: {errors}");
        out
    }

    fn index(&self, name: &str) -> Index {
        Index::open(&self.0.path().join(name), Access::ReadOnly).unwrap()
    }

    fn examples(&self, index: &str) -> Vec<Example> {
        self.index(index).examples().unwrap().map(Result::unwrap).collect()
    }

    /// In the order of their texts.
    fn labelled(&self, index: &str) -> Vec<(Instance, String)> {
        let examples = self.examples(index).into_iter();
        let mut all = Vec::from_iter(examples.map(|example| (example.instance, example.label)));
        all.sort_by(|one, other| one.0.text().cmp(other.0.text()));
        all
    }

    /// The pairs of `pairs.jsonl`, each with `label`, as [`labelled`](Self::labelled) gives them.
    fn pairs_as(&self, label: &str) -> Vec<(Instance, String)> {
        let rows = relata::formats::read_rows(&self.0.path().join("pairs.jsonl")).unwrap();
        let mut all = Vec::from_iter(rows.map(|row| (row.unwrap().instance, label.to_owned())));
        all.sort_by(|one, other| one.0.text().cmp(other.0.text()));
        all
    }
}

/// The table with each cell changed by `edit`, which gets its heading and its row's `head`.
fn edited(table: &str, separator: u8, edit: impl Fn(&str, &str, &str) -> String) -> String {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let headings = reader.headers().unwrap().clone();
    let head = headings.iter().position(|heading| heading == "head").unwrap();
    let mut writer = csv::WriterBuilder::new();
    let mut writer =
        writer.delimiter(separator).terminator(csv::Terminator::CRLF).from_writer(vec![]);
    writer.write_record(&headings).unwrap();
    for row in reader.records().map(Result::unwrap) {
        let cells =
            headings.iter().zip(&row).map(|(heading, cell)| edit(heading, &row[head], cell));
        writer.write_record(cells).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_loop_starts_from_nothing_and_ends_with_a_model() {
    let desk = Desk::with_pairs();
    let (succeeded, _, advice) = desk.run("suggest mine pairs.jsonl");
    assert!(!succeeded && advice.ends_with("relata index --out mine\n"), "{advice}");
    desk.out("index --out mine");
    for (round, label) in [(1, "met"), (2, "NA")] {
        let table = desk.out("suggest mine pairs.jsonl --count 2");
        let answer = |heading: &str, _: &str, cell: &str| {
            if heading == "relation" { label } else { cell }.to_owned()
        };
        desk.write("answers.csv", &edited(&table, b',', answer));
        desk.out("index answers.csv --out mine");
        assert_eq!(desk.examples("mine").len(), 2 * round);
    }
    desk.write("unanswered.csv", &desk.out("suggest mine pairs.jsonl"));
    desk.write("all.jsonl", &desk.out("export mine"));
    let (succeeded, _, messages) =
        desk.run("train all.jsonl unanswered.csv --encoder . --out model --epochs 1");
    assert!(succeeded && messages.contains("unanswered.csv: 1 row has no answer"), "{messages}");
}

#[test]
fn a_table_of_suggestions_survives_a_spreadsheet() {
    let desk = Desk::with_pairs();
    let table = desk.out("suggest taught pairs.jsonl");
    let saved = edited(&table, b';', |heading, _, cell| {
        assert!(!cell.starts_with(['=', '+', '-', '@']), "{cell}");
        match (heading, cell) {
            ("relation", _) => "works for".into(),
            (_, "March 3") => "03-Mar".into(),
            (_, "007") => "7".into(),
            ("score", _) => cell.replace('.', ","),
            _ => cell.into(),
        }
    });
    desk.write("saved.csv", &saved);
    desk.out("index saved.csv --out mine");
    assert_eq!(desk.labelled("mine"), desk.pairs_as("works for"));
    assert_eq!(desk.out("suggest mine pairs.jsonl").lines().count(), 1);
}

#[test]
fn an_answer_confirms_replaces_or_passes_and_an_unclear_one_is_refused() {
    let desk = Desk::new();
    let rows = [
        ("A", "met", "OK"),
        ("B", "met", "NA"),
        ("C", "met", ""),
        ("D", "met", "?"),
        ("E", "met", "no"),
        ("F", "", "yes"),
        ("G", "yes", "no"),
    ];
    let rows =
        rows.map(|(head, guess, answer)| format!("{head},{guess},Z,{answer},{head} saw Z\n"));
    desk.write("sheet.csv", &format!("head,guess,tail,relation,sentence\n{}", rows.concat()));
    let (succeeded, _, messages) = desk.run("index sheet.csv --out mine");
    let labels = Vec::from_iter(desk.labelled("mine").into_iter().map(|(_, label)| label));
    assert_eq!((succeeded, labels), (false, ["met", "NA", "no"].map(String::from).into()));
    for expected in ["sheet.csv:6: \"no\" does not say", "sheet.csv:7: \"yes\"", "2 rows have no"] {
        assert!(messages.contains(expected), "{messages}");
    }
    let texts = read_texts(&desk.0.path().join("sheet.csv")).unwrap();
    assert_eq!(texts.flatten().count(), 3);
}

#[test]
fn a_label_studio_task_teaches_its_one_pair_once_it_is_submitted() {
    let desk = Desk::with_pairs();
    let tasks = desk.out("suggest taught pairs.jsonl --format label-studio --label-config c.xml");
    let config = fs::read_to_string(desk.0.path().join("c.xml")).unwrap();
    assert!(config.contains("<Choice value=\"NA\"/>\n    <Choice value=\"met\"/>"), "{config}");
    desk.write("tasks.json", &tasks);
    desk.out("index tasks.json --out untouched");
    assert_eq!(desk.examples("untouched"), []);

    let choice = json!({"type": "choices", "from_name": "relation", "value": {"choices": ["NA"]}});
    let typed = json!({"type": "textarea", "from_name": "other", "value": {"text": ["saw "]}});
    for (name, answers, was_cancelled, expected) in [
        ("chosen", vec![&choice], false, desk.pairs_as("NA")),
        ("typed", vec![&choice, &typed], false, desk.pairs_as("saw")),
        ("blank", vec![], false, vec![]),
        ("skipped", vec![&choice], true, vec![]),
    ] {
        let mut tasks: Vec<Value> = serde_json::from_str(&tasks).unwrap();
        for task in &mut tasks {
            let regions = &task["predictions"][0]["result"].as_array().unwrap()[..2];
            let result = Vec::from_iter(regions.iter().chain(answers.iter().copied()));
            task["annotations"] = json!([{"result": result, "was_cancelled": was_cancelled}]);
        }
        desk.write("export.json", &json!(tasks).to_string());
        desk.out(&format!("index export.json --out {name}"));
        assert_eq!(desk.labelled(name), expected, "{name}");
    }
}

#[test]
fn predictions_show_their_neighbours_and_are_read_back() {
    let desk = Desk::with_pairs();
    let mut lines = json_lines(&desk.out("predict taught pairs.jsonl"));
    let neighbour = &lines[1]["evidence"]["neighbours"][0];
    assert_eq!(neighbour["text"], "Dee met Eli.");
    assert_eq!(neighbour["tail"], json!({"name": "Eli", "pos": [8, 11]}));

    let mut blank = lines[0].clone();
    blank["relation"] = Value::Null;
    lines.iter_mut().for_each(|line| line["relation"] = json!("checked"));
    lines.splice(0..0, [json!({"error": "pairs.jsonl:1: a bad row"}), blank]);
    desk.write("checked.jsonl", &String::from_iter(lines.iter().map(|line| format!("{line}\n"))));
    desk.out("index checked.jsonl --out mine");
    assert_eq!(desk.labelled("mine"), desk.pairs_as("checked"));
}

#[test]
fn predictions_are_read_back_whatever_the_unit_of_their_file() {
    let desk = Desk::with_pairs();
    let names = ["tacred.json", "docred.json", "brat", "label_studio.json", "semeval.txt"];
    for path in names.map(|name| fixture(&format!("formats/{name}"))) {
        for bags in ["", " --bags"] {
            desk.write("out", &desk.out(&format!("predict taught {}{bags}", path.display())));
            let [original, back] = [&path, &desk.0.path().join("out")].map(|path| {
                let rows = relata::formats::read_rows(path).unwrap().map(Result::unwrap);
                let parts = rows.map(|row| (row.instance, row.source.head.id, row.source.tail.id));
                std::collections::HashSet::<_>::from_iter(parts)
            });
            assert_eq!(original, back, "{path:?}");
        }
    }
}

#[test]
fn a_fact_whose_relation_was_cleared_is_passed_over() {
    let desk = Desk::with_pairs();
    desk.write("names.txt", "Dee\nEli\nFay\n");
    desk.write("story.txt", "Dee met Eli. Fay met Eli.");
    let extract = "extract taught story.txt --entities names.txt --threshold 0.2 --merge";
    let clear = |heading: &str, head: &str, cell: &str| {
        if heading == "relation" && head != "Fay" { "" } else { cell }.to_owned()
    };
    desk.write("facts.csv", &edited(&desk.out(&format!("{extract} --format csv")), b',', clear));
    let mut facts = json_lines(&desk.out(extract));
    for fact in facts.iter_mut().filter(|fact| fact["h"]["id"] != "Fay") {
        fact["relation"] = json!("");
    }
    desk.write("facts.jsonl", &String::from_iter(facts.iter().map(|fact| format!("{fact}\n"))));
    for name in ["facts.csv", "facts.jsonl"] {
        desk.out(&format!("index {name} --out {name}.index"));
        let expected = [(instance("Fay met Eli.", "Fay", "Eli"), "met".to_owned())];
        assert_eq!(desk.labelled(&format!("{name}.index")), expected);
    }
}

#[test]
fn an_export_rebuilds_its_index_and_teaches_no_overruled_label() {
    let (desk, mut settings) = (Desk::new(), Settings::default());
    (settings.neighbours, settings.negative) = (7, Some("unrelated".into()));
    let index = Index::open_or_create(&desk.0.path().join("first"), &settings).unwrap();
    let [corrected, double] = ["Ana founded Acme.", "Ana founded and runs Acme."]
        .map(|text| instance(text, "Ana", "Acme"));
    let mut examples = vec![
        Example::new(corrected.clone(), "unrelated").with_id("null"),
        Example::new(double.clone(), "founded"),
        Example::new(double.clone(), "runs").with_id(" 7"),
        Example::new(corrected.clone(), "runs").correcting(),
    ];
    let awkward = AWKWARD.map(|[text, head, tail]| instance(text, head, tail));
    examples.extend(awkward.map(|instance| Example::new(instance, "unrelated")));
    examples.extend(Example::corrections(&corrected, &["founded", "owns"]));
    index.add(&examples).unwrap();
    drop(index);

    let exported = desk.out("export first");
    desk.write("all.jsonl", &exported);
    desk.out("index all.jsonl --out second");
    assert_eq!(
        (desk.examples("second"), desk.out("export second")),
        (desk.examples("first"), exported)
    );
    assert_eq!(desk.index("second").settings(), &settings);

    let bags = read_labelled_bags(&[desk.0.path().join("all.jsonl")], false).unwrap();
    let taught = Vec::from_iter(bags.map(|bag| bag.unwrap().sources()[0].labels.join("+")));
    assert_eq!(taught, [&["founded+runs"], &["unrelated"; 5][..], &["founded+owns"]].concat());
    desk.out("train all.jsonl --encoder . --out model --epochs 1");
    assert!(desk.out("info model").contains("negative  unrelated"));
}

#[test]
fn an_export_carries_the_fitted_thresholds() {
    let desk = Desk::new();
    fs::copy(fixture("index/format-1-fitted.index"), desk.0.path().join("first")).unwrap();
    desk.write("all.jsonl", &desk.out("export first"));
    desk.out("index all.jsonl --out second");
    let [first, second] = ["first", "second"].map(|name| desk.index(name).thresholds().unwrap());
    assert!(first.is_some() && first == second);
    assert_eq!(desk.examples("first"), desk.examples("second"));
}

#[test]
fn a_neighbour_has_its_text_only_on_request() {
    let taught = instance("Zoë founded Acme.", "Zoë", "Acme");
    let index =
        crate::suggesting::index_of(&[Example::new(taught.clone(), "founded").correcting()]);
    let model = Engine::open(fixture("model-v1"), relata::Device::Cpu).unwrap();
    let text = |engine: &Engine| {
        let mut answer = engine.score(&[&taught], &Cancel::new()).unwrap().remove(0).unwrap();
        answer.evidence.neighbours.remove(0).instance.as_deref().cloned()
    };
    let cascade = Engine::cascade(&index.with_neighbour_texts(), &model, 0.95).unwrap();
    assert_eq!(text(&index), None);
    assert_eq!(
        [text(&index.with_neighbour_texts()), text(&cascade)],
        [Some(taught.clone()), Some(taught.clone())]
    );
}
