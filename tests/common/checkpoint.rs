//! Checkpoints that `tests/reference/checkpoints.py` has put beside what transformers gives.

use std::fs;
use std::path::Path;

use relata::Device;
use relata::model::test_hooks::PretrainedEncoder;
use serde::Deserialize;

use super::{distance, instance};

/// The folders of `tests/fixtures/families`.
pub const FAMILIES: [&str; 3] = ["roberta", "xlm-roberta", "distilbert"];

#[derive(Deserialize)]
struct Case {
    text: String,
    names: [String; 2],
    ids: Vec<u32>,
    states: Vec<f32>,
}

/// Asserts that the token ids are the same, and gives the largest difference in a hidden state.
pub fn difference_from_transformers(folder: &Path, device: Device) -> f32 {
    let encoder = PretrainedEncoder::open(folder, device).unwrap();
    let cases: Vec<Case> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let difference = |Case { text, names, ids, states }: Case| {
        let mut marked = encoder.tokens(&instance(&text, &names[0], &names[1])).unwrap();
        marked.retain(|id| !PretrainedEncoder::MARKERS.contains(id));
        // A BERT with SentencePiece tokenises between markers, which changes a word that they cut.
        if !folder.to_string_lossy().contains("paraphrase-multilingual") {
            assert_eq!(marked, ids, "{}: {text}", folder.display());
        }
        assert_eq!(encoder.unmarked_tokens(&text).unwrap(), ids, "{}: {text}", folder.display());
        distance(&encoder.hidden_states(&ids).unwrap(), &states)
    };
    let ids = encoder.unmarked_tokens("Ana <s> a</s> [SEP] [CLS] Acme").unwrap();
    let frame = [ids[0], ids[ids.len() - 1]];
    assert!(!ids[1..ids.len() - 1].iter().any(|id| frame.contains(id)));
    cases.into_iter().map(difference).max_by(f32::total_cmp).unwrap()
}

/// The largest difference from the log-odds in the folder's `entailment.json`, whose ids must agree.
pub fn entailment_difference(folder: &Path, device: Device) -> f32 {
    #[derive(Deserialize)]
    struct Case {
        pair: [String; 2],
        ids: Vec<u32>,
        log_odds: f32,
    }
    let cases = fs::read(folder.join("entailment.json")).unwrap();
    let cases: Vec<Case> = serde_json::from_slice(&cases).unwrap();
    let pairs = Vec::from_iter(cases.iter().map(|case| case.pair.each_ref().map(String::as_str)));
    let answers = relata::model::test_hooks::entailment(folder, device, &pairs).unwrap();
    let difference = |(case, (ids, odds)): (&Case, (Vec<u32>, f32))| {
        assert_eq!(ids, case.ids, "{:?}", case.pair);
        (odds - case.log_odds).abs()
    };
    cases.iter().zip(answers).map(difference).reduce(f32::max).unwrap()
}
