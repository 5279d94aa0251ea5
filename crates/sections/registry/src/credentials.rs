//! Which credentials containerd sends to which host.

use std::collections::{BTreeMap, BTreeSet};

use touchpaper_core::{Fault, Release, Review, Rule, Shown, Stage, Value, Variants};

pub(crate) static WRONG_HOST: Rule = Rule::warning(
    "credentials-for-wrong-host",
    Stage::Node,
    "Credentials are looked up by the host and port of each request. An entry that lacks the port of its \
     mirror is not sent there, and the pull fails or goes upstream.",
)
.examples(
    "[settings.container-registry]\nmirrors = { \"docker.io\" = [\"https://cache.example.com:5000\"] }\n\
     credentials = [{ registry = \"cache.example.com\", username = \"puller\", password = \"example\" }]\n",
    "[settings.container-registry]\nmirrors = { \"docker.io\" = [\"https://cache.example.com:5000\"] }\n\
     credentials = [{ registry = \"cache.example.com:5000\", username = \"puller\", password = \"example\" }]\n",
);

pub(crate) static HIDES_WILDCARD: Rule = Rule::warning(
    "credentials-hide-wildcard-mirror",
    Stage::Node,
    "With containerd 2, a registry that has credentials no longer falls under the mirror for `*`, so its \
     pulls go upstream. This was reported on 1.64.0, and no fix is known.",
)
.examples(
    "[settings.container-registry]\nmirrors = { \"*\" = [\"https://cache.example.com\"] }\n\
     credentials = [{ registry = \"ghcr.io\", username = \"puller\", password = \"example\" }]\n",
    "[settings.container-registry]\n\
     mirrors = { \"*\" = [\"https://cache.example.com\"], \"ghcr.io\" = [\"https://cache.example.com\"] }\n\
     credentials = [{ registry = \"ghcr.io\", username = \"puller\", password = \"example\" }]\n",
);

const DOCKER_HUB: &str = "registry-1.docker.io";
const HIDDEN_SINCE: Release = Release::new(1, 64, 0);
/// The first Kubernetes version whose images are known to have the fault.
const HIDDEN_FROM_KUBERNETES: u16 = 33;

/// Docker Hub's API has a host of its own, and the node files its credentials there.
pub(crate) fn filed_under(name: &str) -> &str {
    if name == "docker.io" { DOCKER_HUB } else { name }
}

/// What follows the scheme, split at its first `/`.
pub(crate) fn authority_and_path(url: &str) -> (&str, &str) {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.split_once('/').unwrap_or((rest, ""))
}

/// The host with its port, unless that is a default one.
pub(crate) fn host_of(url: &str) -> &str {
    let (authority, _) = authority_and_path(url);
    let host = authority.rsplit_once('@').map_or(authority, |(_, host)| host);
    host.strip_suffix(":443").or(host.strip_suffix(":80")).unwrap_or(host)
}

/// The `registry` of each item, and its host.
fn registries<'v>(items: &'v [Value<'v>]) -> impl Iterator<Item = (&'v Value<'v>, &'v str)> {
    items.iter().filter_map(|item| {
        let registry = item.get("registry")?;
        Some((registry, host_of(registry.as_str()?)))
    })
}

/// The hosts that have credentials.
pub(crate) fn hosts<'v>(credentials: &'v [Value<'v>]) -> BTreeSet<&'v str> {
    registries(credentials).map(|(_, host)| filed_under(host)).collect()
}

pub(crate) fn check(review: &mut Review<'_>, mirrors: &[Value<'_>], credentials: &[Value<'_>]) {
    if credentials.is_empty() {
        return;
    }
    let endpoints =
        mirrors.iter().filter_map(|mirror| mirror.get("endpoint")).flat_map(Value::items);
    let endpoints: BTreeSet<_> = endpoints.filter_map(Value::as_str).map(host_of).collect();
    let mirrored: BTreeSet<_> = registries(mirrors).map(|(_, host)| host).collect();
    let without_credentials: BTreeMap<_, _> = endpoints
        .difference(&hosts(credentials))
        .filter_map(|host| Some((host.rsplit_once(':')?.0, *host)))
        .collect();
    let hides_wildcard = mirrored.contains("*")
        && review.release() >= HIDDEN_SINCE
        && review.variants().overlaps(Variants::KUBERNETES)
        && review.kubernetes_minor().is_none_or(|minor| minor >= HIDDEN_FROM_KUBERNETES);

    let is_mirror_or_mirrored = |host| endpoints.contains(host) || mirrored.contains(host);
    for (registry, host) in
        registries(credentials).filter(|(_, host)| !is_mirror_or_mirrored(*host))
    {
        if let Some(meant) = without_credentials.get(host) {
            let message = format!(
                "requests to the mirror {} carry no credentials, because these name no port",
                Shown(meant)
            );
            let help = format!("write {}", Shown(meant));
            review.report(Fault::at(&WRONG_HOST, registry, message).help(help));
        } else if hides_wildcard && filed_under(host) != DOCKER_HUB {
            let message = format!(
                "these credentials take {} out of the mirror for `*`, so its pulls go upstream",
                Shown(host)
            );
            let help = "give this registry a mirror entry of its own";
            review.report(Fault::at(&HIDES_WILDCARD, registry, message).help(help).if_complete());
        }
    }
}
