//! The node groups of a Cluster: its control plane in both roles, its workers, and external etcd.

use std::collections::HashMap;

use touchpaper_core::{Budget, Fault, Fingerprint, Severity, Text, Unknown};
use touchpaper_fleet::{Delivery, Diagnostics, Image, NodeGroup, System};
use touchpaper_format::{
    Context,
    manifest::{Map, admit, group_of},
    options::Role,
};

use crate::{
    cluster::{Cluster, unresolved},
    decoding, delivery,
    group::{Duty, Group},
    kubelet,
    machine::Machine,
    mirror,
    node::{Common, Node},
    objects::Objects,
    provider::Provider,
    proxy,
    rules::REFUSES,
};

const LAUNCHER: &str = "eks-anywhere";

/// `diagnostics` gets what holds for all of them.
pub(crate) fn of_cluster<'a, 'o>(
    cx: Context<'a>,
    objects: &Objects<'a>,
    cluster: &Cluster<'a>,
    diagnostics: &mut Diagnostics,
) -> Vec<NodeGroup<'o>> {
    let (object, mut groups, mut by_duty) = (cluster.found.object, Vec::new(), HashMap::new());
    let mut common = Common::default();
    if cluster.os != System::Other {
        common = read_common(cx, cluster, diagnostics);
    }
    for group in &cluster.groups {
        let machine = group.machine();
        // Its machine config is read again for each group, and the cluster's fields are copied.
        let weight = machine.map_or(0, |machine| Budget::weight_of(machine.found.object.value) / 4);
        let shared = || delivery::of_cluster(cx, objects, cluster, group.duty);
        let mut delivery = by_duty.entry(group.duty).or_insert_with(shared).clone();
        if !cx.budget.spend(weight + delivery.field_count(), group.entry.span()) {
            break;
        }
        delivery::add_group(cx.sources, &mut delivery, cluster, group);
        if let Some(machine) = machine {
            delivery::add_machine(cx.sources, &mut delivery, objects, machine);
        }
        let own: Vec<_> =
            [object].into_iter().chain(machine.map(|machine| machine.found.object)).collect();
        for name in names(cx, &object.name(), group) {
            let begun = group_of(&own, LAUNCHER, group.entry.span(), delivery.clone());
            let mut described = NodeGroup { name, image: image(cluster, group), ..begun };
            if described.image.system != System::Other {
                described = complete(cx, described, cluster, &common, group);
            }
            groups.extend(admit(cx.budget, described));
        }
    }
    groups
}

/// A group that has only what `machine` gives it.
pub(crate) fn of_machine<'a, 'o>(
    cx: Context<'a>,
    objects: &Objects<'a>,
    machine: Machine<'a>,
) -> NodeGroup<'o> {
    let (object, mut delivery) = (machine.found.object, delivery::new());
    delivery::add_machine(cx.sources, &mut delivery, objects, machine);
    delivery.on_removal = Delivery::default().on_removal;
    let image = Image::bottlerocket(machine.provider.target(None), object.span());
    let begun = NodeGroup {
        image: Image { system: machine.os(), ..image },
        not_rendered: Some("no Cluster among the files uses this machine config"),
        ..group_of(&[object], LAUNCHER, object.span(), delivery)
    };
    if machine.os() != System::Bottlerocket {
        return begun;
    }
    let mut node = Node::new(cx, machine.provider, Duty::Workers, object.span());
    let reason = "this machine config's Cluster is not among the files, so its labels, taints, proxy, mirror and Kubernetes version are not known";
    // No change to these files touches a Cluster that is not among them.
    node.diagnostics
        .unknowns
        .push(Unknown::new(object.span(), reason).computed_from(Fingerprint::of(())));
    node.add_machine(Some(machine), None, false);
    node.finish(&Common::default(), begun)
}

fn image<'a>(cluster: &Cluster<'a>, group: &Group<'a>) -> Image {
    let is_other = group.machine().is_some_and(|machine| machine.os() == System::Other);
    // The version selects an image of Bottlerocket, so it says nothing about another system.
    let is_sure = cluster.os == System::Bottlerocket && !cluster.is_too_new_for_tinkerbell(group);
    let target = cluster.provider.target(cluster.kubernetes_minor(group).filter(|_| is_sure));
    let system = if is_other { System::Other } else { cluster.os };
    Image { system, ..Image::bottlerocket(target, group.entry.span()) }
}

fn read_common<'a>(
    cx: Context<'_>,
    cluster: &Cluster<'a>,
    diagnostics: &mut Diagnostics,
) -> Common<'a> {
    let root = cluster.found.object.value;
    let (mut fields, mut for_bottlerocket) = (decoding::reader(cx), decoding::reader(cx));
    let proxy = proxy::read(&mut fields, &mut for_bottlerocket, cluster);
    let mirrors = mirror::read(&mut fields, &mut for_bottlerocket, cluster);
    if let Some(entry) = Map(root.find("spec.clusterNetwork.dns")).filled("resolvConf") {
        for_bottlerocket.no_effect(entry, "on Bottlerocket", "remove it");
    }
    if proxy.is_some()
        && cluster.provider != Provider::Snow
        && let Some(reference) =
            cluster.datacenter.as_ref().filter(|reference| reference.target.is_err())
    {
        // One of its addresses goes into `no-proxy`.
        fields.diagnostics.faults_when_rendered.push(unresolved(reference));
    }
    diagnostics.absorb(fields.finish("", root));
    diagnostics.absorb(soften(cluster, for_bottlerocket.finish("", root)));
    Common { proxy, mirrors }
}

/// What stops only Bottlerocket is no error in a cluster that may run something else.
fn soften(cluster: &Cluster<'_>, diagnostics: Diagnostics) -> Diagnostics {
    let in_doubt = |fault: Fault| match cluster.os {
        System::Unknown if fault.is(&REFUSES) => fault.severity(Severity::Warning),
        _ => fault,
    };
    Diagnostics { faults: diagnostics.faults.into_iter().map(in_doubt).collect(), ..diagnostics }
}

/// The names of the groups for `group` that have the role that was asked for, if one was.
fn names(cx: Context<'_>, cluster: &str, group: &Group<'_>) -> Vec<String> {
    let is_wanted = |role: &Role| cx.options.facts.role.is_none_or(|asked| asked == *role);
    match group.duty {
        Duty::ControlPlane => {
            let roles = [Role::Init, Role::Join].into_iter().filter(is_wanted);
            roles.map(|role| format!("{cluster}-{role}")).collect()
        }
        Duty::Workers if is_wanted(&Role::Worker) => {
            vec![group.name.as_ref().map_or(group.path.as_str(), Text::as_str).to_owned()]
        }
        Duty::Workers => Vec::new(),
        Duty::Etcd => vec![format!("{cluster}-etcd")],
    }
}

/// Adds the settings of `group` to `begun`.
fn complete<'a, 'o>(
    cx: Context<'a>,
    mut begun: NodeGroup<'o>,
    cluster: &Cluster<'a>,
    common: &Common<'a>,
    group: &Group<'a>,
) -> NodeGroup<'o> {
    let (provider, machine) = (cluster.provider, group.machine());
    let mut node = Node::new(cx, provider, group.duty, group.entry.span());
    let mut fields = decoding::reader(cx);
    let mut configuration = None;
    if group.duty == Duty::Etcd {
        begun.not_rendered = Some("another program writes the user data of external etcd machines");
    } else {
        group.labels_and_taints(&mut fields, &mut node.settings, provider);
        configuration = kubelet::configuration(&mut fields, provider, group.entry);
    }
    if let Some(entry) = configuration {
        kubelet::lower(&mut fields, &mut node.settings, Map(Some(entry.value())));
    }
    if let Some(reference) = group.machine_config.as_ref().filter(|_| machine.is_none()) {
        fields.diagnostics.faults_when_rendered.push(unresolved(reference));
    }
    if let Some(entry) = group.entry.0 {
        node.diagnostics.absorb(fields.finish(&group.path, entry));
    }
    let position = |group: &Group<'a>| Some(group.machine()?.found.position);
    let is_shared = group.duty != Duty::Workers
        && cluster.groups.iter().filter(|other| position(other) == position(group)).count() > 1;
    node.add_machine(machine, configuration, is_shared);

    let described = node.finish(common, begun);
    NodeGroup { diagnostics: soften(cluster, described.diagnostics), ..described }
}
