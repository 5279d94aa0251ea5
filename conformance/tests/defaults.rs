//! What a node has where its user data says nothing.

use touchpaper::{Compiler, Input, Release, Stage, Target, Variants};
use touchpaper_conformance::cases;
use touchpaper_core::{
    Effective, Inline, InstanceType, Settings, Span, Table, Value,
    defaults::{Outcome, Provenance},
};

fn target(variant: &str, release: &str) -> Target {
    cases::target(Some(release), Some(variant))
}

type Assignment = (&'static [&'static str], Value<'static>);

fn settings(assignments: &[Assignment]) -> Table<'static> {
    let mut settings = Settings::default();
    for (keys, value) in assignments {
        let nested = keys[1..]
            .iter()
            .rfold(value.clone(), |inner, key| Table::of(Span::NONE, [(*key, Some(inner))]).into());
        settings.set(keys[0], nested);
    }
    settings.finish().0
}

fn shown(node: &Effective<'_>, keys: &[&str]) -> String {
    match node.get(keys).outcome {
        Outcome::Known(value) => Inline(&value).to_string(),
        Outcome::Unset => "unset".into(),
        Outcome::Described(_) | Outcome::Unknown(_) => "unknown".into(),
    }
}

#[test]
fn the_model_accepts_every_default() {
    let (compiler, nothing) = (Compiler::new(), Table::default());
    let mut checked = 0;
    for family in Variants::ALL.names() {
        for release in [Release::new(1, 26, 1), Release::new(1, 45, 0), Release::NEWEST_KNOWN] {
            let target = family.parse::<Target>().unwrap().with_release(release);
            let node = Effective::new(compiler.registry(), &nothing, target)
                .on_instance(InstanceType::named("m5.large"));
            for image in node.images() {
                let mut toml = String::new();
                for value in node.on_image(*image).all() {
                    let Some(known) = value.outcome.known() else { continue };
                    toml += &format!("{} = {}\n", value.key, Inline(known));
                    checked += 1;
                }
                let report = compiler.clone().target(target).check([Input::new("a.toml", toml)]);
                // A required list may be one that is only described.
                let refusal = report.findings().iter().find(|finding| {
                    finding.stage() <= Stage::Model && finding.code() != "missing-setting"
                });
                assert!(refusal.is_none_or(|one| !one.is_error()), "{image:?}: {refusal:?}");
            }
        }
    }
    assert!(checked > 5000, "{checked}");
}

#[test]
fn one_eviction_threshold_drops_the_others_unless_they_are_merged() {
    let compiler = Compiler::new();
    let own: Assignment = (&["kubernetes", "eviction-hard", "memory.available"], "5%".into());
    let merged: Assignment = (&["kubernetes", "merge-default-eviction-settings"], true.into());
    for (values, variant, expected) in [
        (vec![], "aws-k8s-1.33", "\"10%\""),
        (vec![own.clone()], "aws-k8s-1.33", "unset"),
        (vec![own.clone(), merged.clone()], "aws-k8s-1.33", "\"10%\""),
        (vec![own.clone(), merged.clone()], "aws-k8s-1.32", "unset"),
        (vec![own, merged], "aws-k8s", "unknown"),
    ] {
        let settings = settings(&values);
        let node = Effective::new(compiler.registry(), &settings, target(variant, "1.69.0"));
        let keys = ["kubernetes", "eviction-hard", "nodefs.available"];
        assert_eq!(shown(&node, &keys), expected, "{variant} {settings:?}");
    }
}

#[test]
fn a_sysctl_spelled_with_slashes_replaces_its_default() {
    let compiler = Compiler::new();
    let settings = settings(&[(&["kernel", "sysctl", "vm/max_map_count"], "262144".into())]);
    let node = Effective::new(compiler.registry(), &settings, target("aws-ecs-2", "1.50.0"));
    assert_eq!(shown(&node, &["kernel", "sysctl", "vm.max_map_count"]), "\"262144\"");
    let mut values = node.all();
    values.retain(|value| value.key.contains("max_map_count"));
    assert!(matches!(&values[..], [only] if only.provenance == Provenance::Written), "{values:?}");
}

fn changes(old: &Effective<'_>, new: &Effective<'_>) -> Vec<String> {
    let line = |change: &touchpaper::DefaultChange| {
        let [old, new] = [change.old_value(), change.new_value()].map(|own| own.unwrap_or("unset"));
        format!("{}: {old} to {new}", change.key())
    };
    old.unwritten_changes(new).iter().map(line).collect()
}

#[test]
fn defaults_change_with_the_release_and_the_variant() {
    let (compiler, nothing) = (Compiler::new(), Table::default());
    let on =
        |variant, release| Effective::new(compiler.registry(), &nothing, target(variant, release));
    assert_eq!(
        changes(&on("aws-k8s-1.33", "1.50.0"), &on("aws-k8s-1.34", "1.50.0")),
        [
            "settings.container-runtime.concurrent-download-chunk-size: unset to \"8mib\"",
            "settings.kubernetes.shutdown-grace-period: unset to \"150s\"",
            "settings.kubernetes.shutdown-grace-period-for-critical-pods: unset to \"30s\"",
        ]
    );
    assert_eq!(
        changes(&on("vmware-k8s-1.34", "1.51.0"), &on("vmware-k8s-1.34", "1.52.0")),
        ["settings.container-runtime.concurrent-download-chunk-size: \"8mib\" to 0"]
    );
    // Without a Kubernetes version, only what holds for all of them is given.
    assert_eq!(
        changes(&on("vmware-k8s", "1.50.0"), &on("vmware-k8s", "1.57.0")),
        ["settings.kernel.sysctl.\"net.ipv4.ip_local_reserved_ports\": unset to \
          \"2703,9808,9809,10249,10250,10256,61678,61679\""]
    );
    assert!(changes(&on("aws-ecs-2", "1.50.0"), &on("aws-ecs-2", "1.68.0")).is_empty());
}

#[test]
fn the_reserved_memory_moves_with_max_pods() {
    let compiler = Compiler::new();
    let (old, new) = (Table::default(), settings(&[(&["kubernetes", "max-pods"], 110.into())]));
    let [old, new] = [&old, &new].map(|settings| {
        Effective::new(compiler.registry(), settings, target("aws-k8s-1.33", "1.50.0"))
            .on_instance(InstanceType::named("m5.large"))
    });
    assert_eq!(
        changes(&old, &new),
        ["settings.kubernetes.kube-reserved.memory: \"574Mi\" to \"1465Mi\""]
    );
}
