//! What Cluster API does to a KubeadmControlPlane besides matching paths.

mod checks;
mod convert;
mod defaults;
mod prune;

use touchpaper_core::Table;

use crate::{Error, comparison::Comparison, edit, object::Object, update::Update};
pub(crate) use checks::check;

pub(crate) const KIND: &str = "KubeadmControlPlane";
const GROUP: &str = "controlplane.cluster.x-k8s.io";

/// These three paths, and all others of this module's children, start inside `spec`.
const CLUSTER: &str = "kubeadmConfigSpec.clusterConfiguration";
const INIT: &str = "kubeadmConfigSpec.initConfiguration";
const JOIN: &str = "kubeadmConfigSpec.joinConfiguration";

/// A release of EKS Anywhere's webhook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Webhook {
    Of2023,
    Of2026,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ApiVersion {
    V1Beta1,
    V1Beta2,
}

/// Makes both sides what `webhook` would be handed. A user's policy stands for no webhook, and its
/// paths are those of the newer of the two API versions.
pub(crate) fn normalise<'f>(
    comparison: &mut Comparison<'f>,
    update: Update<'f>,
    webhook: Option<Webhook>,
) -> Result<(), Error> {
    let (old, new) = (api_version(update.old)?, api_version(update.new)?);
    let judged_as = match webhook {
        Some(Webhook::Of2023) => ApiVersion::V1Beta1,
        Some(Webhook::Of2026) => ApiVersion::V1Beta2,
        None => old.max(new),
    };
    let sides = [(update.old, old, &mut comparison.old), (update.new, new, &mut comparison.new)];
    for (object, written_as, fields) in sides {
        if written_as > judged_as {
            return Err(object.error("is v1beta2, which did not exist in 2023"));
        }
        let spec = edit::table_mut(fields, "spec").ok_or_else(|| object.error("has no `spec`"))?;
        prune::prune(spec, written_as);
        check_arguments(object, spec, written_as)?;
        if written_as < judged_as {
            convert::to_v1beta2(spec);
            prune::prune(spec, judged_as);
        }
        defaults::apply(spec, judged_as, update.namespace());
    }
    Ok(())
}

fn api_version(object: Object<'_>) -> Result<ApiVersion, Error> {
    match (object.group, object.version) {
        (GROUP, "v1beta1") => Ok(ApiVersion::V1Beta1),
        (GROUP, "v1beta2") => Ok(ApiVersion::V1Beta2),
        _ => Err(object.error(format_args!("needs `apiVersion: {GROUP}/v1beta2` or `v1beta1`"))),
    }
}

/// Changing `apiVersion` alone leaves arguments in a shape that the API server cannot decode.
fn check_arguments(object: Object<'_>, spec: &Table<'_>, version: ApiVersion) -> Result<(), Error> {
    for (configuration, path) in convert::ARGUMENTS {
        let Some(arguments) = spec.find(configuration).and_then(|table| table.find(path)) else {
            continue;
        };
        let shape = match version {
            ApiVersion::V1Beta1 if arguments.as_table().is_none() => "a map in v1beta1",
            ApiVersion::V1Beta2 if arguments.as_list().is_none() => {
                "a list of `name` and `value` in v1beta2"
            }
            _ => continue,
        };
        return Err(object.file.error(arguments.span(), format_args!("`{path}` must be {shape}")));
    }
    Ok(())
}
