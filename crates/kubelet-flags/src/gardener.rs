//! Gardener's flags, in Gardener's order.

use std::collections::BTreeMap;

use semver::Version;
use touchpaper_labels::kubelet_may_set;

use crate::{
    Error,
    error::check_pair,
    version::{self, VERSION_LABEL},
};

/// The flags that Gardener starts kubelet with.
#[derive(Clone, Debug)]
pub struct GardenerFlags {
    version: Version,
    labels: BTreeMap<String, String>,
    prefers_ipv6: bool,
}

impl GardenerFlags {
    /// The flags for a node of this Kubernetes version, with containerd, IPv4 and no labels.
    ///
    /// # Errors
    ///
    /// Fails unless it is a version, such as `1.33.4` or `v1.33`, that a label can hold.
    pub fn new(kubernetes_version: &str) -> Result<Self, Error> {
        version::parse(kubernetes_version).map(Self::for_version)
    }

    pub(crate) fn for_version(version: Version) -> Self {
        Self { version, labels: BTreeMap::new(), prefers_ipv6: false }
    }

    /// Sets a label. One that kubelet may not give itself is [left out](Self::left_out).
    ///
    /// # Errors
    ///
    /// Fails, and changes nothing, if Kubernetes would refuse the key or the value.
    pub fn label(&mut self, key: &str, value: &str) -> Result<&mut Self, Error> {
        check_pair("label", key, value)?;
        self.labels.insert(key.to_owned(), value.to_owned());
        Ok(self)
    }

    /// Sets whether the node's first address is to be an IPv6 one.
    pub fn prefer_ipv6(&mut self, prefers_ipv6: bool) -> &mut Self {
        self.prefers_ipv6 = prefers_ipv6;
        self
    }

    /// The keys of the labels that kubelet may not give itself, sorted.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.labels.keys().map(String::as_str).filter(|key| !kubelet_may_set(key))
    }

    /// The flags, as Gardener writes them into kubelet's systemd unit.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = vec![
            "--bootstrap-kubeconfig=/var/lib/kubelet/kubeconfig-bootstrap".to_owned(),
            "--config=/var/lib/kubelet/config/kubelet".to_owned(),
            "--kubeconfig=/var/lib/kubelet/kubeconfig-real".to_owned(),
            format!("--node-labels={VERSION_LABEL}={}", self.version),
        ];
        flags.extend(self.label_flags());
        flags.push("--container-runtime-endpoint=unix:///run/containerd/containerd.sock".into());
        flags.push("--runtime-cgroups=/system.slice/containerd.service".into());
        if version::is_before(&self.version, 27) {
            flags.push("--container-runtime=remote".into());
        }
        flags.push("--v=2".into());
        if self.prefers_ipv6 {
            flags.push("--node-ip=\"::\"".into());
        }
        flags
    }

    /// Gardener sorts whole flags rather than keys, so `app2=4` precedes `app=1`.
    fn label_flags(&self) -> Vec<String> {
        let kept = self.labels.iter().filter(|(key, _)| kubelet_may_set(key));
        let mut flags: Vec<_> =
            kept.map(|(key, value)| format!("--node-labels={key}={value}")).collect();
        flags.sort_unstable();
        flags
    }

    pub(crate) fn value_of(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }
}
