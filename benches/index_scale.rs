//! Time, memory and recall from 30 thousand to 1 million examples, on one thread.
//!
//!     cargo bench --bench index_scale -- DIR
//!
//! Times are processor times, so they leave out waiting for the disk. Linux only: they and the memory
//! are read from `/proc`.

mod index_support;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use index_support::{Outcome, add, recall, rows, score, score_exhaustively, timed};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::formats::Row;
use relata::index::{Access, Example, Index, Settings};
use relata::{Instance, Span};

const SIZES: [usize; 3] = [30_000, 300_000, 1_000_000];
const SOURCES: [&str; 5] = ["semeval", "wikipedia", "wiki80", "gids", "nyt10"];

/// As many as `relata index` adds at a time.
const BATCH: usize = 2048;
const TIMED_QUERIES: usize = 5000;
const CHECKED_QUERIES: usize = 200;

/// Set in the child that opens and measures a file, so that its memory is the index's alone.
const MEASURE: &str = "RELATA_BENCH_INDEX";

fn main() -> Outcome {
    relata::runtime::set_threads(1)?;
    let data = index_support::data_path()?;
    if let Some(path) = std::env::var_os(MEASURE) {
        return measure(Path::new(&path), &data);
    }
    println!(
        "examples  build s  file B/ex  cache B/ex  open s  memory B/ex  query µs  exhaustive µs  recall@1  @20  same label"
    );
    for size in SIZES {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("scale.index");
        let seconds = build(&path, size, Generator::new(&data, "train")?)?;
        let child =
            Command::new(std::env::current_exe()?).arg(&data).env(MEASURE, &path).output()?;
        if !child.status.success() {
            return Err(String::from_utf8_lossy(&child.stderr).into());
        }
        let file = path.metadata()?.len() / size as u64;
        let cache = path.with_extension("index-cache").metadata()?.len() / size as u64;
        print!("{size:8} {seconds:8.2} {file:10} {cache:11} {}", String::from_utf8(child.stdout)?);
    }
    Ok(())
}

/// The seconds that it takes to create a file, add the examples and close it, which writes its cache.
fn build(path: &Path, size: usize, mut generator: Generator) -> Outcome<f64> {
    let examples = generator.examples(size)?;
    // The corpora have several names for "no relation".
    let mut settings = Settings::default();
    settings.negative = Some("NA".into());
    let build = || {
        let index = Index::open_or_create(path, &settings)?;
        examples.chunks(BATCH).try_for_each(|batch| add(&index, batch))
    };
    Ok(timed(build)?.1)
}

fn measure(path: &Path, data: &Path) -> Outcome {
    let empty = resident_bytes()?;
    let (index, open) = timed(|| Ok(Index::open(path, Access::ReadOnly)?))?;
    let memory = (resident_bytes()? - empty) / index.counts()?.examples;

    let queries = Generator::new(data, "test")?.examples(TIMED_QUERIES)?;
    let queries: Vec<_> = queries.into_iter().map(|example| example.instance).collect();
    let singly = || queries.chunks(1).try_for_each(|query| score(&index, query).map(drop));
    let query = timed(singly)?.1 * 1e6 / TIMED_QUERIES as f64;

    let checked = &queries[..CHECKED_QUERIES];
    let (truth, exhaustive) = timed(|| score_exhaustively(&index, checked))?;
    let exhaustive = exhaustive * 1e6 / CHECKED_QUERIES as f64;
    let found = score(&index, checked)?;
    let [first, twenty] = [1, 20].map(|nearest| recall(&found, &truth, nearest));
    let same = found.iter().zip(&truth).filter(|(found, truth)| found.best == truth.best).count();
    let same = 100 * same / CHECKED_QUERIES;
    println!(
        "{open:7.3} {memory:12} {query:9.0} {exhaustive:14.0} {first:8.0}% {twenty:3.0}% {same:10}%"
    );
    Ok(())
}

fn resident_bytes() -> Outcome<usize> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse::<usize>()? * 1024)
}

/// Makes new examples by recombining real ones of one label: the words between the entities come
/// from one, each entity from another, and the text on each side from two more.
struct Generator {
    /// By label, corpus and order of the entities.
    groups: BTreeMap<Key, Vec<Instance>>,
    /// One for each real example, so that groups are drawn by their size.
    keys: Vec<Key>,
    random: Xoshiro256PlusPlus,
}

type Key = (String, &'static str, bool);

impl Generator {
    fn new(data: &Path, split: &str) -> Outcome<Self> {
        let (mut groups, mut keys) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for corpus in SOURCES {
            for Row { instance, source } in rows(data, corpus, split)? {
                let (first, second) = in_order(&instance);
                if first.end <= second.start {
                    let key = (
                        source.required_labels()?[0].clone(),
                        corpus,
                        first == instance.tail().span,
                    );
                    keys.push(key.clone());
                    groups.entry(key).or_default().push(instance);
                }
            }
        }
        Ok(Self { groups, keys, random: Xoshiro256PlusPlus::seed_from_u64(0) })
    }

    fn examples(&mut self, count: usize) -> Outcome<Vec<Example>> {
        (0..count).map(|_| self.example()).collect()
    }

    fn example(&mut self) -> Outcome<Example> {
        let key @ (label, _, tail_first) = self.keys.choose(&mut self.random).ok_or("no rows")?;
        let (mut text, mut ends) = (String::new(), [0; 5]);
        for (piece, end) in ends.iter_mut().enumerate() {
            let donor = self.groups[key].choose(&mut self.random).ok_or("no rows")?;
            let (first, second) = in_order(donor);
            let edges = [0, first.start, first.end, second.start, second.end, donor.text().len()];
            text += &donor.text()[edges[piece]..edges[piece + 1]];
            *end = text.len();
        }
        let (first, second) = (ends[0]..ends[1], ends[2]..ends[3]);
        let (head, tail) = if *tail_first { (second, first) } else { (first, second) };
        Ok(Example::new(Instance::new(text, head, tail)?, label))
    }
}

fn in_order(instance: &Instance) -> (Span, Span) {
    let (head, tail) = (instance.head().span, instance.tail().span);
    (head.min(tail), head.max(tail))
}
