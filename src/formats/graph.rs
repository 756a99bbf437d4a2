//! What a file of a knowledge base holds, whatever its format.

use std::collections::HashMap;

/// One fact of a knowledge base.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Triple {
    /// The subject's name or id.
    pub head: String,
    /// The relation.
    pub relation: String,
    /// The object's name or id.
    pub tail: String,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub triples: Vec<Triple>,
    /// What the file calls some of its entities and relations, by their ids.
    pub names: HashMap<String, Vec<String>>,
}
