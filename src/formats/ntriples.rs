//! A knowledge base as N-Triples, where names and the schema stand among the facts.

use std::collections::{HashMap, HashSet};

use oxrdf::{NamedOrBlankNode, Term};
use oxttl::NTriplesParser;

use super::graph::{Graph, Triple};
use super::input::{Input, has_ending};
use super::iri::name_of;
use super::lines::Lines;
use crate::error::{Result, ensure, error};
use crate::text::MAX_MENTION_BYTES;

/// The predicates that name their subject, without their scheme.
const NAMING: [&str; 8] = [
    "www.w3.org/2000/01/rdf-schema#label",
    "www.w3.org/2004/02/skos/core#prefLabel",
    "www.w3.org/2004/02/skos/core#altLabel",
    "schema.org/name",
    "schema.org/alternateName",
    "xmlns.com/foaf/0.1/name",
    "rdf.freebase.com/ns/type.object.name",
    "rdf.freebase.com/ns/common.topic.alias",
];

/// How the predicates start that describe a record or its page, and state nothing about the world.
const BOOKKEEPING: [&str; 16] = [
    "www.w3.org/1999/02/22-rdf-syntax-ns#",
    "www.w3.org/2000/01/rdf-schema#",
    "www.w3.org/2002/07/owl#",
    "www.w3.org/ns/prov#",
    "schema.org/description",
    "schema.org/dateModified",
    "schema.org/version",
    "schema.org/about",
    "purl.org/dc/terms/description",
    "purl.org/dc/terms/subject",
    "wikiba.se/ontology#",
    "dbpedia.org/ontology/wikiPage",
    "dbpedia.org/property/wikiPage",
    "dbpedia.org/ontology/abstract",
    "rdf.freebase.com/ns/type.",
    "rdf.freebase.com/ns/common.",
];

const SYMMETRIC_PROPERTY: &str = "http://www.w3.org/2002/07/owl#SymmetricProperty";

/// Wikidata names a property under one IRI, and states its facts under another.
const DIRECT_CLAIM: &str = "wikiba.se/ontology#directClaim";

/// DBpedia's dumps are N-Triples under the name `.ttl`, and a pipe has no name, so the text counts too.
pub(super) fn is_rdf(file: &str, preview: &str) -> bool {
    let mut lines = preview.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    has_ending(file, "nt") || is_turtle(first) || parse(first).is_ok_and(|found| !found.is_empty())
}

pub(super) fn read(input: Input) -> Result<Graph> {
    let mut reading = Reading::default();
    for (origin, line) in Lines::from(input) {
        let statements =
            line.and_then(|line| parse(&line)).map_err(|error| error.within(origin))?;
        statements.into_iter().for_each(|statement| reading.add(statement));
    }
    Ok(reading.finish())
}

fn is_turtle(line: &str) -> bool {
    ["@prefix ", "@base ", "PREFIX ", "BASE <"].iter().any(|start| line.starts_with(start))
}

/// Leniently, because large dumps have IRIs and language tags that the grammar forbids.
fn parse(line: &str) -> Result<Vec<oxrdf::Triple>> {
    ensure!(!is_turtle(line), InvalidInput, "this is Turtle; convert the file to N-Triples");
    // Files that were joined end to end keep their byte order marks.
    let statements = NTriplesParser::new().lenient().for_slice(line.trim_start_matches('\u{feff}'));
    let failed = |cause: oxttl::TurtleSyntaxError| {
        error!(InvalidInput, "not valid N-Triples: {}", cause.message())
    };
    statements.map(|statement| statement.map_err(failed)).collect()
}

#[derive(Default)]
struct Reading {
    graph: Graph,
    symmetric: HashSet<String>,
    /// Each predicate, and the property whose names are its own.
    properties: HashMap<String, String>,
    blank_nodes: HashSet<String>,
}

impl Reading {
    fn add(&mut self, oxrdf::Triple { subject, predicate, object }: oxrdf::Triple) {
        let head = match subject {
            NamedOrBlankNode::NamedNode(node) => name_of("entity", node.into_string()),
            NamedOrBlankNode::BlankNode(node) => self.blank(node.to_string()),
        };
        let is_literal = object.is_literal();
        let tail = match object {
            Term::NamedNode(node) => name_of("entity", node.into_string()),
            Term::BlankNode(node) => self.blank(node.to_string()),
            Term::Literal(literal) => literal.value().trim().to_owned(),
        };
        if head.is_empty() || tail.is_empty() || is_literal && tail.len() > MAX_MENTION_BYTES {
            return;
        }
        let path = predicate.as_str().split_once("://").map_or("", |(_, path)| path);
        if NAMING.contains(&path) {
            if is_literal {
                self.graph.names.entry(head).or_default().push(tail);
            }
        } else if tail == SYMMETRIC_PROPERTY {
            self.symmetric.insert(name_of("relation", head));
        } else if path == DIRECT_CLAIM {
            self.properties.insert(tail, head);
        } else if !BOOKKEEPING.iter().any(|start| path.starts_with(start)) {
            let relation = name_of("relation", predicate.into_string());
            self.graph.triples.push(Triple { head, relation, tail });
        }
    }

    fn blank(&mut self, id: String) -> String {
        self.blank_nodes.insert(id.clone());
        id
    }

    fn finish(self) -> Graph {
        let Graph { mut triples, mut names } = self.graph;
        for (predicate, property) in self.properties {
            let own = names.get(&property).cloned().unwrap_or_default();
            names.entry(predicate).or_default().extend(own);
        }
        // No text can mention a blank node that has no name.
        let is_nameless = |id: &String| self.blank_nodes.contains(id) && !names.contains_key(id);
        triples.retain(|triple| !is_nameless(&triple.head) && !is_nameless(&triple.tail));
        let reverse = |Triple { head, relation, tail }: &Triple| {
            let (head, tail) = (tail.clone(), head.clone());
            Triple { head, relation: relation.clone(), tail }
        };
        let symmetric = triples.iter().filter(|triple| self.symmetric.contains(&triple.relation));
        triples.extend(symmetric.map(reverse).collect::<Vec<_>>());
        Graph { triples, names }
    }
}
