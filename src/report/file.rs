//! Where a report is written.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::facts;
use super::findings::Findings;
use super::page::OPENING;
use crate::error::{Error, Result, ensure};
use crate::metrics::{FactReport, Report};

/// A path at which a report destroys nothing.
#[derive(Debug)]
pub struct ReportFile(PathBuf);

impl ReportFile {
    /// Accepts a new file, an empty one or an earlier report. Judging by content protects the data
    /// and the engine under any name: a link, a file in a folder, a redirected standard input.
    pub fn new(path: &Path) -> Result<Self> {
        let failed = |cause| Error::io(path, cause);
        if let Ok(found) = path.metadata() {
            ensure!(
                !found.is_dir() && (found.len() == 0 || is_report(path).map_err(failed)?),
                InvalidArgument,
                "{}: it exists and is not a report, so it is not overwritten",
                path.display()
            );
        }
        // A link is followed, not replaced.
        let file = Self(path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        // Better to fail now than after an hour of scoring.
        file.draft().map_err(failed)?;
        Ok(file)
    }

    /// Writes the page. It appears whole or not at all.
    pub fn write(&self, title: &str, report: &Report, findings: &Findings) -> Result<()> {
        self.write_page(findings.page(title, report))
    }

    /// Writes the page for extraction, which says that it leaves out `bad_rows`.
    pub fn write_facts(&self, title: &str, report: &FactReport, bad_rows: usize) -> Result<()> {
        self.write_page(facts::page(title, report, bad_rows))
    }

    fn write_page(&self, page: String) -> Result<()> {
        let write = || {
            let Some(mut draft) = self.draft()? else { return fs::write(&self.0, &page) };
            draft.as_file_mut().write_all(page.as_bytes())?;
            draft.as_file().sync_all()?;
            Ok(draft.into_temp_path().persist(&self.0)?)
        };
        write().map_err(|cause| Error::io(&self.0, cause))
    }

    /// A file to write first and then rename; `None` for a pipe or a device.
    fn draft(&self) -> io::Result<Option<NamedTempFile>> {
        let permissions = match self.0.metadata() {
            Ok(found) if !found.is_file() => return Ok(None),
            Ok(found) => found.permissions(),
            Err(_) => Permissions::from_mode(0o666),
        };
        let folder = self.0.parent().unwrap_or(&self.0);
        let mut draft = tempfile::Builder::new();
        draft.prefix(".relata-").permissions(permissions).tempfile_in(folder).map(Some)
    }
}

fn is_report(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(OPENING.len() as u64).read_to_end(&mut start)?;
    Ok(start == OPENING.as_bytes())
}
