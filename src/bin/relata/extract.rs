//! `relata extract`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use relata::extract::{
    EntityFinder, ExtractOptions, Extractor, KnowledgeBase, TypeRule, by_document,
};
use relata::formats::FactFormat;
use relata::report::DocumentsPage;
use relata::text::Finding;
use relata::{Cancel, Engine};

use crate::outcome::{BadRows, Outcome};
use crate::{document_lines, engine, text};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    engine: engine::Arguments,
    #[command(flatten)]
    text: text::Arguments,
    /// Give each fact once for the whole corpus, not once for each document
    #[arg(long)]
    merge: bool,
    /// Limit a relation to these entity types; may be repeated
    #[arg(long, value_name = "RELATION=HEAD,TAIL")]
    types: Vec<TypeRule>,
    /// Mark each fact as known or new, by these facts: CSV, TSV or N-Triples
    #[arg(long, value_name = "FILE")]
    kb: Option<PathBuf>,
    /// How to print the facts
    #[arg(long, value_enum, default_value_t = FormatName::Json)]
    format: FormatName,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    /// One fact a line, with its sentences
    #[value(alias = "jsonl")]
    Json,
    /// One fact a row, with its strongest sentence
    Csv,
    /// RDF
    #[value(aliases = ["nt", "n-triples"])]
    Ntriples,
    /// One JSON line for each document, even if it has no facts
    Documents,
    /// A page of each document's text, with its entities and facts marked
    Html,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (engine, cancel) = (arguments.engine.open()?, Cancel::new());
    let finder = &arguments.text.finder;
    let mut names = finder.names()?;
    let known =
        arguments.kb.as_ref().map(|path| KnowledgeBase::read(path, names.clone())).transpose()?;
    if let Some(known) = known.as_ref().filter(|_| names.is_empty() && !engine.finds_entities()) {
        names = known.entities();
    }
    let finder = finder.open(&names, arguments.engine.options())?;
    if !engine.finds_entities() {
        arguments.text.require(finder.as_ref())?;
    }
    let mut options = ExtractOptions::default();
    (options.merge, options.unsplit) = (arguments.merge, arguments.text.unsplit);
    options.types.clone_from(&arguments.types);
    options.known = known.map(Into::into);
    let format = match arguments.format {
        FormatName::Json => FactFormat::Json,
        FormatName::Csv => FactFormat::Csv,
        FormatName::Ntriples => FactFormat::NTriples,
        FormatName::Documents => {
            return document_lines::write(&arguments.text, &engine, finder.as_ref(), &options);
        }
        FormatName::Html => return write_page(arguments, &engine, finder.as_ref(), &options),
    };

    let extractor = || Extractor::new(&engine, finder.as_ref(), &options, &cancel);
    // Before a header is printed.
    extractor()?;
    let (mut out, mut bad) = (BufWriter::new(io::stdout().lock()), BadRows::default());
    if options.known.is_some() { format.begin_marked(&mut out) } else { format.begin(&mut out) }?;
    let mut answer = |documents: &mut dyn Iterator<Item = _>| {
        for finding in extractor()?.run(documents) {
            match finding? {
                Finding::Fact(fact) => format.write(&mut out, &fact)?,
                Finding::Notice(notice) => text::report(notice, &mut bad),
                _ => {}
            }
        }
        Ok(out.flush()?)
    };
    match options.merge {
        true => answer(&mut arguments.text.documents()),
        false => arguments.text.answer_at_pauses(answer),
    }?;
    bad.finish("the rest of the text was read")
}

fn write_page(
    arguments: &Arguments,
    engine: &Engine,
    finder: Option<&EntityFinder>,
    options: &ExtractOptions,
) -> Outcome {
    if arguments.merge {
        return Err(
            "--format html shows each document with its own facts, so it cannot --merge".into()
        );
    }
    let (cancel, mut bad) = (Cancel::new(), BadRows::default());
    let documents = by_document(engine, finder, options, arguments.text.documents(), &cancel)?;
    let title = format!("Facts found by {}", arguments.engine.model.display());
    let mut page = DocumentsPage::begin(BufWriter::new(io::stdout().lock()), &title)?;
    for document in documents {
        let document = document?;
        page.add(&document)?;
        document.notices.into_iter().for_each(|notice| text::report(notice, &mut bad));
    }
    page.finish()?;
    bad.finish("the rest of the text was read")
}
