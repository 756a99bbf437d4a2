//! What is chosen when an index is created, and when it is opened.

use serde::{Deserialize, Serialize};

use super::limits::check_name;
use crate::error::{Result, ensure};

/// The most LSH bands.
pub const MAX_BANDS: usize = 512;

/// The most hashes in one band.
pub const MAX_ROWS: usize = 16;

/// The most neighbours that vote.
pub const MAX_NEIGHBOURS: usize = 1000;

/// What a handle may do to its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Read it as of the opening or the last refresh. Any number of handles can.
    ReadOnly,
    /// Change it too. One handle can at a time.
    ReadWrite,
}

/// How sentences are described, compared and voted on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FeatureSet {
    /// Words, shapes and types, weighted by what the stored labels say about them.
    #[default]
    Rich,
    /// The paper's character 4-grams and part-of-speech patterns, under plain Jaccard similarity.
    Paper,
}

/// The settings of an index. A file keeps those it was created with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// How sentences are described.
    pub features: FeatureSet,
    /// The size of a MinHash signature: a multiple of `bands`. Only [`FeatureSet::Paper`] uses it.
    pub hashes: usize,
    /// How much a query reads. More find more of the true neighbours, and cost time. With
    /// [`FeatureSet::Paper`] it is the number of LSH bands, which cost memory too.
    pub bands: usize,
    /// How many neighbours vote: the k of kNN.
    pub neighbours: usize,
    /// The label that means "no relation". `None` takes a usual one, such as `NA`, if stored.
    pub negative: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { features: FeatureSet::Rich, hashes: 192, bands: 64, neighbours: 20, negative: None }
    }
}

impl Settings {
    /// The paper's features with its best settings for SemEval.
    pub fn paper() -> Self {
        Self { features: FeatureSet::Paper, hashes: 400, bands: 50, neighbours: 5, negative: None }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { hashes, bands, neighbours, .. } = *self;
        ensure!(
            (1..=MAX_BANDS).contains(&bands),
            InvalidArgument,
            "{bands} bands; choose from 1 to {MAX_BANDS}"
        );
        ensure!(
            hashes % bands == 0 && (1..=MAX_ROWS).contains(&(hashes / bands)),
            InvalidArgument,
            "{hashes} hashes do not make {bands} equal bands of 1 to {MAX_ROWS} rows"
        );
        ensure!(
            (1..=MAX_NEIGHBOURS).contains(&neighbours),
            InvalidArgument,
            "{neighbours} neighbours; choose from 1 to {MAX_NEIGHBOURS}"
        );
        self.negative.iter().try_for_each(|name| check_name("negative label", name))
    }
}
