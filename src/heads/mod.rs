//! What turns an encoder's states into answers. Each head has its tensors, its forward pass and, if it
//! can be trained, its loss. None knows another, or which family or device its encoder is from.

pub(crate) mod entailment;
pub(crate) mod hfmre;
pub(crate) mod joint;
pub(crate) mod tagger;
pub(crate) mod weights;
