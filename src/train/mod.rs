//! Fine-tuning a pretrained encoder, with a head on it, into a model.

mod bags;
mod check;
mod example;
mod history;
mod joint;
mod optimiser;
mod options;
mod plan;
mod progress;
mod request;
mod resume;
mod run;
mod start;
mod task;

pub use self::example::{Part, read_parts};
pub use self::options::{MarkerStyle, TrainOptions};
pub use self::progress::Progress;
pub use self::request::TrainRequest;
pub use self::start::{train, train_joint};
pub use crate::text::example::Example;
