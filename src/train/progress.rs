//! What a run tells its caller.

/// News from a training run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// The run goes on from its checkpoint.
    Resumed {
        /// Steps so far.
        taken: usize,
    },
    /// The data was read, and `skip_bad_examples` left some of it out. The log names each.
    Skipped {
        /// How many.
        examples: usize,
    },
    /// The encoder stays as it is, and only the queries of the data's labels are fitted, in one step.
    /// See [`TrainOptions::train_encoder`](crate::train::TrainOptions::train_encoder).
    EncoderFrozen {
        /// How many of the model's relations the data has too few bags of.
        missing_relations: usize,
    },
    /// One more step was taken.
    Step {
        /// Steps so far.
        taken: usize,
        /// Steps in the whole run.
        steps: usize,
        /// The sentences of this step.
        sentences: usize,
        /// Its mean loss for a bag.
        loss: f64,
    },
    /// The model's arithmetic overflowed on some held-out bags, so this epoch is judged without them.
    Overflowed {
        /// How many.
        bags: usize,
    },
    /// An epoch ended.
    Epoch {
        /// From 1.
        epoch: usize,
        /// Its mean loss for a bag.
        loss: f64,
        /// The AUC on the held-out bags, if there are any.
        validation_auc: Option<f64>,
    },
}
