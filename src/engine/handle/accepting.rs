//! Which relations an engine accepts, and from which scores.

use std::sync::Arc;

use super::{Engine, Parts};
use crate::engine::acceptance::Acceptance;
use crate::engine::selection::Selection;
use crate::error::{Result, ensure};
use crate::metrics::Thresholds;
use crate::model::RelationNote;
use crate::text::{EngineKind, Prediction};

impl Engine {
    /// Another handle to the same engine, which accepts relations by `acceptance`.
    pub fn accepting(&self, acceptance: Acceptance) -> Result<Self> {
        if let Acceptance::Threshold(share) | Acceptance::Precision(share) = acceptance {
            ensure!(
                share > 0.0 && share <= 1.0,
                InvalidArgument,
                "{share} is not above 0 and at most 1"
            );
        }
        if let Acceptance::Precision(_) = acceptance {
            ensure!(
                self.has_thresholds()?,
                Unsupported,
                "a precision needs thresholds fitted on validation data, and this engine has none"
            );
        }
        Ok(Self { acceptance, ..self.clone() })
    }

    /// Another handle to the same engine, which accepts only these relations. No score changes.
    /// A relation that the model withholds by default is accepted once it is named here.
    ///
    /// ```
    /// use relata::{Device, Engine};
    ///
    /// let engine = Engine::open("tests/fixtures/model-v2", Device::Cpu)?.keeping(&["founded"])?;
    /// assert!(engine.keeps("founded") && !engine.keeps("joined"));
    /// # Ok::<(), relata::Error>(())
    /// ```
    pub fn keeping(&self, relations: &[impl AsRef<str>]) -> Result<Self> {
        Ok(Self { selection: Some(Selection::new(relations, &*self.labels()?)?), ..self.clone() })
    }

    /// Whether `relation` is among those named to [`keeping`](Self::keeping), or none were named.
    pub fn keeps(&self, relation: &str) -> bool {
        self.selection.as_ref().is_none_or(|selection| selection.has(relation))
    }

    /// The score from which it accepts `relation`; in a cascade, from which its model does. `None` if
    /// the relation is not kept, or is withheld.
    pub fn threshold(&self, relation: &str) -> Result<Option<f32>> {
        let (of_model, of_index) = self.thresholds()?;
        let (kind, fitted) = match self.parts {
            Parts::Index(_) => (EngineKind::Index, of_index.as_deref()),
            _ => (EngineKind::Model, of_model),
        };
        Ok(self.offers(relation, kind).then(|| self.acceptance.threshold(relation, fitted)))
    }

    /// Whether thresholds were fitted for it; in a cascade, for its model.
    pub fn has_thresholds(&self) -> Result<bool> {
        let (of_model, of_index) = self.thresholds()?;
        Ok(if let Parts::Index(_) = self.parts { of_index.is_some() } else { of_model.is_some() })
    }

    /// The rule by which it accepts relations.
    pub fn acceptance(&self) -> Acceptance {
        self.acceptance
    }

    /// Whether its model's `score` for `relation` is enough.
    pub(crate) fn accepts(&self, relation: &str, score: f32) -> bool {
        let fitted = self.any_model().ok().and_then(|model| model.thresholds());
        score >= self.acceptance.threshold(relation, fitted)
            && self.offers(relation, EngineKind::Model)
    }

    /// Whether any score from an engine of this `kind` could get `relation` accepted.
    fn offers(&self, relation: &str, kind: EngineKind) -> bool {
        let is_asked_for =
            self.selection.is_some() || matches!(self.acceptance, Acceptance::Threshold(_));
        let is_withheld =
            kind == EngineKind::Model && self.note(relation).is_some_and(RelationNote::is_withheld);
        self.keeps(relation) && (is_asked_for || !is_withheld)
    }

    /// The model's fitted thresholds, and the index's.
    fn thresholds(&self) -> Result<(Option<&Thresholds>, Option<Arc<Thresholds>>)> {
        Ok(match &self.parts {
            Parts::Model(model) => (model.thresholds(), None),
            Parts::Index(index) => (None, index.thresholds()?),
            Parts::Cascade(both) => (both.model.thresholds(), both.index.thresholds()?),
        })
    }

    pub(super) fn accept<'a>(
        &self,
        answers: impl Iterator<Item = &'a mut Prediction>,
    ) -> Result<()> {
        let (of_model, of_index) = self.thresholds()?;
        for answer in answers {
            let Prediction { labels, scores, engine, accepted, .. } = &mut *answer;
            let fitted = if *engine == EngineKind::Model { of_model } else { of_index.as_deref() };
            let passes = |&at: &usize| {
                scores[at] > 0.0
                    && labels.is_relation(at)
                    && scores[at] >= self.acceptance.threshold(&labels.names()[at], fitted)
                    && self.offers(&labels.names()[at], *engine)
            };
            *accepted = (0..scores.len()).filter(passes).collect();
            self.selection.iter().for_each(|selection| selection.choose_best(answer));
        }
        Ok(())
    }
}
