//! Short ways to write examples, ask questions and make up corpora.

use std::path::PathBuf;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::index::{Example, Index, Settings};
use relata::{Cancel, ErrorKind, Instance, Prediction};
use tempfile::TempDir;

/// A sentence with its head in square brackets and its tail in braces.
pub fn instance(marked: &str) -> Instance {
    let (mut text, mut edges) = (String::new(), [0; 4]);
    for character in marked.chars() {
        match "[]{}".find(character) {
            Some(edge) => edges[edge] = text.len(),
            None => text.push(character),
        }
    }
    Instance::new(text, edges[0]..edges[1], edges[2]..edges[3]).unwrap()
}

pub fn example(marked: &str, label: &str) -> Example {
    Example::new(instance(marked), label)
}

pub fn five_examples() -> Vec<Example> {
    vec![
        example("[Ana] founded {Acme} in a garage.", "founder_of").with_id("founder"),
        example("[Bo] was born in {Lima} in 1970.", "born_in").with_id("born"),
        example("[Initech], based in {Austin}, makes printers.", "based_in").with_id("based"),
        example("[Cy] married {Dee} last spring.", "spouse").with_id("spouse"),
        example("[Eve] waved at {Flo}.", "NA").with_id("nothing"),
    ]
}

pub fn add(index: &Index, examples: &[Example]) -> Vec<String> {
    index.add(examples).unwrap().into_iter().map(Result::unwrap).collect()
}

pub fn taught(examples: &[Example]) -> Index {
    taught_with(&Settings::default(), examples)
}

pub fn taught_with(settings: &Settings, examples: &[Example]) -> Index {
    let index = Index::in_memory(settings).unwrap();
    add(&index, examples);
    index
}

pub fn answers(index: &Index, bags: &[impl AsRef<[Instance]> + Sync]) -> Vec<Prediction> {
    index.score(bags, &Cancel::new()).unwrap().into_iter().map(Result::unwrap).collect()
}

pub fn ask(index: &Index, marked: &str) -> Prediction {
    answers(index, &[instance(marked)]).remove(0)
}

/// The relations that score at least 0.5.
pub fn facts(prediction: &Prediction) -> Vec<&str> {
    let names = prediction.labels.names().iter().map(String::as_str);
    let relations = names.filter(|&name| Some(name) != prediction.labels.negative_name());
    relations.filter(|name| score_of(prediction, name) >= 0.5).collect()
}

pub fn score_of(prediction: &Prediction, label: &str) -> f32 {
    prediction.scores[prediction.labels.position(label).unwrap()]
}

pub fn sample(file: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "examples/sample", file].iter().collect()
}

pub fn sample_examples() -> Vec<Example> {
    let rows = relata::formats::read_rows(&sample("train.jsonl")).unwrap().map(Result::unwrap);
    rows.map(|row| Example::new(row.instance, &row.source.labels[0])).collect()
}

pub fn sample_index() -> Index {
    taught(&sample_examples())
}

pub fn nearest(prediction: &Prediction) -> &str {
    &prediction.evidence.neighbours[0].id
}

pub fn size(index: &Index) -> usize {
    index.counts().unwrap().examples
}

pub fn kind<T>(result: relata::Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

/// A path in a folder that lasts as long as the first value.
pub fn scratch_path() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.index");
    (folder, path)
}

pub const LABELS: [&str; 4] = ["founder_of", "works_for", "based_in", "NA"];

/// Sentences from a small vocabulary, so that features repeat and similarities tie.
pub fn corpus(seed: u64, count: usize) -> Vec<Example> {
    let phrases = [
        ["founded", "set up", "started"],
        ["works for", "joined", "was hired by"],
        [", based in", "has its seat in", "moved to"],
        ["and", "never joined", "spoke about"],
    ];
    let syllables = ["ka", "lo", "mi", "ru", "te", "vo", "zan", "bri"];
    let asides = ["", "", "later", "once", ", we hear ,", "in May", "gladly", "at last"];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let make = |_| {
        let (relation, tail_first) =
            (random.random_range(0..4_u32) as usize, random.random_ratio(1, 5));
        let mut pick = |words: &[&'static str]| *words.choose(&mut random).unwrap();
        let [head, tail] =
            ["H", "T"].map(|initial| [initial, pick(&syllables), pick(&syllables)].concat());
        let (head, tail) = (format!("[{head}]"), format!("{{{tail}}}"));
        let (first, second) = if tail_first { (tail, head) } else { (head, tail) };
        let words = [
            pick(&asides),
            &first,
            pick(&asides),
            pick(&phrases[relation]),
            &second,
            pick(&asides),
        ];
        example(&words.join(" "), LABELS[relation])
    };
    (0..count).map(make).collect()
}

pub fn queries(seed: u64, count: usize) -> Vec<Instance> {
    corpus(seed, count).into_iter().map(|example| example.instance).collect()
}
