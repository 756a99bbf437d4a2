//! The index engine, through its public API.

mod answers;
mod files;
mod host_sqlite;
mod processes;
mod properties;
mod support;
mod writes;
