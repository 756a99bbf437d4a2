//! OpenNRE's JSON lines, the native corpus format.

use serde::Deserialize;
use serde_json::Value;

use super::exported::Stored;
use super::json::{Offset, id_of, names_of, parse};
use super::row::{Argument, Origin, Row};
use super::treebank::restore_brackets;
use crate::error::{Result, error};
use crate::text::OffsetMap;

#[derive(Deserialize)]
struct Record {
    id: Option<Value>,
    text: Option<String>,
    token: Option<Vec<String>>,
    h: Entity,
    t: Entity,
    relation: Option<Value>,
    /// NYT10m's checked labels, which replace the distant one in `relation`.
    anno_relation_list: Option<Value>,
    representative: Option<Value>,
    /// These three are `export`'s. Other corpora may have other uses for their names.
    correction: Option<Value>,
    overruled: Option<Value>,
    index: Option<Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "an entity such as {\"pos\": [0, 3]}")]
struct Entity {
    id: Option<Value>,
    pos: [Offset; 2],
    #[serde(rename = "type")]
    kind: Option<String>,
}

pub(super) fn row(object: &str, origin: &Origin) -> Result<Row> {
    let Record {
        id,
        text,
        token,
        h,
        t,
        relation,
        anno_relation_list,
        representative,
        correction,
        overruled,
        index,
    } = parse(object)?;
    let (offsets, text) = match (text, token) {
        (Some(text), _) => (OffsetMap::code_points(&text), text),
        (None, Some(words)) => {
            let words = restore_brackets(&words);
            (OffsetMap::words(&words), words.join(" "))
        }
        (None, None) => return Err(error!(InvalidInput, "the row has neither `text` nor `token`")),
    };
    let resolve = |Entity { id, pos, kind }| -> Result<_> {
        Ok(Argument { kind, id: id_of(id)?, ..Argument::at(&offsets, pos.map(|at| at.0))? })
    };
    let head = resolve(h).map_err(|error| error.within("head"))?;
    let tail = resolve(t).map_err(|error| error.within("tail"))?;

    let mut labels = names_of(anno_relation_list, "anno_relation_list")?;
    if labels.is_empty() {
        labels = names_of(relation, "relation")?;
    }
    let mut row = Row::new(text, [head, tail], labels, origin)?;
    row.source.representative = representative == Some(Value::Bool(true));
    if let Some(Value::Bool(correction)) = correction {
        let stored = Stored::new(correction, [id.clone(), overruled, index])?;
        row.source.stored = Some(Box::new(stored));
    }
    let is_one_id = |id: &Value| !id.is_array() || row.source.stored.is_none();
    let id = id_of(id.filter(is_one_id))?;
    Ok(row.with_id(id))
}
