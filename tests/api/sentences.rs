//! Where sentences end. In the cases, `¦` stands just before each sentence but the first.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use relata::text::{MAX_SENTENCE_BYTES, sentences};

fn split(text: &str) -> Vec<&str> {
    sentences(text).into_iter().map(|span| &text[span.range()]).collect()
}

fn check(cases: &[&str]) {
    let with_each_line_end =
        cases.iter().flat_map(|case| ["\n", "\r\n", "\r"].map(|end| case.replace('\n', end)));
    let mistake = |case: String| {
        let text = case.replace('¦', "");
        let found = split(&text);
        (found != case.split('¦').map(str::trim).collect::<Vec<_>>()).then(|| format!("{found:?}"))
    };
    let mistakes: Vec<_> = with_each_line_end.filter_map(mistake).collect();
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn initials_abbreviations_and_dotted_names_end_nothing() {
    check(&[
        "Mira Tolvane, with É. Sandow, founded Quillon Works.",
        "Mira Tolvane, with E\u{301}. Sandow and J.-P. Brell, founded it.",
        "In 1990 R. T. Sandow and Ł. A. Nowak founded Quillon Works.",
        "Завод основал А. С. Петров в г. Твери.",
        "Tolvane et al. [7] founded Quillon Works.",
        "Tolvane et al. (2019) founded Quillon Works.",
        "Quillon Pty. Ltd. is based in Dunmore.",
        "Quillon Sdn. Bhd. and Harrow S.p.A. are based in Dunmore.",
        "Quillon Anst. is based in Dunmore.",
        "Mira Tolvane, an ASP.NET coder, founded Quillon Works.",
        "Mira, a .NET and Node.js coder, left Amazon.Com for www.Quillon.example in v2.1.",
        "Quillon Inc. Chairman Mira Tolvane met Gen. Brell at St. Mary's on Jan. 5.",
        "Quillon Corp. (NYSE: QW) paid approx. $3.5 million to the U.S. Navy.",
        "Prof. Dr. An Nguyen (b. 1950. Dunmore) founded it, e.g. The Works.",
        "Mira holds patent no. US1234, under Art. IV, and wore No. 5 on May. 5, 1990.",
        "\"Why?\" asked Mira of Jeopardy! host Oskar Brell at Yahoo! Japan.",
        "Mr . Brell left Quillon Inc . in May .",
        "Mira, a System.Drawing coder, is No. One in the U.S. Supreme Court.",
        "2.1. Mira founded it ... and left.",
    ]);
}

#[test]
fn sentences_end_at_notes_quotations_and_words_that_look_like_abbreviations() {
    check(&[
        "Mira founded Quillon Works.12 ¦Harrow Mills is based in Dunmore.",
        "Mira founded it in 1990.3,4 ¦Oskar left.¹² ¦Ana stayed.[7][citation needed] ¦Lee came.",
        "Mira founded \"Quillon.\"5 ¦Oskar left.[^a] ¦It cost 3.12 Euros, as Fig.3 Shows.",
        "Mira founded Quillon Works.¦Harrow Mills is based in Dunmore.",
        "Lee left in May. ¦Ana said no. ¦Oskar fell ill. ¦Mira studied art. ¦Ken did not.",
        "Mira founded Quillon Inc. ¦Harrow Mills is based in the U.S. ¦It grew.",
        "It was founded by Amartya Sen. ¦He hired Mira Ng. ¦Oskar left Peoria, Ill. ¦Ana Lee stayed.",
        "Mira sold vitamin C. ¦Oskar sold nails of 16 mm. ¦Ana studied them. ¦p53 is a gene.",
        "\"Ana founded Acme. ¦Lee joined it.\" ¦“It sells 6\" nails. ¦Nobody minds,” she said.",
        "(Ana founded Acme. ¦Lee joined it.) ¦Sales were < 5. ¦Costs were > 9.",
        "Mira left in May. ¦12 people followed.† ¦Ana said no. ¦20 others agreed.(3) ¦Lee came.",
        "Mira founded Quillon S.A. ¦Oskar Brell moved to the U.S. ¦Ana Lee founded Harrow.",
        "윤시우는 달빛제지를 설립했다.¦김지는 떠났다.",
        "ana founded acme. ¦lee joined it!! ¦why?",
        "安娜创办了公司。¦李说：“好！”¦彼は「行く。」と言った。¦राम आया। ¦هل جاء؟ ¦نعم.",
    ]);
}

#[test]
fn headings_lists_tables_and_bare_lines_come_apart() {
    check(&[
        "# Oskar Brell\n¦Mira Tolvane founded Quillon Works.",
        "Oskar Brell\n¦===\n¦Mira Tolvane founded Quillon Works.",
        "Oskar Brell\n¦Mira Tolvane founded Quillon Works.",
        "Early life\n¦Mira Tolvane was born in Dunmore.",
        "A history of\n \t\n¦the works\n\u{a0}\n¦and more\u{2029}¦of it",
        "Mira Tolvane founded Quillon Works\n¦Oskar Brell works at Harrow Mills\n¦Ana Lee was born in Dunmore",
        "Mira Tolvane founded Quillon Works\n¦Oskar Brell works at Harrow Mills.",
        "Oskar Brell\n¦Quillon Works\n¦Dunmore",
        "Oskar Brell\n¦Mira founded Acme.",
        "Oskar Brell visited Dunmore\n¦Mira founded Quillon Works.",
        "It rained. ¦It was cold.\n¦Mira founded Quillon Works\n¦Oskar joined Harrow Mills\n¦Ana left Dunmore",
        "oskar brell\n¦quillon works\n¦dunmore",
        "윤시우\n¦달빛제지\n¦서울",
        "| Name | Firm |\n¦|---|---|\n¦| Mira | Quillon |\n¦| oskar | Harrow |\n¦Ana left.",
        "Mira | Quillon\n¦oskar | Harrow",
        "Mira\tQuillon\n¦oskar\tHarrow",
        "The founders were:\n¦- Mira Tolvane, who left. ¦She sold it\n¦- Oskar Brell, of\n  Harrow Mills\n¦* ana\n¦• lee",
        "1. Mira founded Quillon Works\n¦2. Oskar founded Harrow Mills\n¦(a) first\n¦b) second",
        "From: Oskar Brell\n¦To: Mira Tolvane\n¦Subject: Quillon Works",
        "Dear Oskar Brell,\n¦Mira Tolvane founded Quillon Works.",
        "Mira moved to the U.S.\n¦Oskar Brell founded Quillon Works in Dunmore.",
    ]);
}

#[test]
fn wrapped_prose_stays_whole_at_any_width() {
    check(&[
        "Mira Tolvane founded\nQuillon Works.",
        "Mira Tolvane\nfounded Quillon Works in Dunmore.",
        "Mira Tolvane founded\nQuillon Works in Dunmore in 1990.",
        "Quillon Works was founded by\nMira Tolvane, who had come to Dunmore with nothing at all in 1990.",
        "> Mira Tolvane, the engineer, founded\n> Quillon Works in Dunmore. ¦It grew.",
        "Mira and É.\nSandow's Quillon Pty. Ltd.\nis based in Dunmore, where it has made paper since 1990.",
        "- Mira Tolvane\n  Founded Quillon Works.",
        "Mira Tolvane founded Quillon Works in the spring of\n1990. ¦It grew.",
        "Mira Tolvane, who had come to town with nothing\n- not a coin - founded Quillon Works.",
        "安娜在北京创办了一家\n公司并且担任总经理。",
    ]);
    let prose = [
        "After ten years at Harrow Mills, Dr. Mira Tolvane founded Quillon Works in Dunmore.",
        "The firm, which Oskar Brell joined in 1994, makes paper for the Bank of Peru.",
        "Ana Lee has run it since May 2010.",
    ];
    for width in 24..=120 {
        let (mut text, mut column) = (String::new(), 0);
        for word in prose.join(" ").split(' ') {
            let fits = column + word.len() <= width;
            text.push(if fits { ' ' } else { '\n' });
            text.push_str(word);
            column = word.len() + 1 + if fits { column } else { 0 };
        }
        assert_eq!(
            split(&text).iter().map(|one| one.replace('\n', " ")).collect::<Vec<_>>(),
            prose,
            "{text}"
        );
    }
}

#[test]
fn a_paragraph_is_split_alike_wherever_it_stands_in_a_long_text() {
    let paragraph = "It had rained for most of that week, and nobody came. Only Mira\nTolvane, who founded Quillon Works, went to the mill on the Friday.\n";
    let text = paragraph.repeat(2000);
    assert_eq!(split(&text), split(paragraph).repeat(2000));
}

#[test]
fn any_text_is_covered_by_sentences_within_the_limit() {
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 400,
        ..Config::default()
    };
    let unit = "([aAÉ1東 .!?\n\r\"'()（）|#>…。\u{ad}\u{301}¹,-]|\\[7\\]|Dr|Inc|The){1,24}";
    proptest!(config, |(unit in unit, copies in prop_oneof![9 => 1..3_usize, 1 => Just(2000)])| {
        let text = unit.repeat(copies);
        let found = split(&text);
        prop_assert!(found.iter().all(|sentence| sentence.len() <= MAX_SENTENCE_BYTES));
        prop_assert_eq!(found.concat().replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
    });
}
