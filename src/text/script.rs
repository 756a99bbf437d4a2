//! Facts about writing systems.

use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use unicode_normalization::char::is_combining_mark;

/// Whether a character makes one word with its like on either side.
#[inline]
pub(crate) fn is_word_part(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric();
    }
    !is_unspaced(character) && (character.is_alphanumeric() || is_combining_mark(character))
}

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

/// Whether a character is not drawn: a soft hyphen, a zero-width space or a direction mark, say.
#[inline]
pub(crate) fn is_invisible(character: char) -> bool {
    !character.is_ascii()
        && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
}

pub(crate) fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub(crate) fn is_superscript_digit(character: char) -> bool {
    matches!(character, '⁰' | '¹' | '²' | '³' | '⁴'..='⁹')
}
