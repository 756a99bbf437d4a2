//! Finding listed names. In the cases, `⟦` and `⟧` stand around what must be found.

use relata::extract::NameList;
use relata::formats::NamedEntity;

fn check(ignore_case: bool, cases: &[(&str, &str)]) {
    for (names, marked) in cases {
        let entity =
            |name: &str| NamedEntity { id: name.into(), kind: None, names: vec![name.into()] };
        let list =
            NameList::new(&names.split('|').map(entity).collect::<Vec<_>>(), ignore_case).unwrap();
        let mut text = marked.replace(['⟦', '⟧'], "");
        for mention in list.find(&text).iter().rev() {
            text.insert(mention.span.end, '⟧');
            text.insert(mention.span.start, '⟦');
        }
        assert_eq!(text, *marked);
    }
}

#[test]
fn typography_hides_no_name() {
    check(
        false,
        &[
            (
                "Quillon Works",
                "\u{feff}⟦Quil\u{ad}lon\u{a0}Wo\u{200b}rks⟧\u{200e}, ⟦Quillon \u{2060} Works⟧",
            ),
            ("Quil\u{ad}lon|Oﬃce", "⟦Quillon⟧ ⟦Office⟧"),
            ("Griffin", "⟦Grifﬁn⟧ ⟦Griﬃn⟧ ⟦Ｇｒｉｆｆｉｎ⟧ griffin"),
            ("Acme", "⟦Acme⟧™ ⟦Acme⟧¹ ⟦Acme⟧® ⟦Acme⟧’s by\u{200b}⟦Acme⟧\u{200b}then"),
            ("Anne-Sofie O'Brell", "⟦Anne‑Sofie O’Brell⟧ ⟦Anne-\r\nSofie O´Brell⟧"),
            (
                "Tolvane|Ki-moon",
                "⟦Tol-\nvane⟧ ⟦Tol\u{ad}\r\nvane⟧ ⟦Ki-\nmoon⟧ Tol-vane ⟦Tolvane⟧-\nled",
            ),
            ("Mira Tolvane", "> ⟦Mira\n> Tolvane⟧ Mira\n \nTolvane"),
            ("Việt|ガス", "⟦Vie\u{302}\u{323}t⟧ ⟦Viê\u{323}t⟧ ⟦ｶﾞｽ⟧"),
            ("東京大学", "在⟦東京\n大学⟧的"),
        ],
    );
}

#[test]
fn part_of_a_word_or_of_a_letter_is_no_name() {
    check(false, &[("Ana|Zoe|Grif|カ", "Ana\u{ad}lysis Zoë Zoe\u{308} Griﬁ Ana2 カ\u{3099}")]);
}

#[test]
fn letter_case_is_ignored_in_every_alphabet() {
    check(
        true,
        &[
            ("Yeşilvadi|Işık", "⟦YEŞİLVADİ⟧'de ⟦YEŞILVADI⟧ ⟦IŞIK⟧ Yesilvadi"),
            ("İZMİR", "⟦izmir⟧ ⟦I\u{307}zmir⟧"),
            ("Großmann", "⟦GROSSMANN⟧ ⟦GROẞMANN⟧"),
            ("Οδυσσέας", "⟦ΟΔΥΣΣΕΑΣ⟧ ⟦οδυσσέας⟧"),
            ("René", "⟦RENÉ⟧ RENE"),
        ],
    );
}

#[test]
fn a_name_is_found_with_the_particles_that_its_language_attaches() {
    check(
        false,
        &[
            (
                "윤시우|달빛제지",
                "⟦윤시우⟧는 ⟦달빛제지⟧를 설립했다. ⟦달빛제지⟧에서는 ⟦윤시우⟧씨가 ⟦윤시우⟧였다",
            ),
            ("서울|부산|Acme", "⟦서울⟧로 ⟦부산⟧으로부터 ⟦서울⟧이다 ⟦부산⟧이라는 ⟦Acme⟧는"),
            ("김지|서울", "김지은 서울대학교 남서울"),
            ("윤시우", "⟦윤시우⟧\u{1102}\u{1173}\u{11ab}"),
            ("بغداد|ليد", "و⟦بغداد⟧ وليد"),
            ("ירושלים", "ב⟦ירושלים⟧"),
        ],
    );
}
