//! What an engine's labels mean as facts, and between which types they can hold.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use super::sentence::Mention;
use crate::engine::{Acceptance, Engine};
use crate::error::{Error, Result, ensure, error};
pub(super) use crate::text::directed_relation;
use crate::text::{Fact, Labels, Schema, Symmetry, TypePair, canonical_type, types_agree};

/// The caller's word that a relation holds between two types. A relation with rules holds between
/// those types only, whatever training saw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeRule {
    /// As facts name it.
    pub relation: String,
    /// The head's type; empty for any.
    pub head: String,
    /// The tail's type; empty for any.
    pub tail: String,
}

impl TypeRule {
    /// The three parts of `RELATION=HEAD,TAIL`, without the white space around them.
    pub(crate) fn split(rule: &str) -> Result<[&str; 3]> {
        let parts = rule
            .rsplit_once('=')
            .and_then(|(relation, types)| Some((relation, types.split_once(',')?)));
        let (relation, (head, tail)) =
            parts.ok_or_else(|| error!(InvalidArgument, "expected RELATION=HEAD,TAIL"))?;
        Ok([relation, head, tail].map(str::trim))
    }
}

/// `RELATION=HEAD,TAIL`.
impl FromStr for TypeRule {
    type Err = Error;

    fn from_str(rule: &str) -> Result<Self> {
        let [relation, head, tail] = Self::split(rule)?.map(String::from);
        Ok(Self { relation, head, tail })
    }
}

pub(super) struct Rules {
    labels: Arc<Labels>,
    schema: Schema,
    given: Vec<(String, TypePair)>,
    /// Whether any relation can hold between two types, as they were spelled.
    possible: HashMap<[Option<Arc<str>>; 2], bool>,
}

impl Rules {
    pub fn new(engine: &Engine, given: &[TypeRule]) -> Result<Self> {
        let labels = engine.labels()?;
        ensure!(
            labels.negative().is_some() || matches!(engine.acceptance(), Acceptance::Threshold(_)),
            InvalidArgument,
            "this engine has no negative label, so it cannot say \"no relation\"; give a threshold"
        );
        for TypeRule { relation, .. } in given {
            let known = labels.names().iter().any(|label| directed_relation(label).0 == relation);
            ensure!(known, InvalidArgument, "the engine has no relation {relation:?}");
        }
        let rule = |rule: &TypeRule| {
            (rule.relation.clone(), [&rule.head, &rule.tail].map(|kind| canonical_type(kind)))
        };
        Ok(Self {
            labels,
            schema: engine.schema()?,
            given: given.iter().map(rule).collect(),
            possible: HashMap::new(),
        })
    }

    pub fn worth_asking(&mut self, head: &Mention, tail: &Mention) -> bool {
        if self.schema.head_first && head.span > tail.span {
            return false;
        }
        let kinds = [head.kind.clone(), tail.kind.clone()];
        if let Some(&possible) = self.possible.get(&kinds) {
            return possible;
        }
        let mut relations = self
            .labels
            .names()
            .iter()
            .filter(|label| Some(label.as_str()) != self.labels.negative_name());
        let possible =
            relations.any(|label| self.allows(label, head, tail, self.schema.untyped_corrections));
        *self.possible.entry(kinds).or_insert(possible)
    }

    pub fn symmetry(&self, relation: &str) -> Option<Symmetry> {
        self.schema.symmetry_of(relation)
    }

    /// Whether the caller's rules let `fact` hold.
    pub fn admits(&self, fact: &Fact) -> bool {
        let types =
            [&fact.head, &fact.tail].map(|one| one.kind.as_deref().and_then(canonical_type));
        self.by_given(&fact.relation, &types).unwrap_or(true)
    }

    /// A `corrected` pair is bound by the caller's rules only.
    pub fn allows(&self, label: &str, head: &Mention, tail: &Mention, corrected: bool) -> bool {
        let types = [head, tail].map(|mention| mention.kind.as_deref().and_then(canonical_type));
        let (relation, swapped) = directed_relation(label);
        let mut directed = types.clone();
        if swapped {
            directed.reverse();
        }
        self.by_given(relation, &directed)
            .unwrap_or_else(|| corrected || self.schema.allows(label, &types))
    }

    /// `None` if the caller gave no rule for `relation`.
    fn by_given(&self, relation: &str, types: &TypePair) -> Option<bool> {
        let rules = self.given.iter().filter(|(ruled, _)| ruled == relation);
        rules.map(|(_, allowed)| types_agree(allowed, types)).reduce(|one, other| one || other)
    }
}
