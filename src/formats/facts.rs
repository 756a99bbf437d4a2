//! Facts as JSON lines, CSV or N-Triples, and labelled bags as OpenNRE lines.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::fact_table;
use super::iri::iri;
use super::marked_pair::{MarkedEntity, MarkedPair};
use crate::text::{EngineKind, Fact, FactEntity, Instance, Location, Support};

/// How to write facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FactFormat {
    /// One JSON object a line, with all its support.
    Json,
    /// One row a fact, with its strongest sentence.
    Csv,
    /// One triple a line.
    NTriples,
}

#[derive(Serialize)]
struct FactLine<'a> {
    h: EntityField<'a>,
    relation: &'a str,
    t: EntityField<'a>,
    score: f32,
    engine: EngineKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    known: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    evidence: Vec<SupportField<'a>>,
}

#[derive(Serialize)]
struct EntityField<'a> {
    id: &'a str,
    name: &'a str,
    #[serde(rename = "type")]
    kind: Option<&'a str>,
}

#[derive(Serialize)]
struct SupportField<'a> {
    document: &'a str,
    text: &'a str,
    pos: [usize; 2],
    h: [usize; 2],
    t: [usize; 2],
    score: f32,
    limited: bool,
    truncated: bool,
    reduced: bool,
}

impl FactFormat {
    /// Whatever comes before the first fact.
    pub fn begin(self, out: &mut impl Write) -> io::Result<()> {
        if self == Self::Csv { fact_table::write_header(out, false) } else { Ok(()) }
    }

    /// In place of [`begin`](Self::begin), for facts that are marked as [known](Fact::known) or new.
    pub fn begin_marked(self, out: &mut impl Write) -> io::Result<()> {
        if self == Self::Csv { fact_table::write_header(out, true) } else { Ok(()) }
    }

    /// Offsets count code points: those of CSV's entities from the start of the sentence, and all
    /// others from the start of the document.
    pub fn write(self, out: &mut impl Write, fact: &Fact) -> io::Result<()> {
        match self {
            Self::Json => writeln!(out, "{}", serde_json::to_string(&FactLine::new(fact))?),
            Self::Csv => fact_table::write(out, fact),
            Self::NTriples => writeln!(
                out,
                "<{}> <{}> <{}> .{}",
                iri("entity", &fact.head.id),
                iri("relation", &fact.relation),
                iri("entity", &fact.tail.id),
                fact.known.map_or("", |known| if known { " # known" } else { " # new" })
            ),
        }
    }
}

impl<'a> FactLine<'a> {
    fn new(fact: &'a Fact) -> Self {
        let strongest = &fact.support[0];
        let entity = |entity: &'a FactEntity, place: &Location| {
            let start = place.bytes.start - strongest.sentence.bytes.start;
            EntityField {
                id: &entity.id,
                name: &strongest.text[start..][..place.bytes.range().len()],
                kind: entity.kind.as_deref(),
            }
        };
        let pos = |place: &Location| [place.code_points.start, place.code_points.end];
        let support = |support: &'a Support| SupportField {
            document: &support.document.name,
            text: &support.text,
            pos: pos(&support.sentence),
            h: pos(&support.head),
            t: pos(&support.tail),
            score: support.score,
            limited: support.limited,
            truncated: support.truncated,
            reduced: support.reduced,
        };
        Self {
            h: entity(&fact.head, &strongest.head),
            relation: &fact.relation,
            t: entity(&fact.tail, &strongest.tail),
            score: fact.score,
            engine: fact.engine,
            known: fact.known,
            description: fact.description.as_deref(),
            evidence: fact.support.iter().map(support).collect(),
        }
    }
}

/// Writes one OpenNRE line.
pub fn write_row_json(
    out: &mut impl Write,
    instance: &Instance,
    ids: &[Arc<str>; 2],
    label: &str,
) -> io::Result<()> {
    writeln!(out, "{}", row(instance, ids, label))
}

/// Writes one OpenNRE line, which says that a model chose its label.
pub fn write_model_labelled_row_json(
    out: &mut impl Write,
    instance: &Instance,
    ids: &[Arc<str>; 2],
    label: &str,
) -> io::Result<()> {
    let mut row = row(instance, ids, label);
    row["labelled_by"] = json!("model");
    writeln!(out, "{row}")
}

/// Writes one OpenNRE line, which says that it is [representative](super::Source::representative).
pub fn write_representative_row_json(
    out: &mut impl Write,
    instance: &Instance,
    ids: &[Arc<str>; 2],
    label: &str,
) -> io::Result<()> {
    let mut row = row(instance, ids, label);
    row["representative"] = json!(true);
    writeln!(out, "{row}")
}

fn row(instance: &Instance, ids: &[Arc<str>; 2], label: &str) -> Value {
    let MarkedPair { text, head, tail } = MarkedPair::of(instance);
    let entity = |MarkedEntity { name, pos, kind }, id: &str| {
        let mut json = json!({"id": id, "name": name, "pos": pos});
        if let Some(kind) = kind {
            json["type"] = json!(kind);
        }
        json
    };
    let (head, tail) = (entity(head, &ids[0]), entity(tail, &ids[1]));
    json!({"text": text, "h": head, "t": tail, "relation": label})
}
