//! What holds for an entity's words, wherever they are found.

use super::rewritten::Rewritten;
use super::script::is_word_part;
use super::sentences::ends_in_abbreviation;
use crate::error::{Result, ensure};

/// The longest mention of an entity in a document.
pub const MAX_MENTION_BYTES: usize = 1024;

pub(crate) fn check_mention(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_MENTION_BYTES, Limit, "it is over {MAX_MENTION_BYTES} bytes");
    Ok(())
}

/// The id of an entity that was given none. A line break, a soft hyphen, a ligature or another
/// spelling of an accent does not make another entity.
pub(crate) fn default_id(mention: &str) -> String {
    Rewritten::plain(mention).text.trim().to_owned()
}

/// "Boise." without its full stop. "U.S." and "Acme Inc." keep theirs.
pub(crate) fn without_full_stop(name: &str) -> &str {
    let is_whole_word = |rest: &&str| {
        let mut last = rest.chars().rev();
        last.next().is_some_and(is_word_part)
            && last.next().is_some_and(is_word_part)
            && !ends_in_abbreviation(rest)
    };
    name.strip_suffix('.').filter(is_whole_word).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::without_full_stop;

    #[test]
    fn only_a_whole_word_loses_its_full_stop() {
        let names = ["Boise.", "U.S.", "Acme Inc.", "Boise"];
        assert_eq!(names.map(without_full_stop), ["Boise", "U.S.", "Acme Inc.", "Boise"]);
    }
}
