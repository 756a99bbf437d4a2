//! Checkpoints as they are found in the wild, and damaged ones.

use std::fs;
use std::path::Path;

use half::{bf16, f16};
use relata::model::test_hooks::ModelInternals;
use relata::{Device, ErrorKind, Model};
use safetensors::Dtype;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::random_model::{RandomModel, Shape};
use crate::common::{distance, fixture, instance, score};

fn random() -> RandomModel {
    RandomModel::new(Shape::default())
}

fn scores(folder: impl AsRef<Path>) -> Vec<f32> {
    score(
        &Model::open(folder, Device::Cpu).unwrap(),
        &[instance("Ana founded Acme", "Ana", "Acme")],
    )
    .scores
}

#[track_caller]
fn assert_refused(folder: impl AsRef<Path>, kind: ErrorKind, complaint: &str) {
    let error = Model::open(folder, Device::Cpu).err().unwrap();
    assert!(error.kind() == kind && error.to_string().contains(complaint), "{error:?}");
}

#[test]
fn a_tokenizers_own_padding_and_truncation_are_ignored() {
    let (original, copy) = (fixture("pytorch/entities"), TempDir::new().unwrap());
    for name in ["manifest.json", "model.safetensors"] {
        fs::copy(original.join(name), copy.path().join(name)).unwrap();
    }
    let mut tokenizer: Value =
        serde_json::from_slice(&fs::read(original.join("tokenizer.json")).unwrap()).unwrap();
    tokenizer["truncation"] =
        json!({"direction": "Right", "max_length": 1, "strategy": "LongestFirst", "stride": 0});
    tokenizer["padding"] = json!({
        "strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]",
    });
    fs::write(copy.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();

    let sentence = instance("It was Ana who founded [SEP] Acme", "Ana", "Acme");
    let [plain, padded] = [&original, copy.path()]
        .map(|folder| Model::open(folder, Device::Cpu).unwrap().tokens(&sentence).unwrap());
    assert_eq!(plain, padded);
    // `[SEP]` is a special token of this tokenizer, yet the text's is three unknown ones.
    assert_eq!((plain.len(), plain.iter().filter(|&&id| id == 7).count()), (15, 1));
}

#[test]
fn old_and_unprefixed_tensor_names_load() {
    let old: fn(&str) -> String =
        |name| name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
    let bare: fn(&str) -> String = |name| name.replace("bert.", "");
    for renames in [&[old][..], &[bare], &[old, bare]] {
        let mut model = random();
        for rename in renames {
            model.tensors =
                model.tensors.into_iter().map(|(name, tensor)| (rename(&name), tensor)).collect();
        }
        assert_eq!(scores(model.write()), scores(random().write()));
    }
}

#[test]
fn half_precision_weights_load() {
    let model = random();
    let (folder, exact) = (model.write(), scores(model.write()));
    model.write_weights(folder.path(), Dtype::F16, |value| {
        f16::from_f32(value).to_le_bytes().to_vec()
    });
    assert!(distance(&scores(&folder), &exact) < 2e-3);
    model.write_weights(folder.path(), Dtype::BF16, |value| {
        bf16::from_f32(value).to_le_bytes().to_vec()
    });
    assert!(distance(&scores(&folder), &exact) < 2e-2);
}

#[test]
fn a_bare_word_list_loads_with_the_right_casing() {
    let folder = random().write();
    let (list, config) =
        (folder.path().join("vocab.txt"), folder.path().join("tokenizer_config.json"));
    let ana = || {
        Model::open(&folder, Device::Cpu)
            .unwrap()
            .tokens(&instance("Ana of Acme", "Ana", "Acme"))
            .unwrap()[2]
    };
    let lower = ana();
    // As Windows saves it, and with a cased word in the place of `acme`.
    fs::write(
        &list,
        format!(
            "\u{feff}{}",
            fs::read_to_string(&list).unwrap().replace("acme", "Ana").replace('\n', "\r\n")
        ),
    )
    .unwrap();
    assert_eq!(ana(), lower + 1);
    for (lowercase, id) in [(true, lower), (false, lower + 1)] {
        fs::write(&config, json!({"do_lower_case": lowercase}).to_string()).unwrap();
        assert_eq!(ana(), id);
    }
}

#[test]
fn a_cut_off_weights_file_is_refused() {
    let folder = random().write();
    let path = folder.path().join("model.safetensors");
    let bytes = fs::read(&path).unwrap();
    for length in [0, 5, 100, bytes.len() / 2, bytes.len() - 1] {
        fs::write(&path, &bytes[..length]).unwrap();
        assert_refused(&folder, ErrorKind::Damaged, "model.safetensors: the file is cut off");
    }
    fs::write(&path, "version https://git-lfs.github.com/spec/v1").unwrap();
    assert_refused(&folder, ErrorKind::Damaged, "not a safetensors file");
}

#[test]
fn a_missing_or_non_finite_tensor_is_named() {
    let name = "bert.encoder.layer.1.output.dense.bias";
    let mut model = random();
    model.values(name)[3] = f32::NAN;
    assert_refused(model.write(), ErrorKind::Damaged, &format!("{name} holds NaN"));
    model.tensors.remove(name);
    assert_refused(model.write(), ErrorKind::Damaged, &format!("{name} is missing"));
}

#[test]
fn a_manifest_at_odds_with_itself_or_its_files_is_refused() {
    for (field, value, kind, complaint) in [
        ("/labels", json!(["NA", "r1"]), ErrorKind::Damaged, "queries.weight has shape [4, 32]"),
        ("/labels", json!(["NA", "a", "b", "a"]), ErrorKind::Damaged, "\"a\" is listed twice"),
        ("/negative", json!("Other"), ErrorKind::Damaged, "\"Other\" is not among the labels"),
        ("/version", json!(2), ErrorKind::Unsupported, "format version 2"),
        ("/format", json!("other"), ErrorKind::Damaged, "`format`"),
        ("/window", json!(257), ErrorKind::Damaged, "the window is 257"),
        ("/markers/head", json!([2, 9999]), ErrorKind::Damaged, "marker 9999"),
        ("/fusion/leaves", json!(1), ErrorKind::Damaged, "1 leaves"),
        ("/encoder/num_attention_heads", json!(5), ErrorKind::Damaged, "5 attention heads"),
        ("/encoder/num_hidden_layers", json!(1_u64 << 40), ErrorKind::Damaged, "num_hidden_layers"),
        ("/encoder/vocab_size", json!(20), ErrorKind::Damaged, "only 20 words"),
    ] {
        let mut model = random();
        *model.manifest.pointer_mut(field).unwrap() = value;
        assert_refused(model.write(), kind, complaint);
    }
}

#[test]
fn a_folder_that_is_no_model_says_so() {
    assert_refused(TempDir::new().unwrap(), ErrorKind::Damaged, "no manifest.json");
    assert_refused("no/such/folder", ErrorKind::Io, "no/such/folder");
}

/// The fixture was written by `relata train`, and must never be regenerated.
#[test]
fn a_model_of_format_1_opens_whole() {
    let model = Model::open(fixture("model-v1"), Device::Cpu).unwrap();
    assert_eq!(model.labels().names(), ["NA", "founded", "works_at"]);
    assert_eq!(model.manifest().training.as_ref().unwrap().examples, 5);
    let bag = ["Ana founded Acme.", "Ana works at Acme", "Ana left Acme."]
        .map(|text| instance(text, "Ana", "Acme"));
    let scores = score(&model, &bag).scores;
    assert!(distance(&scores, &[0.192556, 0.436558, 0.386132]) < 1e-5, "{scores:?}");
    let scores = score(&model.with_paper_scores(), &bag).scores;
    assert!(distance(&scores, &[0.205093, 0.410839, 0.355017]) < 1e-5, "{scores:?}");
}
