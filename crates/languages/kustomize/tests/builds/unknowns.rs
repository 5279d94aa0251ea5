//! A part that cannot be built has another fingerprint only if something changes that it depends on.

use touchpaper_core::Fingerprint;

use crate::{
    overlays::overlay,
    project::{built, project},
};

const REMOTE: &str = "bases: ['https://git.example.com/a.git//b?ref=v1']\n";
const CHART: &str = "helmCharts: [{name: a, version: v1, valuesFile: values.yaml}]\n";
const PLUGIN: &str = "transformers: [plugin.yaml]\n";

fn fingerprint(fields: &str, changed: &[(&str, &str)]) -> Fingerprint {
    let files = [
        ("prod/values.yaml", "a: 1"),
        ("prod/charts/a/templates/a.yaml", "a: 1"),
        (
            "prod/plugin.yaml",
            "apiVersion: example.com/v1\nkind: Edit\nmetadata: {name: a}\nrun: ./edit.sh",
        ),
        ("prod/edit.sh", "true"),
    ];
    built(&overlay(fields, &[&files, changed].concat()), "prod", |build, _| {
        assert_eq!((build.unknown_parts.len(), &build.failures[..]), (1, &[][..]), "{fields}");
        build.unknown_parts[0].unknown.fingerprint()
    })
}

fn patch_of(kind: &str) -> String {
    format!(
        "patches:\n- target: {{kind: {kind}}}\n  patch: '- {{op: add, path: /spec/a, value: 1}}'\n"
    )
}

#[test]
fn what_does_not_bear_on_it_leaves_the_fingerprint_alone() {
    for fields in [REMOTE, CHART, PLUGIN] {
        let other = format!("# A comment.\n{}{fields}", patch_of("Pool"));
        assert!(fingerprint(fields, &[]).is_same_as(fingerprint(&other, &[])), "{fields}");
    }
}

#[test]
fn each_input_changes_the_fingerprint() {
    let merge =
        "patches: [{patch: '{apiVersion: a.b/v1, kind: Class, metadata: {name: unseen}}'}]\n";
    for (old, new, changed) in [
        (REMOTE, REMOTE.replace("v1", "v2"), None),
        (REMOTE, REMOTE.to_owned() + &patch_of("Class"), None),
        (REMOTE, REMOTE.to_owned() + merge, None),
        (REMOTE, REMOTE.to_owned() + "namePrefix: a-", None),
        (CHART, CHART.replace("v1", "v2"), None),
        (CHART, CHART.to_owned(), Some("prod/values.yaml")),
        (CHART, CHART.to_owned(), Some("prod/charts/a/templates/a.yaml")),
        (PLUGIN, PLUGIN.to_owned(), Some("prod/edit.sh")),
    ] {
        let changed: Vec<_> = changed.into_iter().map(|name| (name, "b: 2")).collect();
        assert_ne!(fingerprint(old, &[]), fingerprint(&new, &changed), "{new} {changed:?}");
    }
}

#[test]
fn a_remote_base_is_near_the_objects_of_its_own_kustomization() {
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}";
    for (own, is_beside) in [("", true), ("resources: [namespace.yaml]", false)] {
        let other = format!("{REMOTE}{own}");
        let files = [("other/kustomization.yaml", &other[..]), ("other/namespace.yaml", namespace)];
        built(&overlay("bases: [../other]", &files), "prod", |build, _| {
            assert_eq!(build.unknown_parts[0].is_beside_interest, is_beside);
            assert!(!build.unknown_parts[0].is_of_interest);
        });
    }
    let named = project(&[("kustomization.yaml", &REMOTE.replace("//b", "//classes"))]);
    assert!(built(&named, "", |build, _| build.unknown_parts[0].is_of_interest));
}
