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
