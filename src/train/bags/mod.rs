//! Training HFMRE on bags of marked sentences.

mod collapse;
mod corpus;
mod dataset;
mod further;
mod initial;
mod labels;
#[cfg(test)]
mod reference;
mod schedule;
mod task;
mod trainer;
mod validation;

pub(super) use self::trainer::train;
