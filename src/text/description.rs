//! A relation described in words.

use serde::{Deserialize, Serialize};

use super::labels::Labels;
use crate::error::{Result, ensure, error};

/// The longest description.
pub const MAX_DESCRIPTION_BYTES: usize = 300;

/// The most descriptions of one engine.
pub const MAX_DESCRIPTIONS: usize = 1000;

/// A sentence that is true of two entities when a relation holds between them.
///
/// ```
/// let mut description = relata::text::Description::new("works_for", "{head} works for {tail}.");
/// description.tail_type = Some("ORG".into());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    /// The relation's name. Several descriptions may share one.
    pub relation: String,
    /// It has `{head}` and `{tail}` where the entities' names go.
    pub text: String,
    /// The head's type, unless it may have any.
    pub head_type: Option<String>,
    /// The tail's type, likewise.
    pub tail_type: Option<String>,
    /// Whether the relation holds both ways, as `married_to` does.
    pub symmetric: bool,
}

/// A description's text, cut at its placeholders. So a name that has braces stays a name.
pub(crate) struct Template {
    /// The words before each placeholder, and whether that is the tail's.
    parts: Vec<(String, bool)>,
    ending: String,
}

impl Description {
    /// For entities of any type, in one direction.
    pub fn new(relation: impl Into<String>, text: &str) -> Self {
        let (relation, text) = (relation.into(), text.into());
        Self { relation, text, head_type: None, tail_type: None, symmetric: false }
    }

    /// An error if the description is bad.
    pub(crate) fn template(&self) -> Result<Template> {
        let Self { relation, text, .. } = self;
        ensure!(!relation.trim().is_empty(), InvalidInput, "the relation has no name");
        ensure!(
            !Labels::means_no_relation(relation),
            InvalidInput,
            "{relation:?} means \"no relation\", which needs no description"
        );
        ensure!(
            text.len() <= MAX_DESCRIPTION_BYTES,
            Limit,
            "the description has {} bytes; the limit is {MAX_DESCRIPTION_BYTES}",
            text.len()
        );
        let (mut parts, mut rest) = (Vec::new(), text.trim());
        while let Some((before, after)) = rest.split_once('{') {
            let unclosed = || error!(InvalidInput, "a {{ is not closed in {text:?}");
            let (name, after) = after.split_once('}').ok_or_else(unclosed)?;
            let side =
                ["head", "tail"].iter().position(|own| name.trim().eq_ignore_ascii_case(own));
            let unknown = || error!(InvalidInput, "{{{name}}} is neither {{head}} nor {{tail}}");
            parts.push((before.to_owned(), side.ok_or_else(unknown)? == 1));
            rest = after;
        }
        let has = |is_tail| parts.iter().any(|part| part.1 == is_tail);
        ensure!(
            has(false) && has(true),
            InvalidInput,
            "a description needs {{head}} and {{tail}}, as in \"{{head}} works for {{tail}}.\""
        );
        // Entailment models learnt from whole sentences.
        let stop =
            if rest.chars().next_back().is_none_or(char::is_alphanumeric) { "." } else { "" };
        Ok(Template { parts, ending: format!("{rest}{stop}") })
    }
}

impl Template {
    pub fn fill(&self, head: &str, tail: &str) -> String {
        let parts = self.parts.iter();
        let parts =
            parts.flat_map(|(words, is_tail)| [words.as_str(), if *is_tail { tail } else { head }]);
        parts.chain([self.ending.as_str()]).collect()
    }
}
