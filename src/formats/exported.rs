//! An index's examples as OpenNRE lines, with the fields that make the same index from them again.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::marked_pair::MarkedPair;
use crate::error::{Result, error};
use crate::index::Settings;
use crate::metrics::Thresholds;
use crate::text::Instance;

/// What an index has besides its examples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IndexSetup {
    /// Those it was created with.
    pub settings: Settings,
    /// Those last fitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thresholds: Option<Thresholds>,
}

/// One line of an index's [`export`](crate::export): an instance, and an example for each label.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportedRow {
    /// The text and its entities.
    pub instance: Instance,
    /// At least one.
    pub labels: Vec<String>,
    /// One for each label.
    pub ids: Vec<String>,
    /// Whether the examples are corrections.
    pub correction: bool,
    /// The labels that a correction has taken back. An index keeps them, and a model is not taught them.
    pub overruled: Vec<String>,
    /// On the first row, unless the index has the default settings and no thresholds.
    pub setup: Option<IndexSetup>,
}

impl ExportedRow {
    /// Writes it as a line of JSON.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let one_or_all = |names: &[String]| match names {
            [only] => json!(only),
            _ => json!(names),
        };
        let MarkedPair { text, head, tail } = MarkedPair::of(&self.instance);
        let mut line = json!({
            "id": one_or_all(&self.ids),
            "text": text,
            "h": head,
            "t": tail,
            "relation": one_or_all(&self.labels),
            "correction": self.correction,
        });
        if !self.overruled.is_empty() {
            line["overruled"] = json!(self.overruled);
        }
        if let Some(setup) = &self.setup {
            line["index"] = json!(setup);
        }
        writeln!(out, "{line}")
    }
}

/// What a row of an export says beyond what any OpenNRE line does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stored {
    /// Exactly as written: an index may have an id such as `null`, which in a corpus means none.
    pub ids: Vec<String>,
    pub correction: bool,
    pub overruled: Vec<String>,
    pub setup: Option<IndexSetup>,
}

impl Stored {
    /// Takes the fields `id`, `overruled` and `index`.
    pub(super) fn new(
        correction: bool,
        [id, overruled, index]: [Option<Value>; 3],
    ) -> Result<Self> {
        // A row's number in a table, which pandas adds, is also called `index`.
        let setup = index.filter(Value::is_object).map(serde_json::from_value).transpose();
        let setup = setup.map_err(|cause| error!(InvalidInput, "`index`: {cause}"))?;
        Ok(Self { ids: strings(id), correction, overruled: strings(overruled), setup })
    }
}

fn strings(value: Option<Value>) -> Vec<String> {
    match value {
        Some(Value::String(one)) if !one.trim().is_empty() => vec![one],
        Some(Value::Array(all)) => all.into_iter().flat_map(|one| strings(Some(one))).collect(),
        _ => Vec::new(),
    }
}
