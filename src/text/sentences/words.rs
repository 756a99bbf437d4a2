//! What the words around a full stop or a line break say about it.
//!
//! `sentencex` supplies the English abbreviations and the words that open sentences. Its list does
//! not say how an abbreviation is used, so the lists here do.

use std::collections::HashSet;
use std::sync::LazyLock;

use sentencex::languages::{English, Language};
use unicode_normalization::char::is_combining_mark;

/// No word that matters here is longer, and the bound keeps the time linear.
const MAX_WORD_BYTES: usize = 64;

pub(super) type WordList = LazyLock<HashSet<&'static str>>;

macro_rules! word_list {
    ($words:literal) => {
        LazyLock::new(|| $words.split_whitespace().collect())
    };
}

/// Abbreviations that stand before a name or a phrase, and so never end a sentence.
pub(super) static LEADING: WordList = word_list!(
    "Adm Amb Asst Assoc Atty Brig Capt Cdr Cllr Cmdr Col Cpl Det Dott Dr Dra Drs Fr Gen Gov Hon Hr \
     Ing Insp Lic Lt Maj Messrs Mgr Mlle Mme Mr Mrs Ms Msgr Mt Pres Prof Pvt Rep Reps Rev Rt Sen \
     Sens Sgt Sig Smt Sra Srta Ste Supt dr mr mrs prof a.k.a approx cf e.g eg esp feat i.e ie incl \
     v viz vs bzw z.B им проф ул"
);

/// Abbreviations that stand before a number, in lower case. Some are also plain words.
pub(super) static BEFORE_NUMBER: WordList = word_list!(
    "apt art ca ch chap eq eqn eqs est ex ext fig figs may no nos nr op para pop pp pt ref refs reg \
     rs sec sect ser suppl tab tel ver vol vols"
);

/// The legal forms that end a company's name.
pub(super) static LEGAL_FORMS: WordList = word_list!(
    "AG Berhad Bhd Cie Co Corp GmbH Inc KG LLC LLP Limited Ltd Ltda Plc Pte Pty Sdn CO CORP INC LTD \
     PTE PTY"
);

/// What follows a company's name within a sentence, as in "Acme Inc. Chairman Ana Lee".
pub(super) static AFTER_COMPANY: WordList = word_list!(
    "Board CEO CFO COO CTO Chair Chairman Chairwoman Chief Class Co-Founder Director Executive \
     Founder General Group Holdings International Managing President Senior Vice \
     Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
);

/// Abbreviations that end a name or an address, and some surnames that look like them.
pub(super) static TRAILING: WordList = word_list!(
    "Al Ala Ariz Ark Ave Blvd Calif Colo Conn D.C Del Esq Fla Ga Ill Ind Jan Jr Jun Kan Ky La Mass Md \
     Mich Min Minn Mo Mont N.C N.J N.Y Neb Nev Okla Ont Ore Pa Penn Rd Sr Tenn Tex Va Vt Wash Wis Wyo \
     A.G B.V L.L.C L.P N.V S.A S.A.S S.p.A S.r.l"
);

/// Words after which a single capital is a label, not a person's initial. In lower case.
pub(super) static BEFORE_LETTER: WordList = word_list!(
    "annex appendix block building category class exhibit factor figure grade group hepatitis kinase \
     model option part phase plan protein section serie series table type unit vitamin war"
);

/// Words that open a sentence even where the writer gave them no capital.
pub(super) static SUBJECTS: WordList =
    word_list!("he i it my please she thank thanks there they this we you");

/// Words that need another after them.
pub(super) static CONNECTIVES: WordList = word_list!(
    "& a an and are as at between but by for from had has have his including into is its nor of or \
     than that the their to was were when where which while who whose with in on de van von"
);

/// Common verbs that do not end in "ed".
static VERBS: WordList = word_list!(
    "are became began bought built had has have is led left lives made makes met owns ran runs said \
     sold took was went were will won works wrote"
);

/// The first words of the lines that open and close a letter.
pub(super) static GREETINGS: WordList =
    word_list!("Best Cheers Dear Hello Hey Hi Kind Regards Sincerely Thank Thanks Yours");

/// What follows the dot in a name such as "Amazon.Com".
pub(super) static NAME_SUFFIXES: WordList =
    word_list!("Ai App Co Com Edu Gov Info Io Js Net Org Ru Tv");

/// Abbreviations that `sentencex` lacks, in lower case.
static MORE_ABBREVIATIONS: WordList = word_list!(
    "acad admin amer assoc biol chem cie comm dir div ed eds educ eng engr est estab govt hist inst intl \
     lab lib ltda mgmt natl orig phys pte pty publ sci soc tech trans transl vol"
);

/// Any other word in capitals is taken for an acronym, which has no full stop of its own.
static IN_CAPITALS: WordList =
    word_list!("BROS CO CORP DR GEN GOV INC JR LTD MR MRS MT PROF PTE PTY REP SEN ST VS");

/// Listed abbreviations that are more often plain words or names, when they are spelled so.
static PLAIN_WORDS: WordList = word_list!(
    "Art Bart Cal Ed Fed Ida Ken Lab May Ng No Ok Tech admin arc art bart cal con exec fed fig \
     id ill lab mar mass may me med miss no ok op ore pa ref rep reps sec tech wash"
);

/// Words that `sentencex` takes to open a sentence, but that are common in names.
static NAME_WORDS: WordList = word_list!(
    "An Do Early Fifth First Fourth Go Great New Ninth Second Seventh Sixth Tenth Third Will"
);

/// The word that ends `text`, with the dots inside it: "U.S" of "in the U.S".
pub(super) fn last_word(text: &str) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_WORD_BYTES))..];
    let in_word = |character| is_letter_or_digit(character) || ".&'’".contains(character);
    let word = &end[end.trim_end_matches(in_word).len()..];
    word.rsplit("..").next().unwrap_or(word).trim_start_matches(['.', '\'', '’'])
}

/// The word that starts `text`, with the hyphens inside it.
pub(super) fn first_word(text: &str) -> &str {
    let start = &text[..text.floor_char_boundary(MAX_WORD_BYTES)];
    let rest = start.trim_start_matches(|next| is_letter_or_digit(next) || next == '-');
    &start[..start.len() - rest.len()]
}

fn is_letter_or_digit(character: char) -> bool {
    character.is_alphanumeric() || (!character.is_ascii() && is_combining_mark(character))
}

pub(super) fn is_capitalized(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// Whether a word starts in lower case, and is no name such as "eBay" or "p53".
pub(super) fn is_lower_case(word: &str) -> bool {
    word.starts_with(char::is_lowercase)
        && !word.contains(|next: char| next.is_uppercase() || next.is_numeric())
}

/// One letter of an alphabet that has capitals, with any accents.
pub(super) fn is_single_letter(word: &str) -> bool {
    let mut characters = word.chars();
    characters.next().is_some_and(|first| first.is_uppercase() || first.is_lowercase())
        && characters.all(is_combining_mark)
}

/// Whether a full stop after the word is likely to be part of it.
pub(super) fn is_abbreviation(word: &str) -> bool {
    if PLAIN_WORDS.contains(word) {
        return false;
    }
    let lower = word.to_lowercase();
    let is_short = |part: &str| {
        (1..=3).contains(&part.chars().count()) && part.chars().all(char::is_alphabetic)
    };
    let is_dotted = word.contains('.') && word.split('.').all(is_short);
    let has_no_vowel = word.len() > 1
        && word
            .bytes()
            .all(|letter| letter.is_ascii_alphabetic() && !b"aeiouyAEIOUY".contains(&letter))
        && word.bytes().skip(1).all(|letter| letter.is_ascii_lowercase());
    if word.len() > 1 && word.bytes().all(|letter| letter.is_ascii_uppercase()) {
        return IN_CAPITALS.contains(word);
    }
    is_single_letter(word)
        || is_dotted
        || has_no_vowel
        || LEADING.contains(word)
        || MORE_ABBREVIATIONS.contains(lower.as_str())
        || English {}.get_abbreviations().contains(&lower)
}

/// Whether a full stop after a name would be its own, as after "Acme Inc" or "U.S".
pub(crate) fn ends_in_abbreviation(name: &str) -> bool {
    let word = last_word(name);
    !is_single_letter(word) && is_abbreviation(word)
}

/// Whether `text` starts with a word such as "The" or "However", whose capital marks a new sentence.
pub(super) fn opens_sentence(text: &str) -> bool {
    let word = first_word(text);
    let is_listed = English {}.get_sentence_starters().contains(word) && !NAME_WORDS.contains(word);
    is_listed || matches!(word, "A" | "I") && !text[1..].starts_with(['.', '&'])
}

/// Whether `text` seems to have a verb in its last few words.
pub(super) fn has_verb(text: &str) -> bool {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(3 * MAX_WORD_BYTES))..];
    end.split(' ').any(is_verb)
}

/// Whether `text` starts with a name and then a verb, as "Ana Lee founded" does.
pub(super) fn starts_clause(text: &str) -> bool {
    let mut words = text[..text.floor_char_boundary(MAX_WORD_BYTES)].split(' ');
    let is_name = |word: &str| is_capitalized(word) && word.ends_with(char::is_alphabetic);
    is_capitalized(text) && words.find(|word| !is_name(word)).is_some_and(is_verb)
}

pub(super) fn is_verb(word: &str) -> bool {
    is_lower_case(word) && word.len() > 4 && word.ends_with("ed") || VERBS.contains(word)
}

/// Whether the word is a name that is spelled with an exclamation mark, such as "Yahoo!".
pub(super) fn takes_exclamation_mark(word: &str) -> bool {
    English {}.is_exclamation_for(word)
}

/// Also a code such as "A-113" or "IV".
pub(super) fn is_number(word: &str) -> bool {
    word.contains(char::is_numeric) || word != "I" && is_roman(word)
}

pub(super) fn is_roman(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| "IVX".contains(letter))
}
