//! One hashed feature, and what its low bits say about it.

use bytemuck::{Pod, Zeroable};

use super::hashing::join;

/// The window and the limit on entities keep a description well below this. It is enforced all the
/// same, because sums and positions are packed into integers that have room for no more.
pub(in crate::index) const MAX_FEATURES: usize = 1 << 13;

/// A hash above 3 bits of [`Class`]. The default features put their [`Part`] in the next two bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::index) struct Feature(pub u32);

/// What a feature counts for before any label is seen. The two low bits are the logarithm of its
/// salience. The third is set for wording, and clear for form, which unrelated sentences share too.
#[derive(Clone, Copy)]
pub(super) enum Class {
    FaintForm = 0b001,
    Form = 0b010,
    StrongForm = 0b011,
    Letters = 0b100,
    Context = 0b101,
    Word = 0b110,
}

/// What in a sentence a feature describes. A score weighs the parts differently: shared names say
/// much less than a shared verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::index) enum Part {
    /// A content word between the entities, such as "founded".
    Cue,
    /// The rest of the wording between them: function words, pairs of words and their positions.
    Link,
    /// A content word just outside the entities, such as "Born" in "Born in Ulm, Einstein …".
    OuterCue,
    /// The rest of the wording outside them.
    Context,
    /// The entities' own words and letters.
    Name,
    /// Shapes, types and distances.
    Form,
}

/// The number of [`Part`]s.
pub(in crate::index) const PARTS: usize = 6;

impl Feature {
    /// The salience of an ordinary word.
    pub const WORD: u32 = 4;

    /// `family` keeps equal values apart, such as one word in two places.
    pub(super) fn new(class: Class, family: u64, value: u64) -> Self {
        Self((join(family, value) >> 32) as u32 & !0b111 | class as u32)
    }

    /// A feature of form ignores `part`. A cue is [`Class::Word`], and an outer cue is not.
    pub(super) fn in_part(self, part: Part) -> Self {
        let bits = match part {
            Part::Context | Part::Form => 0b00,
            Part::Link => 0b01,
            Part::Cue | Part::OuterCue => 0b10,
            Part::Name => 0b11,
        };
        Self(self.0 & !0b11_000 | (bits << 3))
    }

    pub const fn part(self) -> Part {
        use Part::*;
        // Four classes of form and four of wording, for each value of the two bits above them.
        #[rustfmt::skip]
        const BY_LOW_BITS: [Part; 32] = [
            Form, Form, Form, Form, Context, Context, Context, Context,
            Form, Form, Form, Form, Link, Link, Link, Link,
            Form, Form, Form, Form, OuterCue, OuterCue, Cue, Cue,
            Form, Form, Form, Form, Name, Name, Name, Name,
        ];
        BY_LOW_BITS[self.0 as usize % 32]
    }

    /// 1, 2, 4 or 8.
    pub const fn salience(self) -> u32 {
        1 << (self.0 & 0b11)
    }

    pub fn is_wording(self) -> bool {
        self.0 & 0b100 != 0
    }
}
