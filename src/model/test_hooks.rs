//! What the tests compare with other implementations. It is no part of the API, and may change.

use super::scoring::Model;
use crate::backend::{Keep, Sentence};
use crate::error::Result;
use crate::runtime::Cancel;
use crate::text::Instance;

pub trait ModelInternals {
    /// The token ids that the encoder sees for `instance`, markers included.
    fn tokens(&self, instance: &Instance) -> Result<Vec<u32>>;

    /// The encoder's last layer, a row for each token in turn. It panics unless the encoder can
    /// take every sequence.
    fn hidden_states(&self, sequences: &[Vec<u32>]) -> Result<Vec<f32>>;
}

impl ModelInternals for Model {
    fn tokens(&self, instance: &Instance) -> Result<Vec<u32>> {
        self.with_backend(|_| Ok(self.marker.mark(instance)?.sentence.ids))
    }

    fn hidden_states(&self, sequences: &[Vec<u32>]) -> Result<Vec<f32>> {
        let spec = &self.manifest.encoder;
        let sentence = |ids: &Vec<u32>| {
            assert!((1..=spec.positions).contains(&ids.len()));
            assert!(ids.iter().all(|&id| (id as usize) < spec.vocabulary));
            Sentence { ids: ids.clone(), pooled: Vec::new() }
        };
        let sentences: Vec<_> = sequences.iter().map(sentence).collect();
        assert!(!sentences.is_empty());
        self.with_backend(|scorer| {
            Ok(scorer.encoder().states(&sentences, Keep::All, &Cancel::new())?.values)
        })
    }
}
