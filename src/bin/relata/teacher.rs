//! The part of `relata label` that asks an engine.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use relata::extract::{EntityFinder, LabelOptions, Labelled, Teacher};
use relata::model::{Recognizer, locate};
use relata::{Acceptance, Cancel, Device, Engine, Error, OpenOptions};
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::keeping;
use crate::outcome::{BadRows, Outcome, note};
use crate::text;

const PROGRESS_EVERY: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[group(id = "teacher")]
pub struct Arguments {
    /// Label the text with this engine's answers: an index file, a model folder, or english
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["kb", "negatives"])]
    pub engine: Option<PathBuf>,
    /// Accept its relations from this score [default: the fitted thresholds, or 0.5]
    #[arg(long, value_name = "SCORE", requires = "engine")]
    threshold: Option<f32>,
    /// Keep only these of its relations
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "engine")]
    relations: Vec<String>,
    /// On the CPU, multiply in 8 bits, even if the model did not pass its int8 check
    #[arg(long)]
    int8: bool,
    /// On the CPU, multiply in 32-bit floats: two to four times as slow as int8
    #[arg(long, conflicts_with = "int8")]
    f32: bool,
}

impl Arguments {
    pub fn options(&self, device: Device) -> OpenOptions {
        let mut options = OpenOptions::from(device);
        (options.int8, options.f32) = (self.int8, self.f32);
        options
    }

    /// Where the answers wait in `folder`. Another engine or other flags give another name.
    pub fn journal(&self, folder: &Path) -> Option<PathBuf> {
        let engine = &locate(self.engine.as_ref()?).ok()?;
        let version =
            |path: &Path| path.metadata().and_then(|file| Ok((file.len(), file.modified()?)));
        let versions = [engine, &engine.join("manifest.json")].map(|path| version(path).ok());
        let teacher =
            format!("{:?}", (versions, self.threshold, &self.relations, self.int8, self.f32));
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
        let open = self.options(device);
        let acceptance = self.threshold.map(Acceptance::Threshold).unwrap_or_default();
        let engine =
            keeping(Engine::open(path, open.clone())?.accepting(acceptance)?, &self.relations)?;
        let mut finder = text.finder.open(&text.finder.names()?, open.clone())?;
        if finder.is_none() && engine.finds_entities() {
            finder = Some(EntityFinder::Recognizer(Box::new(Recognizer::open_with(
                path,
                device,
                open.arithmetic()?,
            )?)));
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
