//! Reading examples back.

use relata::ErrorKind::Io;
use relata::index::{Access, Example, Index, Settings};

use crate::support::*;

fn all(index: &Index) -> Vec<Example> {
    index.examples().unwrap().map(Result::unwrap).collect()
}

fn numbered(count: usize) -> Vec<Example> {
    let named = |(example, id): (Example, usize)| example.with_id(id.to_string());
    corpus(1, count).into_iter().zip(0..).map(named).collect()
}

#[test]
fn examples_come_back_as_they_were_taught_from_a_file_and_from_memory() {
    let (_folder, path) = scratch_path();
    for index in [Index::open_or_create(&path, &Settings::default()).unwrap(), taught(&[])] {
        let mut expected = five_examples();
        expected[2].correction = true;
        add(&index, &expected);
        index.delete(&["born"]).unwrap();
        index.relabel(&[("founder", "owns")]).unwrap();
        expected[0].label = "owns".into();
        assert_eq!(all(&index), [&expected[2..], &expected[..1]].concat());
        let found = index.find(&["founder", "born", "based", "", "founder"]).unwrap();
        let [founder, based] = [0, 2].map(|position| Some(expected[position].clone()));
        assert_eq!(found, [founder.clone(), None, based, None, founder]);
    }
}

#[test]
fn a_stream_gives_each_example_once_while_they_are_written() {
    let (_folder, path) = scratch_path();
    let (index, stored) = (Index::open_or_create(&path, &Settings::default()), numbered(5000));
    let index = index.unwrap();
    add(&index, &stored);
    let mut stream = index.examples().unwrap().map(Result::unwrap);
    assert_eq!(stream.next().as_ref(), stored.first());
    index.relabel(&[("0", "new"), ("4998", "new")]).unwrap();
    index.delete(&["4999"]).unwrap();
    let rest: Vec<_> = stream.collect();
    assert_eq!(rest[..4997], stored[1..4998]);
    assert_eq!((rest.len(), &*rest[4997].label), (4998, "new"));
}

#[test]
fn a_reader_that_is_behind_finds_only_text_that_is_still_stored() {
    let (_folder, path) = scratch_path();
    let (writer, stored) = (Index::open_or_create(&path, &Settings::default()), numbered(3));
    let writer = writer.unwrap();
    add(&writer, &stored);
    let reader = Index::open(&path, Access::ReadOnly).unwrap();
    writer.relabel(&[("0", "new")]).unwrap();
    writer.delete(&["1"]).unwrap();
    add(&writer, &[example("[Cy] met {Di}", "met").with_id("2")]);
    assert_eq!(reader.find(&["0", "1", "2"]).unwrap(), [Some(stored[0].clone()), None, None]);
    std::fs::remove_file(&path).unwrap();
    assert_eq!(kind(reader.find(&["0"])), Some(Io));
}
