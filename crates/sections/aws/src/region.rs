//! A region in the settings that is not the one in which the node runs.

use touchpaper_core::{Fault, Review, Rule, Severity, Shown, Stage, Text, Value, Variants};

pub(crate) static MISMATCH: Rule = Rule::error(
    "region-mismatch",
    Stage::Node,
    "`settings.aws.region` is not the region that the node is launched in. The node asks EC2 in that \
     region for its own name, times out after five minutes and never joins. Where only the address of \
     the API server tells the region, this is a warning.",
)
.examples(example!("eu-west-1"), example!("eu-west-2"))
.in_file("cluster.yaml");

macro_rules! example {
    ($region:literal) => {
        concat!(
            "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n",
            "metadata: {name: demo, region: eu-west-2, version: \"1.33\"}\n",
            "nodeGroups:\n  - name: workers\n    amiFamily: Bottlerocket\n",
            "    bottlerocket:\n      settings:\n        aws: {region: ",
            $region,
            "}\n"
        )
    };
}
use example;

/// The region in the address of an EKS API server, placed at that address.
pub(crate) fn of_api_server(review: &Review<'_>) -> Option<Text<'static>> {
    let address = review.get("kubernetes.api-server")?.as_text()?;
    let host = address.as_str().strip_prefix("https://")?.split(['/', ':']).next()?;
    let domains = [".eks.amazonaws.com", ".eks.amazonaws.com.cn", ".api.aws"];
    let region = domains.iter().find_map(|domain| host.strip_suffix(domain))?.rsplit('.').next()?;
    is_region(region).then(|| Text::new(region.to_owned(), address.span()))
}

fn is_region(name: &str) -> bool {
    name.matches('-').count() >= 2
        && name.ends_with(|last: char| last.is_ascii_digit())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Whether the node asks EC2 for its private name, which is the call that fails.
fn asks_for_its_name(review: &Review<'_>) -> bool {
    const SOURCE: &str = "kubernetes.hostname-override-source";
    review.lacks("kubernetes.hostname-override")
        && review.kubernetes_minor().is_none_or(|minor| minor >= 26)
        && (review.lacks(SOURCE)
            || review.get(SOURCE).and_then(Value::as_str) == Some("private-dns-name"))
}

pub(crate) fn check(review: &mut Review<'_>) {
    let Some(setting) = review.get("aws.region") else { return };
    let Some(own) = setting.as_str().filter(|_| asks_for_its_name(review)) else { return };
    let launched = review.launch_region().filter(|region| region.known().is_some());
    let (actual, what, severity) = match (launched, of_api_server(review)) {
        (Some(region), _) => (region.clone(), "the node is launched", Severity::Error),
        (None, Some(region)) => (region, "the API server is", Severity::Warning),
        (None, None) => return,
    };
    if actual.as_str() == own {
        return;
    }
    let message = format!(
        "the region is {}, but {what} in {}; a node that looks itself up in another region times out and never joins",
        Shown(own),
        Shown(actual.as_str())
    );
    let help =
        format!("remove it, since the node finds its own, or write {}", Shown(actual.as_str()));
    let fault = Fault::at(&MISMATCH, setting, message).help(help).severity(severity);
    review.report_on(Variants::EKS, fault.if_complete());
}
