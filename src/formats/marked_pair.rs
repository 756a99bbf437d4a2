//! An instance as relata writes it out, with offsets in code points.

use serde::Serialize;

use crate::text::{Entity, Instance};

#[derive(Serialize)]
pub(super) struct MarkedPair<'a> {
    pub text: &'a str,
    pub head: MarkedEntity<'a>,
    pub tail: MarkedEntity<'a>,
}

#[derive(Serialize)]
pub(super) struct MarkedEntity<'a> {
    pub name: &'a str,
    pub pos: [usize; 2],
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'a str>,
}

impl<'a> MarkedPair<'a> {
    pub fn of(instance: &'a Instance) -> Self {
        let text = instance.text();
        let entity = |Entity { span, kind }: &'a Entity| {
            let (start, name) = (text[..span.start].chars().count(), &text[span.range()]);
            MarkedEntity { name, pos: [start, start + name.chars().count()], kind: kind.as_deref() }
        };
        Self { text, head: entity(instance.head()), tail: entity(instance.tail()) }
    }
}
