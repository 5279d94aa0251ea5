//! The module's outputs that depend on only a few of its arguments. Were they to depend on all, an
//! edit to one group would put everything that uses the cluster in doubt.

use touchpaper_core::Fingerprint;
use touchpaper_lang_terraform::{Evaluator, Instance, Object, Shape, Term};

/// The arguments that a cluster cannot change without being recreated.
#[rustfmt::skip]
pub(super) const CLUSTER: &[&str] = &[
    "cluster_ip_family", "cluster_name", "cluster_service_ipv4_cidr", "cluster_service_ipv6_cidr", "create",
    "create_iam_role", "iam_role_arn", "iam_role_name", "iam_role_path", "iam_role_use_name_prefix",
    "ip_family", "name", "region", "service_ipv4_cidr", "service_ipv6_cidr", "vpc_id",
];

/// Likewise for the security group that its nodes share.
#[rustfmt::skip]
pub(super) const NODE_SECURITY_GROUP: &[&str] = &[
    "cluster_name", "create_node_security_group", "name", "node_security_group_description",
    "node_security_group_id", "node_security_group_name", "node_security_group_use_name_prefix",
    "prefix_separator", "vpc_id",
];

/// Likewise for the control plane's.
#[rustfmt::skip]
const CLUSTER_SECURITY_GROUP: &[&str] = &[
    "cluster_name", "cluster_security_group_description", "cluster_security_group_name",
    "cluster_security_group_use_name_prefix", "create_cluster_security_group", "create_security_group", "name",
    "prefix_separator", "security_group_description", "security_group_name", "security_group_use_name_prefix",
    "vpc_id",
];

/// Likewise for the role of a group.
#[rustfmt::skip]
const ROLE: [&str; 6] = [
    "create_iam_role", "iam_role_arn", "iam_role_name", "iam_role_path", "iam_role_use_name_prefix", "name",
];

/// The output `name` of a `call` of the whole module.
pub(crate) fn output<'s>(
    evaluator: &mut Evaluator<'_, 's>,
    call: &Instance,
    name: &str,
) -> Option<Term<'s>> {
    let mut given = |names: [&str; 2]| {
        names
            .into_iter()
            .filter_map(|name| evaluator.argument(call, name))
            .find(|own| !own.value.is_null())
    };
    match name {
        "cluster_name" => Some(given(["name", "cluster_name"])?.value),
        "cluster_version" => Some(given(["kubernetes_version", "cluster_version"])?.value),
        "cluster_arn"
        | "cluster_certificate_authority_data"
        | "cluster_endpoint"
        | "cluster_id"
        | "cluster_ip_family"
        | "cluster_oidc_issuer_url"
        | "cluster_primary_security_group_id"
        | "cluster_service_cidr"
        | "oidc_provider"
        | "oidc_provider_arn" => Some(evaluator.computed_from(call, name, CLUSTER)),
        "cluster_security_group_id" => {
            Some(evaluator.computed_from(call, name, CLUSTER_SECURITY_GROUP))
        }
        "node_security_group_id" => Some(evaluator.computed_from(call, name, NODE_SECURITY_GROUP)),
        "eks_managed_node_groups" | "self_managed_node_groups" => roles(evaluator, call, name),
        _ => None,
    }
}

/// The groups in the argument `map`, of which only the role is told apart from the rest.
fn roles<'s>(evaluator: &mut Evaluator<'_, 's>, call: &Instance, map: &str) -> Option<Term<'s>> {
    let (sources, span) = (evaluator.sources(), call.span);
    let groups = evaluator.argument(call, map)?.value;
    let defaults = evaluator.argument(call, &format!("{}_defaults", map.trim_end_matches('s')));
    let everything =
        evaluator.arguments(call).fingerprint(sources).and(Fingerprint::of(&call.version));
    let mut outputs = Object::default();
    for (key, group) in &groups.as_object().filter(|groups| !groups.is_open())?.fields {
        let layers: Vec<_> =
            defaults.iter().chain([group]).map(|layer| layer.value.clone()).collect();
        let given = evaluator.merge(&layers, span);
        let mut role = Fingerprint::of((call.address(), map, key))
            .and(given.rest.unwrap_or(Fingerprint::of(())));
        for (name, value) in ROLE.into_iter().filter_map(|name| Some((name, given.get(name)?))) {
            role = role.and(Fingerprint::of(name)).and(value.fingerprint(sources));
        }
        let mut output = Object::open(everything.and(Fingerprint::of((map, key))));
        for name in ["iam_role_arn", "iam_role_name"] {
            output.set(name, Term::unknown(span, role.and(Fingerprint::of(name))));
        }
        outputs.set(key, evaluator.make(Shape::Object(output), span, Vec::new()));
    }
    Some(evaluator.make(Shape::Object(outputs), span, Vec::new()))
}
