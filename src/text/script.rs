//! Facts about writing systems.

/// Whether a character's script puts no spaces between words.
pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{0e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3040}'..='\u{9fff}' // kana, Han
        | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // rarer Han
        | '\u{ff66}'..='\u{ff9f}' // half-width kana
    )
}
