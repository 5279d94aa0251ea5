//! What `.` is at the top of a template.

use std::rc::Rc;

use touchpaper_core::{Fingerprint, Span, Unknown, Value as Input};
use touchpaper_syntax::scalar::reprinted_1_1;

use crate::{
    chart::{Family, Member},
    text::{Origin, Text},
    value::{ANY_MAP, Entry, FileSet, Heap, Map, STRING_MAP, STRUCT, Value},
    values::{Enabled, Merged},
};

/// The fields of `.Chart` that are strings, by their keys in `Chart.yaml`.
const CHART_FIELDS: [(&str, &str); 8] = [
    ("APIVersion", "apiVersion"),
    ("AppVersion", "appVersion"),
    ("Description", "description"),
    ("Home", "home"),
    ("Icon", "icon"),
    ("KubeVersion", "kubeVersion"),
    ("Type", "type"),
    ("Version", "version"),
];

fn map<const N: usize>(
    heap: &Heap,
    fields: [(&str, Value); N],
    type_name: &'static str,
) -> Rc<Map> {
    heap.map(fields.map(|(key, value)| (key.to_owned(), Entry::from(value))).into(), type_name)
}

pub(crate) fn string(string: &str) -> Value {
    Text::made(string, Span::NONE).into()
}

/// It has no place of its own, and so is reported where it is used.
fn from_outside(name: &str, reason: &'static str) -> Unknown {
    Unknown::new(Span::NONE, reason).computed_from(Fingerprint::of(name))
}

/// The context of each member of `family`. All the templates of a chart share one.
pub(crate) fn contexts(
    heap: &Heap,
    family: &Family<'_>,
    merged: &Merged,
    [name, namespace]: [Value; 2],
    version: Option<Unknown>,
) -> Vec<Rc<Map>> {
    let history = |field| {
        Value::from(from_outside(
            field,
            "this depends on the release's history, which is not known",
        ))
    };
    let release = [
        ("Name", name),
        ("Namespace", namespace),
        ("Service", string("Helm")),
        ("IsInstall", history("IsInstall")),
        ("IsUpgrade", history("IsUpgrade")),
        ("Revision", history("Revision")),
    ];
    let release = Value::Map(map(heap, release, ANY_MAP));
    let capabilities = map(heap, [], STRUCT);
    capabilities.open_to(from_outside(
        "Capabilities",
        "`.Capabilities` comes from the cluster, so it is not known",
    ));
    let (mut contexts, mut subcharts): (Vec<Rc<Map>>, Vec<Rc<Map>>) = Default::default();
    for (index, (member, (values, enabled))) in family.members.iter().zip(merged).enumerate() {
        subcharts.push(map(heap, [], ANY_MAP));
        let fields = [
            ("Values", Value::Map(values.clone())),
            ("Chart", Value::Map(chart(heap, member, version.filter(|_| index == 0)))),
            ("Release", release.clone()),
            ("Capabilities", Value::Map(capabilities.clone())),
            ("Files", Value::Files(FileSet { chart: index, paths: None }.into())),
            ("Subcharts", Value::Map(subcharts[index].clone())),
        ];
        contexts.push(map(heap, fields, ANY_MAP));
        if let Some(parent) = member.parent.filter(|_| *enabled != Enabled::No) {
            subcharts[parent].insert(&member.name, Value::Map(contexts[index].clone()));
        }
    }
    contexts
}

/// Sets `.Template`.
pub(crate) fn enter_template(heap: &Heap, context: &Map, member: &Member<'_>, name: &str) {
    let fields =
        [("Name", string(name)), ("BasePath", string(&format!("{}/templates", member.path)))];
    context.insert("Template", Value::Map(map(heap, fields, ANY_MAP)));
}

fn chart(heap: &Heap, member: &Member<'_>, version: Option<Unknown>) -> Rc<Map> {
    let metadata = &member.folder.metadata;
    let annotations = map(heap, [], STRING_MAP);
    for entry in metadata.get("annotations").map(Input::entries).unwrap_or_default() {
        annotations.insert(entry.key().as_str(), scalar(Some(entry.value())));
    }
    let fields = [
        ("Name", string(&member.name)),
        ("IsRoot", member.parent.is_none().into()),
        ("Annotations", Value::Map(annotations)),
    ];
    let chart = map(heap, fields, STRUCT);
    for (field, key) in CHART_FIELDS {
        chart.insert(field, scalar(metadata.get(key)));
    }
    if let Some(version) = version {
        chart.insert("Version", Text::unknown(version).into());
    }
    let rest = Unknown::new(Span::NONE, "this field of `.Chart` is not evaluated");
    chart.open_to(rest.computed_from(member.folder.fingerprint));
    chart
}

/// Helm reads an unquoted `1.10` as a number, and makes the string `1.1` of it.
fn scalar(value: Option<&Input<'_>>) -> Value {
    let Some((value, text)) = value.and_then(|value| Some((value, value.as_str()?))) else {
        return string("");
    };
    let reprinted = matches!(value.data(), touchpaper_core::Data::Plain(_))
        .then(|| reprinted_1_1(text))
        .flatten();
    Text::new(reprinted.as_deref().unwrap_or(text), Origin::Scalar(value.span())).into()
}
