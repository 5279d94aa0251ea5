//! The work that is measured, and the baseline for each.

pub mod processes;

use std::{fs, hint::black_box, path::Path};

use granit_parser::{Event, Parser};
use touchpaper::{
    Compiler, Effect, Facts, Input, Labels, Role, Sysctl, Taint, Taints, UserData, Variant,
    Variants,
};

/// Each manifest, and how often its upstream generator allocates on the way from YAML to bytes.
pub const MANIFESTS: [(&str, usize); 8] = [
    ("kubeadm-full", 5_721),
    ("eksctl-managed-full", 3_287),
    ("eksctl-self-full", 3_601),
    ("karpenter-full", 1_501),
    ("kubeadm-minimal", 2_852),
    ("eksctl-managed-minimal", 551),
    ("eksctl-self-minimal", 600),
    ("karpenter-minimal", 665),
];

/// A manifest and the facts that it needs.
pub struct Manifest {
    /// Its text.
    pub text: String,
    compiler: Compiler,
    is_karpenter: bool,
}

impl Manifest {
    /// The manifest of this name in `inputs/`.
    pub fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("inputs/{name}.yaml"));
        let facts = Facts::default()
            .cluster_name("demo")
            .api_server("https://api.demo.example.com")
            .cluster_ca(include_str!("../inputs/cluster-ca.pem"))
            .role(Role::Worker)
            .hostname("node-1")
            .bootstrap_payload("BOOTSTRAP")
            .registry_login("puller", "example");
        let text = fs::read_to_string(path).expect("the manifest exists");
        Self {
            text,
            compiler: Compiler::new().facts(facts),
            is_karpenter: name.starts_with("karpenter"),
        }
    }

    /// From the text to checked bytes.
    pub fn render(&self) {
        black_box(
            self.compiler
                .render([Input::new("input.yaml", black_box(&*self.text))])
                .expect("the manifest renders"),
        );
    }

    /// The floor: the YAML parser's events, and the TOML parser on any user data, with nothing kept.
    pub fn parse(&self) {
        let (mut parser, mut is_user_data) = (Parser::new_from_str(black_box(&self.text)), false);
        while let Some(event) = parser.next_event() {
            if let (Event::Scalar { value, .. }, _) = black_box(event.expect("it is YAML")) {
                if is_user_data {
                    black_box(toml::de::DeTable::parse(&value).expect("it is TOML"));
                }
                is_user_data = self.is_karpenter && value == "userData";
            }
        }
    }
}

/// Sixty keys: 25 labels, 25 sysctls and 10 taints.
pub struct SixtyKeys {
    labels: Vec<(String, String)>,
    sysctls: Vec<(String, String)>,
    taints: Vec<(String, String)>,
}

impl Default for SixtyKeys {
    fn default() -> Self {
        // Out of order, so that sorting has work to do.
        let pairs = |count: usize, prefix: &str, value: &str| {
            (0..count)
                .map(|index| (format!("{prefix}{}", index * 7 % count), format!("{value}{index}")))
                .collect()
        };
        Self {
            labels: pairs(25, "example.com/label-", "value-"),
            sysctls: pairs(25, "net.core.setting_", "10"),
            taints: pairs(10, "taint-", "value-"),
        }
    }
}

impl SixtyKeys {
    /// From typed values to checked bytes.
    pub fn render(&self) -> UserData {
        let user_data = UserData::for_target(Variant::among(Variants::AWS_K8S, Some(33)).into())
            .with(self.labels.iter().map(|(key, value)| (key, value)).collect::<Labels<'_>>())
            .with(self.sysctls.iter().map(|(key, value)| (key, value)).collect::<Sysctl<'_>>())
            .with(
                self.taints
                    .iter()
                    .map(|(key, value)| Taint::new(key, value, Effect::NoSchedule))
                    .collect::<Taints<'_>>(),
            );
        user_data.render().expect("the values are valid")
    }

    /// The baseline: the same as an unchecked, unsorted `toml_edit` document.
    pub fn print_unchecked(&self) -> String {
        use toml_edit::{Array, DocumentMut, Item, Table, value};
        let strings = |pairs: &[(String, String)]| {
            Item::Table(pairs.iter().map(|(key, text)| (key, value(text))).collect())
        };
        let taints = self
            .taints
            .iter()
            .map(|(key, text)| (key, value(Array::from_iter([format!("{text}:NoSchedule")]))));
        let kubernetes = Table::from_iter([
            ("node-labels", strings(&self.labels)),
            ("node-taints", Item::Table(taints.collect())),
        ]);
        let kernel = Table::from_iter([("sysctl", strings(&self.sysctls))]);
        let mut document = DocumentMut::new();
        document["settings"] =
            Item::Table(Table::from_iter([("kubernetes", kubernetes), ("kernel", kernel)]));
        document.to_string()
    }
}

/// Prints a measurement beside its baseline, for a path that has no target but must not get slower.
pub fn compare(name: &str, unit: &str, measured: f64, baseline: f64) {
    println!(
        "{name:56} {measured:10.1} {unit:3} against {baseline:10.1}: {:5.2}",
        measured / baseline
    );
}

/// Prints a measurement beside its baseline, and whether their ratio is at most `target`.
pub fn report(name: &str, unit: &str, measured: f64, baseline: f64, target: f64) {
    let ratio = measured / baseline;
    let verdict = if ratio <= target { "met" } else { "MISSED" };
    println!(
        "{name:56} {measured:10.1} {unit:3} against {baseline:10.1}: {ratio:5.2} (at most {target:.2}: {verdict})"
    );
}
