//! Whether a full stop before a space ends a sentence, or only an abbreviation.

use super::stop::Stop;
use super::words::{
    AFTER_COMPANY, BEFORE_LETTER, BEFORE_NUMBER, CONNECTIVES, LEADING, LEGAL_FORMS, SUBJECTS,
    TRAILING, first_word, has_verb, is_abbreviation, is_capitalized, is_lower_case, is_number,
    is_single_letter, is_verb, opens_sentence, starts_clause,
};

/// A word with more letters is not taken for an unlisted abbreviation.
const MAX_ABBREVIATION_LETTERS: usize = 6;

impl Stop<'_> {
    pub fn full_stop_ends(&self) -> bool {
        let (word, next) = (self.word, first_word(self.after));
        if LEADING.contains(word) && !(self.follows_name() && opens_sentence(self.after))
            || self.is_item_number()
        {
            return false;
        }
        if self.introduces_number() {
            return false;
        }
        if is_abbreviation(word) {
            return self.abbreviation_ends();
        }
        if !is_lower_case(next) {
            return !LEGAL_FORMS.contains(next) || next == "Limited";
        }
        // Where sentences start with capitals, a word without one goes on from an abbreviation.
        let may_be_abbreviation = match word.chars().count() {
            _ if is_capitalized(word) || !self.trailer.is_empty() => true,
            letters if CONNECTIVES.contains(next) || is_verb(next) => {
                letters <= MAX_ABBREVIATION_LETTERS
            }
            letters => letters <= MAX_ABBREVIATION_LETTERS / 2,
        };
        self.before.starts_with(char::is_lowercase)
            || SUBJECTS.contains(next)
            || !may_be_abbreviation
    }

    /// Tells "patent no. 12" from "she said no. 12 others agreed".
    fn introduces_number(&self) -> bool {
        let next = first_word(self.after);
        let is_answer = matches!(
            self.previous_word(),
            "" | "answered" | "or" | "said" | "say" | "says" | "voted"
        );
        match self.word {
            "May" => is_number(next) && (self.previous_word() != "in" || next.len() == 4),
            "no" if is_answer => false,
            "No" | "no" if !is_answer && (next == "One" || !next.contains(char::is_lowercase)) => {
                next != "I" && next != "A"
            }
            word => BEFORE_NUMBER.contains(word.to_lowercase().as_str()) && is_number(next),
        }
    }

    /// The full stop of an abbreviation can also be the sentence's.
    fn abbreviation_ends(&self) -> bool {
        let (word, next) = (self.word, first_word(self.after));
        if self.bracketed {
            return false;
        }
        if opens_sentence(self.after) {
            // One initial is no sentence, as in "J. He founded it".
            return word.len() < self.before.len();
        }
        if !is_capitalized(next) || LEGAL_FORMS.contains(next) {
            return false;
        }
        let previous = self.previous_word();
        if is_lower_case(word) && !word.contains('.') && previous.ends_with(char::is_numeric) {
            // A unit, as in "16 mm."
            return true;
        }
        if is_single_letter(word) {
            return BEFORE_LETTER.contains(previous.to_lowercase().as_str());
        }
        let is_acronym = !next.contains(char::is_lowercase);
        match word {
            "Co" | "CO" => self.starts_full_name(),
            _ if TRAILING.contains(word) => self.follows_name() && self.starts_full_name(),
            _ if LEGAL_FORMS.contains(word) => !AFTER_COMPANY.contains(next),
            "etc" => true,
            "a.m" | "p.m" => !is_acronym && self.starts_full_name(),
            _ => self.trailer.contains(char::is_numeric) || self.parts_two_clauses(),
        }
    }

    /// As in "Ana moved to the U.S. Oskar Brell founded Acme".
    fn parts_two_clauses(&self) -> bool {
        let is_place =
            [" in the ", " to the "].iter().any(|words| self.before_word().ends_with(words));
        (is_place || self.follows_name())
            && has_verb(self.before)
            && self.starts_full_name()
            && starts_clause(self.after)
    }
}
