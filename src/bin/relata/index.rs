//! `relata index`.

use std::path::PathBuf;

use relata::formats::{read_bags, read_labelled_bags};
use relata::index::{Access, FeatureSet, Index, Settings};
use relata::{Cancel, Engine, Indexing};

use crate::outcome::{BadRows, Outcome, note};

#[derive(clap::Args)]
pub struct Arguments {
    /// Corpus files, plain or gzipped, or - for standard input. With none, a new index is empty
    data: Vec<PathBuf>,
    /// The index file to create or change
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Add the rows as corrections, which alone decide an exact match
    #[arg(long)]
    corrections: bool,
    /// Let a row replace a different example that has its `id`
    #[arg(long)]
    replace: bool,
    /// Identify examples by a hash of their content, even where rows have an `id`
    #[arg(long)]
    ignore_ids: bool,
    /// Give a stored example another label
    #[arg(long, num_args = 2, value_names = ["ID", "LABEL"])]
    relabel: Vec<String>,
    /// Delete a stored example
    #[arg(long, value_name = "ID")]
    delete: Vec<String>,
    /// Fit the thresholds on labelled data that is not in the index
    #[arg(long, value_name = "DATA")]
    fit: Option<PathBuf>,
    /// Fit them on bags, for use with --bags
    #[arg(long, requires = "fit")]
    bags: bool,
    #[command(flatten)]
    settings: SettingArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Settings of a new index")]
struct SettingArguments {
    /// How sentences are described [default: rich]
    #[arg(long, value_enum)]
    features: Option<FeatureSet>,
    /// The size of a MinHash signature: a multiple of the bands
    #[arg(long, value_name = "N")]
    hashes: Option<usize>,
    /// The number of LSH bands
    #[arg(long, value_name = "N")]
    bands: Option<usize>,
    /// How many neighbours vote
    #[arg(long, short = 'k', value_name = "N")]
    neighbours: Option<usize>,
    /// The label that means "no relation" [default: NA, Other, no_relation or the like]
    #[arg(long, value_name = "LABEL")]
    negative: Option<String>,
}

impl SettingArguments {
    /// `exported` are the settings of the index that the data comes from.
    fn preset(&self, exported: Option<&Settings>) -> Settings {
        let mut preset = match (self.features, exported) {
            (None, Some(exported)) => return exported.clone(),
            (Some(own), Some(exported)) if own == exported.features => return exported.clone(),
            (Some(FeatureSet::Paper), _) => Settings::paper(),
            _ => Settings::default(),
        };
        preset.negative = exported.and_then(|exported| exported.negative.clone());
        preset
    }

    /// `base`, with whatever was given.
    fn over(&self, mut base: Settings) -> Settings {
        base.features = self.features.unwrap_or(base.features);
        base.hashes = self.hashes.unwrap_or(base.hashes);
        base.bands = self.bands.unwrap_or(base.bands);
        base.neighbours = self.neighbours.unwrap_or(base.neighbours);
        base.negative = self.negative.clone().or(base.negative);
        base
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Arguments { data, out, settings, corrections, replace, ignore_ids, .. } = arguments;
    let mut bags = read_bags(data, false)?.peekable();
    let exported = bags.peek().and_then(|bag| bag.as_ref().ok()?.sources()[0].index_setup());
    let wanted = settings.over(settings.preset(exported.map(|setup| &setup.settings)));
    let changes =
        arguments.fit.is_some() || !arguments.relabel.is_empty() || !arguments.delete.is_empty();
    let engine = Engine::from(match exported {
        Some(setup) => setup.open_or_create(out, &wanted)?,
        None if data.is_empty() && changes => Index::open(out, Access::ReadWrite)?,
        None => Index::open_or_create(out, &wanted)?,
    });
    let index = engine.index()?;
    if settings.over(index.settings().clone()) != *index.settings() {
        return Err(format!(
            "{} was created with other settings, which `relata info` shows",
            out.display()
        )
        .into());
    }

    let (before, mut bad) = (index.counts()?.examples, BadRows::default());
    let mut indexing = Indexing::default();
    (indexing.corrections, indexing.replace, indexing.ignore_ids) =
        (*corrections, *replace, *ignore_ids);
    for batch in indexing.add(index, bags) {
        batch?.into_iter().for_each(|id| drop(bad.keep(id)));
    }
    let pairs: Vec<_> = arguments.relabel.chunks(2).map(|pair| (&pair[0], &pair[1])).collect();
    for done in index.relabel(&pairs)?.into_iter().chain(index.delete(&arguments.delete)?) {
        bad.keep(done);
    }
    if let Some(path) = &arguments.fit {
        let bags = read_labelled_bags(&[path], arguments.bags)?;
        engine.fit_thresholds_on_corpus(bags, &Cancel::new(), |error| {
            _ = bad.keep::<()>(Err(error))
        })?;
    }
    let counts = index.counts()?;
    note!(
        "{} holds {} examples of {} labels; it had {before}",
        out.display(),
        counts.examples,
        counts.labels.len()
    );
    bad.finish("the rest are stored")
}
