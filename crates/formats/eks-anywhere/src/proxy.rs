//! A Cluster's `proxyConfiguration`.

use touchpaper_core::{Fault, Shown, Text, Value};
use touchpaper_format::manifest::{Fields, Map};
use touchpaper_proxy::Proxy;

use crate::{cluster::Cluster, pasting, provider::Provider, rules::REFUSES};

const ALWAYS_DIRECT: [&str; 3] = ["localhost", "127.0.0.1", ".svc"];

/// `fields` gets the faults of any cluster, and `for_bottlerocket` those that only Bottlerocket has.
pub(crate) fn read<'a>(
    fields: &mut Fields<'_>,
    for_bottlerocket: &mut Fields<'_>,
    cluster: &Cluster<'a>,
) -> Option<Proxy<'a>> {
    let spec = cluster.found.spec();
    let block = fields.map(spec, "proxyConfiguration");
    block.0?;
    // Upstream demands both, although only one reaches Bottlerocket.
    address(fields, block, "httpProxy");
    let url = address(fields, block, "httpsProxy");

    let mut direct = Vec::new();
    let network = fields.map(spec, "clusterNetwork");
    for range in ["pods", "services"] {
        let range = fields.map(network, range);
        direct.extend(fields.texts(range, "cidrBlocks"));
    }
    for item in fields.list(block, "noProxy") {
        match unreadable_entry(item).filter(|_| cluster.provider.pastes_yaml()) {
            Some(fault) => for_bottlerocket.report(fault),
            None => direct.push(fields.as_text("noProxy", item)),
        }
    }
    direct.extend(ALWAYS_DIRECT.map(Text::from));
    let host = cluster.found.object.value.find("spec.controlPlaneConfiguration.endpoint.host");
    let of_datacenter = |field| cluster.datacenter.as_ref()?.target.ok()?.spec().get(field);
    let last = match cluster.provider {
        Provider::VSphere => [of_datacenter("server"), host],
        Provider::Tinkerbell => [host, of_datacenter("tinkerbellIP")],
        Provider::Snow => [host, None],
    };
    let last = last.into_iter().flatten().filter_map(Value::as_text);
    direct.extend(last.filter(|text| !text.as_str().is_empty()));
    Some(Proxy::new(url?).no_proxy(direct))
}

fn address<'a>(fields: &mut Fields<'_>, block: Map<'a>, field: &str) -> Option<Text<'a>> {
    let Some(address) = fields.text(block, field) else {
        fields.missing_beside(block, field, &["httpProxy", "httpsProxy"]);
        return None;
    };
    if address.known().is_some_and(|address| !has_port(address)) {
        // The address is not quoted, since it may hold a password.
        let message = format!("EKS Anywhere refuses an `{field}` without a port from 1 to 65535");
        let help = "write it as `http://HOST:PORT`";
        fields.report(Fault::at(&REFUSES, block.get(field)?, message).help(help));
    }
    Some(address)
}

fn has_port(address: &str) -> bool {
    let after_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = after_scheme.split(['/', '?']).next().unwrap_or_default();
    authority.rsplit_once(':').is_some_and(|(_, port)| is_port(port))
}

pub(crate) fn is_port(text: &str) -> bool {
    text.parse::<u16>().is_ok_and(|port| port > 0)
}

fn unreadable_entry(item: &Value<'_>) -> Option<Fault> {
    let entry = item.as_str().filter(|entry| pasting::breaks_yaml(entry))?;
    let message = format!(
        "for Bottlerocket, EKS Anywhere pastes {} into its manifest without quotes, so that cannot be read and no machine is created",
        Shown(entry)
    );
    let fault = Fault::at(&REFUSES, item, message);
    Some(match entry.strip_prefix("*.") {
        Some(domain) if touchpaper_strings::kubernetes::is_dns_subdomain(domain) => fault
            .help(format!("write `.{domain}`, which covers the same hosts"))
            .replace_with(format!("\".{domain}\"")),
        _ => fault
            .help("write a host, a domain such as `.example.com`, or a CIDR such as `fd00::1/128`"),
    })
}
