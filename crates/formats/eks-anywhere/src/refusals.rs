//! What EKS Anywhere refuses in how a Cluster's groups fit together.

use std::collections::HashMap;

use touchpaper_core::{Fault, Shown, Value};
use touchpaper_fleet::{Diagnostics, System};
use touchpaper_format::{Context, manifest::Fields};

use crate::{
    cluster::Cluster,
    group::{Duty, Group},
    provider::{LAST_ON_TINKERBELL, Provider},
    rules::REFUSES,
};

pub(crate) fn check(cx: Context<'_>, cluster: &Cluster<'_>) -> Diagnostics {
    let mut fields = Fields::new(cx.sources);
    check_names(&mut fields, cluster);
    fields.diagnostics.faults.extend(nowhere_to_run_pods(cluster));
    if let Some(entry) = cluster.found.spec().entry("externalEtcdConfiguration")
        && cluster.provider == Provider::Tinkerbell
    {
        let message = "EKS Anywhere refuses external etcd on Tinkerbell";
        fields.report(Fault::at_key(&REFUSES, entry, message).help("remove it"));
    }
    if cluster.os == System::Bottlerocket {
        check_operating_systems(&mut fields, cluster);
    }
    fields.finish("", cluster.found.object.value)
}

fn check_names(fields: &mut Fields<'_>, cluster: &Cluster<'_>) {
    let mut seen = HashMap::new();
    for group in cluster.with_duty(Duty::Workers) {
        let Some(name) = &group.name else {
            fields.missing(group.entry, "name");
            continue;
        };
        if let Some(first) = name.known().and_then(|known| seen.insert(known, name.span())) {
            let message = format!(
                "EKS Anywhere refuses a second worker group named {}",
                Shown(name.as_str())
            );
            fields.report(
                Fault::new(&REFUSES, name.span(), message)
                    .key(format!("{}.name", group.path))
                    .related(first, "the first is")
                    .help("rename one of the two"),
            );
        }
    }
}

fn nowhere_to_run_pods(cluster: &Cluster<'_>) -> Option<Fault> {
    let (object, spec) = (cluster.found.object, cluster.found.spec());
    if spec.filled("workerNodeGroupConfigurations").is_none() {
        let taints = cluster.with_duty(Duty::ControlPlane).next()?.entry.filled("taints")?;
        let message =
            "EKS Anywhere refuses taints on the control plane of a cluster without workers";
        let help = "remove them, or add a worker group";
        return Some(Fault::at_key(&REFUSES, taints, message).help(help).if_complete());
    }
    let is_managed_by_another =
        object.value.find("spec.managementCluster.name").and_then(Value::as_text).is_some_and(
            |name| name.known().is_none_or(|name| !name.is_empty() && name != object.name()),
        );
    if is_managed_by_another || !cluster.with_duty(Duty::Workers).all(repels_pods) {
        return None;
    }
    let taints = cluster.with_duty(Duty::Workers).last()?.entry.entry("taints")?;
    let message = "every worker group has `NoSchedule` or `NoExecute` taints, which EKS Anywhere refuses in a cluster that manages itself";
    let help = "leave one group without them, or use `PreferNoSchedule`";
    Some(Fault::at_key(&REFUSES, taints, message).help(help).if_complete())
}

fn repels_pods(group: &Group<'_>) -> bool {
    let taints = group.entry.get("taints").map(Value::items).unwrap_or_default();
    let mut effects = taints.iter().filter_map(|taint| taint.get("effect")?.as_str());
    effects.any(|effect| ["NoSchedule", "NoExecute"].contains(&effect))
}

fn check_operating_systems(fields: &mut Fields<'_>, cluster: &Cluster<'_>) {
    let may_mix = match cluster.provider {
        Provider::VSphere => cluster.with_duty(Duty::Etcd).next().is_none(),
        Provider::Tinkerbell => false,
        Provider::Snow => true,
    };
    for group in &cluster.groups {
        let is_other = group.machine().is_some_and(|machine| machine.os() == System::Other);
        if !is_other
            && cluster.is_too_new_for_tinkerbell(group)
            && let Some(version) = cluster.kubernetes_version(group)
        {
            let message = format!(
                "on Tinkerbell, EKS Anywhere refuses Bottlerocket with any Kubernetes after 1.{LAST_ON_TINKERBELL}"
            );
            let help = "choose `osFamily: ubuntu` or `redhat` for every machine config";
            fields.report(Fault::at(&REFUSES, version, message).help(help));
        }
        if let Some(reference) = group.machine_config.as_ref().filter(|_| is_other && !may_mix) {
            let message = "this machine config is not for Bottlerocket while another is, a mixture that EKS Anywhere refuses on Tinkerbell and with external etcd";
            fields.report(
                Fault::new(&REFUSES, reference.written.span(), message)
                    .key(reference.path.as_str())
                    .help("give every machine config the same `osFamily`"),
            );
        }
    }
}
