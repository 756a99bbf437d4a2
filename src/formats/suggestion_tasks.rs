//! Suggestions as Label Studio tasks, each one question about one pair, and the answers in its export.

use std::io::{self, Write};

use maud::html;
use serde::Deserialize;
use serde_json::{Value, json};

use super::annotations::NEGATIVE;
use super::json::Offset;
use super::locate::check_quotation;
use super::marked_pair::{MarkedEntity, MarkedPair};
use super::row::{Argument, Origin, Row};
use crate::error::{Result, error};
use crate::text::{OffsetMap, Suggestion};

/// The field of a task's `data` that holds the pair.
pub(super) const PAIR: &str = "relata";

/// The labelling configuration of a Label Studio project for suggestions. It offers the
/// `negative` label, which by default is `NA`, these `relations`, and a box for any other.
pub fn label_studio_config(relations: &[impl AsRef<str>], negative: Option<&str>) -> String {
    let labels =
        [negative.unwrap_or(NEGATIVE)].into_iter().chain(relations.iter().map(AsRef::as_ref));
    let choice = |label| format!("    <Choice value=\"{}\"/>\n", html! { (label) }.into_string());
    let choices: String = labels.map(choice).collect();
    format!(
        r##"<View>
  <Header value="$question"/>
  <Labels name="role" toName="text">
    <Label value="head" background="#1f77b4"/>
    <Label value="tail" background="#ff7f0e"/>
  </Labels>
  <Text name="text" value="$text"/>
  <Choices name="relation" toName="text" choice="single-radio" showInline="true">
{choices}  </Choices>
  <TextArea name="other" toName="text" rows="1" placeholder="Or type another relation"/>
</View>
"##
    )
}

/// A JSON array, with a task on each line.
pub(super) fn write(out: &mut impl Write, suggestions: &[Suggestion]) -> io::Result<()> {
    let tasks = Vec::from_iter(suggestions.iter().map(|one| task(one).to_string()));
    writeln!(out, "[\n{}\n]", tasks.join(",\n"))
}

fn task(Suggestion { instance, ids, document, guess, score }: &Suggestion) -> Value {
    let MarkedPair { text, head, tail } = MarkedPair::of(instance);
    let region = |role: &str, MarkedEntity { name, pos: [start, end], .. }: &MarkedEntity| {
        json!({
            "id": role, "from_name": "role", "to_name": "text", "type": "labels", "readonly": true,
            "value": {"start": start, "end": end, "text": name, "labels": [role]},
        })
    };
    let mut result = vec![region("head", &head), region("tail", &tail)];
    result.extend(guess.iter().map(|guess| {
        json!({
            "id": "relation", "from_name": "relation", "to_name": "text", "type": "choices",
            "value": {"choices": [guess]},
        })
    }));
    let question = format!("{} → {}", head.name, tail.name);
    let mut pair = json!({"h": head, "t": tail});
    (pair["h"]["id"], pair["t"]["id"]) = (json!(&*ids[0]), json!(&*ids[1]));
    json!({
        "data": {"text": text, "question": question, "document": &**document, PAIR: pair},
        "predictions": [{"model_version": "relata", "score": score, "result": result}],
    })
}

#[derive(Deserialize)]
struct Pair {
    h: Entity,
    t: Entity,
}

#[derive(Deserialize)]
struct Entity {
    id: Option<String>,
    name: String,
    pos: [Offset; 2],
    #[serde(rename = "type")]
    kind: Option<String>,
}

/// The row of a task that has this `text` and this `pair` in its `data`.
pub(super) fn row(text: &str, pair: &Value, labels: Vec<String>, origin: &Origin) -> Result<Row> {
    let Pair { h, t } =
        Pair::deserialize(pair).map_err(|cause| error!(InvalidInput, "`data.{PAIR}`: {cause}"))?;
    let offsets = OffsetMap::code_points(text);
    let resolve = |Entity { id, name, pos, kind }| -> Result<_> {
        let found = Argument::at(&offsets, pos.map(|at| at.0))?;
        check_quotation(&text[found.span.range()], &name)?;
        Ok(Argument { id, kind, ..found })
    };
    let head = resolve(h).map_err(|error| error.within("head"))?;
    let tail = resolve(t).map_err(|error| error.within("tail"))?;
    Ok(Row::new(text.to_owned(), [head, tail], labels, origin)?.under_review())
}
