//! Where a name may start and end. The text is in NFC.

use unicode_normalization::char::is_combining_mark;

use crate::text::{is_superscript_digit, is_word_part};

/// Korean writes particles, titles and the verb "to be" onto a name. Some have one form after a
/// consonant and another after a vowel, which tells the name 김지은 from 김지 with a particle.
const AFTER_CONSONANT: &str = "은 을 과 으로 이";
const AFTER_VOWEL: &str = "는 를 와 로 가 랑 나 라 란 며 고 다 야 든 여서 예요 였";
const AFTER_EITHER: &str = "의 에 에게 에서 께 께서 한테 도 만 까지 부터 보다 처럼 마다 조차 마저 밖에 \
                            뿐 같이 대로 하고 씨 님 측 들 등 인 임 입니다";
/// What may follow once one of those has.
const ENDINGS: &str = "서 써 었 다 고 며 던 지만 으며 는데 습니다 자";

/// No run of particles has more syllables.
const MAX_PARTICLE_SYLLABLES: usize = 7;

/// Arabic and Hebrew write "and", "in" and "to" onto the front of a name.
const PREFIXES: [&str; 10] = ["و", "ب", "ل", "وب", "ول", "ו", "ב", "ל", "וב", "ול"];

/// With such a letter before it, a shorter name is often another name: وليد is not "and ليد".
const MIN_PREFIXED_LETTERS: usize = 4;

/// Whether `name` can start a word after `before`. In scripts without spaces, it can anywhere.
pub(super) fn can_start(before: &str, name: &str) -> bool {
    let is_prefix =
        |prefix: &&str| before.strip_suffix(prefix).is_some_and(|rest| !rest.ends_with(is_letter));
    !are_joined(before, name)
        || name.chars().count() >= MIN_PREFIXED_LETTERS && PREFIXES.iter().any(is_prefix)
}

/// Whether `name` can end a word before `after`.
pub(super) fn can_end(name: &str, after: &str) -> bool {
    if after.starts_with(is_combining_mark) {
        return false;
    }
    if !are_joined(name, after) {
        return true;
    }
    let syllables =
        after.chars().take(MAX_PARTICLE_SYLLABLES + 1).take_while(|&next| is_hangul(next));
    let rest = &after[..syllables.map(char::len_utf8).sum()];
    match name.chars().next_back() {
        _ if rest.is_empty() => false,
        Some(last) if is_hangul(last) => are_particles(last, rest, true),
        // As in "Acme는": the change of script shows the edge.
        _ => true,
    }
}

fn are_joined(left: &str, right: &str) -> bool {
    left.ends_with(is_letter) && right.starts_with(is_letter)
}

/// A superscript digit points to a note.
fn is_letter(character: char) -> bool {
    is_word_part(character) && !is_superscript_digit(character)
}

fn is_hangul(character: char) -> bool {
    ('가'..='힣').contains(&character)
}

/// Whether `text` is a run of particles that can follow the syllable `last`.
fn are_particles(last: char, text: &str, is_first: bool) -> bool {
    // Unicode orders the syllables so that this is the final consonant: 0 for none, 8 for ㄹ.
    let fitting = match (u32::from(last) - u32::from('가')) % 28 {
        0 => [AFTER_VOWEL, ""],
        8 => [AFTER_CONSONANT, "로"],
        _ => [AFTER_CONSONANT, ""],
    };
    // "To be" may keep its 이 after a vowel too.
    let lists = [
        fitting[0],
        fitting[1],
        AFTER_EITHER,
        "이다 이며 이고 이자 이었",
        if is_first { "" } else { ENDINGS },
    ];
    text.is_empty()
        || text.chars().count() <= MAX_PARTICLE_SYLLABLES
            && lists.iter().flat_map(|list| list.split_whitespace()).any(|particle| {
                let rest = text.strip_prefix(particle).zip(particle.chars().next_back());
                rest.is_some_and(|(rest, last)| are_particles(last, rest, false))
            })
}
