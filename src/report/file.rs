//! Where a report is written.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Findings;
use super::page::OPENING;
use crate::error::{Error, Result, ensure};
use crate::metrics::Report;

/// A path at which a report destroys nothing.
#[derive(Debug)]
pub struct ReportFile(PathBuf);

impl ReportFile {
    /// Accepts a new file, an empty one or an earlier report. Judging by content protects the data
    /// and the engine under any name: a link, a file in a folder, a redirected standard input.
    pub fn new(path: &Path) -> Result<Self> {
        let failed = |cause| Error::io(path, cause);
        match path.metadata() {
            Ok(found) => {
                ensure!(
                    !found.is_dir() && (found.len() == 0 || is_report(path).map_err(failed)?),
                    InvalidArgument,
                    "{}: it exists and is not a report, so it is not overwritten",
                    path.display()
                );
            }
            // Better to fail now than after an hour of scoring.
            Err(_) => File::create_new(path).and_then(|_| fs::remove_file(path)).map_err(failed)?,
        }
        Ok(Self(path.to_owned()))
    }

    /// Writes the page.
    pub fn write(&self, title: &str, report: &Report, findings: &Findings) -> Result<()> {
        fs::write(&self.0, findings.page(title, report)).map_err(|cause| Error::io(&self.0, cause))
    }
}

fn is_report(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(OPENING.len() as u64).read_to_end(&mut start)?;
    Ok(start == OPENING.as_bytes())
}
