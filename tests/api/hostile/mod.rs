//! Damaged and oversized files, given to the command under caps on memory and time.

mod corpora;
mod engines;
mod indexes;
mod models;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::common::fixture;

/// One GiB of address space and ten seconds of CPU. Time on the clock only catches a hang.
const CAPPED: &str = "ulimit -v 1048576; ulimit -t 10; exec timeout 120 \"$@\"";

/// A folder with a sound `model`, `index` and `data`, for a test to spoil.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        fs::create_dir(workspace.path("model")).unwrap();
        for (from, to) in [
            ("pytorch/entities/manifest.json", "model/manifest.json"),
            ("pytorch/entities/tokenizer.json", "model/tokenizer.json"),
            ("pytorch/entities/model.safetensors", "model/model.safetensors"),
            ("index/format-1.index", "index"),
            ("formats/spreadsheet.csv", "data"),
        ] {
            fs::copy(fixture(from), workspace.path(to)).unwrap();
        }
        workspace
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn shell(&self, script: &str) -> &Self {
        assert!(
            Command::new("sh")
                .args(["-c", script])
                .current_dir(&self.0)
                .status()
                .unwrap()
                .success()
        );
        self
    }

    /// The status, and the ends of standard output and standard error.
    fn run(&self, arguments: &str) -> (Option<i32>, String) {
        let output = Command::new("sh")
            .args(["-c", CAPPED, "sh", env!("CARGO_BIN_EXE_relata"), "--threads", "2"])
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap();
        let ends =
            [&output.stdout, &output.stderr].map(|all| &all[all.len().saturating_sub(4000)..]);
        (output.status.code(), String::from_utf8_lossy(&ends.concat()).into_owned())
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, message: &str) {
        let (status, printed) = self.run(arguments);
        assert!(
            status == Some(1) && printed.contains(message),
            "{message:?}, {status:?}: {printed}"
        );
    }

    #[track_caller]
    fn assert_answered(&self, arguments: &str) {
        let (status, printed) = self.run(arguments);
        assert_eq!(status, Some(0), "{printed}");
    }
}
