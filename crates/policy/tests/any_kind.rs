//! Reading, pairing and comparing, which are the same for every kind of object.

use proptest::{collection::btree_map, prelude::*, sample::Index};
use touchpaper_policy::{Error, Manifest, Policy, Verdict};

fn check(policy: &str, old: &str, new: &str) -> Result<Verdict, Error> {
    Policy::parse("own", policy)?.check(Manifest::new("old", old), Manifest::new("new", new))
}

fn widget(metadata: &str, fields: &str) -> String {
    format!("---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {{{metadata}}}\n{fields}\n")
}

#[test]
fn refusals_are_sorted_and_shown_at_their_lines_without_values() {
    let old = widget("name: a", "data:\n  password: hunter2\n  gone:\n    deep: 1");
    let new = widget("name: a", "data:\n  password: hunter3\n  added:\n    deep: 0");
    let verdict = check("", &old, &new).unwrap();
    assert_eq!(
        verdict.refusals().iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "new:8: data.added.deep cannot be added (Widget a)",
            "old:7: data.gone cannot be removed (Widget a)",
            "new:6: data.password cannot be modified (Widget a)",
        ]
    );
    assert!(!format!("{verdict:?}").contains("hunter"));
}

#[test]
fn a_live_list_pairs_with_a_manifest_that_has_no_namespace() {
    let live = "
kind: List
items:
- {apiVersion: example.com/v1, kind: Widget, metadata: {name: other, namespace: x}}
- apiVersion: example.com/v1
  kind: Widget
  metadata:
    name: a
    namespace: x
    uid: 6f1c
    generation: 4
    resourceVersion: '81'
    creationTimestamp: 2026-01-02T03:04:05Z
    finalizers: [example.com/cleanup]
    managedFields: [{manager: kubectl}]
    annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}
  spec: {size: 16, fast: true, colour: 'red'}
  status: {ready: true}
";
    let manifest = widget("name: a", "spec: {colour: red, fast: yes, size: 0x10, shape: null}");
    assert!(check("", live, &manifest).unwrap().is_allowed());
}

#[test]
fn a_change_of_type_is_a_change() {
    for (old, new) in [("1", "'1'"), ("1", "{}"), ("{a: 1}", "1"), ("[]", "null")] {
        let spec = |value| widget("name: a", &format!("spec: {value}"));
        assert_eq!(check("", &spec(old), &spec(new)).unwrap().forbidden(), ["spec"]);
    }
}

#[test]
fn what_cannot_be_read_or_paired_is_an_error() {
    let a = widget("name: a", "");
    let in_namespace = |namespace| widget(&format!("name: a, namespace: {namespace}"), "");
    for (old, new, expected) in [
        (a.clone(), String::new(), "new has no Kubernetes object"),
        (String::new(), a.clone(), "is not in old"),
        (a.clone(), widget("name: b", ""), "new:2: Widget b is not in old"),
        (in_namespace("x"), in_namespace("y"), "Widget y/a is not in old"),
        (in_namespace("x") + &in_namespace("y"), a.clone(), "several namespaces"),
        (a.repeat(2), a.clone(), "old:7: Widget a is in this file twice"),
        (a.clone(), a.repeat(2), "new:7: Widget a is in this file twice"),
        (a.clone(), a.replace("/v1", "/v2"), "from API version `v1` to `v2`"),
        (a.clone(), a.clone() + "---\nspec: 1", "it has no `kind`"),
        (a.clone(), a.clone() + "---\nstray", "not a Kubernetes object"),
        (a.clone(), a.clone() + "---\nspec: [", "not valid YAML"),
        (widget("name: a", "spec: 1\nspec: 2"), a.clone(), "is repeated"),
    ] {
        let error = check("*", &old, &new).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_built_in_policy_passes_over_other_kinds_but_needs_one_of_its_own() {
    let policy = Policy::built_in(Policy::DEFAULT).unwrap();
    let check =
        |old: &str, new: &str| policy.check(Manifest::new("a", old), Manifest::new("b", new));
    let plane = "{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, \
                 metadata: {name: a}, spec: {version: v1.33.1}}\n";
    let other = widget("name: a", "");
    assert_eq!(check(plane, &format!("{plane}{other}")).unwrap().objects(), 1);
    assert!(check(&other, &other).is_err());
}

type Groups = Vec<(String, Vec<(String, u8)>)>;

fn groups() -> impl Strategy<Value = Groups> {
    let key = "k[a-c]{1,3}";
    let leaves = btree_map(key, any::<u8>(), 1..5).prop_map(Vec::from_iter);
    btree_map(key, leaves, 1..5).prop_map(Vec::from_iter)
}

fn document(groups: &Groups) -> String {
    let mut spec = String::from("spec:\n");
    for (group, leaves) in groups {
        spec += &format!("  {group}:\n");
        spec.extend(leaves.iter().map(|(key, value)| format!("    {key}: {value}\n")));
    }
    widget("name: a", &spec)
}

proptest! {
    #[test]
    fn a_permutation_is_no_change(
        (old, mut new) in groups().prop_flat_map(|old| (Just(old.clone()), Just(old).prop_shuffle()))
    ) {
        new.iter_mut().for_each(|(_, leaves)| leaves.reverse());
        prop_assert!(check("", &document(&old), &document(&new))?.is_allowed());
    }

    #[test]
    fn one_changed_value_is_exactly_that_path(old in groups(), group: Index, leaf: Index) {
        let mut new = old.clone();
        let (group, leaves) = group.get_mut(&mut new);
        let (key, value) = leaf.get_mut(leaves);
        *value ^= 1;
        let path = format!("spec.{group}.{key}");
        let (old, new) = (document(&old), document(&new));
        let frozen = check("", &old, &new)?;
        prop_assert_eq!(frozen.forbidden(), [&path]);
        prop_assert!(check(&path, &old, &new)?.is_allowed());
    }
}
