//! From a classifier's tags to whole names, with classifiers whose tags follow from the piece alone.

use std::fs;

use relata::extract::{EntityFinder, ExtractOptions, Extractor};
use relata::model::Recognizer;
use relata::text::{Document, Finding};
use relata::{Acceptance, Cancel, Device, Engine, ErrorKind};
use serde_json::{Map, Value, json};

use crate::common::random_model::{RandomModel, Shape, vocabulary};

const WIDTH: usize = 32;

fn word_piece() -> Value {
    json!({"type": "BertPreTokenizer"})
}

fn byte_level() -> Value {
    json!({"type": "ByteLevel", "add_prefix_space": true, "trim_offsets": false, "use_regex": true})
}

fn sentence_piece() -> Value {
    json!({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": true})
}

/// `pieces` lists `PIECE` or `PIECE=LABEL`. The piece `NaN` overflows.
fn recognizer(pre_tokenizer: Value, pieces: &str) -> Recognizer {
    let pieces = "[UNK] [CLS] [SEP] NaN".split(' ').chain(pieces.split(' '));
    let pieces: Vec<_> =
        pieces.map(|piece| piece.split_once('=').unwrap_or((piece, "O"))).collect();
    let mut labels: Vec<_> = pieces.iter().map(|&(_, label)| label).collect();
    labels.sort_unstable();
    labels.dedup();

    let mut model = RandomModel::new(Shape { window: 18, ..Shape::default() });
    for (name, (_, values)) in &mut model.tensors {
        values.fill(f32::from(name.ends_with("LayerNorm.weight")));
    }
    let embeddings = model.values("bert.embeddings.word_embeddings.weight");
    for (row, (piece, label)) in embeddings.chunks_mut(WIDTH).zip(&pieces) {
        row[labels.binary_search(label).unwrap()] = 1.0;
        if *piece == "NaN" {
            row.fill(f32::MAX);
        }
    }
    let identity =
        (0..labels.len() * WIDTH).map(|at| f32::from(at / WIDTH == at % WIDTH)).collect();
    model.tensors.insert("classifier.weight".into(), (vec![labels.len(), WIDTH], identity));
    model.tensors.insert("classifier.bias".into(), (vec![labels.len()], vec![0.0; labels.len()]));
    model.manifest["encoder"]["id2label"] =
        labels.iter().enumerate().map(|(id, label)| (id.to_string(), json!(label))).collect();

    let vocab: Map<_, _> =
        pieces.iter().enumerate().map(|(id, (piece, _))| (piece.to_string(), json!(id))).collect();
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "pre_tokenizer": pre_tokenizer,
        "model": {
            "type": "WordPiece", "vocab": vocab, "unk_token": "[UNK]",
            "continuing_subword_prefix": "", "max_input_chars_per_word": 100,
        },
    });
    let folder = model.write();
    fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
    fs::write(
        folder.path().join("tokenizer_config.json"),
        r#"{"tokenizer_class": "PreTrainedTokenizerFast"}"#,
    )
    .unwrap();
    Recognizer::open(folder, Device::Cpu).unwrap()
}

/// Each name, and its type after a colon.
fn found(recognizer: &Recognizer, text: &str) -> Vec<String> {
    let mentions = recognizer.find(&[text], &Cancel::new()).unwrap().remove(0);
    let spelled = mentions
        .iter()
        .map(|one| format!("{}:{}", &text[one.span.range()], one.kind.as_deref().unwrap_or("")));
    spelled.collect()
}

#[test]
fn every_tag_scheme_gives_the_same_names() {
    for [first, middle, last, single] in [
        ["B-PER", "I-PER", "I-PER", "B-PER"],
        ["B_PER", "I_PER", "I_PER", "B_PER"],
        ["b-PER", "i-PER", "i-PER", "b-PER"],
        ["PER-B", "PER-I", "PER-I", "PER-B"],
        ["B-PER", "I-PER", "E-PER", "S-PER"],
        ["B-PER", "M-PER", "E-PER", "S-PER"],
        ["B-PER", "I-PER", "L-PER", "U-PER"],
        ["B", "I", "I", "B"],
    ] {
        let recognizer = recognizer(
            word_piece(),
            &format!("Ana={first} Maria={middle} Lee={last} Oskar={single} pad=[PAD]"),
        );
        let kind = if first == "B" { "" } else { "PER" };
        let expected = ["Ana Maria Lee", "Oskar", "Oskar"].map(|name| format!("{name}:{kind}"));
        assert_eq!(found(&recognizer, "Ana Maria Lee Oskar Oskar pad"), expected);
    }
    let plain = recognizer(word_piece(), "Ana=PER Lee=PER Acme=ORG ana=E_MAIL");
    assert_eq!(found(&plain, "Ana Lee Acme or ana"), ["Ana Lee:PER", "Acme:ORG", "ana:E_MAIL"]);
    let closing = recognizer(word_piece(), "Ana=S-PER Maria=I-PER Lee=E-PER");
    assert_eq!(found(&closing, "Ana Maria Lee Lee"), ["Ana:PER", "Maria Lee:PER", "Lee:PER"]);
}

#[test]
fn a_name_is_whole_however_its_parts_were_tagged() {
    for part in ["O", "B-PER", "I-PER"] {
        for mark in ["O", "B-PER", "I-PER"] {
            let pieces = format!(
                "Anne={part} R={part} T={part} O={part} -={mark} .={mark} '={mark} Sofie=B-PER Tolvane=I-PER Sandow=B-PER"
            );
            let recognizer = recognizer(word_piece(), &pieces);
            for name in
                ["Anne-Sofie Tolvane", "R. T. Sandow", "R.T. Sandow", "O'Sandow", "Sandow-Anne"]
            {
                assert_eq!(
                    found(&recognizer, &format!("by {name}. Then")),
                    [format!("{name}:PER")],
                    "{pieces}"
                );
            }
        }
    }
}

#[test]
fn neighbours_stay_apart_and_abbreviations_keep_their_stops() {
    let pieces =
        "Paris=B-LOC Berlin=B-LOC Ana=B-PER Lee=B-PER Acme=B-ORG Inc=I-ORG U=B-LOC S=I-LOC";
    let recognizer = recognizer(word_piece(), pieces);
    assert_eq!(
        found(&recognizer, "Paris-Berlin Ana. Lee-led"),
        ["Paris:LOC", "Berlin:LOC", "Ana:PER", "Lee:PER"]
    );
    assert_eq!(
        found(&recognizer, "Acme Inc. left the U.S. Ana did"),
        ["Acme Inc.:ORG", "U.S.:LOC", "Ana:PER"]
    );
}

#[test]
fn spaces_and_punctuation_in_a_tokenizers_words_are_no_part_of_a_name() {
    let pieces = "_ _Anne=B-PER -=I-PER Sofie=B-PER _Tol=I-PER vane ,=I-PER _( Acme=B-ORG )=I-ORG _R=B-PER .=I-PER \
                  _T=B-PER _Sandow=I-PER ' 's s=I-PER _met";
    let text = "Anne-Sofie\r\nTol\u{ad}vane, (Acme) met R. T. Sandow's";
    for (pre_tokenizer, space) in [(byte_level(), "Ġ"), (sentence_piece(), "▁")] {
        let recognizer = recognizer(pre_tokenizer, &pieces.replace('_', space));
        assert_eq!(
            found(&recognizer, text),
            ["Anne-Sofie\r\nTol\u{ad}vane:PER", "Acme:ORG", "R. T. Sandow:PER"]
        );
    }
    // A space that is a piece of its own has the word's tag, and "É" is two bytes.
    assert_eq!(found(&recognizer(byte_level(), "Ġ=B-PER Ã ī va Ġmet"), "met Éva"), ["Éva:PER"]);
    assert_eq!(
        found(&recognizer(sentence_piece(), "▁=B-PER É va ▁met"), "Éva met Éva"),
        ["Éva:PER"; 2]
    );
    let chinese = recognizer(sentence_piece(), "▁ 安=B-PER 娜=I-PER 在 北京=B-LOC 上海=B-LOC");
    assert_eq!(found(&chinese, "安娜在北京上海"), ["安娜:PER", "北京:LOC", "上海:LOC"]);
}

#[test]
fn a_text_longer_than_the_window_loses_no_name() {
    let recognizer = recognizer(word_piece(), "Ana=B-PER Lee=I-PER");
    assert_eq!(found(&recognizer, &"Ana Lee and so on ".repeat(30)), ["Ana Lee:PER"; 30]);
}

#[test]
fn a_sentence_that_the_recognizer_fails_on_fails_alone() {
    let finder =
        EntityFinder::Recognizer(Box::new(recognizer(word_piece(), "Ana=B-PER Acme=B-ORG")));
    let model = RandomModel::new(Shape::default()).write();
    let engine =
        Engine::open(model, Device::Cpu).unwrap().accepting(Acceptance::Threshold(0.001)).unwrap();
    let text = "Ana paid NaN to Acme. Ana founded Acme.";
    let (document, cancel) = (Document { text: text.into(), ..Document::default() }, Cancel::new());
    let extractor =
        Extractor::new(&engine, Some(&finder), &ExtractOptions::default(), &cancel).unwrap();
    let findings: Vec<_> = extractor.run([Ok(document)].into_iter()).map(Result::unwrap).collect();
    let [Finding::Notice(notice), Finding::Fact(fact), ..] = &findings[..] else {
        panic!("{findings:?}")
    };
    assert_eq!(&text[notice.sentence.as_ref().unwrap().bytes.range()], "Ana paid NaN to Acme.");
    assert_eq!(
        (notice.error.kind(), &*fact.support[0].text),
        (ErrorKind::Numeric, "Ana founded Acme.")
    );
}

#[test]
fn a_recognizer_groups_words_by_their_first_pieces_tags() {
    // With no layer weights and no positions, a token's state follows from its word alone.
    let mut model = RandomModel::new(Shape { window: 8, ..Shape::default() });
    for (name, (_, values)) in &mut model.tensors {
        values.fill(if name.ends_with("LayerNorm.weight") { 1.0 } else { 0.0 });
    }
    for (id, word) in vocabulary().iter().enumerate() {
        let tag = [("ana", 1), ("bank", 2), ("of", 3), ("peru", 3)]
            .iter()
            .find(|(known, _)| known == word)
            .map_or(0, |known| known.1);
        model.values("bert.embeddings.word_embeddings.weight")[32 * id + tag] = 1.0;
    }
    let identity = (0..4 * 32).map(|at| f32::from(at / 32 == at % 32)).collect();
    model.tensors.insert("classifier.weight".into(), (vec![4, 32], identity));
    model.tensors.insert("classifier.bias".into(), (vec![4], vec![0.0; 4]));
    assert_eq!(
        Recognizer::open(model.write(), Device::Cpu).err().unwrap().kind(),
        ErrorKind::Unsupported
    );
    model.manifest["encoder"]["id2label"] =
        json!({"0": "O", "1": "B-PER", "2": "B-ORG", "3": "I-ORG"});

    let text = "😀 Anabel Ana paid for, in Bank of Peru";
    let found = Recognizer::open(model.write(), Device::Cpu)
        .unwrap()
        .find(&["", text], &Cancel::new())
        .unwrap();
    let spelled: Vec<_> = found[1]
        .iter()
        .map(|mention| (&text[mention.span.range()], mention.kind.as_deref().unwrap()))
        .collect();
    assert_eq!(
        (found[0].len(), spelled),
        (0, vec![("Anabel", "PER"), ("Ana", "PER"), ("Bank of Peru", "ORG")])
    );

    // A cased vocabulary knows only the composed spelling.
    let folder = model.write();
    let words = vocabulary().join("\n").replace("\nana\n", "\nZoë\n");
    fs::write(folder.path().join("vocab.txt"), words).unwrap();
    let recognizer = Recognizer::open(&folder, Device::Cpu).unwrap();
    let found = recognizer.find(&["Zoe\u{308} paid Zoe\u{308}"], &Cancel::new()).unwrap().remove(0);
    assert_eq!(found.iter().map(|one| one.span.range()).collect::<Vec<_>>(), [0..5, 11..16]);
}
