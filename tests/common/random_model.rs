//! Model folders of any size with seeded random weights, written from the format's description.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::{Device, Model};
use safetensors::tensor::{Dtype, TensorView};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The ids of the first eight are fixed: the manifest's markers refer to them.
const WORDS: &str = "[PAD] [UNK] [unused1] [unused2] [unused3] [unused4] [CLS] [SEP] . , $ # [ ] \
    ana acme lee peru bank founded joined thanked paid for at of in never filler sep unused zoe 東 京 大 学";

/// Every token, by id. Any ASCII word can be spelled from the single characters.
pub fn vocabulary() -> Vec<String> {
    let characters =
        ('a'..='z').chain('0'..='9').flat_map(|one| [one.to_string(), format!("##{one}")]);
    WORDS.split_whitespace().map(String::from).chain(characters).collect()
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub hidden: usize,
    pub heads: usize,
    pub intermediate: usize,
    pub layers: usize,
    pub window: usize,
    pub labels: usize,
    /// The most leaves of a tree; `None` for a model trained without bags.
    pub leaves: Option<usize>,
    pub cls_pooling: bool,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            hidden: 32,
            heads: 2,
            intermediate: 64,
            layers: 2,
            window: 256,
            labels: 4,
            leaves: Some(6),
            cls_pooling: false,
        }
    }
}

/// A model that a test may alter before it is written.
pub struct RandomModel {
    pub manifest: Value,
    /// Shape and values, by name.
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

impl RandomModel {
    pub fn new(shape: Shape) -> Self {
        let Shape { hidden, intermediate, window, .. } = shape;
        let labels: Vec<_> =
            (0..shape.labels).map(|n| if n == 0 { "NA".into() } else { format!("r{n}") }).collect();
        let manifest = json!({
            "format": "relata-model", "version": 1, "labels": labels, "negative": "NA",
            "encoder": {
                "vocab_size": vocabulary().len(), "hidden_size": hidden, "num_hidden_layers": shape.layers,
                "num_attention_heads": shape.heads, "intermediate_size": intermediate,
                "max_position_embeddings": window, "type_vocab_size": 2, "layer_norm_eps": 1e-12,
            },
            "markers": {"text": [6, 7], "head": [2, 3], "tail": [4, 5]},
            "window": window,
            "pooling": if shape.cls_pooling { "cls" } else { "entities" },
            "fusion": shape.leaves.map(|leaves| json!({"alpha": 0.5, "leaves": leaves})),
        });

        let mut linears = vec![
            ("project".to_owned(), hidden, if shape.cls_pooling { hidden } else { 2 * hidden }),
            ("queries".to_owned(), shape.labels, hidden),
        ];
        linears.extend(shape.leaves.map(|_| ("merge".to_owned(), hidden, 2 * hidden)));
        let mut norms = vec!["bert.embeddings.LayerNorm".to_owned()];
        for layer in 0..shape.layers {
            let name = |part| format!("bert.encoder.layer.{layer}.{part}");
            let squares = [
                "attention.self.query",
                "attention.self.key",
                "attention.self.value",
                "attention.output.dense",
            ];
            linears.extend(squares.map(|part| (name(part), hidden, hidden)));
            linears.push((name("intermediate.dense"), intermediate, hidden));
            linears.push((name("output.dense"), hidden, intermediate));
            norms.extend(["attention.output.LayerNorm", "output.LayerNorm"].map(name));
        }

        let (mut tensors, mut random) = (BTreeMap::new(), Xoshiro256PlusPlus::seed_from_u64(1));
        let mut add = |name: String, shape: &[usize], centre: f32, reach: f32| {
            let values =
                (0..shape.iter().product()).map(|_| centre + random.random_range(-reach..reach));
            tensors.insert(name, (shape.to_vec(), values.collect()));
        };
        for (table, rows) in [("word", vocabulary().len()), ("position", window), ("token_type", 2)]
        {
            add(format!("bert.embeddings.{table}_embeddings.weight"), &[rows, hidden], 0.0, 0.5);
        }
        for (name, outputs, inputs) in linears {
            add(format!("{name}.weight"), &[outputs, inputs], 0.0, (3.0 / inputs as f32).sqrt());
            add(format!("{name}.bias"), &[outputs], 0.0, 0.1);
        }
        for name in norms {
            add(format!("{name}.weight"), &[hidden], 1.0, 0.2);
            add(format!("{name}.bias"), &[hidden], 0.0, 0.1);
        }
        Self { manifest, tensors }
    }

    pub fn values(&mut self, tensor: &str) -> &mut Vec<f32> {
        &mut self.tensors.get_mut(tensor).unwrap().1
    }

    /// The folder also serves as a pretrained encoder, since it has a `config.json`.
    pub fn write(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        let put = |name, text: String| fs::write(folder.path().join(name), text).unwrap();
        put("manifest.json", self.manifest.to_string());
        put("config.json", self.manifest["encoder"].to_string());
        put("vocab.txt", vocabulary().join("\n"));
        self.write_weights(folder.path(), Dtype::F32, |value| value.to_le_bytes().to_vec());
        folder
    }

    pub fn write_weights(&self, folder: &Path, dtype: Dtype, encode: impl Fn(f32) -> Vec<u8>) {
        let bytes: Vec<Vec<u8>> = self
            .tensors
            .values()
            .map(|(_, values)| values.iter().copied().flat_map(&encode).collect())
            .collect();
        let views = (self.tensors.iter().zip(&bytes)).map(|((name, (shape, _)), bytes)| {
            (name, TensorView::new(dtype, shape.clone(), bytes).unwrap())
        });
        fs::write(folder.join("model.safetensors"), safetensors::serialize(views, None).unwrap())
            .unwrap();
    }

    pub fn open(&self, device: Device) -> relata::Result<Model> {
        Model::open(self.write(), device)
    }
}
