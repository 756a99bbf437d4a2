//! Parquet files and xlsx workbooks, which the library reads through this module.

mod class_labels;
mod parquet;
pub mod process;
mod source;
mod workbook;
