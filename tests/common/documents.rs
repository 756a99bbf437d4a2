//! Small made-up documents in DocRED's format, for a joint model to learn from.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const PEOPLE: [&str; 4] = ["Ana Lee", "Zoe Park", "Ana Cruz", "Zoe Lee"];
const FIRMS: [&str; 3] = ["Acme", "Bank of Peru", "Orbis"];

/// A person is named in full, and in the last sentence by surname. "founded" and "joined" are
/// relations, and "thanked" is none. Whoever "paid" funds the firm of the next sentence.
pub fn document(number: usize) -> Value {
    let (person, [first, second]) =
        (PEOPLE[number % 4], [number / 4, number / 4 + 1].map(|at| FIRMS[at % 3]));
    let verb = |at: usize| ["founded", "joined", "thanked"][at % 3];
    let (surname, verbs) = (&person[4..], [verb(number / 12), verb(number / 36)]);
    let is_across = number.is_multiple_of(5);
    let sentences = match is_across {
        true => [format!("{person} paid ."), format!("{first} thanked filler .")],
        false => [format!("{person} {} {first} .", verbs[0]), "Filler never paid .".into()],
    };
    let last = format!("{surname} {} {second} .", verbs[1]);
    let words =
        Vec::from_iter(sentences.iter().chain([&last]).map(|one| Vec::from_iter(one.split(' '))));

    let mention = |kind, sentence, start, name: &str| json!({"type": kind, "sent_id": sentence, "pos": [start, start + name.split(' ').count()]});
    let entities = json!([
        [mention("PER", 0, 0, person), mention("PER", 2, 0, surname)],
        [if is_across { mention("ORG", 1, 0, first) } else { mention("ORG", 0, 3, first) }],
        [mention("ORG", 2, 2, second)],
    ]);
    let relations = [if is_across { "funds" } else { verbs[0] }, verbs[1]];
    let facts = (1..).zip(relations).filter(|&(_, relation)| relation != "thanked");
    let labels = Vec::from_iter(facts.map(|(t, r)| json!({"h": 0, "t": t, "r": r})));
    json!({"title": number.to_string(), "sents": words, "vertexSet": entities, "labels": labels})
}

/// Writes the first `count` to a file in `folder`.
pub fn write_documents(folder: &Path, count: usize) -> PathBuf {
    let path = folder.join("documents.json");
    std::fs::write(&path, Value::from_iter((0..count).map(document)).to_string()).unwrap();
    path
}
