//! Seeded properties, over documents that are generated from the registered sections.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use touchpaper::{Compiler, Input, Registry, Target, UserData};
use touchpaper_conformance::{
    generate::{self, Assignments, Dice},
    meaning::meaning,
    properties::{self, lenient},
};

fn choices() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), 400)
}

fn changed_keys(old: &Assignments, new: &Assignments, dice: &mut Dice<'_>) -> Vec<String> {
    let compiler = lenient();
    let [old, new] = [old, new].map(|side| {
        compiler
            .inspect([Input::new("node.toml", generate::write(side, dice))])
            .expect("it is accepted")
    });
    compiler.diff(&old, &new).expect("lone nodes pair").nodes()[0]
        .changes()
        .iter()
        .map(|change| change.key().to_owned())
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn output_reads_back_and_depends_on_no_order(choices in choices()) {
        properties::generated_document_is_kept(&lenient(), &choices);
    }

    #[test]
    fn the_order_of_sections_changes_no_byte(choices in choices()) {
        let (compiler, dice) = (lenient(), &mut Dice(&choices));
        let mut sections: Vec<_> = compiler.registry().sections().collect();
        dice.shuffle(&mut sections);
        let shuffled = Compiler::with_registry(Registry::new(sections).unwrap());
        let shuffled = compiler.rules().iter().fold(shuffled, |shuffled, rule| shuffled.allow(rule.code()));
        let toml = generate::write(&generate::document(&compiler, dice), dice);
        prop_assert_eq!(properties::render(&shuffled, &toml), properties::render(&compiler, &toml));
    }

    #[test]
    fn no_string_adds_or_removes_a_key(choices in choices(), any_text in vec(any::<char>(), 0..8)) {
        let text = Dice(&choices).hostile_text() + &String::from_iter(any_text);
        let builder = UserData::for_target(Target::default().with_release("latest".parse().unwrap()));
        let user_data = builder.set("motd", &*text).set_each("unheard-of", [(&*text, touchpaper::Value::list([&*text]))]).render().unwrap();
        let expected = Assignments::from([
            (vec!["settings".into(), "motd".into()], text.clone().into()),
            (vec!["settings".into(), "unheard-of".into(), text.clone()], vec![text].into()),
        ]);
        prop_assert_eq!(generate::flatten(&meaning(user_data.as_toml()).unwrap()), expected);
    }

    #[test]
    fn a_nodespec_and_toml_of_the_same_meaning_give_the_same_bytes(choices in choices()) {
        let (compiler, dice) = (lenient(), &mut Dice(&choices));
        let toml = generate::write(&generate::document(&compiler, dice), dice);
        let mut spec = serde_json::to_value(meaning(&toml).unwrap()).unwrap();
        (spec["apiVersion"], spec["kind"]) = ("touchpaper/v1".into(), "NodeSpec".into());
        let rendered = compiler.render([Input::new("node.json", spec.to_string())]).unwrap();
        prop_assert_eq!(rendered.nodes()[0].as_toml(), properties::render(&compiler, &toml));
    }

    #[test]
    fn a_permutation_is_no_change(choices in choices()) {
        let dice = &mut Dice(&choices);
        let document = generate::document(&lenient(), dice);
        prop_assert_eq!(changed_keys(&document, &document, dice), Vec::<String>::new());
    }

    #[test]
    fn a_change_of_one_value_shows_as_exactly_that_key(choices in choices()) {
        let (compiler, dice) = (lenient(), &mut Dice(&choices));
        let old = generate::document(&compiler, dice);
        let (keys, value) = old.iter().nth(dice.below(old.len())).unwrap();
        let path: Vec<&str> = keys.iter().map(String::as_str).collect();
        let other = generate::value(compiler.registry().setting(&path[1..]).unwrap().kind(), value.clone(), dice);
        // Some choices are two spellings of one thing.
        let spelling = |value| generate::inline(value).replace("\\U00000022", "").replace('-', "").to_lowercase();
        prop_assume!(spelling(&other) != spelling(value));
        let mut new = old.clone();
        new.insert(keys.clone(), other);
        prop_assert_eq!(changed_keys(&old, &new, dice), [touchpaper_core::dotted(path)]);
    }
}
