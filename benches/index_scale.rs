//! Time, memory and recall at 10 thousand, 100 thousand and 1 million examples, on one thread.
//!
//!     cargo bench --bench index_scale -- DIR
//!
//! Linux only: memory is read from `/proc`.

mod index_support;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use index_support::{Outcome, add, recall, rows, score, score_exhaustively};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::formats::Row;
use relata::index::{Access, Example, Index, Settings};
use relata::{Instance, Span};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];
const SOURCES: [&str; 5] = ["semeval", "wikipedia", "wiki80", "gids", "nyt10"];
const BATCH: usize = 10_000;
const TIMED_QUERIES: usize = 10_000;
const CHECKED_QUERIES: usize = 200;

/// Set in the child that opens and measures a file, so that its memory is the index's alone.
const MEASURE: &str = "RELATA_BENCH_INDEX";

fn main() -> Outcome {
    relata::runtime::set_threads(1)?;
    let data = index_support::data_path()?;
    if let Some(path) = std::env::var_os(MEASURE) {
        return measure(Path::new(&path), &data);
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("scale.index");
    let index = Index::open_or_create(&path, &Settings::default())?;
    let mut generator = Generator::new(&data, "train")?;
    let (mut written, mut seconds) = (0, 0.0);
    println!(
        "examples  adds/s  file B/ex  open s  memory B/ex  query µs  median  exhaustive µs  recall@1  @20  same label"
    );
    for size in SIZES {
        while written < size {
            let examples = generator.examples(BATCH)?;
            let start = Instant::now();
            add(&index, &examples)?;
            seconds += start.elapsed().as_secs_f64();
            written += BATCH;
        }
        let child =
            Command::new(std::env::current_exe()?).arg(&data).env(MEASURE, &path).output()?;
        if !child.status.success() {
            return Err(String::from_utf8_lossy(&child.stderr).into());
        }
        let (rate, bytes) = (size as f64 / seconds, path.metadata()?.len() / size as u64);
        print!("{size:8} {rate:7.0} {bytes:10} {}", String::from_utf8(child.stdout)?);
    }
    Ok(())
}

fn measure(path: &Path, data: &Path) -> Outcome {
    let (empty, start) = (resident_bytes()?, Instant::now());
    let index = Index::open(path, Access::ReadOnly)?;
    let open = start.elapsed().as_secs_f64();
    let memory = (resident_bytes()? - empty) / index.counts()?.examples;

    let queries = Generator::new(data, "test")?.examples(TIMED_QUERIES)?;
    let queries: Vec<_> = queries.into_iter().map(|example| example.instance).collect();
    let micros = |start: Instant| start.elapsed().as_secs_f64() * 1e6;
    let time = |query| {
        let start = Instant::now();
        score(&index, query).map(|_| micros(start))
    };
    let mut times = queries.chunks(1).map(time).collect::<Outcome<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let (mean, median) = (times.iter().sum::<f64>() / times.len() as f64, times[times.len() / 2]);

    let (checked, start) = (&queries[..CHECKED_QUERIES], Instant::now());
    let truth = score_exhaustively(&index, checked)?;
    let exhaustive = micros(start) / CHECKED_QUERIES as f64;
    let found = score(&index, checked)?;
    let [first, twenty] = [1, 20].map(|nearest| recall(&found, &truth, nearest));
    let same = found.iter().zip(&truth).filter(|(found, truth)| found.best == truth.best).count();
    let same = 100 * same / CHECKED_QUERIES;
    println!(
        "{open:7.2} {memory:12} {mean:9.0} {median:7.0} {exhaustive:14.0} {first:8.0}% {twenty:3.0}% {same:10}%"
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
