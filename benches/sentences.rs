//! The sentence splitter, against a treebank's boundaries.
//!
//!     cargo bench --bench sentences -- en_ewt-ud-test.conllu.gz
//!
//! A paragraph's sentences are joined by spaces, and only the boundaries within paragraphs count.

use std::error::Error;
use std::fs::File;

use flate2::read::GzDecoder;
use relata::text::sentences;

const WRAP_WIDTH: usize = 72;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let path = path.ok_or("name a gzipped CoNLL-U file: cargo bench --bench sentences -- PATH")?;
    let treebank = std::io::read_to_string(GzDecoder::new(File::open(path)?))?;
    let mut paragraphs = vec![Vec::new()];
    for line in treebank.lines() {
        if line.starts_with("# newdoc") || line.starts_with("# newpar") {
            paragraphs.push(Vec::new());
        }
        paragraphs.last_mut().ok_or("no paragraph")?.extend(line.strip_prefix("# text = "));
    }

    report("a paragraph on each line", &paragraphs, |paragraph| paragraph.join(" "));
    report("wrapped at 72 characters", &paragraphs, |paragraph| wrapped(&paragraph.join(" ")));
    report("a sentence on each line", &paragraphs, |paragraph| paragraph.join("\n"));
    Ok(())
}

/// `lay_out` puts one byte between two sentences, so their offsets are the same in every layout.
fn report(name: &str, paragraphs: &[Vec<&str>], lay_out: impl Fn(&[&str]) -> String) {
    let (mut right, mut found, mut gold) = (0, 0, 0);
    for paragraph in paragraphs.iter().filter(|paragraph| !paragraph.is_empty()) {
        let mut starts = vec![0];
        for sentence in &paragraph[..paragraph.len() - 1] {
            starts.push(starts[starts.len() - 1] + sentence.len() + 1);
        }
        let spans = sentences(&lay_out(paragraph));
        right += spans[1..].iter().filter(|span| starts.contains(&span.start)).count();
        found += spans.len() - 1;
        gold += paragraph.len() - 1;
    }
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    println!(
        "{name:25} precision {:.1}, recall {:.1}, F1 {:.1}, of {gold} boundaries",
        percent(right, found),
        percent(right, gold),
        percent(2 * right, found + gold)
    );
}

fn wrapped(text: &str) -> String {
    let (mut wrapped, mut column) = (String::new(), 0);
    for word in text.split(' ') {
        let width = word.chars().count();
        if !wrapped.is_empty() {
            let fits = column + 1 + width <= WRAP_WIDTH;
            wrapped.push(if fits { ' ' } else { '\n' });
            column = if fits { column + 1 } else { 0 };
        }
        wrapped.push_str(word);
        column += width;
    }
    wrapped
}
