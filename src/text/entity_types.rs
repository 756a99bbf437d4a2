//! What the names of entity types mean. Corpora and recognisers spell them differently.

/// An entity type under its one name.
pub(crate) fn canonical_type(kind: &str) -> Option<String> {
    let kind = kind.trim().to_lowercase();
    Some(match kind.as_str() {
        "" => return None,
        "per" | "pers" | "peop" | "people" => "person".into(),
        "org" | "organisation" => "organization".into(),
        "loc" | "gpe" | "place" => "location".into(),
        "misc" => "other".into(),
        _ => kind,
    })
}

/// The broad classes that the well-known types fall into.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Person,
    Organization,
    Location,
    Time,
    Amount,
    Thing,
    /// No person, organisation or location.
    NoneOfThose,
}

impl Class {
    /// The class of a canonical type, or `None` for a type of the user's own.
    pub fn of(kind: &str) -> Option<Self> {
        Some(match kind.replace([' ', '-'], "_").as_str() {
            "person" | "persons" | "human" | "ps" => Self::Person,
            "organization" | "organizations" | "organisations" | "company" | "corporation"
            | "institution" | "og" => Self::Organization,
            "location" | "locations" | "city" | "country" | "state_or_province" | "lc" => {
                Self::Location
            }
            "date" | "time" | "duration" => Self::Time,
            "num" | "number" | "cardinal" | "ordinal" | "money" | "percent" | "quantity" => {
                Self::Amount
            }
            "product" | "event" | "work_of_art" | "creative_work" | "law" | "language" | "url"
            | "email" => Self::Thing,
            "other" | "others" | "oth" | "otherent" | "other_entity" | "miscellaneous"
            | "miscellany" | "o" | "none" | "none_of_the_above" | "none_of_these"
            | "none_of_those" => Self::NoneOfThose,
            _ => return None,
        })
    }

    /// Whether an entity can be of both.
    pub fn overlaps(self, other: Self) -> bool {
        let is_named = |class| matches!(class, Self::Person | Self::Organization | Self::Location);
        self == other
            || [self, other].contains(&Self::NoneOfThose) && !is_named(self) && !is_named(other)
    }
}
