//! What a token classifier's labels mean.

use std::sync::Arc;

/// Labels that some checkpoints give to padding, to special tokens and to a word's later pieces.
const PLACEHOLDERS: [&str; 9] =
    ["X", "PAD", "[PAD]", "<pad>", "[CLS]", "[SEP]", "<s>", "</s>", "-100"];

/// What a label says of a word that is part of an entity.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tag {
    /// `None` if the classifier marks entities without typing them.
    pub kind: Option<Arc<str>>,
    /// Whether the word is known to be the entity's first, and its last.
    pub begins: bool,
    pub ends: bool,
}

impl Tag {
    /// Whether a word with the tag `next` is more of this entity.
    pub fn continues_with(&self, next: &Self) -> bool {
        self.kind == next.kind && !self.ends && !next.begins
    }

    /// The letters of the schemes BIO, BIOES, BILOU, BMES and BMEWO.
    fn marked(mark: &str, kind: Option<&str>) -> Option<Self> {
        let (begins, ends) = match mark.to_ascii_uppercase().as_str() {
            "B" => (true, false),
            "I" | "M" => (false, false),
            "E" | "L" => (false, true),
            "S" | "U" | "W" => (true, true),
            _ => return None,
        };
        Some(Self { kind: kind.filter(|kind| !kind.is_empty()).map(Arc::from), begins, ends })
    }

    /// `B-PER`, `B_PER` or `B`.
    fn prefixed(label: &str) -> Option<Self> {
        let parts = label.split_once(['-', '_', '.', ':']);
        parts.map_or_else(
            || Self::marked(label, None),
            |(mark, kind)| Self::marked(mark, Some(kind)),
        )
    }

    /// `PER-B` or `PER_B`.
    fn suffixed(label: &str) -> Option<Self> {
        label.rsplit_once(['-', '_']).and_then(|(kind, mark)| Self::marked(mark, Some(kind)))
    }

    /// A type alone, as in the scheme IO.
    fn unmarked(label: &str) -> Option<Self> {
        Self::marked("I", Some(label))
    }
}

pub(super) fn is_outside(label: &str) -> bool {
    matches!(label, "O" | "o" | "0")
}

/// Each label's tag, or `None` for one that marks no entity.
pub(super) fn read_tags(labels: &[&str]) -> Vec<Option<Tag>> {
    let is_entity = |label: &str| !is_outside(label) && !PLACEHOLDERS.contains(&label);
    let entities: Vec<_> = labels.iter().copied().filter(|label| is_entity(label)).collect();
    // One label does not show a scheme: among `PERSON` and `PHONE`, `E_MAIL` is a type.
    let is_used = |spelling: &fn(&str) -> Option<Tag>| {
        2 * entities.iter().filter(|label| spelling(label).is_some()).count() > entities.len()
    };
    let spelling =
        [Tag::prefixed, Tag::suffixed].into_iter().find(is_used).unwrap_or(Tag::unmarked);
    let tag = |label: &str| spelling(label).or_else(|| Tag::unmarked(label));
    labels.iter().map(|label| tag(label).filter(|_| is_entity(label))).collect()
}
