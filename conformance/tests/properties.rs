//! Seeded properties, over documents that are generated from the registered sections.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use touchpaper::{
    Boot, Builder, Cluster, Compiler, Effect, Input, Labels, Proxy, Registry, Sysctl, Taint,
    Taints, Target, UserData,
};
use touchpaper_conformance::{
    cases::{self, Case},
    generate::{self, Assignments, Dice},
    meaning::meaning,
    properties::{self, lenient},
};

type AddBlock = fn(Builder<'static>) -> Builder<'static>;

/// Blocks of different sections, most of which write into a table that another also writes into.
const BLOCKS: [AddBlock; 9] = [
    |builder| {
        builder
            .with(Boot::default().kernel_parameter("console", ["tty0"]).reboot_to_reconcile(true))
    },
    |builder| builder.with(Cluster::default().name("demo").domain("cluster.local")),
    |builder| builder.with(Labels::from([("team", "ml")])),
    |builder| builder.with(Proxy::new("http://proxy.example.com:3128")),
    |builder| builder.with(Sysctl::from([("vm.max_map_count", "262144")])),
    |builder| builder.with(Taints::from([Taint::new("dedicated", "gpu", Effect::NoSchedule)])),
    |builder| builder.set("kernel.lockdown", "integrity"),
    |builder| builder.set("kubernetes.cloud-provider", "external"),
    |builder| builder.set("network.hostname", "node-1"),
];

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

#[test]
fn each_case_means_what_its_output_means() {
    let any_release = lenient().target(cases::target(Some("latest"), None)).allow("invalid-value");
    for case in Case::rendering() {
        println!("{}", case.0.display());
        let inspection = case.compiler().inspect(case.input()).unwrap();
        properties::diff_agrees_with_the_output(&any_release, &inspection, &case.render().unwrap());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn output_reads_back_and_depends_on_no_order(choices in choices()) {
        properties::generated_document_is_kept(&lenient(), &choices);
    }

    #[test]
    fn the_order_of_blocks_changes_no_byte(choices in choices()) {
        let render = |blocks: &[AddBlock]| {
            let builder = UserData::for_target("aws-k8s-1.33".parse().unwrap());
            let builder = blocks.iter().fold(builder, |builder, add| add(builder));
            builder.render().unwrap().as_toml().to_owned()
        };
        let mut shuffled = BLOCKS;
        Dice(&choices).shuffle(&mut shuffled);
        prop_assert_eq!(render(&shuffled), render(&BLOCKS));
    }

    /// The linker decides that order. It must reach neither the listings nor the order of the checks.
    #[test]
    fn the_order_of_registration_changes_no_listing(choices in choices()) {
        let listing = |registry: &Registry| -> Vec<String> {
            let settings = registry.settings().map(|(_, setting)| setting.path());
            let rules = registry.rules().map(|rule| rule.code().to_owned());
            let blocks = registry.blocks().map(|block| block.name().to_owned());
            settings.chain(rules).chain(blocks).collect()
        };
        let compiler = Compiler::new();
        let mut sections: Vec<_> = compiler.registry().sections().collect();
        Dice(&choices).shuffle(&mut sections);
        prop_assert!(listing(&Registry::new(sections).unwrap()) == listing(compiler.registry()));
    }

    #[test]
    fn no_string_adds_or_removes_a_key(choices in choices(), any_text in vec(any::<char>(), 0..8)) {
        let text = Dice(&choices).hostile_text() + &String::from_iter(any_text);
        let builder = UserData::for_target(Target::default().with_release("9.0.0".parse().unwrap()));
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
