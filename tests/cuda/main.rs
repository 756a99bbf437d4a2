//! The CUDA backend against the CPU's, through the public API. `docs/cuda.md` says how to run these.

#[path = "../common/mod.rs"]
mod common;

mod cards;
mod drivers;
mod encoder;
mod faults;
mod full_size;
mod gradients;
mod graphs;
mod harness;
mod head;
mod hopper;
mod host;
mod joint;
mod models;
mod occupancy;
mod runs;
mod trained;
mod training;
