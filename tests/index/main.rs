//! The index engine, through its public API.

mod answers;
mod cache;
mod corrections;
mod denials;
mod files;
mod host_sqlite;
mod processes;
mod properties;
mod scores;
mod search;
mod support;
mod texts;
mod waiting;
mod writes;
