//! Finding the entities of a name list in text.

use std::cmp::Reverse;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, Match};
use indexmap::IndexMap;

use super::folding::{Folding, has_broken_word};
use super::word_edges::{can_end, can_start};
use crate::error::{Result, ensure, error};
use crate::formats::NamedEntity;
use crate::text::{EntityMention, MAX_MENTION_BYTES, Span};

/// The most entities with one name. Each is a mention wherever that name stands.
const MAX_NAMESAKES: usize = 10_000;

/// An entity's id and type.
type Identity = (Arc<str>, Option<Arc<str>>);

/// Names to look for. They match whole words, and where two overlap, the first and then the longest.
/// Line breaks, invisible characters, ligatures and Unicode's normal forms make no difference, and
/// `_` counts as a space. A name that several entities share finds them all.
///
/// ```
/// use relata::extract::NameList;
/// use relata::formats::NamedEntity;
///
/// let acme = NamedEntity { id: "Q1".into(), kind: None, names: vec!["Acme Office".into()] };
/// let names = NameList::new(&[acme], true)?;
/// let text = "She left ACME\nofﬁce in May.";
/// let found = names.find(text);
/// assert_eq!(&text[found[0].span.range()], "ACME\nofﬁce");
/// assert_eq!(found[0].id.as_deref(), Some("Q1"));
/// # Ok::<(), relata::Error>(())
/// ```
pub struct NameList {
    matcher: AhoCorasick,
    /// For each pattern, the id and type of every entity with that name.
    entities: Vec<Vec<Identity>>,
    folding: Folding,
}

impl NameList {
    /// Compiles the names and aliases of `entities`.
    pub fn new(entities: &[NamedEntity], ignore_case: bool) -> Result<Self> {
        let folding = Folding { ignore_case, rejoin_words: false };
        let mut names = IndexMap::<String, Vec<Identity>>::new();
        for NamedEntity { id, kind, names: spellings } in entities {
            let identity = (id.as_str().into(), kind.as_deref().map(Arc::from));
            for name in spellings {
                let folded = folding.name(name);
                ensure!(!folded.is_empty(), InvalidInput, "the entity {id:?} has a blank name");
                ensure!(
                    name.len() <= MAX_MENTION_BYTES,
                    Limit,
                    "a name of {id:?} is over {MAX_MENTION_BYTES} bytes"
                );
                let namesakes = names.entry(folded).or_default();
                namesakes.push(identity.clone());
                ensure!(
                    namesakes.len() <= MAX_NAMESAKES,
                    Limit,
                    "over {MAX_NAMESAKES} entities are called {name:?}"
                );
            }
        }
        let matcher = AhoCorasick::new(names.keys())
            .map_err(|cause| error!(Limit, "too many names: {cause}"))?;
        Ok(Self { matcher, entities: names.into_values().collect(), folding })
    }

    /// The mentions in `text`, in its order.
    pub fn find(&self, text: &str) -> Vec<EntityMention> {
        let mut hits = self.hits(text, self.folding);
        // "Tol-" and "vane" on two lines are one word, but "Ki-" and "moon" keep their hyphen.
        if has_broken_word(text) {
            hits.extend(self.hits(text, Folding { rejoin_words: true, ..self.folding }));
        }
        hits.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));

        let (mut mentions, mut taken) = (Vec::new(), 0);
        for (span, name) in hits {
            if span.start >= taken {
                taken = span.end;
                let mention = |(id, kind): &Identity| EntityMention {
                    span,
                    id: Some(id.clone()),
                    kind: kind.clone(),
                };
                mentions.extend(self.entities[name].iter().map(mention));
            }
        }
        mentions
    }

    /// Every place where a name stands as whole words, and which name it is.
    fn hits(&self, text: &str, folding: Folding) -> Vec<(Span, usize)> {
        let folded = folding.text(text);
        let whole_words = |hit: Match| {
            let (before, name, after) =
                (&folded.text[..hit.start()], &folded.text[hit.range()], &folded.text[hit.end()..]);
            let span = folded.original(hit.range().into());
            // A zero-width space is ignored within a name, but it does part two words.
            let fits = (can_start(before, name) || text[..span.start].ends_with('\u{200b}'))
                && (can_end(name, after) || text[span.end..].starts_with('\u{200b}'))
                && !folded.is_inside_change(hit.start())
                && !folded.is_inside_change(hit.end())
                && span.range().len() <= MAX_MENTION_BYTES;
            fits.then_some((span, hit.pattern().as_usize()))
        };
        // Overlapping, since the longest name at a place may end inside a word where a shorter does not.
        self.matcher.find_overlapping_iter(&folded.text).filter_map(whole_words).collect()
    }
}
