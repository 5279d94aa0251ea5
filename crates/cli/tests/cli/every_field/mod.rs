//! Properties of every field of Karpenter's, eksctl's, Cluster API's and EKS Anywhere's objects.

mod changes;
mod placement;

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};
use touchpaper::Input;
use touchpaper_core::{Data, Sources, Value};
use touchpaper_syntax::{scalar::typed_1_1, yaml};

const SAMPLES: [&str; 4] = [
    include_str!("samples/eks-anywhere.yaml"),
    include_str!("samples/eksctl.yaml"),
    include_str!("samples/karpenter.yaml"),
    include_str!("samples/kubeadm.yaml"),
];

/// The documents of one file, as a list.
#[derive(Clone)]
struct Sample(Json);

/// A mapping of a sample.
struct Mapping {
    pointer: String,
    /// Its object's kind and then its keys, such as `NodePool.spec.template`.
    name: String,
    fields: Map<String, Json>,
}

impl Sample {
    fn all() -> impl Iterator<Item = Self> {
        SAMPLES.into_iter().map(|text| {
            let sources = Sources::default();
            let stream = yaml::parse(&sources, sources.add("sample.yaml", text));
            Self(stream.documents.iter().map(json).collect())
        })
    }

    fn input(&self) -> [Input; 1] {
        let documents: Vec<_> = self.0.as_array().unwrap().iter().map(Json::to_string).collect();
        [Input::new("sample.yaml", documents.join("\n---\n"))]
    }

    fn mappings(&self) -> Vec<Mapping> {
        let mut all = Vec::new();
        for (index, document) in self.0.as_array().unwrap().iter().enumerate() {
            collect(document, format!("/{index}"), document["kind"].as_str().unwrap(), &mut all);
        }
        all
    }

    fn with(mut self, mapping: &Mapping, edit: impl FnOnce(&mut Map<String, Json>)) -> Self {
        edit(self.0.pointer_mut(&mapping.pointer).unwrap().as_object_mut().unwrap());
        self
    }
}

fn collect(value: &Json, pointer: String, name: &str, all: &mut Vec<Mapping>) {
    match value {
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect(item, format!("{pointer}/{index}"), name, all);
            }
        }
        Json::Object(fields) => {
            for (key, inner) in fields {
                collect(inner, format!("{pointer}/{key}"), &format!("{name}.{key}"), all);
            }
            all.push(Mapping { pointer, name: name.to_owned(), fields: fields.clone() });
        }
        _ => {}
    }
}

fn json(value: &Value<'_>) -> Json {
    match value.data() {
        Data::List(items) => items.iter().map(json).collect(),
        Data::Table(table) => {
            table.iter().map(|entry| (entry.key().as_str(), json(entry.value()))).collect()
        }
        Data::Plain(text) => match typed_1_1(text) {
            Some(Data::Boolean(boolean)) => boolean.into(),
            Some(Data::Integer(integer)) => integer.into(),
            _ => text.as_ref().into(),
        },
        _ => value.as_str().unwrap().into(),
    }
}

/// Asserts that each of `found` contains one of `expected`, and that each of those is needed.
#[track_caller]
fn assert_covered(found: &BTreeSet<String>, expected: &[&str]) {
    let strangers: Vec<_> =
        found.iter().filter(|one| !expected.iter().any(|part| one.contains(part))).collect();
    let unused: Vec<_> =
        expected.iter().filter(|part| !found.iter().any(|one| one.contains(*part))).collect();
    assert!(
        strangers.is_empty() && unused.is_empty(),
        "not expected: {strangers:#?}\nnot found: {unused:#?}"
    );
}
