//! The words that carry grammar. English comes first in each list, and then some French, German,
//! Dutch, Spanish, Portuguese, Russian and Chinese.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::hashing::hash;

/// What a word does in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Any word that is not listed.
    Content,
    /// "not", "never".
    Negator,
    /// Denies only in a set phrase: "rather than", or the "t" of "didn't".
    PhrasalNegator,
    /// "failed to" says that what follows did not happen.
    Failure,
    /// "denied that".
    Denial,
    /// "false that".
    Falsity,
    /// "falsely said".
    Falsely,
    /// What follows stays true when the word is negated: "did not know that".
    Factive,
    /// What follows is not stated when the word is negated: "no evidence that".
    Belief,
    /// "but".
    Contrast,
    /// "and".
    Conjunction,
    /// "because", "before".
    Subordinator,
    /// "that".
    Complementiser,
    /// "who", "where".
    Relative,
    /// "she", as a subject.
    Pronoun,
    /// "was", "did".
    Auxiliary,
    /// "the".
    Determiner,
    /// A preposition, any other function word, a number or a punctuation mark.
    Function,
}

const WORDS: [(Role, &str); 17] = [
    (
        Role::Negator,
        "not never no nor neither cannot nobody none nothing nowhere hardly pas jamais ni aucun \
         aucune nicht nie niemals kein keine keinen weder niet nooit geen nunca jamás tampoco não \
         nem не ни нет никогда 不 没 沒 未 非",
    ),
    (Role::PhrasalNegator, "t without rather instead almost nearly yet"),
    (
        Role::Failure,
        "fail fails failed failing failure refuse refuses refused refusing refusal decline \
         declines declined declining unable neglected",
    ),
    (
        Role::Denial,
        "deny denies denied denying denial doubt doubts doubted dispute disputes disputed refute \
         refutes refuted disprove disproves disproved debunked reject rejects rejected dismissed \
         nié bestreitet bestritt ontkent niega negó nega negou отрицает отрицал",
    ),
    (
        Role::Falsity,
        "false untrue myth lie hoax wrong incorrect inaccurate mistaken misconception unlikely \
         doubtful impossible unfounded baseless contrary faux falsch onwaar falso mentira неправда \
         неверно",
    ),
    (Role::Falsely, "falsely wrongly mistakenly erroneously incorrectly"),
    (
        Role::Factive,
        "know knows knew realise realised realize realized aware notice noticed forget forgets \
         forgot forgotten remember remembers remembered regret regrets regretted hesitate \
         hesitated stop stopped hide hid mention mentioned tell told secret surprise surprised \
         surprising wonder coincidence accident question matter care mind help",
    ),
    (
        Role::Belief,
        "true evidence proof record records sign think thinks thought believe believes believed \
         say says said claim claims claimed mean means suggest suggests prove proves show shows \
         reported stated credited described named called identified listed attributed assumed",
    ),
    (
        Role::Contrast,
        "but however nevertheless whereas mais aber sondern maar pero sino mas но а 但 却 而",
    ),
    (Role::Conjunction, "and so then et und y e и"),
    (
        Role::Subordinator,
        "before after when while because although though until since once despite unless",
    ),
    (Role::Complementiser, "that que qu dass daß dat что"),
    (Role::Relative, "who whom whose which where qui welche который которая"),
    (Role::Pronoun, "he she they it we i you"),
    (
        Role::Auxiliary,
        "is are was were am be been being has have had having do does did will would can could may \
         might must shall should didn doesn don isn wasn weren aren hasn haven hadn est sont ont \
         été ist sind war wurde hat werd heeft es fue foi был была были",
    ),
    (
        Role::Determiner,
        "a an the this these those his her its their our my your le la les l un une der die das \
         dem den ein eine het een el los las una o os um uma",
    ),
    (
        Role::Function,
        "of in on at by for to from with as into onto over under about against among between \
         through during within upon up out off than or if also only just even ever still very too \
         there here him them us me s n some any all both each such other more most much many what \
         de du des d à au en dans par pour sur avec von im am zu mit bei aus für auf van op door \
         met te del al por para con em na da com в на с из к у о по от для 的 了 在 是 和 着",
    ),
];

static ROLES: LazyLock<HashMap<u64, Role>> = LazyLock::new(|| {
    let each = |(role, words): (Role, &'static str)| {
        words.split_whitespace().map(move |word| (hash(word), role))
    };
    // Backwards, so that a word in two lists keeps its first role.
    WORDS.into_iter().rev().flat_map(each).collect()
});

impl Role {
    /// The role of the word whose lower case has this hash.
    pub fn of(word: u64) -> Self {
        ROLES.get(&word).copied().unwrap_or(Self::Content)
    }

    /// Whether such a word can name a relation.
    pub fn is_content(self) -> bool {
        use Role::*;
        matches!(self, Content | Failure | Denial | Falsity | Factive | Belief)
    }

    pub fn can_deny(self) -> bool {
        use Role::*;
        matches!(self, Negator | PhrasalNegator | Failure | Denial | Falsity | Falsely)
    }
}
