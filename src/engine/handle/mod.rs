//! The engine itself.

mod accepting;

use std::borrow::Borrow;
use std::path::Path;
use std::sync::Arc;

use super::acceptance::Acceptance;
use super::any_model::AnyModel;
use super::cascade::Cascade;
use super::described::Described;
use super::neighbour_texts::add_texts;
use super::options::OpenOptions;
use super::selection::Selection;
use super::shared_joint::SharedJoint;
use super::shared_model::SharedModel;
use crate::backend::{Device, Placement};
use crate::error::{Error, Result, ensure, error};
use crate::index::{Access, Index};
use crate::model::{
    Int8Check, JointModel, Model, Reading, RelationNote, SentenceVector, Text, VectorBag, locate,
};
use crate::runtime::Cancel;
use crate::text::{Description, Instance, Labels, Prediction, Schema};

/// A model, an index, or a cascade of both. Any number of threads may share it, and their calls to a
/// model are merged into shared batches. A clone is another handle to the same engine.
///
/// ```
/// use relata::{Acceptance, Cancel, Device, Engine, Instance};
///
/// let engine = Engine::open("tests/fixtures/model-v1", Device::Cpu)?;
/// let strict = engine.accepting(Acceptance::Threshold(0.9))?;
/// let asked = Instance::new("Ana founded Acme.", 0..3, 12..16)?;
/// let prediction = strict.score(&[asked], &Cancel::new())?.remove(0)?;
/// for &label in &prediction.accepted {
///     println!("{} {}", prediction.labels.names()[label], prediction.scores[label]);
/// }
/// # Ok::<(), relata::Error>(())
/// ```
#[derive(Clone)]
pub struct Engine {
    parts: Parts,
    acceptance: Acceptance,
    selection: Option<Selection>,
    neighbour_texts: bool,
}

#[derive(Clone)]
enum Parts {
    Model(Arc<AnyModel>),
    Index(Arc<Index>),
    Cascade(Cascade),
}

impl Engine {
    /// Opens a model folder, or an index file for reading. `options` may be just a [`Device`].
    ///
    /// The name `english` opens the ready model, unless a file or folder has that name.
    pub fn open(path: impl AsRef<Path>, options: impl Into<OpenOptions>) -> Result<Self> {
        let path = &locate(path.as_ref())?;
        if path.metadata().map_err(|cause| Error::io(path, cause))?.is_dir() {
            Ok(Self::of(Parts::Model(Arc::new(AnyModel::open(path, &options.into())?))))
        } else {
            Index::open(path, Access::ReadOnly).map(Self::from)
        }
    }

    /// `index` answers where its best score is at least `sure`, and `model` answers the rest. A
    /// correction scores 1, so it overrides the model from the moment that it is added.
    ///
    /// It keeps an [`Acceptance`] that was chosen for the model, or else for the index, and likewise
    /// a choice of relations.
    pub fn cascade(index: &Self, model: &Self, sure: f32) -> Result<Self> {
        ensure!(
            sure > 0.0 && sure <= 1.0,
            InvalidArgument,
            "`sure` is {sure}; it must be above 0 and at most 1"
        );
        let chosen = if model.acceptance == Acceptance::Fitted { index } else { model }.acceptance;
        let selection = model.selection.clone().or_else(|| index.selection.clone());
        let neighbour_texts = index.neighbour_texts || model.neighbour_texts;
        let (index, model) = (Arc::clone(index.shared_index()?), Arc::clone(model.any_model()?));
        Self {
            selection,
            neighbour_texts,
            ..Self::of(Parts::Cascade(Cascade { index, model, sure }))
        }
        .accepting(chosen)
    }

    /// Another handle to the same engine, whose predictions have each
    /// [neighbour's text](crate::text::Neighbour::instance). An index does not keep texts in memory, so
    /// each call to score then reads its file.
    #[must_use]
    pub fn with_neighbour_texts(&self) -> Self {
        Self { neighbour_texts: true, ..self.clone() }
    }

    pub(crate) fn shows_neighbour_texts(&self) -> bool {
        self.neighbour_texts
    }

    /// What its model's maker says of `relation`.
    pub fn note(&self, relation: &str) -> Option<&RelationNote> {
        self.any_model().ok()?.note(relation)
    }

    /// How its model fared in int8, if that was checked.
    pub fn int8_check(&self) -> Option<Int8Check> {
        self.any_model().ok()?.int8_check()
    }

    /// For an engine from [`describe`](crate::describe): another that shares its loaded model, and
    /// judges these descriptions in place of its own. It has no fitted thresholds, and keeps
    /// all of its relations.
    pub fn describing(&self, descriptions: &[Description]) -> Result<Self> {
        let model = Arc::new(AnyModel::Described(self.described()?.with(descriptions)?));
        let parts = match &self.parts {
            Parts::Cascade(cascade) => Parts::Cascade(Cascade { model, ..cascade.clone() }),
            _ => Parts::Model(model),
        };
        Self { neighbour_texts: self.neighbour_texts, ..Self::of(parts) }.accepting(self.acceptance)
    }

    /// Its descriptions. Only an engine from [`describe`](crate::describe) has any.
    pub fn descriptions(&self) -> &[Description] {
        self.described().map_or(&[], |described| &described.descriptions)
    }

    /// Scores each bag, or each lone [`Instance`]. A bad item gets its own error, and the rest are
    /// answered.
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let mut answers = match &self.parts {
            Parts::Model(model) => model.score(bags, cancel),
            Parts::Index(index) => index.score(bags, cancel),
            Parts::Cascade(cascade) => cascade.score(bags, self.acceptance, cancel),
        }?;
        self.accept(answers.iter_mut().flatten())?;
        if self.neighbour_texts
            && let Ok(index) = self.index()
            && let Err(error) = add_texts(index, &mut answers)
        {
            // The scores came from memory, and hold even if the file has gone.
            log::warn!("the neighbours have no texts: {error}");
        }
        Ok(answers)
    }

    /// A model's vector for each instance.
    pub fn encode(
        &self,
        instances: &[impl Borrow<Instance>],
        cancel: &Cancel,
    ) -> Result<Vec<Result<SentenceVector>>> {
        self.shared_model()?.encode(instances, cancel)
    }

    /// Fuses and scores each bag of a model's vectors. The labels are the model's own.
    pub fn fuse(&self, bags: &[VectorBag], cancel: &Cancel) -> Result<Vec<Result<Prediction>>> {
        let mut answers = self.model()?.fuse(bags, cancel)?;
        self.accept(answers.iter_mut().flatten())?;
        Ok(answers)
    }

    /// The labels that it has now.
    pub fn labels(&self) -> Result<Arc<Labels>> {
        match &self.parts {
            Parts::Model(model) => Ok(Arc::clone(model.labels())),
            Parts::Index(index) => index.labels(),
            Parts::Cascade(cascade) => cascade.labels(),
        }
    }

    /// The entity types and the order that it has seen.
    pub fn schema(&self) -> Result<Schema> {
        match &self.parts {
            Parts::Model(model) => Ok(model.schema().clone()),
            Parts::Index(index) => index.schema(),
            Parts::Cascade(cascade) => cascade.schema(),
        }
    }

    /// Where it runs, and why.
    pub fn placement(&self) -> Placement {
        let reason = "an index runs on the CPU";
        let on_cpu = |_| Placement { device: Device::Cpu, reason: reason.into(), int8: false };
        self.any_model().map_or_else(on_cpu, |model| model.placement().clone())
    }

    /// The HFMRE model, for what only such a model does.
    pub fn model(&self) -> Result<&Model> {
        Ok(&self.shared_model()?.model)
    }

    /// The joint model, for its settings.
    pub fn joint_model(&self) -> Result<&JointModel> {
        Ok(&self.shared_joint()?.model)
    }

    /// Whether it is a model of any kind, or a cascade.
    pub fn has_model(&self) -> bool {
        self.any_model().is_ok()
    }

    /// Whether it finds the entities of a text itself, as a joint model does.
    pub fn finds_entities(&self) -> bool {
        self.shared_joint().is_ok()
    }

    /// What a joint model reads in each text, whatever its scores.
    pub(crate) fn read(&self, texts: Vec<Text>, cancel: &Cancel) -> Result<Vec<Result<Reading>>> {
        self.shared_joint()?.read(texts, cancel)
    }

    /// For each instance, the answer of a cascade's index if it is sure.
    pub(crate) fn sure_answers(
        &self,
        instances: &[Instance],
        cancel: &Cancel,
    ) -> Result<Vec<Option<Prediction>>> {
        let Parts::Cascade(cascade) = &self.parts else { return Ok(vec![None; instances.len()]) };
        let mut answers = cascade.sure_answers(instances, self.acceptance, cancel)?;
        self.accept(answers.iter_mut().flatten())?;
        Ok(answers)
    }

    /// The index, for what only an index does.
    pub fn index(&self) -> Result<&Index> {
        Ok(self.shared_index()?)
    }

    fn of(parts: Parts) -> Self {
        Self { parts, acceptance: Acceptance::default(), selection: None, neighbour_texts: false }
    }

    fn shared_model(&self) -> Result<&SharedModel> {
        match &**self.any_model()? {
            AnyModel::Hfmre(shared) => Ok(shared),
            _ => Err(error!(Unsupported, "this needs an HFMRE model, and the engine's is another")),
        }
    }

    fn shared_joint(&self) -> Result<&SharedJoint> {
        match &**self.any_model()? {
            AnyModel::Joint(shared) => Ok(shared),
            _ => Err(error!(Unsupported, "this needs a joint model, and the engine's is another")),
        }
    }

    fn described(&self) -> Result<&Described> {
        match self.any_model().map(Arc::as_ref) {
            Ok(AnyModel::Described(described)) => Ok(described),
            _ => Err(error!(Unsupported, "this needs an engine that `relata describe` made")),
        }
    }

    fn any_model(&self) -> Result<&Arc<AnyModel>> {
        match &self.parts {
            Parts::Model(model) | Parts::Cascade(Cascade { model, .. }) => Ok(model),
            Parts::Index(_) => {
                Err(error!(Unsupported, "this needs a model, and the engine is an index"))
            }
        }
    }

    fn shared_index(&self) -> Result<&Arc<Index>> {
        match &self.parts {
            Parts::Index(index) | Parts::Cascade(Cascade { index, .. }) => Ok(index),
            Parts::Model(_) => {
                Err(error!(Unsupported, "this needs an index, and the engine is a model"))
            }
        }
    }
}

impl From<Index> for Engine {
    fn from(index: Index) -> Self {
        Self::of(Parts::Index(Arc::new(index)))
    }
}
