//! EKS Anywhere's kubeadm manifests: KubeadmConfig, KubeadmConfigTemplate and KubeadmControlPlane.

mod containers;
mod delivery;
mod deployments;
mod files;
mod kubelet;
mod lowering;
pub mod mapping;
mod network;
mod registration;
mod role;
mod schema;

use touchpaper_core::{Budget, Fault, Severity, Shown, Value, Variants, rules};
use touchpaper_fleet::{Diagnostics, Image, NodeGroup, System, signs::is_near_bottlerocket};
use touchpaper_format::{
    Context, Description, Format,
    manifest::{Document, Fields, Map, Object, admit, group_of, unknown_beside},
    options::{Role, Switch},
    recognise::Kind,
};

use schema::{CONTROL_PLANE_KIND, TEMPLATE_KIND, spec_path};

const BOOTSTRAP_GROUP: &str = "bootstrap.cluster.x-k8s.io";

/// The format.
pub static FORMAT: Format = Format {
    kinds: &[
        Kind::new(BOOTSTRAP_GROUP, "KubeadmConfig").only_if_it_says_so().admitted(),
        Kind::new(BOOTSTRAP_GROUP, TEMPLATE_KIND).only_if_it_says_so().admitted(),
        Kind::new("controlplane.cluster.x-k8s.io", CONTROL_PLANE_KIND)
            .only_if_it_says_so()
            .admitted(),
        Kind::new("cluster.x-k8s.io", deployments::KIND).common_name(),
    ],
    objects: Some(describe),
    documents: Some(|cx, documents| note_unused_secret(cx, documents).into()),
    ..Format::new("kubeadm")
};

fn describe<'d>(cx: Context<'d>, objects: &[Object<'d>]) -> Description<'d> {
    let configs = objects.iter().zip(deployments::of_each(cx, objects));
    let configs = configs.filter(|(object, _)| object.kind != deployments::KIND);
    let within_budget = configs.take_while(|_| !cx.budget.is_overrun());
    let mut description: Description<'d> =
        within_budget.map(|(config, users)| describe_config(cx, *config, &users)).collect();
    if description.groups.iter().any(|group| group.image.system == System::Bottlerocket) {
        for deployment in objects.iter().filter(|object| object.kind == deployments::KIND) {
            description.diagnostics.absorb(deployments::check(cx, *deployment));
        }
    }
    description
}

/// A group for each role of `config`, and for each of the `deployments` that use it.
fn describe_config<'d>(
    cx: Context<'d>,
    config: Object<'d>,
    deployments: &[Object<'d>],
) -> Description<'d> {
    let spec = Map(config.value.find(spec_path(config)));
    let (mut diagnostics, mut groups) = (Diagnostics::default(), Vec::new());
    let system = system(cx, config, &mut diagnostics);
    let mut roles = roles(config, spec, cx.options.facts.role);
    // A control plane is two groups, unless one is asked for by role.
    let has_two_roles = roles.len() > 1;
    if system == System::Bottlerocket && roles.is_empty() {
        diagnostics.note(format!(
            "{} `{}` is left out: it cannot have the role that was asked for",
            config.kind,
            config.name()
        ));
    }
    if system == System::Bottlerocket && has_two_roles && spec.get("joinConfiguration").is_none() {
        roles.pop();
        diagnostics.report(cannot_join(config, spec));
    }

    // All of it is read again for each.
    let weight = Budget::weight_of(config.value) / 4;
    let users = deployments.iter().copied().map(Some).chain(deployments.is_empty().then_some(None));
    for user in users.take_while(|_| cx.budget.spend(weight, config.span())) {
        let objects: Vec<_> = user.into_iter().chain([config]).collect();
        for &role in &roles {
            let delivery = delivery::describe(cx.sources, config, user);
            let mut group = NodeGroup {
                image: Image::among(system, Variants::ON_PREMISES_K8S, config.span()),
                ..group_of(&objects, "cluster-api", config.span(), delivery)
            };
            if has_two_roles {
                group.name = format!("{}-{role}", group.name);
            }
            if system == System::Bottlerocket {
                group = role::describe(cx, group, config, spec, role);
            }
            groups.extend(admit(cx.budget, group));
        }
    }
    Description {
        groups,
        diagnostics: diagnostics.in_environment(config.environment),
        ..Description::default()
    }
}

/// One that was plainly meant to be Bottlerocket's, and is not, is reported.
fn system(cx: Context<'_>, config: Object<'_>, diagnostics: &mut Diagnostics) -> System {
    let path = spec_path(config);
    let Some(format) = Map(config.value.find(path)).get("format") else {
        diagnostics.absorb(misplaced_format(cx, config, path));
        return if config.has_gaps { System::Unknown } else { System::Other };
    };
    match format.as_str() {
        Some("bottlerocket") if ["v1beta1", "v1beta2"].contains(&config.version) => {
            return System::Bottlerocket;
        }
        Some("bottlerocket") => {
            let message = format!("{} is served only as v1beta1 and v1beta2", config.kind);
            let fault = Fault::new(&rules::INVALID_FIELD, config.span(), message);
            diagnostics.report(fault.key("apiVersion").help("use one of those versions"));
        }
        Some(other) if is_near_bottlerocket(other) => {
            let message = format!("{} is not a format", Shown(other));
            let fault = Fault::new(&rules::INVALID_FIELD, format.span(), message);
            diagnostics
                .report(fault.key(format!("{path}.format")).did_you_mean(other, "bottlerocket"));
        }
        Some(_) => return System::Other,
        None => {
            let reason = "it is filled in later whether this is for Bottlerocket";
            diagnostics.unknowns.push(unknown_beside(
                cx.sources,
                config.value,
                format.span(),
                reason,
            ));
        }
    }
    System::Unknown
}

/// The roles of its machines, or the one that was `asked` for if they can have it.
fn roles(config: Object<'_>, spec: Map<'_>, asked: Option<Role>) -> Vec<Role> {
    let initialises =
        || spec.get("clusterConfiguration").or(spec.get("initConfiguration")).is_some();
    match (config.kind, asked) {
        (TEMPLATE_KIND, None | Some(Role::Worker)) => vec![Role::Worker],
        (CONTROL_PLANE_KIND, None) => vec![Role::Init, Role::Join],
        (TEMPLATE_KIND, _) | (CONTROL_PLANE_KIND, Some(Role::Worker)) => Vec::new(),
        (_, Some(role)) => vec![role],
        (_, None) => match spec.get("joinConfiguration").map(|join| join.get("controlPlane")) {
            None if initialises() => vec![Role::Init],
            Some(Some(_)) => vec![Role::Join],
            _ => vec![Role::Worker],
        },
    }
}

fn cannot_join(config: Object<'_>, spec: Map<'_>) -> Fault {
    let message = "there is no `joinConfiguration`, so only the first control-plane node can boot: not a second, nor a replacement";
    Fault::new(&rules::MISSING_VALUE, spec.span(), message)
        .key(format!("{}.joinConfiguration", spec_path(config)))
        .help("add one, with the images of `clusterConfiguration`: the two never fall back to each other")
        .severity(Severity::Warning)
        .if_complete()
}

/// Without `format` it is not Bottlerocket's, unless that or a mapping above it stands one level off.
fn misplaced_format(cx: Context<'_>, object: Object<'_>, path: &str) -> Diagnostics {
    let mut fields = Fields::new(cx.sources);
    let above =
        path.rsplit_once('.').map_or(Some(object.value), |(outer, _)| object.value.find(outer));
    let below = Map(object.value.find(path)).entries().flat_map(|entry| entry.value().items());
    for near in above.into_iter().chain(below) {
        if near.get("format").and_then(Value::as_str) == Some("bottlerocket") {
            fields.misplaced(Map(Some(near)), &["format"], path);
        }
    }
    if chooses_bottlerocket(object.value) {
        fields.check_placement(object.value, schema::of(object));
    }
    fields.finish("", object.value)
}

/// Whether `format: bottlerocket` stands anywhere in `value`.
fn chooses_bottlerocket(value: &Value<'_>) -> bool {
    value.get("format").and_then(Value::as_str) == Some("bottlerocket")
        || value.entries().any(|entry| chooses_bottlerocket(entry.value()))
}

/// EKS Anywhere takes the mirror's credentials from a Secret, which is not read here.
fn note_unused_secret(cx: Context<'_>, documents: &[Document<'_>]) -> Diagnostics {
    let is_secret = |document: &Document<'_>| {
        document.value.find("metadata.name").and_then(Value::as_str) == Some("registry-credentials")
    };
    let mut diagnostics = Diagnostics::default();
    if cx.options.facts.registry_login.is_none() && documents.iter().any(is_secret) {
        let login = cx.options.name_of(Switch::RegistryLogin);
        diagnostics.notes_when_rendered.push(format!(
            "the Secret `registry-credentials` is not read; pass {login} to render credentials"
        ));
    }
    diagnostics
}
