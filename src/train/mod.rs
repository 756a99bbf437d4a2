//! Fine-tuning a pretrained BERT into a model, through the Huffman tree and the whole encoder.

mod dataset;
mod encoder;
mod head;
mod initial;
mod optimiser;
mod options;
mod pass;
#[cfg(test)]
mod reference;
mod run;

pub use dataset::Example;
pub use options::{MarkerStyle, TrainOptions};
pub use run::{Progress, train};
