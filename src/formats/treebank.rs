//! The Penn Treebank's spelling of brackets, which corpora tokenised by Stanford's tools keep.

const BRACKETS: [(&str, &str); 6] = [
    ("-LRB-", "("),
    ("-RRB-", ")"),
    ("-LSB-", "["),
    ("-RSB-", "]"),
    ("-LCB-", "{"),
    ("-RCB-", "}"),
];

/// `(` for `-LRB-`, and so on. Any other word stays as it is.
pub(super) fn restore_bracket(word: &str) -> &str {
    let found = BRACKETS.iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(word));
    found.map_or(word, |(_, bracket)| bracket)
}

pub(super) fn restore_brackets(words: &[String]) -> Vec<&str> {
    words.iter().map(|word| restore_bracket(word)).collect()
}
