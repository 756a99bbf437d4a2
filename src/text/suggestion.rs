//! A pair that a person is asked to label.

use std::sync::Arc;

use super::instance::Instance;

/// A pair whose label would teach an engine much, and the engine's guess at it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suggestion {
    /// The text and its entities.
    pub instance: Instance,
    /// The ids of the head and the tail.
    pub ids: [Arc<str>; 2],
    /// The name of its document, or its file and line.
    pub document: Arc<str>,
    /// The likeliest label, which may be the negative one. `None` if the engine has nothing to go on.
    pub guess: Option<String>,
    /// The guess's score, or 0.
    pub score: f32,
}
