//! One engine, many callers.

use std::thread;

use relata::{Cancel, Device, Engine, ErrorKind, OpenOptions};

use crate::common::instance;
use crate::common::random_model::{RandomModel, Shape};

#[test]
fn merged_calls_and_a_tight_budget_change_no_result() {
    let folder = RandomModel::new(Shape { window: 32, ..Shape::default() }).write();
    let mut options = OpenOptions::from(Device::Cpu);
    options.memory_budget = Some(1000);
    let error = Engine::open(&folder, options.clone()).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    options.memory_budget = error.to_string().rsplit(' ').next().unwrap().parse().ok();
    let (engine, plain) =
        (Engine::open(&folder, options).unwrap(), Engine::open(&folder, Device::Cpu).unwrap());

    let (plain, cancel) = (plain.model().unwrap(), Cancel::new());
    let call = |caller: usize| {
        let sentence = |n| instance(&format!("Ana paid {caller} for {n} at Acme"), "Ana", "Acme");
        let sentences: Vec<_> = (0..caller * caller % 300).map(sentence).collect();
        let bags: Vec<_> = sentences.chunks(1 + caller % 4).collect();
        assert_eq!(engine.score(&bags, &cancel), plain.score(&bags, &cancel));
        assert_eq!(engine.encode(&sentences, &cancel), plain.encode(&sentences, &cancel));
    };
    thread::scope(|scope| (0..24).for_each(|caller| drop(scope.spawn(move || call(caller)))));
}
