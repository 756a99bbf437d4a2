//! The spelling in which names and text are compared.

use unicode_normalization::UnicodeNormalization;

use crate::text::{Cluster, Rewritten, is_superscript_digit};

/// Which differences of spelling to remove, beyond those that never matter.
#[derive(Clone, Copy, Default)]
pub(super) struct Folding {
    pub ignore_case: bool,
    /// Whether to take a hyphen at a line's end for one that a typesetter put into a word.
    pub rejoin_words: bool,
}

impl Folding {
    pub fn name(self, name: &str) -> String {
        self.text(name).text.trim().to_owned()
    }

    pub fn text(self, text: &str) -> Rewritten {
        Rewritten::new(text, |cluster, out| self.append(cluster, out))
    }

    fn append(self, cluster: &Cluster, out: &mut String) {
        if cluster.parts_words() || cluster.text == "_" {
            // No name has a line feed, so none is found across a blank line.
            let space = if cluster.line_breaks() > 1 { '\n' } else { ' ' };
            out.extend((space == '\n' || !out.ends_with(' ')).then_some(space));
            return;
        }
        if cluster.is_gap() || self.rejoin_words && is_typeset_hyphen(cluster) {
            return;
        }
        match cluster.text {
            "’" | "‘" | "ʼ" | "´" | "′" => out.push('\''),
            "“" | "”" | "„" => out.push('"'),
            "‐" | "‑" | "‒" | "–" | "−" => out.push('-'),
            "\u{640}" => {} // Arabic's tatweel only stretches a word.
            text if text.is_ascii() && self.ignore_case => {
                out.extend(text.chars().map(|letter| letter.to_ascii_lowercase()));
            }
            text if text.is_ascii() => out.push_str(text),
            // As letters and digits, "™" and a note's "¹" would become part of the word before.
            text if !text.starts_with(has_plain_form) => out.extend(text.nfc()),
            text if self.ignore_case => out.extend(caseless(text).nfc()),
            text => out.extend(text.nfkc()),
        }
    }
}

/// Whether any word of the text seems to be broken across two lines.
pub(super) fn has_broken_word(text: &str) -> bool {
    text.match_indices(['-', '‐']).any(|(at, _)| is_typeset_hyphen(&Cluster::at(text, at)))
}

fn is_typeset_hyphen(cluster: &Cluster) -> bool {
    matches!(cluster.text, "-" | "‐") && cluster.after.starts_with(char::is_whitespace) && {
        let gap = Cluster::at(cluster.after, 0);
        cluster.before.ends_with(char::is_alphabetic)
            && gap.line_breaks() == 1
            && gap.after.starts_with(char::is_lowercase)
    }
}

/// Letters, digits and full-width punctuation.
fn has_plain_form(character: char) -> bool {
    character.is_alphanumeric() && !is_superscript_digit(character)
        || ('！'..='～').contains(&character)
}

/// Going through capitals unites "ß" with "ss", "ς" with "σ" and Turkish "ı" with "i". Unicode's own
/// folding needs to be told the language for the last, and a name list does not say it.
fn caseless(cluster: &str) -> impl Iterator<Item = char> {
    let capitals = cluster.nfkd().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    let mut letter = ' ';
    // The dot of "İ" goes, and so does the accent that Greek leaves off its capitals.
    capitals.flat_map(char::to_lowercase).filter(move |&part| match part {
        '\u{307}' => letter != 'i',
        '\u{301}' => !('α'..='ω').contains(&letter),
        _ => {
            letter = if part.is_alphabetic() { part } else { letter };
            true
        }
    })
}
