//! Trained models: their folders, their tokenizers, and text through their encoders and heads.

mod bag;
mod budget;
mod by_sentence;
mod checkpoint;
mod described;
mod destination;
mod families;
mod files;
mod joint;
mod layout;
mod manifest;
mod marking;
mod pieces;
mod pretrained;
mod pretrained_tokenizer;
mod recognizer;
mod scoring;
mod tensors;
#[doc(hidden)]
pub mod test_hooks;
mod tokenizer_file;
mod vectors;
mod vocabulary;

pub(crate) use bag::{TokenBag, order_key};
pub(crate) use budget::piece_tokens;
pub use checkpoint::is_joint;
pub(crate) use checkpoint::{Checkpoint, MANIFEST, is_described};
pub(crate) use described::{DescribedCheckpoint, EntailmentModel, Relations};
pub(crate) use destination::{Destination, has_our_manifest};
pub(crate) use joint::{Answer, JointCheckpoint, Question, Reading, Relation, SHAPES, Text, Words};
pub use joint::{JOINT_FORMAT_VERSION, JointManifest, JointModel};
pub(crate) use layout::{encoder_layout, layout};
pub use manifest::{FORMAT_VERSION, Manifest, Markers, Training};
pub(crate) use marking::Marker;
pub(crate) use pretrained::Pretrained;
pub use pretrained::check_encoder_config;
pub use recognizer::Recognizer;
pub(crate) use scoring::BATCH_SENTENCES;
pub use scoring::Model;
pub(crate) use tensors::{LazyTensor, TensorFile, WEIGHTS, write_tensors};
pub use vectors::{MAX_COSINE_VECTORS, SentenceVector, VectorBag};
pub use vocabulary::Tokenization;
pub(crate) use vocabulary::Vocabulary;
