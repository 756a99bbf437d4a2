//! Sentences for checking int8 on a model whose own data is not at hand. Nobody in them is real.

use crate::text::{AnnotatedText, EntityMention};

/// Each with two names that stand in it.
const SENTENCES: [[&str; 3]; 24] = [
    ["Maria Keller founded Brightwell Labs in Denver in 1998.", "Maria Keller", "Brightwell Labs"],
    ["Tomas Okafor, who was born in Lagos, studied at Oxford.", "Tomas Okafor", "Lagos"],
    ["Norland Steel is based in Hamburg, Germany.", "Norland Steel", "Hamburg"],
    ["Priya Nair, the chief executive of Veltro, met French officials.", "Priya Nair", "Veltro"],
    ["In 2014 Harbor Foods bought Sunleaf for $40 million.", "Harbor Foods", "Sunleaf"],
    ["David Lindqvist married Helen Moss in Stockholm.", "David Lindqvist", "Helen Moss"],
    ["Chen Wei has never worked for the Bank of Ardmore.", "Chen Wei", "Bank of Ardmore"],
    ["Police said that Roy Tanner shot Luis Ortega near Dallas.", "Roy Tanner", "Luis Ortega"],
    ["Elena Petrova graduated from Yale University in 2003.", "Elena Petrova", "Yale University"],
    ["The painter Hugo Brandt died in Vienna on 4 May 1931.", "Hugo Brandt", "Vienna"],
    ["Millbrook is a small town in Ontario, Canada.", "Millbrook", "Ontario"],
    ["Sam Adeyemi joined Corvane as an engineer and moved to Leeds.", "Sam Adeyemi", "Corvane"],
    ["Winter Roads is a 1976 film directed by Agnes Dupont.", "Winter Roads", "Agnes Dupont"],
    ["Kestrel Air, a subsidiary of Altamar Group, flies to Lima.", "Kestrel Air", "Altamar Group"],
    ["Nora Haddad is the daughter of the senator Omar Haddad.", "Nora Haddad", "Omar Haddad"],
    ["Ivan Sokol lives in Prague and plays for Vltava United.", "Ivan Sokol", "Prague"],
    ["Shares of Dunmore Oil rose, while those of Pelican Gas fell.", "Dunmore Oil", "Pelican Gas"],
    ["The novel Salt and Iron was written by Grace Whitlock.", "Salt and Iron", "Grace Whitlock"],
    ["Yuki Mori, a member of the Green Party, is from Japan.", "Yuki Mori", "Green Party"],
    ["The fire was caused by a fault in the old wiring.", "fire", "fault"],
    ["The engine is the heaviest part of the aircraft.", "engine", "aircraft"],
    ["Aspirin relieves headaches, but it can irritate the stomach.", "Aspirin", "headaches"],
    ["\"We are ready,\" said Paul Renner, a spokesman for Tidewater.", "Paul Renner", "Tidewater"],
    ["Lucia Ferraro left Rome in 1987. She later founded Ombra.", "Lucia Ferraro", "Ombra"],
];

pub(super) fn sentences() -> impl Iterator<Item = &'static str> {
    SENTENCES.iter().map(|[text, ..]| *text)
}

/// Each has its two names as a pair, both ways round.
pub(super) fn texts() -> Vec<AnnotatedText> {
    let annotated = |&[text, head, tail]: &[&str; 3]| {
        let mention = |name: &str| {
            let start = text.find(name).expect("it stands in the sentence");
            EntityMention { span: (start..start + name.len()).into(), id: None, kind: None }
        };
        AnnotatedText {
            text: text.into(),
            mentions: vec![mention(head), mention(tail)],
            relations: [[0, 1], [1, 0]].map(|pair| (pair, Default::default())).into(),
            ..AnnotatedText::default()
        }
    };
    SENTENCES.iter().map(annotated).collect()
}
