//! Named entities for another engine, from a token classifier or a joint model.

mod classifier;
mod mentions;
mod punctuation;
mod tags;
mod trial;

use std::path::Path;

use self::classifier::Classifier;
use super::checkpoint::is_joint;
use super::joint::{JointModel, Question, Reading, Text};
use super::ready::locate;
use crate::backend::{Arithmetic, Device, Placement};
use crate::error::Result;
use crate::runtime::Cancel;
use crate::text::{EntityMention, sentence_ends};

/// Finds entities with a token classifier, or with a joint model.
///
/// ```
/// use relata::model::Recognizer;
/// use relata::{Cancel, Device};
///
/// let recognizer = Recognizer::open("tests/bindings/recognizer", Device::Cpu)?;
/// let text = "Ana founded Acme.";
/// let mentions = recognizer.find(&[text], &Cancel::new())?.remove(0);
/// let names: Vec<_> = mentions.iter().map(|mention| &text[mention.span.range()]).collect();
/// assert_eq!(names, ["Ana", "Acme"]);
/// # Ok::<(), relata::Error>(())
/// ```
pub struct Recognizer(Kind);

enum Kind {
    Classifier(Box<Classifier>),
    Joint(Box<JointModel>),
}

impl Recognizer {
    /// Loads a joint model's folder, or a checkpoint in Hugging Face's layout whose `id2label` has
    /// tags such as `B-PER`.
    pub fn open(folder: impl AsRef<Path>, device: Device) -> Result<Self> {
        Self::open_with(folder, device, Arithmetic::Auto)
    }

    /// As [`open`](Self::open), with a choice between f32 and int8. A token classifier has no record
    /// of an int8 check, so with [`Arithmetic::Auto`] it is checked now, on a few sentences.
    pub fn open_with(
        folder: impl AsRef<Path>,
        device: Device,
        arithmetic: Arithmetic,
    ) -> Result<Self> {
        let folder = &locate(folder.as_ref())?;
        Ok(Self(match is_joint(folder) {
            true => Kind::Joint(JointModel::open(folder, device, arithmetic, None, 1)?.into()),
            false => Kind::Classifier(Classifier::open(folder, device, arithmetic)?.into()),
        }))
    }

    /// Where it runs, and why.
    pub fn placement(&self) -> &Placement {
        match &self.0 {
            Kind::Classifier(classifier) => &classifier.placement,
            Kind::Joint(model) => model.placement(),
        }
    }

    /// The entities of each text, with their types. It fails if any text does.
    pub fn find(&self, texts: &[&str], cancel: &Cancel) -> Result<Vec<Vec<EntityMention>>> {
        self.find_each(texts, cancel)?.into_iter().collect()
    }

    /// As [`find`](Self::find), but a text that fails has an error in its place, and costs the
    /// others nothing.
    pub fn find_each(
        &self,
        texts: &[&str],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Vec<EntityMention>>>> {
        let model = match &self.0 {
            Kind::Classifier(classifier) => return classifier.find_each(texts, cancel),
            Kind::Joint(model) => model,
        };
        let texts = texts.iter().map(|&text| Text {
            text,
            sentence_ends: sentence_ends(text, []),
            mentions: None,
        });
        let ask = |questions: &[&Question]| model.answer(questions, cancel);
        let readings = model.read(texts.collect(), false, ask, cancel)?;
        let mentions = |Reading { mentions, .. }| {
            mentions.into_iter().map(|mention| EntityMention { id: None, ..mention }).collect()
        };
        Ok(readings.into_iter().map(|reading| reading.map(mentions)).collect())
    }
}
