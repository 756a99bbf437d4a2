//! Prodigy's JSON lines: a task's text, its spans and its relations, and the annotator's answer.

use std::iter::{empty, once};

use serde::Deserialize;

use super::annotations::Annotations;
use super::json::{Offset, parse};
use super::locate::check_quotation;
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use crate::error::{Result, error};
use crate::text::{OffsetMap, check_mention};

#[derive(Deserialize)]
struct Task {
    text: String,
    answer: Option<Answer>,
    #[serde(rename = "_view_id")]
    interface: Option<String>,
    tokens: Option<Vec<Region>>,
    spans: Option<Vec<Region>>,
    /// Absent if only entities were annotated.
    relations: Option<Vec<Relation>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Accept,
    Reject,
    Ignore,
}

/// A span or a token.
#[derive(Deserialize)]
struct Region {
    start: Offset,
    end: Offset,
    text: Option<String>,
    label: Option<String>,
    /// Where several tasks were merged into one, each span keeps its own.
    answer: Option<Answer>,
}

/// `head` and `child` are positions in the list of tokens.
#[derive(Deserialize)]
struct Relation {
    head: Option<Offset>,
    child: Option<Offset>,
    head_span: Option<Region>,
    child_span: Option<Region>,
    label: Option<String>,
}

/// What nobody has answered yet is taken as it stands.
fn stands(answer: Option<Answer>) -> bool {
    answer.is_none_or(|answer| answer == Answer::Accept)
}

/// A rejected task gives nothing: it says that something in it is wrong, but not what.
pub(super) fn records<T: Record>(object: &str, origin: &Origin) -> Result<Entries<T>> {
    let Task { text, answer, interface, tokens, spans, relations } = parse(object)?;
    if !stands(answer) {
        return Ok(Box::new(empty()));
    }
    let (tokens, mut spans) = (tokens.unwrap_or_default(), spans.unwrap_or_default());
    spans.retain(|span| stands(span.answer));
    spans.sort_by_key(|span| span.start.0);

    let mut annotations = Annotations::default();
    annotations.is_unlabelled = relations.is_none();
    // These interfaces ask about one suggestion, not about the whole text.
    annotations.may_lack_entities = matches!(interface.as_deref(), Some("ner" | "spans"));
    let offsets = OffsetMap::code_points(&text);
    let mark = |annotations: &mut Annotations, region: &Region| {
        annotations.add_entity_at(origin, [region.start.0, region.end.0], |pos| {
            let found = Argument::at(&offsets, pos)?;
            check_mention(found.span.range().len())?;
            // Most spans do not quote their words, but their last token does.
            let last = tokens.binary_search_by_key(&pos[1], |token| token.end.0);
            let last = last.ok().map(|at| &tokens[at]).filter(|token| token.start.0 >= pos[0]);
            for Region { start, end, text: quoted, .. } in once(region).chain(last) {
                let marked = &text[offsets.span(start.0..end.0)?.range()];
                quoted.iter().try_for_each(|quoted| check_quotation(marked, quoted))?;
            }
            Ok(Argument { kind: region.label.clone(), ..found })
        })
    };
    for span in &spans {
        mark(&mut annotations, span);
    }
    // A token stands for the span that it is in.
    let by_token = |position: Option<Offset>| {
        let token = tokens.get(position?.0)?;
        let before = &spans[..spans.partition_point(|span| span.start.0 <= token.start.0)];
        before.last().filter(|span| token.end.0 <= span.end.0).or(Some(token))
    };
    for Relation { head, child, head_span, child_span, label } in relations.iter().flatten() {
        match [head_span.as_ref().or(by_token(*head)), child_span.as_ref().or(by_token(*child))] {
            [Some(head), Some(child)] => {
                let [head, child] = [head, child].map(|region| mark(&mut annotations, region));
                annotations.add_relation(origin, [&head, &child], label.as_slice());
            }
            _ => {
                let needs = "`head_span` and `child_span`, or `head` and `child` among `tokens`";
                annotations.add_problem(origin, error!(InvalidInput, "a relation needs {needs}"));
            }
        }
    }
    Ok(T::of_text(annotations.of_document(text, origin)))
}
