//! The hash in the name of a pool's node agent secret. When it changes, the nodes are replaced.

use sha2::{Digest, Sha256};
use touchpaper_core::{Fault, Severity, Value, rules};

use super::reader::Reader;

/// Each resource, and what Gardener's admission reserves of it unless the Shoot says otherwise.
const RESERVED: [(&str, Option<&str>); 4] = [
    ("cpu", Some("80m")),
    ("memory", Some("1Gi")),
    ("pid", Some("20k")),
    ("ephemeralStorage", None),
];

const EVICTION_SIGNALS: [&str; 5] = [
    "imageFSAvailable",
    "imageFSInodesFree",
    "memoryAvailable",
    "nodeFSAvailable",
    "nodeFSInodesFree",
];

/// The digests of the items so far, run together.
#[derive(Clone, Default)]
pub(super) struct Hash(String);

impl Hash {
    pub(super) fn of_cluster_kubelet(fields: &mut Reader<'_>, kubelet: Option<&Value<'_>>) -> Self {
        let mut hash = Self::default();
        let reserved = kubelet.and_then(|kubelet| fields.mapping(kubelet, "kubeReserved"));
        hash.add_reserved(fields, reserved, RESERVED);
        if let Some(kubelet) = kubelet {
            hash.add_eviction_and_policy(fields, kubelet);
        }
        hash
    }

    /// Adds a pool's own kubelet configuration, or else the cluster's.
    pub(super) fn add_kubelet(
        &mut self,
        fields: &mut Reader<'_>,
        worker: &Value<'_>,
        of_cluster: &Self,
    ) {
        let Some(kubelet) = fields.mapping(worker, "kubernetes.kubelet") else {
            return self.0.push_str(&of_cluster.0);
        };
        if let Some(reserved) = fields.mapping(kubelet, "kubeReserved") {
            self.add_reserved(fields, Some(reserved), RESERVED.map(|(key, _)| (key, None)));
        }
        self.add_eviction_and_policy(fields, kubelet);
    }

    pub(super) fn add_machine(&mut self, fields: &mut Reader<'_>, worker: &Value<'_>) {
        self.add(fields.required_text(worker, "machine.type").map_or("", |field| field.text));
        if fields.find(worker, "machine.image.version").is_none() {
            let message = "Gardener will pick this pool's image version, so the hash in the \
                           secret's name will differ from the one given here";
            let fault =
                Fault::at(&rules::MISSING_VALUE, worker, message).severity(Severity::Warning);
            fields.report(fault.help("set the `name` and `version` of `machine.image`"));
        }
        let mut text = |path| fields.text(worker, path).map(|field| field.text);
        let image = [text("machine.image.name"), text("machine.image.version")];
        if image != [None, None] {
            self.add(&image.into_iter().flatten().collect::<String>());
        }
        ["volume.size", "volume.type"].into_iter().filter_map(text).for_each(|item| self.add(item));
    }

    fn add_reserved(
        &mut self,
        fields: &mut Reader<'_>,
        reserved: Option<&Value<'_>>,
        defaults: [(&str, Option<&str>); 4],
    ) {
        let quantities = defaults.map(|(resource, default)| {
            let written = reserved.and_then(|reserved| fields.quantity(reserved, resource));
            written.unwrap_or_else(|| default.unwrap_or("<nil>").to_owned())
        });
        self.add(&quantities.join("-"));
    }

    fn add_eviction_and_policy(&mut self, fields: &mut Reader<'_>, kubelet: &Value<'_>) {
        if let Some(eviction) = fields.mapping(kubelet, "evictionHard") {
            let threshold = |signal| fields.text(eviction, signal).map_or("", |field| field.text);
            self.add(&EVICTION_SIGNALS.map(threshold).join("-"));
        }
        if let Some(policy) = fields.text(kubelet, "cpuManagerPolicy") {
            self.add(policy.text);
        }
    }

    pub(super) fn add(&mut self, item: &str) {
        self.0.push_str(&sha256(item));
    }

    pub(super) fn finish(self) -> String {
        sha256(&self.0).chars().take(16).collect()
    }
}

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}
