//! Gives the same generated nodes to Touchpaper and to a real kubelet, which must agree.
//!
//! ```sh
//! KUBELET=/path/to/kubelet cargo test -p touchpaper-conformance --test kubelet -- --ignored
//! ```
//!
//! It needs root, for `unshare -n` and `setpriv`. `KUBELET_SEED` picks other cases.

#![cfg(unix)]

#[path = "kubelet/judge.rs"]
mod judge;
#[path = "kubelet/node.rs"]
mod node;
#[path = "kubelet/random.rs"]
mod random;
#[path = "kubelet/topics.rs"]
mod topics;

use std::collections::HashSet;

use touchpaper::{Compiler, Effect, Input, Stage};
use touchpaper_kubelet_flags::{GardenerFlags, RegistrationFlags};

use judge::Kubelet;
use node::Node;
use random::Random;

const DRAWS_A_TOPIC: usize = 90;
const FLAG_DRAWS: usize = 40;

fn seeded() -> Random {
    let seed = std::env::var("KUBELET_SEED").map(|seed| seed.parse().expect("a number"));
    Random(seed.unwrap_or(1))
}

#[test]
#[ignore = "needs KUBELET"]
fn check_refuses_exactly_what_kubelet_refuses() {
    let (kubelet, mut random) = (Kubelet::from_environment(), seeded());
    let compiler = Compiler::new().target("aws-k8s-1.34".parse().unwrap());
    let mut disagreements = Vec::new();
    for (topic, generate) in topics::TOPICS {
        let (mut seen, mut accepted, mut refused) = (HashSet::new(), 0, 0);
        for _ in 0..DRAWS_A_TOPIC {
            let mut node = Node::default();
            generate(&mut random, &mut node);
            let user_data = node.user_data();
            let report = compiler.check([Input::new("node.toml", user_data.as_str())]);
            let errors: Vec<_> =
                report.findings().iter().filter(|found| found.is_error()).collect();
            // What the OS refuses never reaches kubelet.
            let stops_earlier = errors.iter().any(|error| error.stage() != Stage::Node);
            if stops_earlier || !seen.insert(user_data.clone()) {
                continue;
            }
            let configuration = node.kubelet_configuration();
            let verdict = kubelet.judge(&configuration, &node.labels_flag(), &node.taints_flag());
            *if verdict.is_ok() { &mut accepted } else { &mut refused } += 1;
            match (verdict, errors.first()) {
                (Ok(()), Some(error)) => {
                    disagreements.push(format!("{user_data}only we refuse: {error}"))
                }
                (Err(reason), None) => {
                    disagreements.push(format!("{user_data}only kubelet refuses: {reason}"))
                }
                _ => {}
            }
        }
        println!("{topic}: {accepted} accepted, {refused} refused");
        assert!(accepted > 0 && refused > 0, "{topic} got only one of the two verdicts");
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n\n"));
}

#[test]
#[ignore = "needs KUBELET"]
fn kubelet_accepts_the_flags_that_we_print() {
    let (kubelet, mut random) = (Kubelet::from_environment(), seeded());
    assert!(kubelet.judge_flags("k8s.io/a=b", "").is_err());
    assert!(kubelet.judge_flags("", "a=b:Evict").is_err());
    let (mut turned_down, mut printed) = (0, 0);
    for _ in 0..FLAG_DRAWS {
        let mut gardener = GardenerFlags::new("1.34.3").unwrap();
        let mut registration = RegistrationFlags::default();
        for _ in 0..12 {
            let (key, value) = (topics::key(&mut random), topics::value(&mut random));
            let value =
                if random.one_in(6) { random.word("a,k8s.io/b=c a:b -a a\"b") } else { value };
            let effect =
                random.pick(&[Effect::NoSchedule, Effect::PreferNoSchedule, Effect::NoExecute]);
            turned_down += usize::from(gardener.label(&key, &value).is_err())
                + usize::from(registration.label(&key, &value).is_err())
                + usize::from(registration.taint(&key, &value, effect).is_err());
        }
        for flags in [gardener.flags(), registration.flags()] {
            // Gardener's other flags name a real node's files and sockets, so they are not passed on.
            let labels = values_of("--node-labels=", &flags);
            let taints = values_of("--register-with-taints=", &flags);
            printed += usize::from(!taints.is_empty());
            assert_eq!(kubelet.judge_flags(&labels, &taints), Ok(()), "{flags:?}");
        }
    }
    assert!(turned_down > 0 && printed > 0);
}

fn values_of(flag: &str, flags: &[String]) -> String {
    flags.iter().filter_map(|printed| printed.strip_prefix(flag)).collect::<Vec<_>>().join(",")
}
