//! The part of `relata label` that asks an engine.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use relata::extract::{EntityFinder, LabelOptions, Labelled, Teacher};
use relata::model::Recognizer;
use relata::{Acceptance, Cancel, Device, Engine, Error, OpenOptions};
use xxhash_rust::xxh3::xxh3_64;

use crate::outcome::{BadRows, Outcome, note};
use crate::text;

const PROGRESS_EVERY: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[group(id = "teacher")]
pub struct Arguments {
    /// Label the text with this engine's answers: an index file or a model folder
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["kb", "negatives"])]
    pub engine: Option<PathBuf>,
    /// Accept its relations from this score [default: the fitted thresholds, or 0.5]
    #[arg(long, value_name = "SCORE", requires = "engine")]
    threshold: Option<f32>,
    /// Let it multiply in 8 bits on the CPU: two to four times as fast, and scores move a little
    #[arg(long, requires = "engine")]
    int8: bool,
}

impl Arguments {
    /// Where the answers wait in `folder`. Another engine or other flags give another name.
    pub fn journal(&self, folder: &Path) -> Option<PathBuf> {
        let engine = self.engine.as_ref()?;
        let version =
            |path: &Path| path.metadata().and_then(|file| Ok((file.len(), file.modified()?)));
        let versions = [engine, &engine.join("manifest.json")].map(|path| version(path).ok());
        let teacher = format!("{:?}", (versions, self.threshold, self.int8));
        Some(folder.join(format!("answers-{:016x}.partial", xxh3_64(teacher.as_bytes()))))
    }

    pub fn label(
        &self,
        path: &Path,
        text: &text::Arguments,
        (options, device): (&LabelOptions, Device),
        out: Option<&Path>,
        bad: &mut BadRows,
    ) -> Outcome<Vec<Labelled>> {
        let mut open = OpenOptions::from(device);
        open.int8 = self.int8;
        let acceptance = self.threshold.map(Acceptance::Threshold).unwrap_or_default();
        let engine = Engine::open(path, open)?.accepting(acceptance)?;
        let mut finder = text.finder.open(&text.finder.names()?, device)?;
        if finder.is_none() && engine.finds_entities() {
            finder = Some(EntityFinder::Recognizer(Box::new(Recognizer::open(path, device)?)));
        }
        text.require(finder.as_ref())?;

        let cancel = Cancel::new();
        let mut teacher = Teacher::new(&engine, options, &cancel)?;
        if let Some((folder, journal)) = out.zip(out.and_then(|folder| self.journal(folder))) {
            fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
            if journal.exists() {
                note!("resuming from {}", journal.display());
            }
            teacher = teacher.resuming(&journal)?;
        }
        let mut shown = Instant::now();
        let progress = |pairs| {
            if shown.elapsed() >= PROGRESS_EVERY {
                note!("{pairs} pairs labelled");
                shown = Instant::now();
            }
        };
        let report = |notice| text::report(notice, bad);
        let rows = teacher.label(finder.as_ref(), text.documents(), report, progress)?;
        note!("These rows are model-labelled, by {}. Some of them are wrong.", path.display());
        Ok(rows)
    }
}
