//! Which entity is meant by a name that several share.

use std::collections::HashSet;
use std::sync::Arc;

use crate::text::EntityMention;

/// The entities that a document has called by a name that is theirs alone.
#[derive(Default)]
pub(super) struct Introduced(HashSet<Option<Arc<str>>>);

impl Introduced {
    /// Narrows each shared name to the entities already introduced, if there are any: after "Ana
    /// Lee", "Lee" is not Oskar Lee. `mentions` are the document's next, in text order.
    pub fn narrow(&mut self, mentions: &[EntityMention]) -> Vec<EntityMention> {
        let mut kept = Vec::new();
        for namesakes in mentions.chunk_by(|one, next| one.span == next.span) {
            if namesakes.iter().all(|one| one.id == namesakes[0].id) {
                self.0.insert(namesakes[0].id.clone());
            }
            let is_introduced = |one: &&EntityMention| self.0.contains(&one.id);
            let are_all_new = !namesakes.iter().any(|one| is_introduced(&one));
            kept.extend(namesakes.iter().filter(|one| are_all_new || is_introduced(one)).cloned());
        }
        kept
    }
}
