//! A text with its two entities marked.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::span::Span;
use crate::error::{Error, Result, ensure};

/// The longest text of one instance.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

/// The most sentences in one bag.
pub const MAX_BAG_SENTENCES: usize = 100_000;

/// One mention in a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entity {
    /// Where it stands.
    pub span: Span,
    /// Its type, such as `PER`, where the caller knows it.
    pub kind: Option<String>,
}

impl<S: Into<Span>> From<S> for Entity {
    fn from(span: S) -> Self {
        Self { span: span.into(), kind: None }
    }
}

/// A text, a head and a tail. The two spans may come in either order, touch or overlap.
///
/// ```
/// use relata::{Entity, Instance};
///
/// // Spans count bytes, and "ë" has two.
/// let acme = Entity { span: (13..17).into(), kind: Some("ORG".into()) };
/// let instance = Instance::new("Zoë founded Acme.", 0..4, acme)?;
/// assert_eq!(&instance.text()[instance.head().span.range()], "Zoë");
/// assert!(Instance::new("Zoë founded Acme.", 0..3, 13..17).is_err());
/// # Ok::<(), relata::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    text: String,
    head: Entity,
    tail: Entity,
}

impl Instance {
    /// Checks that both spans are whole characters of `text`.
    pub fn new(
        text: impl Into<String>,
        head: impl Into<Entity>,
        tail: impl Into<Entity>,
    ) -> Result<Self> {
        let (text, head, tail) = (text.into(), head.into(), tail.into());
        check_length(text.len())?;
        head.span.check(&text).map_err(|error| error.within("head"))?;
        tail.span.check(&text).map_err(|error| error.within("tail"))?;
        Ok(Self { text, head, tail })
    }

    /// The caller's text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The relation's subject.
    pub fn head(&self) -> &Entity {
        &self.head
    }

    /// The relation's object.
    pub fn tail(&self) -> &Entity {
        &self.tail
    }

    /// The same instance in NFC. Each stretch between span edges is normalised alone, so that no
    /// character moves into or out of an entity.
    pub(crate) fn normalized(&self) -> Cow<'_, Self> {
        if self.text.is_ascii() || is_nfc(&self.text) {
            return Cow::Borrowed(self);
        }
        let Self { mut head, mut tail, .. } = self.clone();
        let mut edges =
            [&mut head.span.start, &mut head.span.end, &mut tail.span.start, &mut tail.span.end];
        edges.sort();
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for edge in edges {
            text.extend(self.text[done..*edge].nfc());
            done = std::mem::replace(edge, text.len());
        }
        text.extend(self.text[done..].nfc());
        Cow::Owned(Self { text, head, tail })
    }
}

/// An instance is a bag of one.
impl AsRef<[Instance]> for Instance {
    fn as_ref(&self) -> &[Instance] {
        std::slice::from_ref(self)
    }
}

/// Checks the length of an instance's text.
pub(crate) fn check_length(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= MAX_TEXT_BYTES,
        Limit,
        "the text has {bytes} bytes; the limit is {MAX_TEXT_BYTES}"
    );
    Ok(())
}

/// Checks the number of sentences in a bag.
pub(crate) fn check_bag(sentences: usize) -> Result<()> {
    ensure!(sentences > 0, InvalidInput, "the bag is empty");
    ensure!(
        sentences <= MAX_BAG_SENTENCES,
        Limit,
        "the bag has {sentences} sentences; the limit is {MAX_BAG_SENTENCES}"
    );
    Ok(())
}

impl Error {
    /// Says which sentence of a bag of `size` is at fault, if there is a choice.
    pub(crate) fn in_bag(self, position: usize, size: usize) -> Self {
        if size == 1 { self } else { self.within(format_args!("sentence {position} of the bag")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalising_moves_the_spans_with_their_text() {
        let decomposed = Instance::new("Zoe\u{308} met Rene\u{301}e.", 10..17, 0..5).unwrap();
        let composed = Instance::new("Zoë met Renée.", 9..15, 0..4).unwrap();
        assert_eq!(*decomposed.normalized(), composed);
    }
}
