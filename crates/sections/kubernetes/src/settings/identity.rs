//! Which cluster the node joins, and as whom.

use touchpaper_core::{
    Data, Kind, Release, Setting, Value, Variants,
    defaults::{Bool, Int, Str, found_at_boot, preset},
};
use touchpaper_strings::{BASE64, HOSTNAME, IP, as_list, pem, url::URL};

use super::defaults::kubelet_own;
use crate::formats::{BOOTSTRAP_TOKEN, CLUSTER_NAME, DNS_DOMAIN, OLD_CLUSTER_NAME};

const RENAMED: Release = Release::new(1, 30, 0);
const CERTIFICATE: Kind = Kind::Text(&BASE64.summarise(pem::summarise));
const NO_PROVIDER: &str = "\"\"";

pub(super) const SETTINGS: &[Setting] = &[
    Setting::new(
        "cluster-name",
        Kind::Either(&[
            Kind::Since(RENAMED, &Kind::Text(&CLUSTER_NAME)),
            Kind::Before(RENAMED, &Kind::Text(&OLD_CLUSTER_NAME)),
        ]),
        r#""demo""#,
        "The cluster's name. Before 1.30.0 it could hold dots, and at most 63 characters.",
    ),
    Setting::new(
        "api-server",
        Kind::Text(&URL),
        r#""https://api.demo.example.com""#,
        "The URL of the cluster's API server, with its scheme.",
    )
    .elsewhere(&["apiServerEndpoint"]),
    Setting::new(
        "cluster-certificate",
        CERTIFICATE,
        r#""""#,
        "The cluster's certificate authority: the base64 of its whole PEM file.",
    )
    .elsewhere(&["certificateAuthority", "b64-cluster-ca"]),
    Setting::new(
        "cluster-dns-ip",
        Kind::Either(&[
            Kind::Text(&IP),
            Kind::Since(Release::new(1, 8, 0), &Kind::List(&Kind::Text(&IP))),
        ]),
        r#""10.100.0.10""#,
        "The DNS servers that pods use.",
    )
    .defaults(
        &[found_at_boot("the tenth address of the cluster's service range").on(Variants::EKS)],
    )
    .elsewhere(&["clusterDNS", "clusterDNSIPs", "dns-cluster-ip"])
    .compared_as(as_list),
    Setting::new(
        "cluster-domain",
        Kind::Text(&DNS_DOMAIN),
        r#""cluster.local""#,
        "The cluster's DNS domain.",
    )
    .defaults(&[preset(Str("cluster.local"))]),
    Setting::new(
        "authentication-mode",
        Kind::Choice(&["aws", "tls"]),
        r#""tls""#,
        "Whether kubelet signs in with IAM or with a client certificate.",
    )
    .defaults(&[preset(Str("aws")).on(Variants::EKS), preset(Str("tls"))])
    .since(1, 0, 6),
    Setting::new(
        "bootstrap-token",
        Kind::Text(&BOOTSTRAP_TOKEN),
        r#""abcdef.0123456789abcdef""#,
        "The token with which kubelet asks for its client certificate.",
    )
    .since(1, 0, 6)
    .secret(),
    Setting::new(
        "standalone-mode",
        Kind::Boolean,
        "true",
        "Runs kubelet with no API server, for static pods only.",
    )
    .defaults(&[preset(Bool(false))])
    .since(1, 0, 6),
    Setting::new(
        "server-tls-bootstrap",
        Kind::Boolean,
        "false",
        "Whether kubelet asks the cluster for its serving certificate.",
    )
    .defaults(&[preset(Bool(true)).on(Variants::EKS), preset(Bool(false))])
    .elsewhere(&["rotate-server-certificates"])
    .since(1, 1, 0),
    Setting::new(
        "server-certificate",
        CERTIFICATE,
        r#""""#,
        "kubelet's own serving certificate, as the base64 of PEM.",
    )
    .elsewhere(&["tlsCertFile"])
    .since(1, 11, 0),
    Setting::new(
        "server-key",
        Kind::Text(&BASE64),
        r#""ZXhhbXBsZQ==""#,
        "The key of `server-certificate`, as the base64 of PEM. It is unused without that.",
    )
    .elsewhere(&["tlsPrivateKeyFile"])
    .since(1, 11, 0)
    .secret(),
    Setting::new(
        "cloud-provider",
        Kind::Choice(&["aws", "external", "", NO_PROVIDER]),
        r#""external""#,
        "kubelet's cloud provider. The empty string means none.",
    )
    .defaults(&[
        preset(Str("")).on(Variants::METAL_K8S),
        preset(Str("external")).on(Variants::VMWARE_K8S),
        preset(Str("external")).kubernetes(26),
        preset(Str("aws")),
    ])
    .since(1, 1, 0)
    .compared_as(no_provider),
    Setting::new(
        "provider-id",
        Kind::Text(&URL),
        r#""vsphere://node-7""#,
        "The name by which the cloud provider knows this machine.",
    )
    .defaults(&[found_at_boot("the instance's zone and ID").on(Variants::EKS)])
    .since(1, 8, 0),
    Setting::new(
        "node-ip",
        Kind::Text(&IP),
        r#""10.0.0.7""#,
        "The address that the node registers. It is worked out at boot if unset.",
    )
    .defaults(&[found_at_boot("the machine's primary address")]),
    Setting::new(
        "hostname-override",
        Kind::Text(&HOSTNAME),
        r#""node-7""#,
        "The name that the node registers under.",
    )
    .defaults(&[found_at_boot("what `hostname-override-source` names")
        .on(Variants::EKS)
        .kubernetes(26)])
    .since(1, 13, 4),
    Setting::new(
        "hostname-override-source",
        Kind::Choice(&["private-dns-name", "instance-id"]),
        r#""instance-id""#,
        "On AWS, where the node's name comes from if `hostname-override` is unset.",
    )
    .defaults(&[preset(Str("private-dns-name")).on(Variants::EKS).kubernetes(26)])
    .since(1, 21, 0),
    Setting::new("log-level", Kind::Integer(0, 255), "2", "How much kubelet logs.")
        .elsewhere(&["v", "verbosity"])
        .since(1, 10, 0),
    Setting::new(
        "kube-api-qps",
        Kind::I32,
        "50",
        "The steady rate of requests to the API server, per second.",
    )
    .defaults(&[kubelet_own(Int(50)).kubernetes(27), preset(Int(10))])
    .since(1, 1, 0),
    Setting::new(
        "kube-api-burst",
        Kind::I32,
        "100",
        "The most requests to the API server in a burst.",
    )
    .defaults(&[kubelet_own(Int(100)).kubernetes(27), preset(Int(20))])
    .since(1, 1, 0),
    Setting::new(
        "event-qps",
        Kind::I32,
        "50",
        "The steady rate at which events are recorded, per second. Zero means no limit.",
    )
    .defaults(&[kubelet_own(Int(50)).kubernetes(27)])
    .elsewhere(&["eventRecordQPS"])
    .since(1, 1, 0),
    Setting::new("event-burst", Kind::I32, "100", "The most events recorded in a burst.")
        .defaults(&[kubelet_own(Int(100)).kubernetes(27)])
        .since(1, 1, 0),
];

fn no_provider(value: &mut Value<'_>) {
    if value.as_str() == Some(NO_PROVIDER) {
        *value.data_mut() = Data::String("".into());
    }
}
