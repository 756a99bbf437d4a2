//! Knowledge bases: reading them, marking facts by them, and labelling text with them.

use std::fs;
use std::io::Write;

use flate2::write::GzEncoder;
use relata::extract::{ExtractOptions, KnowledgeBase, LabelOptions, Labelled};
use relata::formats::{
    FactFormat, NamedEntity, Triple, read_bags, read_triples, write_representative_row_json,
    write_row_json,
};
use relata::index::{Index, Settings};
use relata::text::Fact;
use relata::{Cancel, Engine, Indexing, train};
use tempfile::{NamedTempFile, TempDir};

use crate::common::family::{documents, entity, extract, family, finder, triple};

const DUMP: &str = r#"# started 2016
<http://www.wikidata.org/entity/Q1> <http://www.wikidata.org/prop/direct/P40> <http://www.wikidata.org/entity/Q2> .
<http://www.wikidata.org/entity/Q1> <http://www.w3.org/2000/01/rdf-schema#label> "Zo\u00EB Park"@en .
<http://www.wikidata.org/entity/Q1> <http://www.w3.org/2004/02/skos/core#altLabel> "Zoë"@de .
<http://www.wikidata.org/entity/Q1> <http://schema.org/description> "a person"@en .
<http://www.wikidata.org/entity/Q1> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://wikiba.se/ontology#Item> .
<http://www.wikidata.org/entity/Q2> <http://schema.org/name> "Bo" .
<http://www.wikidata.org/entity/P40> <http://www.w3.org/2000/01/rdf-schema#label> "Parent"@en .
<http://www.wikidata.org/entity/P40> <http://wikiba.se/ontology#directClaim> <http://www.wikidata.org/prop/direct/P40> .
<http://dbpedia.org/resource/Cy_Lund>	<http://dbpedia.org/ontology/spouse>	<http://dbpedia.org/resource/D%C3%AD>	.
<http://dbpedia.org/resource/Cy_Lund> <http://dbpedia.org/ontology/wikiPageWikiLink> <http://dbpedia.org/resource/Peru> .
<http://dbpedia.org/resource/Cy_Lund> <http://dbpedia.org/ontology/birthYear> "1961"^^<http://www.w3.org/2001/XMLSchema#gYear> .
<http://dbpedia.org/resource/Cy_Lund> <http://dbpedia.org/ontology/career> _:b0 .
"#;

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

/// The facts of `text`, with the entities `listed`, or else those of the knowledge base.
fn marked(knowledge: &[u8], listed: &[NamedEntity], text: &str) -> Vec<Fact> {
    let known = KnowledgeBase::read(file(knowledge).path(), listed.to_vec()).unwrap();
    let finder = if listed.is_empty() { finder(&known.entities()) } else { finder(listed) };
    let mut options = ExtractOptions::default();
    options.known = Some(known.into());
    extract(&family(), Some(&finder), &options, &[text])
}

fn marks(facts: &[Fact]) -> Vec<bool> {
    facts.iter().map(|fact| fact.known.unwrap()).collect()
}

fn written(format: FactFormat, facts: &[Fact]) -> String {
    let mut out = Vec::new();
    format.begin_marked(&mut out).unwrap();
    facts.iter().for_each(|fact| format.write(&mut out, fact).unwrap());
    String::from_utf8(out).unwrap()
}

#[test]
fn a_dump_gives_its_facts_and_names_and_not_its_bookkeeping() {
    let mut zipped = GzEncoder::new(Vec::new(), Default::default());
    zipped.write_all(DUMP.replace('\n', "\r\n").as_bytes()).unwrap();
    for file in [file(DUMP), file(zipped.finish().unwrap())] {
        assert_eq!(read_triples(file.path()).unwrap().len(), 3);
        let entities = KnowledgeBase::read(file.path(), Vec::new()).unwrap().entities();
        let names = Vec::from_iter(entities.iter().map(|entity| entity.names.join("|")));
        assert_eq!(names, ["Zoë Park|Zoë", "Bo", "Cy_Lund", "Dí", "1961"]);
    }
}

#[test]
fn a_bad_line_is_named_and_so_is_turtle() {
    let error = |text: &str| read_triples(file(text).path()).unwrap_err().to_string();
    assert!(error(&format!("{DUMP}<a:b> <a:c> .\n")).contains(":14: not valid N-Triples"));
    assert!(error("@prefix ex: <http://example.org/> .\n").contains(":1: this is Turtle"));
}

#[test]
fn a_fact_is_known_by_the_ids_or_the_names_of_its_entities() {
    let text = "Zoë raised Bo. Zoë raised Dí. Dí married Cy Lund.";
    let by_name = ["Zoë", "Bo", "Dí", "Cy Lund"].map(|name| entity(name, name));
    let by_id = [("Q1", "Zoë"), ("Q2", "Bo"), ("d", "Dí"), ("c", "Cy Lund")];
    let by_id = by_id.map(|(id, name)| entity(id, name));
    let table = "Zoë,Parent,Bo\nCy_Lund,spouse,Dí\nDí,parent,Zoë\n";
    for knowledge in [DUMP, table] {
        for listed in [&[][..], &by_name, &by_id] {
            let facts = marked(knowledge.as_bytes(), listed, text);
            assert_eq!(marks(&facts), [true, false, true, true], "{listed:?} in {knowledge}");
        }
    }
}

#[test]
fn a_namesake_does_not_share_a_known_fact() {
    let listed = [entity("Q1", "Zoë Park"), entity("Q7", "Zoë"), entity("Q2", "Bo")];
    let facts = marked(DUMP.as_bytes(), &listed, "Zoë Park raised Bo. Zoë raised Bo.");
    assert_eq!(Vec::from_iter(facts.iter().map(triple)), ["Q1 parent Q2", "Q7 parent Q2"]);
    assert_eq!(marks(&facts), [true, false]);
}

#[test]
fn every_format_has_the_mark_and_its_own_triples_load() {
    let listed = [entity("Zoë <100%> Park", "Zoë"), entity("https://example.org/a b", "Bo")];
    let new = marked(b"Al,parent,Bo\n", &listed, "Zoë raised Bo.");
    let [triples, table] = [FactFormat::NTriples, FactFormat::Csv].map(|one| written(one, &new));
    assert!(triples.ends_with("> . # new\n") && table.ends_with(",false\n"), "{triples}{table}");
    assert!(table.lines().next().unwrap().ends_with(",known"));
    assert!(written(FactFormat::Json, &new).contains(r#""known":false"#));
    for earlier in [triples, table] {
        let known = marked(earlier.as_bytes(), &listed, "Zoë raised Bo.");
        assert!(written(FactFormat::NTriples, &known).ends_with("> . # known\n"), "{earlier}");
    }
}

/// In each of `count` texts, one person founds a company and is listed with two others. The knowledge
/// base has `share` of those facts.
fn labelled(count: usize, share: f32, options: &LabelOptions) -> Vec<Labelled> {
    let name = |kind: usize, number: usize| {
        let code = ((number * 4 + kind) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 30;
        let letters = (0..6).map(|at| char::from(b'a' + (code >> (5 * at) & 15) as u8));
        String::from_iter(['K'].into_iter().chain(letters))
    };
    let fact = |n| Triple { head: name(0, n), relation: "founder".into(), tail: name(1, n) };
    let names = (0..count).flat_map(|n| (0..4).map(move |kind| name(kind, n)));
    let known = KnowledgeBase::new(
        (0..(share * count as f32) as usize).map(fact).collect(),
        names.map(|name| entity(&name, &name)).collect(),
    );
    let text = |n| {
        let [ana, acme, bo, cy] = [0, 1, 2, 3].map(|kind| name(kind, n));
        format!("{ana} founded {acme}. Then came {ana}, {bo} and {cy}.")
    };
    let (finder, texts) = (finder(&known.entities()), Vec::from_iter((0..count).map(text)));
    let report = |notice| panic!("{notice:?}");
    known.label(Some(&finder), documents(&texts), options, &Cancel::new(), report).unwrap()
}

#[test]
fn labelling_keeps_every_pair_and_samples_only_the_training_side() {
    let size = |bags: &[Labelled], test| bags.iter().filter(|bag| bag.test == test).count();
    let mut options = LabelOptions::default();
    let all = labelled(50, 1.0, &options);
    assert!(all.len() == 50 * 8 && all.iter().all(|bag| bag.representative));

    options.negatives = 1.0;
    let sampled = labelled(50, 1.0, &options);
    let facts = sampled.iter().filter(|bag| !bag.test && bag.labels.contains("founder")).count();
    assert_eq!((size(&sampled, false), size(&sampled, true)), (2 * facts, size(&all, true)));
    assert!(sampled.iter().all(|bag| bag.representative == bag.test));
}

#[test]
fn an_index_of_representative_rows_finds_what_the_knowledge_base_lacks() {
    let (folder, bags) = (TempDir::new().unwrap(), labelled(300, 0.4, &LabelOptions::default()));
    let index_of = |representative: bool| {
        let (path, mut rows) = (folder.path().join("rows.jsonl"), Vec::new());
        let write = if representative { write_representative_row_json } else { write_row_json };
        for bag in bags.iter().filter(|bag| !bag.test) {
            write(&mut rows, &bag.instances[0], &bag.ids, bag.labels.first().unwrap()).unwrap();
        }
        fs::write(&path, rows).unwrap();
        let index = Index::in_memory(&Settings::default()).unwrap();
        let batches = Indexing::default().add(&index, read_bags(&[path], false).unwrap());
        assert!(batches.flat_map(Result::unwrap).all(|id| id.is_ok()));
        Engine::from(index)
    };
    let test = Vec::from_iter(bags.iter().filter(|bag| bag.test));
    let is_stated =
        |bag: &Labelled| bag.instances[0].text().starts_with(&format!("{} founded", bag.ids[0]));
    let found = |engine: &Engine| {
        let asked = Vec::from_iter(test.iter().map(|bag| &bag.instances));
        let answers = engine.score(&asked, &Cancel::new()).unwrap().into_iter().flatten();
        let accepted = test.iter().zip(answers).filter(|(_, answer)| !answer.accepted.is_empty());
        accepted.inspect(|(bag, _)| assert!(is_stated(bag))).count()
    };
    let (plain, fitted) = (index_of(false), index_of(true));
    assert!(!plain.has_thresholds().unwrap());
    let stated = test.iter().filter(|bag| is_stated(bag)).count();
    let counts = [found(&plain), found(&fitted)];
    assert!(2 * counts[0] < stated && 4 * counts[1] > 3 * stated, "{counts:?} of {stated}");

    // Each fact also comes as a row of another relation, which says nothing against it.
    let rows = test.iter().flat_map(|bag| {
        let second = bag.labels.contains("founder").then(|| ["owner".to_owned()].into());
        let row =
            |labels| train::Example { instances: bag.instances.clone(), labels, name: "".into() };
        [bag.labels.clone()].into_iter().chain(second).map(row).collect::<Vec<_>>()
    });
    fitted.fit_thresholds(&rows.collect::<Vec<_>>(), &Cancel::new()).unwrap();
    assert!(found(&fitted) >= counts[1]);
}
