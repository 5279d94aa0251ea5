//! How something deploys a chart, and the values that it gives.

use touchpaper_core::{Data, Fault, Source, Sources, Span, Text, Unknown, Value};
use touchpaper_files::Unreadable;
use touchpaper_fleet::{Digest, EnvironmentName};
use touchpaper_format::Context;
use touchpaper_lang_helm::{Release, read_values, set};

/// One release of a chart that lies in the project.
#[derive(Clone, Default)]
pub struct Deployment<'a> {
    /// The name of the chart's folder.
    pub chart: String,
    /// Where that is named.
    pub span: Span,
    /// Where it is deployed.
    pub environment: Option<EnvironmentName>,
    /// The release's name. Without one it is `release-name`, as for `helm template`.
    pub name: Option<Value<'a>>,
    /// Its namespace. Without one it is `default`.
    pub namespace: Option<Value<'a>>,
    /// What is laid over the chart's defaults. The last wins.
    pub values: Vec<Layer<'a>>,
    /// Whether those take the place of the chart's own `values.yaml`.
    pub replaces_defaults: bool,
    /// What tells its release from others, if Helm installs it. A change to that uninstalls the old one.
    pub identity: Option<Digest>,
    /// Whether the chart gets a new version with each commit.
    pub has_unknown_version: bool,
    /// The conditions under which it is deployed at all, if they are not known.
    pub condition: Option<Digest>,
}

/// Values for a chart.
#[derive(Clone)]
pub enum Layer<'a> {
    /// A values file.
    File {
        /// Its name.
        name: String,
        /// Where that is given.
        span: Span,
        /// Whether it is passed over if it is not there. Otherwise it is then unknown.
        is_optional: bool,
    },
    /// A mapping. Every number in it becomes a float, as in a values file.
    Values(Value<'a>),
    /// The text of a values file. It may have holes.
    Yaml(Source<'a>),
    /// `--set`.
    Set {
        /// Such as `pools.api.taints[0].key`.
        path: Text<'a>,
        /// As it stands after the `=`.
        value: Text<'a>,
        /// Whether it is `--set-string`.
        is_string: bool,
    },
    /// Values of which nothing is known.
    Unknown(Unknown),
}

impl<'a> Deployment<'a> {
    /// Reads its values, and says what is wrong with them.
    pub(crate) fn release(&self, cx: Context<'a>) -> (Release<'a>, Vec<Fault>) {
        let (mut values, mut unreadable) = (Vec::new(), Vec::new());
        let unknown = |unknown| Value::new(Data::Unknown, cx.sources.unknown(unknown));
        let mut read = |source: Source<'a>| {
            cx.budget.allow(source.text().len());
            let (layers, faults) = read_values(cx.files, source);
            unreadable.extend(faults);
            layers
        };
        for layer in &self.values {
            match layer {
                Layer::File { name, span, is_optional } => match cx.files.text(name) {
                    Ok(source) => values.extend(read(source)),
                    Err(Unreadable::Missing) if *is_optional => {}
                    Err(why) => values.push(unknown(Unknown::new(*span, why.reason()))),
                },
                Layer::Yaml(source) => values.extend(read(*source)),
                Layer::Values(value) => values.push(with_floats(value.clone())),
                Layer::Unknown(layer) => values.push(unknown(*layer)),
                Layer::Set { path, value, is_string } => {
                    let not_followed = || {
                        let both = Digest::of_text(cx.sources, path)
                            .and(Digest::of_text(cx.sources, value));
                        unknown(
                            Unknown::new(path.span(), "it is not known which value this sets")
                                .computed_from(both.fingerprint()),
                        )
                    };
                    values.push(set(&values, path, value, *is_string).unwrap_or_else(not_followed));
                }
            }
        }
        let version = Unknown::new(
            self.span,
            "the chart's version holds the commit, so it changes with each one",
        );
        let version = self.has_unknown_version.then_some(version);
        let (name, namespace) = (self.name.clone(), self.namespace.clone());
        let replaces_defaults = self.replaces_defaults;
        (
            Release { name, namespace, values, replaces_defaults, version, needs_value: None },
            unreadable,
        )
    }

    /// The same as a release that Helm installs, and keeps a record of in the namespace `storage` or else its own.
    #[must_use]
    pub fn installed(self, sources: &Sources, storage: Option<&Value<'_>>) -> Self {
        let (name, namespace) = (self.name.as_ref(), self.namespace.as_ref());
        let or_default = |value: Option<&Value<'_>>| {
            Digest::of_value(sources, value.unwrap_or(&"default".into()))
        };
        let parts = [name, namespace, storage.or(namespace)].into_iter().filter_map(or_default);
        Self { identity: Some(Digest::of_all(parts)), ..self }
    }

    /// The names of its values files.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter_map(|layer| match layer {
            Layer::File { name, .. } => Some(name.as_str()),
            _ => None,
        })
    }
}

fn with_floats(mut value: Value<'_>) -> Value<'_> {
    fn convert(value: &mut Value<'_>) {
        match value.data_mut() {
            Data::Integer(integer) => *value.data_mut() = Data::Float(*integer as f64),
            Data::List(items) => items.iter_mut().for_each(convert),
            Data::Table(table) => table.iter_mut().for_each(|entry| convert(entry.value_mut())),
            _ => {}
        }
    }
    convert(&mut value);
    value
}
