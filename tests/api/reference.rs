//! Results against independent references: PyTorch, arithmetic on paper, and SemEval's scorer.

use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fs};

use relata::formats::read_bags;
use relata::metrics::semeval_f1;
use relata::model::test_hooks::ModelInternals;
use relata::model::{Recognizer, VectorBag};
use relata::text::{Merge, Place};
use relata::{Arithmetic, Cancel, Device};
use safetensors::SafeTensors;

use crate::common::checkpoint::difference_from_transformers;
use crate::common::random_model::{RandomModel, Shape};
use crate::common::{as_published, distance, fixture, score};

#[test]
fn tiny_models_written_by_pytorch_give_its_states_and_scores() {
    for pooling in ["entities", "cls"] {
        let engine = as_published(fixture(&format!("pytorch/{pooling}")), Device::Cpu);
        let model = engine.model().unwrap();
        let bytes = fs::read(fixture(&format!("pytorch/{pooling}.safetensors"))).unwrap();
        let file = SafeTensors::deserialize(&bytes).unwrap();
        let expected = |name: String| -> Vec<f32> {
            file.tensor(&name)
                .unwrap()
                .data()
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes)
                .collect()
        };
        let bags: Vec<_> = read_bags(&[fixture("pytorch/bags.jsonl")], true)
            .unwrap()
            .map(Result::unwrap)
            .collect();
        assert_eq!(bags.iter().map(|bag| bag.sources().len()).collect::<Vec<_>>(), [1, 2, 3, 6, 9]);
        for (number, bag) in bags.iter().enumerate() {
            let tokens: Vec<_> =
                bag.as_ref().iter().map(|instance| model.tokens(instance).unwrap()).collect();
            let states = model.hidden_states(&tokens).unwrap();
            assert!(distance(&states, &expected(format!("states.{number}"))) < 1e-5);
            let scores = score(model, bag.as_ref()).scores;
            assert!(
                distance(&scores, &expected(format!("scores.{number}"))) < 1e-5,
                "{pooling}, bag {number}"
            );
        }
    }
}

/// A = (1, 0), B = (0.8, 0.6) and C = (0, 1); a merge is tanh(heavy + light / 2) + (0.1, 0).
///
/// The cosines are AB 0.8, AC 0 and BC 0.6, so A weighs 1.8, B 2.4 and C 1.6.
/// C and A merge into D = tanh(A + C / 2) + (0.1, 0) = (0.8616, 0.4621).
/// B and D tie, and D has more leaves: E = tanh(B + D / 2) + (0.1, 0) = (0.9428, 0.6810).
/// The queries are the axes, so the scores are sigmoid(E) = (0.7197, 0.6640).
#[test]
fn a_tree_worked_on_paper() {
    let mut model = RandomModel::new(Shape { hidden: 2, heads: 1, labels: 2, ..Shape::default() });
    *model.values("merge.weight") = vec![1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0];
    *model.values("merge.bias") = vec![0.1, 0.0];
    *model.values("queries.weight") = vec![1.0, 0.0, 0.0, 1.0];
    *model.values("queries.bias") = vec![0.0, 0.0];
    let engine = as_published(model.write(), Device::Cpu);
    let (model, values) = (engine.model().unwrap(), [1.0, 0.0, 0.8, 0.6, 0.0, 1.0]);

    let cosines = model.cosines(&values, &Cancel::new()).unwrap();
    assert!(distance(&cosines, &[1.0, 0.8, 0.0, 0.8, 1.0, 0.6, 0.0, 0.6, 1.0]) < 1e-6);
    let bag = VectorBag { values: &values, keys: None };
    let prediction = model.fuse(&[bag], &Cancel::new()).unwrap().remove(0).unwrap();
    assert!(distance(&prediction.scores, &[0.7197, 0.6640]) < 1e-4);
    assert_eq!(
        prediction.evidence.merges,
        [Merge { heavy: 0, light: 2 }, Merge { heavy: 1, light: 3 }]
    );
    for (sentence, (weight, alone, depth)) in prediction.evidence.sentences.iter().zip([
        (1.8, 0.7311, 2),
        (2.4, 0.6900, 1),
        (1.6, 0.5, 2),
    ]) {
        assert!(distance(&[sentence.weight, sentence.score], &[weight, alone]) < 1e-4);
        assert_eq!(sentence.place, Place::Leaf { depth });
    }
}

fn folder_in(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("set {variable}")).into()
}

#[test]
#[ignore = "needs PyTorch and real checkpoints: run `make test-encoders`"]
fn real_encoders_match_transformers() {
    let folders: Vec<_> = fs::read_dir(folder_in("RELATA_ENCODERS"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let error = difference_from_transformers(&folder, Device::Cpu);
        println!("{}: largest difference {error:.1e}", folder.file_name().unwrap().display());
        assert!(error < 1e-4);
    }
}

#[test]
#[ignore = "needs PyTorch and a real checkpoint: run `make test-encoders`"]
fn the_recognizer_matches_the_transformers_pipeline() {
    type Entities = Vec<(usize, usize, String)>;
    let folder = folder_in("RELATA_RECOGNIZER");
    let cases: Vec<(String, Entities)> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let texts: Vec<_> = cases.iter().map(|(text, _)| text.as_str()).collect();
    let recognizer = Recognizer::open_with(folder, Device::Cpu, Arithmetic::F32).unwrap();
    let found = recognizer.find(&texts, &Cancel::new()).unwrap();
    for (found, (text, expected)) in found.iter().zip(&cases) {
        let found = found.iter().map(|mention| {
            (mention.span.start, mention.span.end, mention.kind.as_deref().unwrap().to_owned())
        });
        assert_eq!(found.collect::<Entities>(), *expected, "{text}");
    }
    println!("{} entities in {} texts match", found.concat().len(), texts.len());

    // Names such as these, which the pipeline may give in pieces, are whole.
    for name in ["Anne-Sofie Tolvane", "R. T. Sandow", "J.-P. Brell", "Mary-Kate O'Neil-Smith"] {
        let text = format!("{name} founded Quillon Works.");
        let found = recognizer.find(&[&text], &Cancel::new()).unwrap().remove(0);
        let names: Vec<_> = found.iter().map(|mention| &text[mention.span.range()]).collect();
        assert_eq!(names, [name, "Quillon Works"]);
    }
}

#[test]
#[ignore = "needs SemEval's scorer examples: run `make test-scorer EXAMPLES=DIR`"]
fn the_semeval_score_matches_the_official_scorer() {
    for number in [1, 2, 3, 5] {
        let read = |name| {
            fs::read_to_string(
                folder_in("RELATA_SCORER_EXAMPLES").join(format!("{name}{number}.txt")),
            )
            .unwrap()
        };
        let [key, answers, result] = ["answer_key", "proposed_answer", "result_scores"].map(read);
        let [key, answers] = [&key, &answers].map(|text| {
            text.lines().filter_map(|line| line.trim().split_once('\t')).collect::<HashMap<_, _>>()
        });
        let f1 =
            semeval_f1(key.iter().map(|(id, gold)| (answers.get(id).copied(), *gold))).unwrap();
        assert!(
            result.contains(&format!("macro-averaged F1 = {f1:.2}% >>>")),
            "example {number}: {f1}"
        );
    }
}
