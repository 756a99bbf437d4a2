//! The part-of-speech tagger behind the paper's features, against a treebank's tags and lemmas.
//!
//!     cargo bench --bench index_tagger -- en_ewt-ud-test.conllu.gz

mod index_support;

use std::fs::File;
use std::time::Instant;

use english_pos_tagger::{Tagger, Token};
use flate2::read::GzDecoder;
use index_support::Outcome;

struct Gold<'a> {
    form: &'a str,
    lemma: &'a str,
    tag: &'a str,
}

fn main() -> Outcome {
    let treebank =
        std::io::read_to_string(GzDecoder::new(File::open(index_support::data_path()?)?))?;
    let sentences: Vec<Vec<_>> = treebank
        .split("\n\n")
        .map(|sentence| sentence.lines().filter_map(word).collect())
        .collect();

    let start = Instant::now();
    let tagger = Tagger::new();
    tagger.tag_sentence("Its tables load when they are first needed.");
    println!("loading        {:.0} ms", start.elapsed().as_secs_f64() * 1e3);
    let start = Instant::now();
    let tag = |words: &Vec<Gold>| {
        tagger.tag_raw_tokens(&words.iter().map(|word| word.form).collect::<Vec<_>>())
    };
    let tokens: Vec<Token> = sentences.iter().flat_map(tag).collect();
    println!(
        "tagging        {:.2} µs a word",
        start.elapsed().as_secs_f64() * 1e6 / tokens.len() as f64
    );

    let pairs: Vec<_> = sentences.iter().flatten().zip(&tokens).collect();
    let tags =
        || pairs.iter().map(|(gold, token)| (gold.tag, token.pos.as_deref().unwrap_or_default()));
    println!("Penn tags      {:.1}% right", share(tags().map(|(gold, found)| gold == found)));
    for (name, class) in
        [("verbs", &["VB"][..]), ("prepositions", &["IN", "TO", "RP"]), ("participles", &["VBN"])]
    {
        let is = |tag: &str| class.iter().any(|prefix| tag.starts_with(prefix));
        let precision = share(tags().filter(|(_, found)| is(found)).map(|(gold, _)| is(gold)));
        let recall = share(tags().filter(|(gold, _)| is(gold)).map(|(_, found)| is(found)));
        println!("{name:14} {precision:.1}% precision, {recall:.1}% recall");
    }
    let verbs = pairs.iter().filter(|(gold, _)| gold.tag.starts_with("VB"));
    let lemmas =
        verbs.map(|(gold, token)| token.lemma.as_deref() == Some(&gold.lemma.to_lowercase()));
    println!("verb lemmas    {:.1}% right", share(lemmas));
    Ok(())
}

/// Comments, ranges such as `1-2` and empty nodes such as `8.1` are not words.
fn word(line: &str) -> Option<Gold<'_>> {
    let [number, form, lemma, _, tag, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    number.parse::<usize>().is_ok().then_some(Gold { form, lemma, tag })
}

fn share(outcomes: impl Iterator<Item = bool>) -> f64 {
    let (hits, total) =
        outcomes.fold((0, 0), |(hits, total), hit| (hits + u32::from(hit), total + 1));
    100.0 * f64::from(hits) / f64::from(total)
}
