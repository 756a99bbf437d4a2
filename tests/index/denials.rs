//! A denial takes away the fact that it is about, and no other.

use crate::support::*;

/// `A` founded `B`, or was born in `C`.
fn facts_of(index: &relata::index::Index, frame: &str) -> usize {
    let name = |word: &str| match word.trim_end_matches([',', '.']) {
        "A" => word.replace('A', "[Mira Tolvane]"),
        "B" => word.replace('B', "{Quillon Works}"),
        "C" => word.replace('C', "{Dunmore}"),
        _ => word.to_owned(),
    };
    facts(&ask(index, &frame.split(' ').map(name).collect::<Vec<_>>().join(" "))).len()
}

#[test]
fn a_denied_statement_gives_no_fact() {
    let index = sample_index();
    let wrong = [
        "A never founded B.",
        "A hasn't founded B.",
        "A has NOT founded B.",
        "B was not founded by A.",
        "Neither Oskar Brell nor A founded B.",
        "Neither A nor Oskar Brell founded B.",
        "Neither the chemist Oskar Brell nor the painter A founded B.",
        "A founded neither Harrow Mills nor B.",
        "Oskar Brell, not A, founded B.",
        "Oskar Brell rather than A founded B.",
        "A founded Harrow Mills, not B.",
        "A founded Harrow Mills but not B.",
        "A never founded Harrow Mills and B.",
        "It was not A who founded B.",
        "It is false that A founded B.",
        "It isn't true that A founded B.",
        "It is not the case that B was founded by A.",
        "It is a myth that A was born in C.",
        "There is no evidence that A founded B.",
        "No one believes that A founded B.",
        "I do not think A founded B.",
        "The family denied that A founded B.",
        "Historians doubt that A was born in C.",
        "A denied that she founded B.",
        "A denies having founded B.",
        "A failed to found B.",
        "A has yet to found B.",
        "A is wrongly said to have founded B.",
        "A, a chemist, never founded B.",
        "A has not, as some say, founded B.",
        "Never has A founded B.",
        "At no time was A born in C.",
        "The claim that A founded B is false.",
        "Reports that A was born in C are not true.",
        "Not born in C, A came there late.",
        "It was in C that A was not born.",
    ]
    .into_iter()
    .filter(|frame| facts_of(&index, frame) > 0);
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_negation_about_something_else_leaves_the_fact() {
    let index = sample_index();
    let lost = [
        "A not only founded B but ran it.",
        "Not only A but also Oskar Brell founded B.",
        "A no doubt founded B.",
        "A, who never finished school, founded B.",
        "A, not Oskar Brell, founded B.",
        "A never married and founded B.",
        "A did not study but founded B.",
        "A founded B, not Harrow Mills.",
        "A founded B but never ran it.",
        "A founded the not-for-profit B.",
        "B was founded by none other than A.",
        "B was not founded by A alone.",
        "Although she had no money, A founded B.",
        "Oskar Brell did not help, and A founded B.",
        "Nothing changed until A founded B.",
        "Not surprisingly, A founded B.",
        "It was not until 1990 that A founded B.",
        "It is no secret that A founded B.",
        "There is no doubt that A was born in C.",
        "Nobody denies that A founded B.",
        "Oskar Brell did not know that A founded B.",
        "It is false that A, who founded B, has died.",
        "The police did not question B co-founder A.",
        "Oskar Brell failed to come when A founded B.",
    ]
    .into_iter()
    .filter(|frame| facts_of(&index, frame) != 1);
    assert_eq!(lost.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn other_languages_deny_too() {
    for (taught_as, stated, denied) in [
        ("[Ana] gründete {Acme}.", "[Bo] gründete {Lux}.", "[Bo] gründete {Lux} nicht."),
        ("[Ana] gründete {Acme}.", "[Bo] gründete {Lux}.", "Weder Cy noch [Bo] gründete {Lux}."),
        ("[Ana] a fondé {Acme}.", "[Bo] a fondé {Lux}.", "[Bo] n'a pas fondé {Lux}."),
        ("[Ana] fundó {Acme}.", "[Bo] fundó {Lux}.", "Es falso que [Bo] fundó {Lux}."),
        ("[Иван] основал {Зарю}.", "[Олег] основал {Луч}.", "Не [Олег] основал {Луч}."),
        ("[王芳]创办了{星河}。", "[张伟]创办了{明光}。", "[张伟]没有创办{明光}。"),
    ] {
        let index = taught(&[example(taught_as, "founded")]);
        let counts = [stated, denied].map(|marked| facts(&ask(&index, marked)).len());
        assert_eq!(counts, [1, 0], "{denied}");
    }
}

#[test]
fn a_relation_that_is_a_denial_can_be_taught() {
    let index = taught(&[
        example("[Aspirin] does not bind {Actin}.", "does_not_bind"),
        example("[Myosin] binds {Actin}.", "binds"),
    ]);
    assert_eq!(facts(&ask(&index, "[Keratin] does not bind {Tubulin}.")), ["does_not_bind"]);
    assert_eq!(facts(&ask(&index, "[Keratin] binds {Tubulin}.")), ["binds"]);
}
