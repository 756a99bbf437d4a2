//! A labelled bag.

use std::collections::BTreeSet;

use super::instance::Instance;

/// One bag and its true relations.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// One or more sentences about one ordered pair of entities.
    pub instances: Vec<Instance>,
    /// At least one label; the negative one if no relation holds.
    pub labels: BTreeSet<String>,
    /// What an error about this example calls it, such as its file and line.
    pub name: String,
}

impl AsRef<[Instance]> for Example {
    fn as_ref(&self) -> &[Instance] {
        &self.instances
    }
}
