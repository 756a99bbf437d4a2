//! The C ABI: conversions and guards, no logic. `include/relata.h` is generated from these modules,
//! so their documentation is written for C, and the rules at the top of that header are every
//! function's safety contract.
#![allow(unsafe_code)]

mod cancel;
mod corpus;
mod derived;
mod describe;
mod engine;
mod error;
mod evaluate;
mod evidence;
mod extract;
mod facts;
mod finder;
mod guard;
mod index;
mod index_corpus;
mod input;
mod knowledge;
mod panics;
mod pointers;
mod predictions;
mod process;
mod progress;
mod report;
mod score;
mod summary;
mod text;
mod train;
mod vectors;
mod writes;
