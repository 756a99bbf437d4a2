//! Choosing between f32 and int8.

use super::cpu;

/// How an encoder multiplies on the CPU. A GPU ignores it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// int8 if the model [passed its check](crate::model::Int8Check) and int8 is the faster on this
    /// processor. Otherwise f32.
    #[default]
    Auto,
    /// 32-bit floats.
    F32,
    /// 8-bit integers: two to four times as fast, and scores move a little.
    Int8,
}

impl Arithmetic {
    pub(crate) fn is_int8(self, has_passed: bool) -> bool {
        self == Self::Int8 || (has_passed && self.depends_on_check())
    }

    pub(crate) fn depends_on_check(self) -> bool {
        self == Self::Auto && cpu::int8_is_faster()
    }
}
