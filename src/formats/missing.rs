//! What R, pandas, databases and spreadsheets write where a value is missing.

/// These are also names of the negative label, so in a column of labels they are values.
const ALSO_LABELS: [&str; 4] = ["NA", "N/A", "n/a", "None"];
const NEVER_LABELS: [&str; 7] = ["NaN", "nan", "<NA>", "NULL", "null", "\\N", "#N/A"];

/// For an id, a type, an alias or an offset.
pub(super) fn is_missing(value: &str) -> bool {
    ALSO_LABELS.contains(&value) || is_missing_label(value)
}

pub(super) fn is_missing_label(value: &str) -> bool {
    NEVER_LABELS.contains(&value)
}
