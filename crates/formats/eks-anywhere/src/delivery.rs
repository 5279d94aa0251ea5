//! What a change to a cluster spec does to the running machines of one group.

use touchpaper_core::{Sources, Value};
use touchpaper_fleet::{Consequence, Delivery, Digest, Impact};
use touchpaper_format::{
    Context, ObjectName,
    manifest::{Empty, Field, Map, Object, Watcher},
};

use crate::{
    cluster::Cluster,
    group::{Duty, Group},
    machine::Machine,
    objects::Objects,
    provider::{IDENTITY_KINDS, Provider, TEMPLATE_KIND},
    schema::{self, KUBELET_FIELD, MAY_ROLL_OUT, ROLLS_OUT},
};

const OF_THE_CONTROL_PLANE: Consequence =
    Consequence::new(Impact::None, "it goes only into the control plane");
const KEEPS_TEMPLATE: Consequence = Consequence::new(
    Impact::NewNodesOnly,
    "a workers' template that only loses something is edited in place, so running workers keep it",
);
const FOLLOWS_ETCD: Consequence = Consequence::new(
    Impact::Unknown,
    "the control plane is replaced if the addresses of its etcd machines change",
);
const MAY_CONFIGURE_API_SERVER: Consequence = Consequence::new(
    Impact::Unknown,
    "the control plane is replaced if that changes the API server's arguments or files",
);

fn watch_object(
    sources: &Sources,
    delivery: &mut Delivery,
    owner: &str,
    object: Object<'_>,
    usual: Consequence,
) {
    Watcher { sources, delivery, owner, usual }.watch(object.value, schema::of(object.kind));
}

fn spec_digest(sources: &Sources, object: Object<'_>) -> Option<Digest> {
    Digest::of_value(sources, object.value.get("spec")?)
}

/// With no field as yet.
pub(crate) fn new() -> Delivery {
    Delivery::new("EKS Anywhere", ROLLS_OUT)
}

pub(crate) fn add_machine<'a>(
    sources: &Sources,
    delivery: &mut Delivery,
    objects: &Objects<'a>,
    machine: Machine<'a>,
) {
    let object = machine.found.object;
    watch_object(sources, delivery, "the machine config's ", object, ROLLS_OUT);
    let kubernetes =
        object.value.find("spec.hostOSConfiguration.bottlerocketConfiguration.kubernetes");
    delivery.watch(
        "a zero in the machine config's `kubernetes`",
        zeros(kubernetes),
        Consequence::UNDECLARED,
    );
    if let Some(name) = object.value.find("spec.templateRef.name").and_then(Value::as_str)
        && let Ok(template) =
            objects.find(object, &ObjectName { kind: TEMPLATE_KIND, name: name.into() })
    {
        delivery.watch(
            "the machine config's template",
            spec_digest(sources, template.object),
            MAY_ROLL_OUT,
        );
    }
}

/// The fields of a block of kubelet's that are zero. They reach Cluster API, but not the user data.
fn zeros(block: Option<&Value<'_>>) -> Option<Digest> {
    let is_zero = |value: &Value<'_>| value.as_integer() == Some(0) || value.as_str() == Some("0");
    let zeros = Map(block).entries().filter(|entry| is_zero(entry.value()));
    zeros.map(|entry| Digest::of(entry.key().as_str())).reduce(Digest::and)
}

/// What the Cluster and the objects that it names give to every group with one duty.
pub(crate) fn of_cluster(
    cx: Context<'_>,
    objects: &Objects<'_>,
    cluster: &Cluster<'_>,
    duty: Duty,
) -> Delivery {
    let (sources, object) = (cx.sources, cluster.found.object);
    let mut delivery = new();
    let usual = if duty == Duty::ControlPlane { ROLLS_OUT } else { OF_THE_CONTROL_PLANE };
    watch_object(sources, &mut delivery, "the Cluster's ", object, usual);
    delivery.watch("the Cluster's name", Some(Digest::of(object.name())), ROLLS_OUT);
    if let Some(datacenter) =
        cluster.datacenter.as_ref().and_then(|reference| reference.target.ok())
    {
        watch_object(sources, &mut delivery, "the datacenter's ", datacenter.object, ROLLS_OUT);
        datacenter.object.watch_unseen_lines(&mut delivery);
    }
    match duty {
        Duty::Workers => delivery.on_lost_settings = Some(KEEPS_TEMPLATE),
        Duty::ControlPlane => {
            watch_identity_providers(cx, &mut delivery, objects, object);
            let etcd = cluster.with_duty(Duty::Etcd).next().map(|etcd| {
                let machine =
                    etcd.machine().and_then(|machine| spec_digest(sources, machine.found.object));
                let entry = etcd.entry.0.and_then(|entry| Digest::of_value(sources, entry));
                Digest::of_all(entry.into_iter().chain(machine))
            });
            delivery.watch("external etcd", etcd, FOLLOWS_ETCD);
        }
        Duty::Etcd => {}
    }
    delivery
}

fn watch_identity_providers(
    cx: Context<'_>,
    delivery: &mut Delivery,
    objects: &Objects<'_>,
    cluster: Object<'_>,
) {
    let references = cluster.value.find("spec.identityProviderRefs").map(Value::items);
    let mut contents = Vec::new();
    for reference in references.unwrap_or_default() {
        let field = |name| reference.get(name).and_then(Value::as_str);
        let kind = IDENTITY_KINDS.into_iter().find(|kind| field("kind") == Some(kind));
        let Some((kind, name)) = kind.zip(field("name")) else { continue };
        let name = ObjectName { kind, name: name.to_owned() };
        match objects.find(cluster, &name) {
            Ok(found) => contents.extend(spec_digest(cx.sources, found.object)),
            Err(_) => cx.references.want(cluster.reference_to(name)),
        }
    }
    let digest = contents.into_iter().reduce(Digest::and);
    delivery.watch("an identity provider", digest, MAY_CONFIGURE_API_SERVER);
}

/// Adds the group's own entry.
pub(crate) fn add_group<'a>(
    sources: &Sources,
    delivery: &mut Delivery,
    cluster: &Cluster<'a>,
    group: &Group<'a>,
) {
    let digest = |value: Option<&Value<'_>>| Digest::of_value(sources, value?);
    if let Some(entry) = group.entry.0.filter(|_| group.duty == Duty::Workers) {
        let schema = Field::root(schema::WORKERS).when_empty(Empty::IsAbsent);
        Watcher { sources, delivery, owner: "the group's ", usual: ROLLS_OUT }
            .watch(entry, &schema);
    }
    delivery.watch("`kubernetesVersion`", digest(cluster.kubernetes_version(group)), ROLLS_OUT);
    let kubelet = group.entry.get(KUBELET_FIELD);
    let unrendered =
        if cluster.provider == Provider::VSphere { zeros(kubelet) } else { digest(kubelet) };
    delivery.watch(format!("`{KUBELET_FIELD}`"), unrendered, Consequence::UNDECLARED);
    let unseen = group.entry.get("machineGroupRef").filter(|_| group.machine().is_none());
    delivery.watch("`machineGroupRef`", digest(unseen), MAY_ROLL_OUT);
}
