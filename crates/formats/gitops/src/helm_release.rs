//! Flux's HelmReleases.

use touchpaper_core::{Data, Text, Unknown, Value};
use touchpaper_files::path;
use touchpaper_format_helm::{Deployment, Layer};
use touchpaper_syntax::yaml;

use crate::{
    configs::Configs,
    deployer::{Deployer, find, flag, list, text},
    repository::Repository,
};

/// The deployment of a chart of this repository, less its [`values`].
pub(crate) fn local_chart<'d>(
    repository: &Repository<'d>,
    deployer: &Deployer<'d>,
) -> Option<Deployment<'d>> {
    let (spec, chart) = (deployer.find("spec")?, deployer.find("spec.chart.spec")?);
    let named =
        find(chart, "chart").filter(|_| text(chart, "sourceRef.kind") != "HelmRepository")?;
    let found =
        repository.folder(deployer.file, named.as_str()?, |folder| repository.is_chart(folder))?;
    let files = list(chart, "valuesFiles").iter().chain(find(chart, "valuesFile")).map(|file| {
        Layer::File {
            name: path::join(&found.top, file.as_str().unwrap_or_default()),
            span: file.span(),
            is_optional: flag(chart, "ignoreMissingValuesFiles"),
        }
    });
    let (own_name, namespace) = (deployer.find("metadata.name"), find(spec, "targetNamespace"));
    let default_name =
        match namespace.and_then(Value::as_text).zip(own_name.and_then(Value::as_text)) {
            Some((namespace, name)) => Some(namespace.join("-", &name).into()),
            None => own_name.cloned(),
        };
    let values: Vec<_> = files.collect();
    let storage = find(spec, "storageNamespace").or(deployer.find("metadata.namespace"));
    let deployment = Deployment {
        replaces_defaults: !values.is_empty(),
        values,
        span: named.span(),
        environment: Some(deployer.environment(&found.folder)),
        name: find(spec, "releaseName").cloned().or(default_name),
        namespace: namespace.or(deployer.find("metadata.namespace")).cloned(),
        has_unknown_version: text(chart, "reconcileStrategy") == "Revision",
        chart: found.folder,
        ..Deployment::default()
    };
    Some(deployment.installed(repository.cx.sources, storage))
}

/// The values that a HelmRelease gives, the later ones winning.
pub(crate) fn values<'d>(
    repository: &Repository<'d>,
    deployer: &Deployer<'d>,
    configs: &Configs<'_, 'd>,
) -> Vec<Layer<'d>> {
    let sources = repository.cx.sources;
    let (mut whole, mut targeted) = (Vec::new(), Vec::new());
    for reference in list(deployer.object.value(), "spec.valuesFrom") {
        let key = find(reference, "valuesKey").and_then(Value::as_str).unwrap_or("values.yaml");
        let referent = configs.look_up(deployer, reference);
        let entries = referent.entries(repository).unwrap_or_default();
        let value = entries.iter().find(|(name, _)| name == key).map(|(_, value)| value);
        let given =
            value.filter(|value| !matches!(value.data(), Data::Unknown)).and_then(Value::as_text);
        let reason = "these values are secret, or in a ConfigMap that is not in the project";
        let unknown = Unknown::new(reference.span(), reason).computed_from(referent.fingerprint);
        match (find(reference, "targetPath").and_then(Value::as_text), given) {
            (Some(path), given) => targeted.push(Layer::Set {
                path: path.into_owned(),
                value: given
                    .map_or_else(|| Text::unknown(sources.unknown(unknown)), Text::into_owned),
                is_string: false,
            }),
            (None, Some(given)) => whole.push(Layer::Yaml(yaml::embed(sources, &given))),
            (None, None) => whole.push(Layer::Unknown(unknown)),
        }
    }
    whole.extend(deployer.find("spec.values").cloned().map(Layer::Values));
    whole.extend(targeted);
    whole
}
