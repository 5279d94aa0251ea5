//! A Cluster's `registryMirrorConfiguration`.

use std::collections::BTreeMap;

use touchpaper_core::{Fault, Shown, Text, rules};
use touchpaper_fleet::rules::NO_EFFECT;
use touchpaper_format::manifest::{Fields, Map};
use touchpaper_format_kubeadm::mapping::{Mirror, PUBLIC_ECR};
use touchpaper_registry::ContainerRegistry;

use crate::{cluster::Cluster, pasting, provider::Provider, proxy::is_port, rules::REFUSES};

const NAMESPACES: &str = "ociNamespaces";

pub(crate) struct Mirrors<'a> {
    pub(crate) each: Vec<Mirror<'a>>,
    /// The name and PEM text of the bundle that `caCertContent` becomes.
    pub(crate) ca: Option<(Text<'a>, Text<'a>)>,
    pub(crate) needs_login: bool,
}

/// `fields` gets the faults of any cluster, and `for_bottlerocket` those that only Bottlerocket has.
pub(crate) fn read<'a>(
    fields: &mut Fields<'_>,
    for_bottlerocket: &mut Fields<'_>,
    cluster: &Cluster<'a>,
) -> Option<Mirrors<'a>> {
    let block = fields.map(cluster.found.spec(), "registryMirrorConfiguration");
    block.0?;
    if let Some((true, _)) = fields.boolean(block, "insecureSkipVerify") {
        let message = "for Bottlerocket, EKS Anywhere's command line refuses `insecureSkipVerify`";
        let fault = Fault::at_key(&REFUSES, block.entry("insecureSkipVerify")?, message);
        for_bottlerocket
            .report(fault.help("remove it, and give the mirror's CA as `caCertContent`"));
    }
    let needs_login = matches!(fields.boolean(block, "authenticate"), Some((true, _)));
    let ca = fields.text(block, "caCertContent").map(|pem| {
        let pem = if cluster.provider.pastes_yaml() { pasting::as_block(&pem) } else { pem };
        (Text::new(ContainerRegistry::CA_BUNDLE, pem.span()), pem)
    });

    let port = port(fields, block);
    let base = host(fields, for_bottlerocket, block).map(|host| host.join(":", &port));
    let mut namespaces = namespaces(fields, block);
    let base = base?;
    let ecr = Text::new(PUBLIC_ECR, base.span());
    let mut each = Vec::new();
    if namespaces.is_empty() {
        namespaces.push(Namespace { registry: ecr, path: Text::default() });
    } else if cluster.provider != Provider::VSphere {
        keep_public_ecr(for_bottlerocket, cluster.provider, block, &mut namespaces);
        if namespaces.is_empty() {
            each.push(Mirror { registry: ecr, endpoints: vec![Text::new("v2", base.span())] });
        }
    }
    for Namespace { registry, path } in namespaces {
        let steps = path.as_str().split('/').filter(|step| !step.is_empty());
        let path = path.derive(["v2"].into_iter().chain(steps).collect::<Vec<_>>().join("/"));
        each.push(Mirror { registry, endpoints: vec![base.join("/", &path)] });
    }
    Some(Mirrors { each, ca, needs_login })
}

fn host<'a>(
    fields: &mut Fields<'_>,
    for_bottlerocket: &mut Fields<'_>,
    block: Map<'a>,
) -> Option<Text<'a>> {
    let Some(host) = fields.text(block, "endpoint") else {
        fields.missing(block, "endpoint");
        return None;
    };
    if !host.as_str().contains([':', '/']) {
        return Some(host);
    }
    let message = "for Bottlerocket, EKS Anywhere joins `endpoint` and `port` as they are, so a scheme, port, path or IPv6 address here makes no usable mirror";
    let help = "write only a host name or IPv4 address; the port goes in `port`, and a path in `ociNamespaces`";
    for_bottlerocket.report(Fault::at(&REFUSES, block.get("endpoint")?, message).help(help));
    None
}

fn port<'a>(fields: &mut Fields<'_>, block: Map<'a>) -> Text<'a> {
    match (fields.text(block, "port"), block.get("port")) {
        (Some(port), _) if port.known().is_none_or(is_port) => return port,
        (Some(port), Some(value)) => {
            let message = format!("EKS Anywhere refuses the port {}", Shown(port.as_str()));
            fields
                .report(Fault::at(&REFUSES, value, message).help("write a number from 1 to 65535"));
        }
        _ => {}
    }
    "443".into()
}

/// A registry, and where the mirror keeps its images.
struct Namespace<'a> {
    registry: Text<'a>,
    path: Text<'a>,
}

/// The last entry for each registry.
fn namespaces<'a>(fields: &mut Fields<'_>, block: Map<'a>) -> Vec<Namespace<'a>> {
    let mut by_registry = BTreeMap::new();
    for item in fields.maps(block, NAMESPACES) {
        let Some(registry) = fields.text(item, "registry") else {
            fields.missing(item, "registry");
            continue;
        };
        let (name, span) = (registry.as_str().to_owned(), registry.span());
        let namespace =
            Namespace { registry, path: fields.text(item, "namespace").unwrap_or_default() };
        if let Some(lost) = by_registry.insert(name, namespace)
            && let Some(name) = lost.registry.known()
        {
            let message = format!("only the last entry for the registry {} counts", Shown(name));
            fields.report(
                Fault::new(&rules::OVERRIDDEN, lost.registry.span(), message)
                    .key("spec.registryMirrorConfiguration.ociNamespaces")
                    .related(span, "a later one is")
                    .help("keep one of the two"),
            );
        }
    }
    by_registry.into_values().collect()
}

fn keep_public_ecr(
    fields: &mut Fields<'_>,
    provider: Provider,
    block: Map<'_>,
    namespaces: &mut Vec<Namespace<'_>>,
) {
    let is_other = |namespace: &mut Namespace<'_>| {
        namespace.registry.known().is_some_and(|name| name != PUBLIC_ECR)
    };
    for Namespace { registry, .. } in namespaces.extract_if(.., is_other) {
        let message = format!(
            "on {provider}, EKS Anywhere gives Bottlerocket a mirror for `{PUBLIC_ECR}` only, so {} is not mirrored",
            Shown(registry.as_str())
        );
        fields.report(
            Fault::new(&NO_EFFECT, registry.span(), message)
                .key("spec.registryMirrorConfiguration.ociNamespaces")
                .help("name the mirror in those images' own references"),
        );
    }
    if let Some(entry) = block.entry(NAMESPACES).filter(|_| namespaces.is_empty()) {
        let message = format!(
            "without an entry for `{PUBLIC_ECR}`, Bottlerocket on {provider} gets the endpoint `v2` for it, so nothing is pulled from the mirror"
        );
        let help = format!("add `{{registry: {PUBLIC_ECR}, namespace: NAMESPACE}}`");
        fields.report(Fault::at_key(&NO_EFFECT, entry, message).help(help));
    }
}
