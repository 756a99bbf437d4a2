//! Finding the neighbours in an index that is too large to search whole.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::index::{Example, Settings};

use crate::support::*;

fn numbered(examples: Vec<Example>) -> Vec<Example> {
    examples.into_iter().zip(0..).map(|(example, id)| example.with_id(format!("{id}"))).collect()
}

#[test]
fn common_wording_is_found_when_the_rare_words_lead_elsewhere() {
    let mut settings = Settings::default();
    (settings.hashes, settings.bands) = (8, 8);
    let common = (0..9000).map(|n| {
        let verb = ["founded", "sued", "married"][n % 3];
        example(&format!("[A{n}] {verb} {{B{n}}}"), verb)
    });
    let rare = (0..250).map(|n| {
        let marked = format!("Some [c{n}] of the sea were near to {{d{n}}} all day long in Peru");
        example(&marked, ["founded", "sued", "married", "NA"][n % 4])
    });
    let index = taught_with(&settings, &common.chain(rare).collect::<Vec<_>>());
    for marked in ["[Zed] sued {Yan}", "[Zed] sued {Yan} over a mine in Peru"] {
        let prediction = ask(&index, marked);
        assert_eq!(prediction.relation(), Some("sued"), "{marked}");
        let nearest = index.find(&[nearest(&prediction)]).unwrap().remove(0).unwrap();
        assert!(nearest.instance.text().contains("sued"), "{marked}");
    }
}

/// Enough is deleted that memory is compacted, and the batches leave segments of all sizes.
#[test]
fn much_rewriting_in_batches_of_any_size_answers_as_a_fresh_index() {
    for settings in [Settings::default(), Settings::paper()] {
        let (mut left, asked) = (numbered(corpus(1, 5000)), queries(2, 40));
        let (index, mut random) =
            (taught_with(&settings, &left), Xoshiro256PlusPlus::seed_from_u64(1));
        for size in [900, 1, 70, 1500, 3, 300, 12] {
            left.shuffle(&mut random);
            let gone = left.split_off(left.len() - size);
            index.delete(&Vec::from_iter(gone.iter().flat_map(|example| &example.id))).unwrap();
            for batch in gone[..size / 2].chunks(size / 9 + 1) {
                add(&index, batch);
                left.extend_from_slice(batch);
            }
            left[0].label = "rare".into();
            index.relabel(&[(left[0].id.as_ref().unwrap(), "rare")]).unwrap();
            if size < 100 {
                let fresh = taught_with(&settings, &left);
                assert_eq!(index.counts(), fresh.counts());
                assert_eq!(answers(&index, &asked), answers(&fresh, &asked), "after {size}");
            }
        }
    }
}

#[test]
fn copies_are_named_by_their_smallest_id_as_they_are_deleted() {
    let marked = "[Ana] founded {Acme}";
    let mut ids: Vec<_> = (0..300).map(|number| number.to_string()).collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    ids.shuffle(&mut random);
    let index = taught(&Vec::from_iter(ids.iter().map(|id| example(marked, "x").with_id(id))));
    ids.shuffle(&mut random);
    while let Some(smallest) = ids.iter().min() {
        let neighbour = ask(&index, marked).evidence.neighbours.remove(0);
        assert_eq!((&*neighbour.id, neighbour.examples), (smallest.as_str(), ids.len()));
        let smallest = ids.iter().position(|id| id == smallest).unwrap();
        index.delete(&[ids.swap_remove(smallest), ids.pop().unwrap()]).unwrap();
    }
}
