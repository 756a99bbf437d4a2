//! The Rust API and the command, as one program: each test program costs a link of the library.

#[path = "../common/mod.rs"]
mod common;

mod aggregators;
mod bags;
mod checkpoint_cases;
mod collapse;
#[cfg(feature = "cli")]
mod command;
mod corpus;
mod described;
mod destination;
mod documents;
#[cfg(feature = "cli")]
mod documents_page;
mod engine;
mod english;
mod exports;
mod extraction;
mod families;
mod formats;
mod further;
mod header;
#[cfg(feature = "cli")]
mod hostile;
#[cfg(feature = "cli")]
mod hub;
mod joint;
mod joint_training;
mod knowledge;
mod labelling;
mod names;
mod published_formats;
#[cfg(feature = "cli")]
mod reading_back;
#[cfg(feature = "cli")]
mod ready;
mod recognizer;
mod reference;
mod report;
mod resuming;
mod scoring_cases;
mod sentences;
mod sharing;
#[cfg(feature = "cli")]
mod sheets;
mod shipping;
mod suggesting;
mod symmetry;
mod tables;
mod text_cases;
mod training;
mod uncertain;
#[cfg(feature = "cli")]
mod unruly_runs;
#[cfg(feature = "cli")]
mod worker;
