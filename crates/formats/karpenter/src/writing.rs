//! The other way: from settings to a class and a pool that deliver them.

use std::fmt::Write;

use touchpaper_core::{Entry, Release, Table, Target, Value, Variants};
use touchpaper_fleet::launch::CLUSTER_KEYS;

use crate::{kubelet, pool::is_applied_later, release::Karpenter};

/// The fields of a class that only its user knows.
pub const LEFT_TO_USER: [&str; 3] = ["role", "subnetSelectorTerms", "securityGroupSelectorTerms"];

/// A class and a pool, both called `name`, with each of the checked `settings` where Karpenter honours
/// it. `print` makes TOML of those that go into `userData`. The cluster's details are left to Karpenter.
pub fn write(
    name: &str,
    target: Target,
    mut settings: Table<'_>,
    print: impl FnOnce(Table<'_>) -> String,
) -> String {
    let (mut kubelet, mut labels, mut taints) = Default::default();
    if let Some(kubernetes) = settings.get_mut("kubernetes").and_then(Value::as_table_mut) {
        kubernetes.retain(|entry| !CLUSTER_KEYS.contains(&entry.key().as_str()));
        (kubelet, labels, taints) =
            (take_kubelet(kubernetes), take_labels(kubernetes), take_taints(kubernetes));
    }
    settings.retain(|entry| !entry.value().is_hollow());
    let name = quoted(name);

    let mut yaml = Yaml::default();
    yaml.lines(0, ["apiVersion: karpenter.k8s.aws/v1", "kind: EC2NodeClass", "metadata:"]);
    yaml.lines(1, [format!("name: {name}")]);
    yaml.lines(0, ["spec:"]);
    yaml.lines(1, [format!("# Add your own: {}.", LEFT_TO_USER.join(", "))]);
    yaml.lines(1, image_selector(target));
    yaml.block(1, "kubelet", kubelet);
    if !settings.is_empty() {
        yaml.text(1, "userData", &print(settings));
    }

    yaml.lines(0, ["---", "apiVersion: karpenter.sh/v1", "kind: NodePool", "metadata:"]);
    yaml.lines(1, [format!("name: {name}")]);
    yaml.lines(0, ["spec:", "  template:"]);
    if !labels.is_empty() {
        yaml.lines(2, ["metadata:"]);
        yaml.block(3, "labels", labels);
    }
    yaml.lines(2, ["spec:"]);
    yaml.lines(
        3,
        [format!("nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: {name}}}")],
    );
    if target.variants().within(Variants::AWS_K8S_NVIDIA) {
        let gpu =
            "- {key: karpenter.k8s.aws/instance-gpu-manufacturer, operator: In, values: [nvidia]}";
        yaml.block(3, "requirements", vec![gpu.to_owned()]);
    } else {
        yaml.lines(3, ["requirements: []"]);
    }
    yaml.block(3, "taints", taints);
    yaml.0
}

fn image_selector(target: Target) -> Vec<String> {
    let pinned = target.stated_release().filter(|release| *release != Release::LATEST);
    let variant = target.variant().to_string();
    if !variant.ends_with("-fips") {
        let version = pinned.map_or("latest".to_owned(), |release| format!("v{release}"));
        return vec!["amiSelectorTerms:".into(), format!("  - alias: bottlerocket@{version}")];
    }
    // No alias stands for a FIPS image.
    let version = pinned.map_or("latest".to_owned(), |release| release.to_string());
    let terms = ["x86_64", "arm64"].map(|architecture| {
        format!("  - ssmParameter: /aws/service/bottlerocket/{variant}/{architecture}/{version}/image_id")
    });
    ["amiFamily: Bottlerocket".into(), "amiSelectorTerms:".into()]
        .into_iter()
        .chain(terms)
        .collect()
}

/// What `spec.kubelet` cannot hold stays, for Karpenter to judge as `userData`.
fn take_kubelet(kubernetes: &mut Table<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for (field, path) in kubelet::FIELDS {
        let key = path.trim_start_matches("kubernetes.");
        let Some(value) = kubernetes.get(key).filter(|value| !value.is_hollow()) else { continue };
        if let Some(table) = value.as_table() {
            lines.push(format!("{field}:"));
            lines.extend(table.iter().map(|entry| format!("  {}", pair(entry))));
        } else if let ("clusterDNS", [address]) = (field, value.items()) {
            lines.push(format!("{field}: [{}]", quoted(address.as_str().unwrap_or_default())));
        } else if let Some(number) = value.as_integer().or_else(|| value.as_str()?.parse().ok()) {
            lines.push(format!("{field}: {number}"));
        } else if let Some(boolean) = value.as_bool() {
            lines.push(format!("{field}: {boolean}"));
        } else {
            continue;
        }
        kubernetes.remove(key);
    }
    lines
}

/// A label that a pool would hold back until the node has registered stays in the user data.
fn take_labels(kubernetes: &mut Table<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(labels) = kubernetes.get_mut("node-labels").and_then(Value::as_table_mut) {
        labels.retain(|label| {
            let stays = is_applied_later(Karpenter::NEWEST, label.key().as_str());
            lines.extend((!stays).then(|| pair(label)));
            stays
        });
    }
    lines
}

fn take_taints(kubernetes: &mut Table<'_>) -> Vec<String> {
    let Some(taints) = kubernetes.remove("node-taints") else { return Vec::new() };
    let mut lines = Vec::new();
    for entry in taints.value().entries() {
        for taint in entry.value().items().iter().filter_map(Value::as_str) {
            let (value, effect) = taint.rsplit_once(':').unwrap_or(("", taint));
            let value = if value.is_empty() {
                String::new()
            } else {
                format!(", value: {}", quoted(value))
            };
            lines.push(format!(
                "- {{key: {}{value}, effect: {}}}",
                quoted(entry.key().as_str()),
                quoted(effect)
            ));
        }
    }
    lines
}

fn pair(entry: &Entry<'_>) -> String {
    format!(
        "{}: {}",
        quoted(entry.key().as_str()),
        quoted(entry.value().as_str().unwrap_or_default())
    )
}

/// Whether some reader of YAML refuses this, or takes it for a line break.
fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` as a YAML string that can be nothing else.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            _ if needs_escape(character) => _ = write!(quoted, "\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

#[derive(Default)]
struct Yaml(String);

impl Yaml {
    fn lines(&mut self, depth: usize, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        for line in lines {
            let indentation = if line.as_ref().is_empty() { 0 } else { depth };
            self.0.extend(["  ".repeat(indentation).as_str(), line.as_ref(), "\n"]);
        }
    }

    /// The field `key`, if it has any `lines`.
    fn block(&mut self, depth: usize, key: &str, lines: Vec<String>) {
        if !lines.is_empty() {
            self.lines(depth, [format!("{key}:")]);
            self.lines(depth + 1, lines);
        }
    }

    /// `text` ends in one line break.
    fn text(&mut self, depth: usize, key: &str, text: &str) {
        if text.lines().any(|line| line.contains(needs_escape)) {
            self.lines(depth, [format!("{key}: {}", quoted(text))]);
        } else {
            self.lines(depth, [format!("{key}: |")]);
            self.lines(depth + 1, text.lines());
        }
    }
}
