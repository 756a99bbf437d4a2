//! Whether the index's scores are honest: of the facts with a given score, how many are right?
//!
//!     cargo bench --bench index_reliability -- DIR [--validation] [--signals=FOLDER]
//!
//! Each folder of `DIR` is a corpus. Indexes of several sizes are drawn from its training rows, and
//! asked about sentences that they do not hold. `--validation` reads no test data. `--signals` also
//! writes what `index_fit/fit.py` fits the scores on.

mod index_support;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Mutex;

use index_support::{FOLDS, Outcome, build, examples, fold_of, rows, score};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use relata::formats::Row;
use relata::index::Settings;
use relata::text::Labels;
use relata::{Entity, Instance, Prediction};

/// The numbers of rows in an index, and how many indexes of each size are drawn. The last takes all.
const SIZES: [(usize, usize); 8] =
    [(3, 60), (10, 60), (30, 60), (100, 30), (300, 15), (1000, 5), (3000, 5), (usize::MAX, 5)];

/// The sentences asked of all the indexes of one size, short of the last.
const QUERIES: usize = 3000;

/// Where the table's ranges of scores begin.
const RANGES: [f32; 6] = [0.1, 0.3, 0.5, 0.7, 0.85, 0.95];

/// How an index's examples are chosen.
#[derive(Clone, Copy, PartialEq)]
enum Draw {
    /// At random, so that they are like the queries. Only these are in the table.
    Random,
    /// From a few relations and "no relation", as a user begins.
    FewLabels,
    /// From a few relations alone.
    NoNegative,
}

/// For each range: the facts, and those that are right.
#[derive(Clone, Default)]
struct Table([(usize, usize); RANGES.len()]);

fn main() -> Outcome {
    relata::runtime::set_threads(1)?;
    let data = index_support::data_path()?;
    let folder =
        std::env::args().find_map(|flag| flag.strip_prefix("--signals=").map(String::from));
    if folder.is_some() {
        log::set_logger(&Signals).map(|()| log::set_max_level(log::LevelFilter::Trace))?;
    }
    println!("The percentage of facts that are right, and their number, by score from:");
    println!("{:18}{}", "", RANGES.map(|start| format!("{start:>14}")).concat());
    let mut pooled = vec![Table::default(); SIZES.len()];
    for corpus in corpora(&data)? {
        let dump = folder.as_ref().map(|folder| File::create(format!("{folder}/{corpus}.f32")));
        let tables = measure(&data, &corpus, dump.transpose()?.map(BufWriter::new))?;
        for ((table, pooled), (size, _)) in tables.iter().zip(&mut pooled).zip(SIZES) {
            table.print(&corpus, size);
            pooled.merge(table);
        }
    }
    pooled.iter().zip(SIZES).for_each(|(table, (size, _))| table.print("together", size));
    Ok(())
}

/// AImed's first fold stands for all ten.
fn corpora(data: &Path) -> Outcome<BTreeSet<String>> {
    let names = data.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<Outcome<BTreeSet<String>>>()?;
    names.retain(|name| !name.starts_with("aimed-") || name == "aimed-1");
    Ok(names)
}

fn measure(data: &Path, corpus: &str, mut dump: Option<impl Write>) -> Outcome<Vec<Table>> {
    let train = rows(data, corpus, "train")?;
    let test = (!index_support::has_flag("--validation")).then(|| rows(data, corpus, "test"));
    let (test, mut random) = (test.transpose()?, Random::seed_from_u64(1));
    let mut tables = vec![Table::default(); SIZES.len()];
    for ((size, rounds), table) in SIZES.into_iter().zip(&mut tables) {
        let is_whole = size == usize::MAX;
        let draws = match dump.is_some() && size <= 300 {
            true => &[Draw::Random, Draw::FewLabels, Draw::NoNegative][..],
            false => &[Draw::Random],
        };
        let rounds = if is_whole && test.is_some() { 1 } else { rounds };
        for (round, &draw) in
            (0..rounds).flat_map(|round| draws.iter().map(move |draw| (round, draw)))
        {
            let (mut stored, mut held_out) =
                (Vec::new(), test.iter().flatten().collect::<Vec<_>>());
            for (line, row) in train.iter().enumerate() {
                let is_held = test.is_none() && fold_of(corpus, line, row) == round % FOLDS;
                if is_held { &mut held_out } else { &mut stored }.push(row);
            }
            if draw != Draw::Random {
                narrow(&mut stored, &mut held_out, draw, &mut random);
            }
            if !is_whole {
                stored = stored.choose_multiple(&mut random, size).copied().collect();
                held_out =
                    held_out.choose_multiple(&mut random, QUERIES / rounds).copied().collect();
            }
            let index = build(&examples(stored.iter().copied()), &Settings::default())?;
            for row in held_out {
                let is_renamed = corpus.starts_with("plain") && random.random_ratio(1, 3);
                let instance = match stored.choose(&mut random).filter(|_| is_renamed) {
                    Some(donor) => renamed(&row.instance, &donor.instance)?,
                    None => row.instance.clone(),
                };
                let prediction = score(&index, &[instance])?.remove(0);
                if draw == Draw::Random {
                    table.add(&prediction, row);
                }
                if let Some(dump) = &mut dump {
                    write_signals(dump, [size.min(1 << 20), draw as usize], &prediction, row)?;
                }
            }
        }
    }
    Ok(tables)
}

/// Keeps the examples of a few relations, and asks about those as often as about all else.
fn narrow(stored: &mut Vec<&Row>, asked: &mut Vec<&Row>, draw: Draw, random: &mut Random) {
    let is_negative = |row: &Row| Labels::usual_negative(&row.source.labels).is_some();
    let count = random.random_range(1..=4);
    let chosen = stored.iter().filter(|row| !is_negative(row)).choose_multiple(random, count);
    let relations: Vec<_> = chosen.iter().map(|row| row.source.labels[0].clone()).collect();
    let is_taught = |row: &Row| row.source.labels.iter().any(|label| relations.contains(label));
    let share = |rows: &[&Row], test: &dyn Fn(&Row) -> bool| {
        let count =
            |test: &dyn Fn(&Row) -> bool| rows.iter().filter(|row| test(row)).count() as f64;
        (count(&is_taught) / count(test).max(1.0)).min(1.0)
    };
    let negatives = if draw == Draw::FewLabels { share(stored, &is_negative) } else { 0.0 };
    stored.retain(|row| is_taught(row) || (is_negative(row) && random.random_bool(negatives)));
    let others = share(asked, &|row| !is_taught(row));
    asked.retain(|row| is_taught(row) || random.random_bool(others));
}

/// A sentence about the entities of `donor`, which the index knows. Its own must not overlap.
fn renamed(instance: &Instance, donor: &Instance) -> Outcome<Instance> {
    let mut entities = [(instance.head(), donor.head(), 0), (instance.tail(), donor.tail(), 1)];
    entities.sort_by_key(|(own, ..)| own.span);
    let (mut text, mut done, mut renamed) = (String::new(), 0, Vec::new());
    for (own, given, role) in entities {
        text += &instance.text()[std::mem::replace(&mut done, own.span.end)..own.span.start];
        let start = text.len();
        text += &donor.text()[given.span.range()];
        let entity = Entity { span: (start..text.len()).into(), kind: given.kind.clone() };
        renamed.insert(role.min(renamed.len()), entity);
    }
    text += &instance.text()[done..];
    Ok(Instance::new(text, renamed.remove(0), renamed.remove(0))?)
}

impl Table {
    /// A sentence that is stored word for word says nothing about new ones, and is left out.
    fn add(&mut self, prediction: &Prediction, row: &Row) {
        let Prediction { labels, scores, evidence, .. } = prediction;
        for (name, &score) in labels.names().iter().zip(scores) {
            if let Some(range) = RANGES.iter().rposition(|&start| score >= start)
                && Some(name.as_str()) != labels.negative_name()
                && evidence.sentences[0].weight < 1.0
            {
                let (facts, right) = &mut self.0[range];
                *facts += 1;
                *right += usize::from(row.source.labels.contains(name));
            }
        }
    }

    fn merge(&mut self, other: &Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = (own.0 + other.0, own.1 + other.1);
        }
    }

    fn print(&self, corpus: &str, size: usize) {
        let size = if size == usize::MAX { "all".into() } else { size.to_string() };
        let cell = |(facts, right)| match facts {
            0 => format!("{:>14}", "-"),
            _ => {
                format!("{:>6.0} {:>7}", 100.0 * right as f64 / facts as f64, format!("({facts})"))
            }
        };
        println!("{corpus:12}{size:>6}{}", self.0.map(cell).concat());
    }
}

/// Catches the library's trace: for each label, its position, its ceiling and its signals.
struct Signals;

static TRACE: Mutex<Vec<String>> = Mutex::new(Vec::new());

impl log::Log for Signals {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target() == "relata::signals"
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            TRACE.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

/// A row of floats for each label: the index's size, the draw, whether it is the sentence's first
/// row, whether the label is right, and the trace.
fn write_signals(
    dump: &mut impl Write,
    [size, draw]: [usize; 2],
    prediction: &Prediction,
    row: &Row,
) -> Outcome {
    for (number, line) in std::mem::take(&mut *TRACE.lock().unwrap()).iter().enumerate() {
        let fields = line.split([' ', ',', '[', ']']).filter(|field| !field.is_empty());
        let trace = fields.map(str::parse).collect::<Result<Vec<f32>, _>>()?;
        let is_right = row.source.labels.contains(&prediction.labels.names()[trace[0] as usize]);
        let head = [size as f32, draw as f32, f32::from(number == 0), f32::from(is_right)];
        head.iter().chain(&trace).try_for_each(|value| dump.write_all(&value.to_le_bytes()))?;
    }
    Ok(())
}
