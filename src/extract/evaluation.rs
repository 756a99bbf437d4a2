//! Extraction from start to end, judged against annotated texts.

use super::extractor::{ExtractOptions, Extractor};
use super::reader::EntityFinder;
use super::rules::directed_relation;
use crate::engine::Engine;
use crate::error::Result;
use crate::metrics::{FactReport, FactTally};
use crate::runtime::Cancel;
use crate::text::{AnnotatedText, Document, Finding, Labels, Notice};

/// Texts that are extracted from together.
const TEXTS_TOGETHER: usize = 256;

/// Extracts from each of `texts` with its annotated entities given. If there is a `finder`, or the
/// engine finds entities itself, it extracts from the raw text too. `notice` hears of any text that
/// was passed over, whose facts count as missed.
pub fn evaluate(
    engine: &Engine,
    finder: Option<&EntityFinder>,
    mut texts: impl Iterator<Item = AnnotatedText>,
    cancel: &Cancel,
    mut notice: impl FnMut(Notice),
) -> Result<FactReport> {
    let labels = engine.labels()?;
    let mut raw = (finder.is_some() || engine.finds_entities()).then(FactTally::default);
    let (mut given, mut count) = (FactTally::default(), 0);
    loop {
        let batch: Vec<_> = texts
            .by_ref()
            .take(TEXTS_TOGETHER)
            .map(|text| as_facts(text, engine, &labels))
            .collect::<Result<_>>()?;
        if batch.is_empty() {
            break;
        }
        count += batch.len();
        for texts in batch.chunk_by(|a, b| a.is_sentence == b.is_sentence) {
            let judge = Judge { engine, labels: &labels, texts, cancel };
            judge.run(None, true, &mut given, &mut notice)?;
            raw.as_mut().map_or(Ok(()), |raw| judge.run(finder, false, raw, &mut notice))?;
        }
    }
    Ok(FactReport {
        texts: count,
        mentions: raw.as_ref().map(FactTally::mentions),
        facts: raw.as_ref().map(FactTally::facts),
        facts_with_given_entities: given.facts(),
        mistakes: raw.unwrap_or(given).mistakes,
    })
}

/// With its labels as extraction would give them: SemEval's `R(e2,e1)` is `R`, the other way round.
fn as_facts(mut text: AnnotatedText, engine: &Engine, labels: &Labels) -> Result<AnnotatedText> {
    text.check().map_err(|error| error.within(&text.name))?;
    for ([head, tail], names) in std::mem::take(&mut text.relations) {
        text.relations.entry([head, tail]).or_default();
        for name in labels.relations_among(names.iter().map(String::as_str)) {
            if !engine.keeps(name) {
                continue;
            }
            let (relation, swapped) = directed_relation(name);
            let pair = if swapped { [tail, head] } else { [head, tail] };
            if relation != name {
                text.relations.entry([tail, head]).or_default();
            }
            text.relations.entry(pair).or_default().insert(relation.to_owned());
        }
    }
    Ok(text)
}

struct Judge<'a> {
    engine: &'a Engine,
    labels: &'a Labels,
    texts: &'a [AnnotatedText],
    cancel: &'a Cancel,
}

impl Judge<'_> {
    fn run(
        &self,
        finder: Option<&EntityFinder>,
        is_given: bool,
        tally: &mut FactTally,
        notice: &mut impl FnMut(Notice),
    ) -> Result<()> {
        let document = |text: &AnnotatedText| Document {
            id: text.name.clone(),
            text: text.text.clone(),
            mentions: if is_given { text.mentions_with_ids() } else { Vec::new() },
            searched: is_given,
            continues: false,
        };
        let options = ExtractOptions { unsplit: self.texts[0].is_sentence, ..Default::default() };
        let extractor = Extractor::new(self.engine, finder, &options, self.cancel)?;
        let (findings, mentions) = extractor.run_with_mentions(self.texts.iter().map(document))?;
        let mut found = vec![(Vec::new(), Vec::new()); self.texts.len()];
        mentions.into_iter().for_each(|(document, mention)| found[document].0.push(mention));
        for finding in findings {
            match finding {
                Finding::Fact(fact) => found[fact.support[0].document.number].1.push(fact),
                Finding::Notice(passed_over) => notice(passed_over),
            }
        }
        for (text, (mentions, facts)) in self.texts.iter().zip(found) {
            tally.add(text, self.labels, &mentions, &facts);
        }
        Ok(())
    }
}
