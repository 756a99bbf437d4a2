//! Hugging Face's `datasets` stores a `ClassLabel` as a number, and its names beside the table.

use serde_json::Value;

/// Replaces each such number in `cell` by its name. `feature` describes the cell.
pub fn name_class_labels(cell: &mut Value, feature: &Value) {
    // A list describes its items under `feature`, or as the one item of a list.
    let item = feature.get("feature").or(feature.get(0));
    match cell {
        _ if feature.is_null() => {}
        Value::Number(number) if feature["_type"] == "ClassLabel" => {
            // -1 marks a row with no label.
            let name = number.as_u64().map(|position| feature["names"][position as usize].clone());
            *cell = name.unwrap_or_default();
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|own| name_class_labels(own, item.unwrap_or(feature)));
        }
        // A sequence of structs is stored as a struct of lists.
        Value::Object(fields) => {
            for (name, own) in fields {
                name_class_labels(own, &item.unwrap_or(feature)[name]);
            }
        }
        _ => {}
    }
}
