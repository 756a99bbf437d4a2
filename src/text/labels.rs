//! The relations that an engine can name.

use std::collections::HashMap;

use crate::error::{Result, ensure, error};

/// The most labels of one engine.
pub const MAX_LABELS: usize = 10_000;

/// What corpora call "no relation", the least ambiguous first.
const NEGATIVE_NAMES: [&str; 9] = [
    "NA",
    "N/A",
    "no_relation",
    "no relation",
    "no-relation",
    "norelation",
    "none",
    "negative",
    "Other",
];

/// Distinct label names in the order of an engine's scores. One of them may mean "no relation".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    negative: Option<usize>,
}

impl Labels {
    /// `negative`, if given, must be among `names`.
    pub fn new(names: Vec<String>, negative: Option<&str>) -> Result<Self> {
        ensure!(
            names.len() <= MAX_LABELS,
            Limit,
            "{} labels; the limit is {MAX_LABELS}",
            names.len()
        );
        let mut positions = HashMap::with_capacity(names.len());
        for (position, name) in names.iter().enumerate() {
            let repeated = positions.insert(name.clone(), position).is_some();
            ensure!(!repeated, InvalidArgument, "the label {name:?} is listed twice");
        }
        let find = |name: &str| {
            let missing =
                || error!(InvalidArgument, "the negative label {name:?} is not among the labels");
            positions.get(name).copied().ok_or_else(missing)
        };
        let negative = negative.map(find).transpose()?;
        Ok(Self { names, positions, negative })
    }

    /// The one among `names` that conventionally means "no relation", in any letter case.
    pub fn usual_negative(names: &[impl AsRef<str>]) -> Option<&str> {
        NEGATIVE_NAMES.iter().find_map(|usual| {
            names.iter().map(AsRef::as_ref).find(|name| name.eq_ignore_ascii_case(usual))
        })
    }

    /// All names, in the order of the scores.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Where `name` stands in [`names`](Self::names).
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// The position of the label that means "no relation".
    pub fn negative(&self) -> Option<usize> {
        self.negative
    }

    /// The name of the label that means "no relation".
    pub fn negative_name(&self) -> Option<&str> {
        self.negative.map(|position| self.names[position].as_str())
    }
}
