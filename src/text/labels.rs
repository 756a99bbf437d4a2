//! The relations that an engine can name.

use std::collections::HashMap;
use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Result, ensure, error};

/// The most labels of one engine.
pub const MAX_LABELS: usize = 10_000;

/// What corpora call "no relation", in order of preference.
const NEGATIVE_NAMES: [&str; 7] =
    ["NA", "N/A", "no_relation", "no relation", "no-relation", "norelation", "none"];

/// These usually mean "no relation", but could be relations.
const DOUBTFUL_NEGATIVE_NAMES: [&str; 2] = ["negative", "Other"];

/// The [`spelling_key`] of all the [`NEGATIVE_NAMES`].
const NEGATIVE_KEY: &str = "na";

/// Distinct label names in the order of an engine's scores. One of them may mean "no relation".
///
/// ```
/// let labels = relata::Labels::new(vec!["NA".into(), "works_for".into()], Some("NA"))?;
/// assert_eq!(labels.position("works_for"), Some(1));
/// assert_eq!(labels.find("Works For"), Some(1));
/// assert_eq!(labels.find("no_relation"), labels.negative());
/// # Ok::<(), relata::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Labels {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    negative: Option<usize>,
    by_spelling: OnceLock<HashMap<String, usize>>,
}

impl PartialEq for Labels {
    fn eq(&self, other: &Self) -> bool {
        (&self.names, self.negative) == (&other.names, other.negative)
    }
}

impl Eq for Labels {}

/// A label as a fact's relation, and whether the entities change places: SemEval's `R(e2,e1)`.
pub(crate) fn directed_relation(label: &str) -> (&str, bool) {
    match label.strip_suffix("(e2,e1)") {
        Some(relation) => (relation, true),
        None => (label.strip_suffix("(e1,e2)").unwrap_or(label), false),
    }
}

impl Labels {
    /// Whether `name` is beyond doubt a name for "no relation".
    pub(crate) fn means_no_relation(name: &str) -> bool {
        spelling_key(name) == NEGATIVE_KEY
    }

    /// `negative`, if given, must be among `names`.
    pub fn new(names: Vec<String>, negative: Option<&str>) -> Result<Self> {
        ensure!(
            names.len() <= MAX_LABELS,
            Limit,
            "{} labels; the limit is {MAX_LABELS}",
            names.len()
        );
        let mut positions = HashMap::with_capacity(names.len());
        for (position, name) in names.iter().enumerate() {
            let repeated = positions.insert(name.clone(), position).is_some();
            ensure!(!repeated, InvalidArgument, "the label {name:?} is listed twice");
        }
        let find = |name: &str| {
            let missing =
                || error!(InvalidArgument, "the negative label {name:?} is not among the labels");
            positions.get(name).copied().ok_or_else(missing)
        };
        let negative = negative.map(find).transpose()?;
        Ok(Self { names, positions, negative, by_spelling: OnceLock::new() })
    }

    /// The one among `names` that conventionally means "no relation", in any letter case.
    pub fn usual_negative(names: &[impl AsRef<str>]) -> Option<&str> {
        NEGATIVE_NAMES.iter().chain(&DOUBTFUL_NEGATIVE_NAMES).find_map(|usual| {
            names.iter().map(AsRef::as_ref).find(|name| name.eq_ignore_ascii_case(usual))
        })
    }

    /// All names, in the order of the scores.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Where `name` stands in [`names`](Self::names).
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// As [`position`](Self::position), but `name` may be spelled in another way: in another letter
    /// case, with other separators between its words, or as another plain name for "no relation".
    pub fn find(&self, name: &str) -> Option<usize> {
        self.position(name).or_else(|| {
            let key = spelling_key(name);
            let keys = || self.names.iter().map(|name| spelling_key(name)).zip(0..self.names.len());
            let by_spelling = self.by_spelling.get_or_init(|| keys().rev().collect());
            self.negative.filter(|_| key == NEGATIVE_KEY).or(by_spelling.get(&key).copied())
        })
    }

    /// Whether the label at `position` is a relation. An engine that was stored with both `NA` and
    /// `no_relation` has one negative label, but neither is a relation.
    pub(crate) fn is_relation(&self, position: usize) -> bool {
        let name = &self.names[position];
        Some(position) != self.negative
            && !NEGATIVE_NAMES.iter().any(|negative| negative.eq_ignore_ascii_case(name))
    }

    /// The relations among the true labels `gold`, once each, and spelled as these labels are.
    pub(crate) fn relations_among<'a>(
        &'a self,
        gold: impl Iterator<Item = &'a str>,
    ) -> Vec<&'a str> {
        let relation = |name| match self.find(name) {
            Some(position) => self.is_relation(position).then(|| self.names[position].as_str()),
            None => Self::usual_negative(&[name]).is_none().then_some(name),
        };
        let mut relations: Vec<_> = gold.filter_map(relation).collect();
        relations.sort_unstable();
        relations.dedup();
        relations
    }

    /// The position of the label that means "no relation".
    pub fn negative(&self) -> Option<usize> {
        self.negative
    }

    /// The name of the label that means "no relation".
    pub fn negative_name(&self) -> Option<&str> {
        self.negative.map(|position| self.names[position].as_str())
    }
}

/// Gives each label that an engine is taught one spelling: its own, or else the first that is seen.
pub(crate) struct Spellings<'a> {
    known: &'a Labels,
    /// By [`spelling_key`].
    new: HashMap<String, String>,
    /// The answers so far for names that are not exactly known. Keys are slow to make.
    answers: HashMap<String, String>,
    /// Whether the user said which label means "no relation".
    is_negative_chosen: bool,
    /// Otherwise, the label that is taken to mean it.
    usual_negative: Option<String>,
}

impl<'a> Spellings<'a> {
    pub fn new(known: &'a Labels, chosen_negative: Option<&str>) -> Self {
        let entries =
            |name: &str| [spelling_key(name), NEGATIVE_KEY.into()].map(|key| (key, name.into()));
        Self {
            known,
            new: chosen_negative.into_iter().flat_map(entries).collect(),
            answers: HashMap::new(),
            is_negative_chosen: chosen_negative.is_some(),
            usual_negative: known.negative_name().map(String::from),
        }
    }

    pub fn respell(&mut self, name: &str) -> &str {
        if let Some(position) = self.known.position(name) {
            return &self.known.names[position];
        }
        if !self.answers.contains_key(name) {
            let answer = match self.known.find(name) {
                Some(position) => &self.known.names[position],
                None => self.new.entry(spelling_key(name)).or_insert_with(|| name.to_owned()),
            };
            self.answers.insert(name.to_owned(), answer.clone());
        }
        &self.answers[name]
    }

    /// Refuses a new label such as `Other` beside one such as `NA`. Either guess could be wrong in
    /// silence: a relation swallowed, or "no relation" printed as a fact.
    pub fn check_negative(&mut self, respelled: &str) -> Result<()> {
        let is_new = self.known.position(respelled).is_none();
        if self.is_negative_chosen || !is_new || Labels::usual_negative(&[respelled]).is_none() {
            return Ok(());
        }
        let first = self.usual_negative.get_or_insert_with(|| respelled.to_owned());
        ensure!(
            first == respelled,
            InvalidInput,
            "the labels {first:?} and {respelled:?} can both mean \"no relation\"; use one of them \
             throughout, or name the negative label when the engine is first made"
        );
        Ok(())
    }
}

/// What all the spellings of a label share. Separators count only beside digits and signs, where
/// they may tell `1_12` from `11_2`, or `-part_of` from `part_of`.
pub(crate) fn spelling_key(name: &str) -> String {
    let letters: Vec<char> = name.trim().nfkc().flat_map(char::to_lowercase).collect();
    let is_letter = |at: usize| letters.get(at).is_some_and(|letter| letter.is_alphabetic());
    let significant = |(at, &letter): (usize, &char)| match letter {
        '_' | '-' | ' ' if is_letter(at.wrapping_sub(1)) && is_letter(at + 1) => None,
        ' ' => Some('_'),
        _ => Some(letter),
    };
    let key: String = letters.iter().enumerate().filter_map(significant).collect();
    let is_negative = NEGATIVE_NAMES.iter().any(|negative| negative.eq_ignore_ascii_case(&key));
    if is_negative { NEGATIVE_KEY.to_owned() } else { key }
}
