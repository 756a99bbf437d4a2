//! Relations described in words, on tiny entailment models with random weights.

use std::fs;
use std::path::Path;
use std::process::Command;

use relata::extract::{ExtractOptions, Extractor, LabelOptions, Teacher};
use relata::formats::read_descriptions;
use relata::index::{Example, Index, Settings};
use relata::model::test_hooks::entailment;
use relata::text::{Description, Document, EntityMention, Finding};
use relata::{Acceptance, Cancel, Device, Engine, ErrorKind, Instance, Prediction, describe};
use tempfile::TempDir;

use crate::common::checkpoint::entailment_difference;
use crate::common::{fixture, instance};

const FOUNDED: &str = "{head} founded {tail}.";

/// The fixture was written by `relata describe`, and must never be regenerated.
fn engine() -> Engine {
    Engine::open(fixture("model-v2-described"), Device::Cpu).unwrap()
}

fn describing(descriptions: &[Description]) -> Engine {
    engine().describing(descriptions).unwrap()
}

fn ask(engine: &Engine, bag: &[Instance]) -> Prediction {
    engine.score(&[bag], &Cancel::new()).unwrap().remove(0).unwrap()
}

/// The score of a hypothesis, from the checkpoint that the fixture was made of.
fn alone(premise: &str, hypothesis: &str) -> f32 {
    let answers = entailment(&fixture("entailment/roberta"), Device::Cpu, &[[premise, hypothesis]]);
    1.0 / (1.0 + (1.25 - answers.unwrap()[0].1).exp())
}

fn typed(text: &str, head: [&str; 2], tail: [&str; 2]) -> Instance {
    let plain = instance(text, head[0], tail[0]);
    let (mut first, mut second) = (plain.head().clone(), plain.tail().clone());
    (first.kind, second.kind) = (Some(head[1].into()), Some(tail[1].into()));
    Instance::new(text, first, second).unwrap()
}

fn between(relation: &str, text: &str, [head, tail]: [&str; 2]) -> Description {
    let mut description = Description::new(relation, text);
    (description.head_type, description.tail_type) = (Some(head.into()), Some(tail.into()));
    description
}

fn document(text: &str) -> Document {
    let mention = |(name, kind): (&str, &str)| {
        let start = text.find(name).unwrap();
        EntityMention {
            span: (start..start + name.len()).into(),
            id: None,
            kind: Some(kind.into()),
        }
    };
    let mentions = [("Ana", "PER"), ("Acme", "ORG")].map(mention).into();
    Document { text: text.into(), mentions, ..Document::default() }
}

#[test]
fn each_family_gives_the_tokens_and_the_odds_of_transformers() {
    for family in ["bert", "distilbert", "roberta"] {
        let folder = fixture("entailment").join(family);
        assert!(entailment_difference(&folder, Device::Cpu) < 1e-4, "{family}");
    }
}

#[test]
#[ignore = "needs PyTorch and a real checkpoint: run `make test-encoders`"]
fn a_real_entailment_model_matches_transformers() {
    let folder = std::env::var("RELATA_ENTAILMENT").unwrap();
    let difference = entailment_difference(folder.as_ref(), Device::Cpu);
    println!("entailment: largest difference {difference:.1e}");
    assert!(difference < 1e-4);
}

#[test]
fn the_stored_folder_opens_whole_and_takes_each_relations_best_description() {
    let (engine, text) = (engine(), "Ana joined Acme.");
    assert_eq!(engine.labels().unwrap().names(), ["NA", "founded", "works_for"]);
    assert_eq!(engine.descriptions().len(), 3);
    let pairs = [instance(text, "Ana", "Acme"), instance(text, "Acme", "Ana")];
    let expected = [["Ana", "Acme"], ["Acme", "Ana"]].map(|[head, tail]| {
        let works = alone(text, &format!("{head} works for {tail}."));
        let employs = alone(text, &format!("{tail} employs {head}."));
        let fired =
            if works >= employs { "{head} works for {tail}." } else { "{tail} employs {head}." };
        (works.max(employs), fired)
    });
    for (way, pair) in pairs.into_iter().enumerate() {
        let ((own, fired), (reverse, _)) = (expected[way], expected[1 - way]);
        let Prediction { scores, evidence, .. } = ask(&engine, &[pair]);
        let one_way = if own < reverse { own * (1.0 - reverse) } else { own };
        assert!((scores[2] - one_way).abs() < 1e-6, "{scores:?} {expected:?}");
        assert_eq!(scores[0], 1.0 - scores[1].max(scores[2]));
        assert_eq!(evidence.descriptions[2].as_deref(), Some(fired));
    }
}

#[test]
fn a_symmetric_relation_scores_alike_both_ways_and_types_spare_questions() {
    let (text, mut met) = ("Ana joined Acme.", Description::new("met", "{Head} met { tail }"));
    met.symmetric = true;
    let engine = describing(&[met, between("founded", FOUNDED, ["person", "ORG"])]);
    let (ana, acme) = (["Ana", "PER"], ["Acme", "Organisation"]);
    let [there, back] =
        [typed(text, ana, acme), typed(text, acme, ana)].map(|one| ask(&engine, &[one]));
    let stronger = alone(text, "Ana met Acme.").max(alone(text, "Acme met Ana."));
    assert!(there.scores[1] == back.scores[1] && (there.scores[1] - stronger).abs() < 1e-6);
    assert!((there.scores[2] - alone(text, "Ana founded Acme.")).abs() < 1e-6);
    assert_eq!((back.scores[2], &back.evidence.descriptions[2]), (0.0, &None));
}

#[test]
fn names_that_are_far_apart_need_stronger_odds() {
    let (text, odds) =
        (format!("Ana {}Acme.", "in 1 ".repeat(12)), |score: f32| score / (1.0 - score));
    let engine = describing(&[between("founded", FOUNDED, ["PER", "ORG"])]);
    let far = ask(&engine, &[typed(&text, ["Ana", "PER"], ["Acme", "ORG"])]).scores[1];
    let share = odds(far) / odds(alone(&text, "Ana founded Acme."));
    assert!((share - 8.0_f32.powf(-0.75)).abs() < 1e-4, "{share}");
}

#[test]
fn names_stay_text_and_spacing_does_not_matter() {
    let engine = describing(&[between("founded", FOUNDED, ["PER", "ORG"])]);
    let score =
        |text, head, tail| ask(&engine, &[typed(text, [head, "PER"], [tail, "ORG"])]).scores[1];
    let odd = "{tail} founded </s>.";
    assert!((score(odd, "{tail}", "</s>") - alone(odd, odd)).abs() < 1e-6);
    let ids = &entailment(&fixture("entailment/roberta"), Device::Cpu, &[[odd, odd]]).unwrap()[0].0;
    assert_eq!(ids.iter().filter(|&&id| id == 2).count(), 3);
    assert_eq!(
        score("Ana\r\n  joined Acme. ", "Ana", "Acme"),
        score("Ana joined Acme.", "Ana", "Acme")
    );
}

#[test]
fn a_long_text_is_cut_and_a_bad_item_fails_alone() {
    let filler = "in 1 ".repeat(5000);
    let (far, name) = (format!("{filler}Ana {filler}Acme {filler}"), "xyz ".repeat(60) + "x");
    let near = instance("Ana joined Acme.", "Ana", "Acme");
    let long_name = instance(&format!("{name} Acme"), &name, "Acme");
    let bags =
        [vec![instance(&far, "Ana", "Acme"), near.clone()], vec![long_name], vec![near.clone()]];
    let answers = engine().score(&bags, &Cancel::new()).unwrap();
    let (bag, lone) = (answers[0].as_ref().unwrap(), ask(&engine(), &[near]));
    assert_eq!(
        Vec::from_iter(bag.evidence.sentences.iter().map(|one| one.truncated)),
        [true, false]
    );
    assert_eq!(bag.sentence_score(1, 1), lone.scores[1]);
    assert_eq!(answers[1].as_ref().unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(answers[2].as_ref().unwrap(), &lone);
}

#[test]
fn a_table_is_read_as_it_is_saved_and_a_bad_row_names_its_line() {
    let folder = TempDir::new().unwrap();
    let read = |content: &str| {
        let path = folder.path().join("relations.csv");
        fs::write(&path, content).unwrap();
        read_descriptions(&path)
    };
    let mut expected = between("founded", FOUNDED, ["PER", "ORG"]);
    expected.symmetric = true;
    let saved = "\u{feff}My relations\r\n\r\nRelation;Description;Head Type;Tail Type;Symmetric\r\n\
        founded;{head} founded {tail}.;PER;ORG;TRUE\r\n;;;;\r\n";
    assert_eq!(read(saved).unwrap(), [expected]);
    for (row, cause) in [
        ("founded,{head} founded it,", "needs {head} and {tail}"),
        ("founded,{head} founded {firm},", "{firm} is neither"),
        ("founded,{head} founded {tail,", "not closed"),
        ("no_relation,{head} and {tail},", "no relation"),
        (",{head} founded {tail},", "no `relation`"),
        ("met,{head} met {tail},maybe", "yes or no"),
    ] {
        let error = read(&format!("relation,description,symmetric\nok,{FOUNDED},\n{row}\n"));
        let error = error.unwrap_err().to_string();
        assert!(error.contains("relations.csv:3") && error.contains(cause), "{error}");
    }
}

#[test]
fn only_an_entailment_model_can_be_described() {
    let (out, relations) = (TempDir::new().unwrap(), [Description::new("founded", FOUNDED)]);
    let tagger = fixture("families/roberta");
    let refusal = describe(&tagger, &relations, None, out.path(), Device::Cpu, &Cancel::new());
    assert!(refusal.unwrap_err().to_string().contains("no entailment model"));
    let model = Engine::open(fixture("model-v1"), Device::Cpu).unwrap();
    assert_eq!(model.describing(&relations).err().unwrap().kind(), ErrorKind::Unsupported);
}

#[test]
fn thresholds_are_fitted_and_a_fact_names_its_description_unless_corrected() {
    let (out, cancel) = (TempDir::new().unwrap(), Cancel::new());
    let (text, relations) = ("Ana joined Acme.", [between("founded", FOUNDED, ["PER", "ORG"])]);
    let pair = typed(text, ["Ana", "PER"], ["Acme", "ORG"]);
    let labels = ["founded".to_owned()].into();
    let examples =
        vec![
            relata::train::Example { name: "row".into(), instances: vec![pair.clone()], labels };
            30
        ];
    let checkpoint = fixture("entailment/roberta");
    describe(&checkpoint, &relations, Some(&examples), out.path(), Device::Cpu, &cancel).unwrap();
    let fitted = Engine::open(out.path(), Device::Cpu).unwrap();
    assert!(ask(&fitted, std::slice::from_ref(&pair)).scores[1] < 0.5);

    let descriptions = |engine: &Engine| -> Vec<_> {
        let extractor = Extractor::new(engine, None, &ExtractOptions::default(), &cancel).unwrap();
        let fact = |finding| match finding {
            Ok(Finding::Fact(fact)) => fact.description,
            other => panic!("{other:?}"),
        };
        extractor.run([Ok(document(text))].into_iter()).map(fact).collect()
    };
    assert_eq!(descriptions(&fitted), [Some(FOUNDED.into())]);
    assert_eq!(descriptions(&fitted.describing(&relations).unwrap()), []);
    let (index, mut correction) =
        (Index::in_memory(&Settings::default()).unwrap(), Example::new(pair, "joined"));
    correction.correction = true;
    index.add(&[correction]).unwrap();
    assert_eq!(descriptions(&Engine::cascade(&index.into(), &fitted, 1.0).unwrap()), [None]);
}

#[test]
fn a_teacher_that_is_stopped_does_not_ask_again() {
    let (folder, options) = (TempDir::new().unwrap(), LabelOptions::default());
    let (journal, engine) =
        (folder.path().join("answers"), describing(&[between("founded", FOUNDED, ["PER", "ORG"])]));
    let run = |threshold, cancel: &Cancel, stops: bool| {
        let engine = engine.accepting(Acceptance::Threshold(threshold)).unwrap();
        let documents =
            (0..300).map(|number| Ok(document(&format!("Ana joined Acme in {number}."))));
        let teacher = Teacher::new(&engine, &options, cancel).unwrap().resuming(&journal).unwrap();
        let progress = |_| {
            if stops {
                cancel.cancel();
            }
        };
        teacher.label(None, documents, |notice| panic!("{notice:?}"), progress)
    };
    assert_eq!(run(1e-6, &Cancel::new(), true).unwrap_err().kind(), ErrorKind::Cancelled);
    // As a kill would leave it: the last answer is cut.
    let saved = fs::read(&journal).unwrap();
    fs::write(&journal, &saved[..saved.len() - 5]).unwrap();
    // Another threshold shows which answers are new.
    let rows = run(1.0, &Cancel::new(), false).unwrap();
    let kept = rows.iter().take_while(|row| row.labels.contains("founded")).count();
    assert_eq!((rows.len(), kept), (300, 255));
    assert!(rows[kept..].iter().all(|row| row.labels.contains("NA") && &*row.ids[0] == "Ana"));
}

#[test]
fn a_pair_that_the_teacher_nearly_accepts_gets_no_row() {
    let (texts, options) = (
        ["Ana joined Acme.", "Ana in 1 in 1 in 1 in 1 in 1 in 1 in 1 in 1 in 1 in 1 Acme."],
        LabelOptions::default(),
    );
    let (engine, cancel) =
        (describing(&[between("founded", FOUNDED, ["PER", "ORG"])]), Cancel::new());
    let threshold = 1.5 * alone(texts[0], "Ana founded Acme.");
    let engine = engine.accepting(Acceptance::Threshold(threshold)).unwrap();
    let (teacher, documents) =
        (Teacher::new(&engine, &options, &cancel).unwrap(), texts.map(document).map(Ok));
    let rows =
        teacher.label(None, documents.into_iter(), |notice| panic!("{notice:?}"), |_| {}).unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.instances[0].text())), [texts[1]]);
}

#[test]
fn the_command_goes_from_descriptions_to_an_index() {
    let (folder, sample) =
        (TempDir::new().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/sample"));
    let relata = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
        let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{said}");
        said
    };
    for (target, name) in
        [(sample, "sample"), (fixture("entailment/bert"), "nli"), (fixture("model-v2"), "joint")]
    {
        std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    }
    relata("describe sample/relations.csv --encoder nli --out mine");
    let label = "label --engine mine sample/story.txt --entities sample/names.csv --threshold 0.001 --test-share 0 --out data";
    assert!(relata(label).contains("model-labelled"));
    let rows = fs::read_to_string(folder.path().join("data/train.jsonl")).unwrap();
    assert!(
        rows.contains("born_in")
            && rows.lines().all(|row| row.contains(r#""labelled_by":"model""#))
    );
    assert_eq!(folder.path().join("data").read_dir().unwrap().count(), 2);
    assert!(relata("index data/train.jsonl --out fast.index").contains("3 labels"));

    fs::write(folder.path().join("story.txt"), "Ana Lee founded Acme.").unwrap();
    relata("label --engine joint story.txt --test-share 0 --out more");
    let rows = fs::read_to_string(folder.path().join("more/train.jsonl")).unwrap();
    assert!(rows.contains(r#""relation":"founded""#), "{rows}");
}
