//! Facts as JSON lines, CSV or N-Triples, and labelled bags as OpenNRE lines.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::json;

use crate::text::{EngineKind, Entity, Fact, FactEntity, Instance, Location, Support};

/// What N-Triples forbids in an IRI.
const NOT_IN_IRI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'<')
    .add(b'>')
    .add(b'"')
    .add(b'{')
    .add(b'}')
    .add(b'|')
    .add(b'^')
    .add(b'`')
    .add(b'\\');
const NOT_IN_NAME: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'/');

const COLUMNS: [&str; 11] = [
    "head",
    "relation",
    "tail",
    "score",
    "head_type",
    "tail_type",
    "engine",
    "document",
    "start",
    "end",
    "sentence",
];

/// How to write facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        if self == Self::Csv { write_row(out, COLUMNS.map(Cow::from)) } else { Ok(()) }
    }

    /// Offsets count code points from the start of the document.
    pub fn write(self, out: &mut impl Write, fact: &Fact) -> io::Result<()> {
        let line = FactLine::new(fact);
        let FactLine { h, relation, t, score, engine, evidence } = &line;
        match self {
            Self::Json => writeln!(out, "{}", serde_json::to_string(&line)?),
            Self::NTriples => writeln!(
                out,
                "<{}> <{}> <{}> .",
                iri("entity", h.id),
                iri("relation", relation),
                iri("entity", t.id)
            ),
            Self::Csv => {
                let SupportField { document, text, pos, .. } = evidence[0];
                let [head, relation, tail, head_type, tail_type, document, text] = [
                    h.id,
                    relation,
                    t.id,
                    h.kind.unwrap_or(""),
                    t.kind.unwrap_or(""),
                    document,
                    text,
                ]
                .map(inert);
                let [score, engine, start, end] =
                    [score.to_string(), engine.to_string(), pos[0].to_string(), pos[1].to_string()]
                        .map(Cow::from);
                write_row(
                    out,
                    [
                        head, relation, tail, score, head_type, tail_type, engine, document, start,
                        end, text,
                    ],
                )
            }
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
            evidence: fact.support.iter().map(support).collect(),
        }
    }
}

fn write_row(out: &mut impl Write, cells: [Cow<str>; COLUMNS.len()]) -> io::Result<()> {
    let mut row = csv::Writer::from_writer(Vec::new());
    row.write_record(cells.iter().map(|cell| cell.as_bytes()))?;
    out.write_all(&row.into_inner().map_err(|cause| cause.into_error())?)
}

/// A spreadsheet would run a cell that starts like a formula.
fn inert(cell: &str) -> Cow<'_, str> {
    if cell.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

/// A name that already is an IRI stays one.
fn iri(kind: &str, name: &str) -> String {
    if ["http://", "https://", "urn:"].iter().any(|scheme| name.starts_with(scheme)) {
        utf8_percent_encode(name, NOT_IN_IRI).to_string()
    } else {
        format!("urn:relata:{kind}:{}", utf8_percent_encode(name, NOT_IN_NAME))
    }
}

/// Writes one OpenNRE line.
pub fn write_row_json(
    out: &mut impl Write,
    instance: &Instance,
    ids: &[Arc<str>; 2],
    label: &str,
) -> io::Result<()> {
    let text = instance.text();
    let entity = |Entity { span, kind }: &Entity, id: &str| {
        let (start, name) = (text[..span.start].chars().count(), &text[span.range()]);
        let mut json =
            json!({"id": id, "name": name, "pos": [start, start + name.chars().count()]});
        if let Some(kind) = kind {
            json["type"] = json!(kind);
        }
        json
    };
    let (head, tail) = (entity(instance.head(), &ids[0]), entity(instance.tail(), &ids[1]));
    writeln!(out, "{}", json!({"text": text, "h": head, "t": tail, "relation": label}))
}
