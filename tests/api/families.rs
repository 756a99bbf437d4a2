//! Checkpoints of each family of encoders, and their tokenizers' several files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use relata::model::test_hooks::{ModelInternals, PretrainedEncoder};
use relata::model::{Recognizer, Tokenization, check_encoder_config};
use relata::{Cancel, Device, ErrorKind, Instance, Model};
use safetensors::SafeTensors;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::checkpoint::{FAMILIES, difference_from_transformers};
use crate::common::{fixture, instance, score};
use crate::training::{VERBS, examples, options, run, sentence};

fn copy_of(family: &str) -> TempDir {
    let copy = TempDir::new().unwrap();
    for entry in fs::read_dir(fixture("families").join(family)).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

fn read(folder: &TempDir, file: &str) -> Value {
    serde_json::from_slice(&fs::read(folder.path().join(file)).unwrap()).unwrap()
}

fn write(folder: &TempDir, file: &str, contents: Value) {
    fs::write(folder.path().join(file), contents.to_string()).unwrap();
}

fn set(folder: &TempDir, file: &str, key: &str, value: Value) {
    let mut contents = read(folder, file);
    contents[key] = value;
    write(folder, file, contents);
}

fn open(folder: impl AsRef<Path>) -> relata::Result<PretrainedEncoder> {
    PretrainedEncoder::open(folder.as_ref(), Device::Cpu)
}

/// The tokens by name, with `|` for a marker.
fn spelled(folder: &TempDir, ids: Vec<u32>) -> String {
    let vocabulary = &read(folder, "tokenizer.json")["model"]["vocab"];
    let name = |id: &u32| {
        let mut tokens = vocabulary.as_object().unwrap().iter();
        tokens.find(|(_, known)| *known == id).map_or("|", |(token, _)| token)
    };
    ids[1..ids.len() - 1].iter().map(name).collect::<Vec<_>>().join(" ")
}

fn words(folder: &TempDir, text: &str) -> String {
    spelled(folder, open(folder).unwrap().unmarked_tokens(text).unwrap())
}

#[test]
fn each_family_gives_the_ids_and_states_of_transformers() {
    for family in FAMILIES {
        let error = difference_from_transformers(&fixture("families").join(family), Device::Cpu);
        assert!(error < 1e-5, "{family}: {error}");
    }
}

#[test]
fn each_family_trains_into_a_model_and_finds_entities() {
    for family in FAMILIES {
        let (encoder, out) = (copy_of(family), TempDir::new().unwrap());
        let manifest = run(&encoder, &examples(48, 1), out.path(), &options(12)).unwrap();
        assert_eq!(manifest.tokenization == Tokenization::Whole, family != "distilbert");
        let model = Model::open(&out, Device::Cpu).unwrap();
        for (verb, label) in VERBS {
            assert_eq!(score(&model, &[sentence(verb, 70)]).relation(), Some(label), "{family}");
        }
        // The stored model tokenises as its checkpoint does, around four new tokens.
        let (asked, markers) = (sentence("founded", 1), manifest.markers);
        let mut ids = model.tokens(&asked).unwrap();
        ids.retain(|id| !markers.head.contains(id) && !markers.tail.contains(id));
        assert_eq!(ids, open(&encoder).unwrap().unmarked_tokens(asked.text()).unwrap());

        let text = "Ana founded Acme. Zoë paid at the Bank";
        let recognizer = Recognizer::open(&encoder, Device::Cpu).unwrap();
        let found = recognizer.find(&[text], &Cancel::new()).unwrap().remove(0);
        assert!(!found.is_empty(), "{family}");
        assert!(found.iter().map(|one| &text[one.span.range()]).all(|name| name == name.trim()));
    }
}

#[test]
fn markers_go_between_the_tokens_of_the_whole_text() {
    let folder = copy_of("roberta");
    let marked =
        |instance: Instance| spelled(&folder, open(&folder).unwrap().tokens(&instance).unwrap());
    let text = "Ana founded Acme.";
    assert_eq!(marked(instance(text, "Ana", "Acme")), "| Ana | Ġfounded | ĠAcme | .");
    // An entity takes every token that it touches.
    assert_eq!(marked(instance(text, "An", "cm")), "| Ana | Ġfounded | ĠAcme | .");
    assert_eq!(marked(instance(text, "founded Acme", "Acme")), "Ana | Ġfounded | ĠAcme | | .");
    // Two entities in one token are cut apart, so that the direction is kept.
    assert_eq!(marked(instance("Ana", "A", "na")), "| A | | n a |");

    let far = format!("Ana{} Acme.", " founded".repeat(20_000));
    let marked = marked(instance(&far, "Ana", "Acme"));
    assert!(marked.starts_with("| Ana | Ġfounded") && marked.ends_with("Ġfounded | ĠAcme | ."));
}

#[test]
fn the_tokenizers_settings_win_over_its_file() {
    let folder = copy_of("distilbert");
    assert_eq!(words(&folder, "Ana Zoë"), "Ana Zoë");
    set(&folder, "tokenizer_config.json", "do_lower_case", json!(true));
    assert_eq!(words(&folder, "Ana Zoë"), "ana [UNK]");
    set(&folder, "tokenizer_config.json", "tokenizer_class", json!("PreTrainedTokenizerFast"));
    assert_eq!(words(&folder, "Ana Zoë"), "Ana Zoë");

    let folder = copy_of("roberta");
    assert_ne!(words(&folder, "Acme"), "ĠAcme");
    set(&folder, "tokenizer_config.json", "add_prefix_space", json!(true));
    assert_eq!(words(&folder, "Acme"), "ĠAcme");
}

#[test]
fn added_tokens_are_read_from_either_file() {
    for in_settings in [false, true] {
        // The word list loses its last word, whose row the added token takes.
        let folder = copy_of("distilbert");
        let vocabulary = read(&folder, "tokenizer.json")["model"]["vocab"].take();
        let mut listed = Vec::from_iter(vocabulary.as_object().unwrap().keys().cloned());
        listed.pop();
        fs::remove_file(folder.path().join("tokenizer.json")).unwrap();
        fs::write(folder.path().join("vocab.txt"), listed.join("\n")).unwrap();
        let add = |id: usize| match in_settings {
            true => {
                let tokens = json!({id.to_string(): {"content": "COVID-19", "special": false}});
                set(&folder, "tokenizer_config.json", "added_tokens_decoder", tokens);
            }
            false => write(&folder, "added_tokens.json", json!({"COVID-19": id})),
        };
        add(listed.len());
        let ids = open(&folder).unwrap().unmarked_tokens("COVID-19").unwrap();
        assert_eq!(ids, [2, listed.len() as u32, 3]);
        add(listed.len() + 5);
        assert!(open(&folder).err().unwrap().to_string().contains("COVID-19"));
    }
}

#[test]
fn a_byte_pair_tokenizer_loads_from_its_two_lists() {
    let folder = copy_of("roberta");
    let model = read(&folder, "tokenizer.json")["model"].take();
    let line =
        |pair: &Value| format!("{} {}\r\n", pair[0].as_str().unwrap(), pair[1].as_str().unwrap());
    let merges: String = model["merges"].as_array().unwrap().iter().map(line).collect();
    fs::write(folder.path().join("merges.txt"), format!("#version: 0.2\r\n{merges}")).unwrap();
    write(&folder, "vocab.json", model["vocab"].clone());
    fs::remove_file(folder.path().join("tokenizer.json")).unwrap();
    assert!(difference_from_transformers(folder.path(), Device::Cpu) < 1e-5);
}

#[test]
fn weights_load_from_shards() {
    let folder = copy_of("roberta");
    let (path, mut files) = (folder.path().join("model.safetensors"), BTreeMap::new());
    let bytes = fs::read(&path).unwrap();
    for (number, shard) in SafeTensors::deserialize(&bytes).unwrap().tensors().chunks(9).enumerate()
    {
        let file = format!("model-{number}.safetensors");
        files.extend(shard.iter().map(|(name, _)| (name.clone(), file.clone())));
        safetensors::serialize_to_file(shard.to_vec(), None, &folder.path().join(file)).unwrap();
    }
    fs::remove_file(path).unwrap();
    assert!(open(&folder).err().unwrap().to_string().contains("save_pretrained"));
    write(&folder, "model.safetensors.index.json", json!({"weight_map": files}));
    assert!(difference_from_transformers(folder.path(), Device::Cpu) < 1e-5);
    write(&folder, "model.safetensors.index.json", json!({"weight_map": {"a": "../other"}}));
    assert!(open(&folder).err().unwrap().to_string().contains("not in its folder"));
}

#[test]
fn what_relata_cannot_follow_is_refused_by_name() {
    for (family, file, key, value, named) in [
        ("roberta", "config.json", "model_type", json!("deberta-v2"), "deberta-v2"),
        ("roberta", "config.json", "hidden_act", json!("gelu_new"), "gelu_new"),
        ("distilbert", "config.json", "activation", json!("relu"), "relu"),
        ("roberta", "config.json", "position_embedding_type", json!("rotary"), "rotary"),
        ("roberta", "config.json", "is_decoder", json!(true), "is_decoder"),
        ("roberta", "config.json", "pruned_heads", json!({"0": [1]}), "pruned_heads"),
        ("roberta", "config.json", "auto_map", json!({"AutoModel": "own.Model"}), "auto_map"),
        ("roberta", "config.json", "quantization_config", json!({"bits": 4}), "quantization"),
        ("roberta", "config.json", "pad_token_id", json!(u64::MAX), "max_position_embeddings"),
        (
            "distilbert",
            "tokenizer_config.json",
            "tokenizer_class",
            json!("BertJapaneseTokenizer"),
            "Japanese",
        ),
        (
            "xlm-roberta",
            "tokenizer_config.json",
            "add_prefix_space",
            json!(false),
            "add_prefix_space",
        ),
    ] {
        let folder = copy_of(family);
        set(&folder, file, key, value);
        let error = open(&folder).err().unwrap();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.to_string().contains(named),
            "{error}"
        );
        let early = check_encoder_config(folder.path().join("config.json"));
        assert_eq!(early.is_err(), file == "config.json");
    }
}
