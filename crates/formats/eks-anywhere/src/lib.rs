//! EKS Anywhere's cluster specs: a Cluster with its machine configs, as each node will really get
//! them. Upstream turns them into kubeadm manifests, so their values go through that mapping.

mod cluster;
mod decoding;
mod delivery;
mod file;
mod group;
mod groups;
mod host;
mod kubelet;
mod machine;
mod mirror;
mod node;
mod objects;
mod pasting;
mod provider;
mod proxy;
mod refusals;
mod rules;
mod schema;
mod ssh;
mod template;

use std::collections::HashSet;

use touchpaper_fleet::{Diagnostics, System};
use touchpaper_format::{
    Context, Description, Format,
    manifest::{Object, admit, unknown_beside},
    recognise::Kind,
};

use cluster::Cluster;
use machine::Machine;
use objects::Objects;
use provider::{IDENTITY_KINDS, TEMPLATE_KIND};

const GROUP: &str = "anywhere.eks.amazonaws.com";

/// The format.
pub static FORMAT: Format = Format {
    rules: &[&rules::REFUSES],
    kinds: &[
        Kind::new(GROUP, "Cluster").common_name().admitted(),
        Kind::new(GROUP, IDENTITY_KINDS[0]).common_name(),
        Kind::new(GROUP, IDENTITY_KINDS[1]).common_name(),
        Kind::new(GROUP, "SnowDatacenterConfig"),
        Kind::new(GROUP, "SnowMachineConfig").admitted(),
        Kind::new(GROUP, "TinkerbellDatacenterConfig").admitted(),
        Kind::new(GROUP, "TinkerbellMachineConfig").admitted(),
        Kind::new(GROUP, TEMPLATE_KIND).admitted(),
        Kind::new(GROUP, "VSphereDatacenterConfig").admitted(),
        Kind::new(GROUP, "VSphereMachineConfig").ours_without("osFamily").admitted(),
    ],
    objects: Some(describe),
    ..Format::new("eks-anywhere")
};

fn describe<'d>(cx: Context<'d>, written: &[Object<'d>]) -> Description<'d> {
    let respelled: Vec<_> = written.iter().map(|object| decoding::respell(cx, *object)).collect();
    let objects = Objects::new(written, &respelled);
    let mut description = Description::default();
    for object in objects.iter().map(|found| found.object) {
        if let Some(name) = objects::name_to_refer_to(object) {
            cx.references.offer(object.reference_to(name));
        }
    }

    let mut clusters = Vec::new();
    for found in objects.clusters() {
        match Cluster::read(cx, &objects, found) {
            Ok(cluster) => clusters.push(cluster),
            Err(diagnostics) => description.diagnostics.absorb(diagnostics),
        }
    }
    let used: HashSet<usize> = clusters.iter().flat_map(Cluster::positions_used).collect();
    let spares = objects.spares(&used);
    description.diagnostics.faults.extend(file::check(cx, &objects, &clusters));
    for cluster in &clusters {
        let mut diagnostics = cluster.report_missing(cx, &spares);
        if cluster.os != System::Other {
            diagnostics.absorb(cluster.diagnostics.clone());
            diagnostics.absorb(refusals::check(cx, cluster));
        }
        description.groups.extend(groups::of_cluster(cx, &objects, cluster, &mut diagnostics));
        description
            .diagnostics
            .absorb(diagnostics.in_environment(cluster.found.object.environment));
    }

    for machine in objects.iter().filter_map(Machine::of) {
        let (object, is_used) = (machine.found.object, used.contains(&machine.found.position));
        let is_spare = !is_used && objects.has_cluster_in(object.file_name);
        let diagnostics = check_machine(cx, &objects, machine, is_spare);
        description.diagnostics.absorb(diagnostics.in_environment(object.environment));
        if !is_used && !is_spare && !cx.budget.is_overrun() {
            description.groups.extend(admit(cx.budget, groups::of_machine(cx, &objects, machine)));
        }
    }
    for &object in written.iter().filter(|object| object.kind == TEMPLATE_KIND) {
        description.absorb(template::describe(cx, object));
    }
    description
}

/// What is said once of a machine config, however many groups use it. One that `is_spare` stands
/// beside a Cluster that does not.
fn check_machine<'a>(
    cx: Context<'_>,
    objects: &Objects<'a>,
    machine: Machine<'a>,
    is_spare: bool,
) -> Diagnostics {
    let (object, is_ours) = (machine.found.object, machine.os() == System::Bottlerocket);
    match (is_spare, is_ours) {
        (true, true) => {
            let reason = "no Cluster among the files is known to use this machine config";
            unknown_beside(cx.sources, object.value, object.span(), reason).into()
        }
        (true, false) => Diagnostics::default(),
        (false, false) => machine.check(cx),
        (false, true) => {
            let mut diagnostics = machine.check(cx);
            diagnostics.absorb(template::check_reference(cx, objects, machine));
            diagnostics
        }
    }
}
