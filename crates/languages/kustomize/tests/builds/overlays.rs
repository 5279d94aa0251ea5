//! What an overlay makes of its base, and where each value of the result is written.

use touchpaper_core::Table;

use crate::project::{Project, built, place, project, shown, with_builder};

pub(crate) const BASE: &str = "apiVersion: example.com/v1
kind: Class
metadata: {name: main, labels: {tier: web}}
spec:
  role: nodes
  size: \"1\"
  terms: [{name: a, id: x}]
  text: |
    mode = old
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: web}
spec: {class: main}
";

pub(crate) fn overlay(fields: &str, others: &[(&str, &str)]) -> Project {
    let kustomization = format!("resources: [../base]\n{fields}");
    let own = [
        ("base/kustomization.yaml", "resources: [objects.yaml]"),
        ("base/objects.yaml", BASE),
        ("prod/kustomization.yaml", &kustomization),
    ];
    project(&[&own, others].concat())
}

/// The value at `path` in the object of this kind, and its place.
fn value(files: &Project, kind: &str, path: &str) -> String {
    built(files, "prod", |build, sources| {
        assert_eq!(build.failures, []);
        let object = build.objects.iter().find(|object| object.kind() == kind).unwrap();
        let found = object.value().find(path).unwrap();
        format!("{} at {}", shown(found), place(sources, found.span()))
    })
}

fn failures(files: &Project) -> Vec<String> {
    built(files, "prod", |build, sources| {
        let each = build.failures.iter();
        each.map(|failure| format!("{}: {}", place(sources, failure.span), failure.cause)).collect()
    })
}

const MERGE: &str = "apiVersion: example.com/v1\nkind: Class\nmetadata: {name: main}\nspec:\n  size: 5\n  text: |\n    new\n";

#[test]
fn each_value_keeps_the_place_where_it_is_written() {
    let files = overlay("patches: [{path: patch.yaml}]", &[("prod/patch.yaml", MERGE)]);
    assert_eq!(value(&files, "Class", "spec.role"), "\"nodes\" at base/objects.yaml:5");
    assert_eq!(value(&files, "Class", "spec.size"), "\"5\" at prod/patch.yaml:5");
    assert_eq!(value(&files, "Class", "spec.text"), "\"new\\n\" at prod/patch.yaml:7");
}

#[test]
fn an_inline_patch_loses_its_last_line_break() {
    let inline = format!("patches:\n- patch: |\n    {}", MERGE.replace('\n', "\n    "));
    for fields in [inline.clone(), inline.replace('\n', "\r\n")] {
        let text = value(&overlay(&fields, &[]), "Class", "spec.text");
        assert_eq!(text, "\"new\" at prod/kustomization.yaml:10");
    }
}

#[test]
fn a_reference_follows_a_prefix_only_if_it_is_configured() {
    let references = "nameReference: [{kind: Class, fieldSpecs: [{kind: Pool, path: spec/class}]}]";
    let files = overlay("namePrefix: eu-", &[]);
    assert_eq!(value(&files, "Pool", "spec.class"), "\"main\" at base/objects.yaml:14");
    built(&files, "prod", |build, _| {
        assert_eq!(
            (build.objects[0].name(), build.objects[0].former_names()),
            ("eu-main", vec!["main"])
        );
    });
    let files =
        overlay("namePrefix: eu-\nconfigurations: [c.yaml]", &[("prod/c.yaml", references)]);
    assert_eq!(value(&files, "Pool", "spec.class"), "\"eu-main\" at base/objects.yaml:14");
}

#[test]
fn a_part_that_a_replacement_puts_in_leads_back_to_its_source() {
    let fields = "configMapGenerator: [{name: values, envs: [values.env]}]
replacements:
- source: {kind: ConfigMap, fieldPath: data.MODE}
  targets: [{select: {kind: Class}, fieldPaths: [spec.text], options: {delimiter: '= ', index: 1}}]";
    let files = overlay(fields, &[("prod/values.env", "\u{feff}# The mode.\r\nMODE=new\r\n")]);
    assert_eq!(value(&files, "Class", "spec.text"), "\"mode = new\" at base/objects.yaml:9");
    built(&files, "prod", |build, sources| {
        let text = build.objects[0].value().find("spec.text").unwrap();
        assert_eq!(
            place(sources, sources.passages_in(text.span())[0].written),
            "prod/values.env:2"
        );
    });
}

#[test]
fn what_kustomize_refuses_has_a_place_and_a_cause() {
    let json =
        |operation| format!("patches:\n- target: {{kind: Class}}\n  patch: |\n    - {operation}");
    for (fields, expected) in [
        (
            "namePrefx: a".to_owned(),
            "prod/kustomization.yaml:2: a kustomization has no such field here",
        ),
        ("bases: [absent.yaml]".to_owned(), "prod/kustomization.yaml:2: nothing is at this path"),
        ("bases: [.]".to_owned(), "prod/kustomization.yaml:2: this leads back to itself"),
        ("bases: [../base]".to_owned(), "base/objects.yaml:3: the build already has an object"),
        (
            "components: [../base]".to_owned(),
            "prod/kustomization.yaml:2: this is no folder with a Component",
        ),
        (
            "patches: [{path: other.yaml}]".to_owned(),
            "prod/other.yaml:3: this patch matches no object",
        ),
        (
            json("{op: remove, path: /spec/absent}"),
            "prod/kustomization.yaml:5: an object that this patch",
        ),
        (
            json("{op: test, path: /spec/size, value: 1}"),
            "prod/kustomization.yaml:5: this test fails",
        ),
    ] {
        let other = MERGE.replace("main", "other");
        let found = failures(&overlay(&fields, &[("prod/other.yaml", &other)]));
        assert!(
            found.first().is_some_and(|first| first.starts_with(expected)),
            "{fields}: {found:?}"
        );
    }
}

#[test]
fn a_folder_without_a_kustomization_is_built_as_flux_builds_it() {
    let pool = "apiVersion: example.com/v1\nkind: Pool\nmetadata: {name: batch}";
    let files = overlay("", &[("base/unlisted.yaml", pool), ("base/notes.txt", "")]);
    let mut files: Project =
        files.into_iter().filter(|(name, _)| name.starts_with("base")).collect();
    files.insert("more/deep/pool.yml".into(), pool.replace("batch", "deep").into_bytes());
    let names = built(&files, "", |build, _| {
        build.objects.iter().map(|object| object.name().to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(names, ["main", "web", "deep"]);
}

#[test]
fn what_multiplies_ends_at_the_budget() {
    let copy = |level| format!("    - {{op: copy, from: /spec, path: /spec/copy{level}}}\n");
    let copies: String = (0..40).map(copy).collect();
    let doubled =
        overlay(&format!("patches:\n- target: {{kind: Class}}\n  patch: |\n{copies}"), &[]);
    let mut diamonds = overlay("components: [../0]", &[]);
    for level in 0..40 {
        let text = format!("kind: Component\ncomponents: [../{0}, ../{0}]", level + 1);
        diamonds.insert(format!("{level}/kustomization.yaml").into(), text.into_bytes());
    }
    for files in [doubled, diamonds] {
        with_builder(&files, |builder, _, budget| {
            assert!(builder.build("prod", &Table::default()).objects.is_empty());
            assert!(budget.is_overrun());
        });
    }
}
