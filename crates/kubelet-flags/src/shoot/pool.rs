//! The flags of one pool: its own labels, and over them those that Gardener adds.

use semver::Version;
use touchpaper_core::{Entry, Fault, Severity, Shown, Value, rules};
use touchpaper_labels::{RESERVED_LABEL, kubelet_may_set};
use touchpaper_syntax::yaml;

use super::{
    cluster::Cluster,
    hash::Hash,
    reader::{Field, Reader},
};
use crate::{Error, GardenerFlags, error::check_pair, version};

const RUNTIME: &str = "containerd";

pub(super) fn read<'d>(
    fields: &mut Reader<'_>,
    cluster: &Cluster<'d>,
    worker: &'d Value<'d>,
    name: Field<'d>,
) -> Option<GardenerFlags> {
    let own_labels = own_labels(fields, worker);
    let version = match fields.text(worker, "kubernetes.version") {
        Some(version) => fields.as_version(version)?,
        None => cluster.version.clone()?,
    };
    let mut secret = format!("gardener-node-agent-{}", name.text);
    let strategy = fields.text(worker, "updateStrategy").map(|field| field.text);
    if !matches!(strategy, Some("AutoInPlaceUpdate" | "ManualInPlaceUpdate")) {
        secret = format!("{secret}-{}", secret_hash(fields, cluster, worker, name.text, &version));
    }
    let mut pool = Pool { fields, worker, kubelet: GardenerFlags::for_version(version) };
    pool.kubelet.prefer_ipv6(cluster.prefers_ipv6);
    pool.add_name(name, &secret);
    pool.add_surroundings(cluster);
    pool.add_runtimes();
    own_labels.into_iter().for_each(|label| pool.add_own(label));
    Some(pool.kubelet)
}

fn secret_hash(
    fields: &mut Reader<'_>,
    cluster: &Cluster<'_>,
    worker: &Value<'_>,
    name: &str,
    version: &Version,
) -> String {
    let mut hash = Hash::default();
    hash.add(&format!("{}.{}", version.major, version.minor));
    hash.add_machine(fields, worker);
    hash.add(RUNTIME);
    for time in cluster.rotations.iter().filter_map(|rotation| rotation.started_for(name)) {
        hash.add(time);
    }
    if cluster.has_node_local_dns && (version::is_before(version, 34) || cluster.uses_ipvs) {
        hash.add("node-local-dns");
    }
    hash.add_kubelet(fields, worker, &cluster.kubelet);
    hash.finish()
}

/// A valid label of the pool's own.
struct Label<'d> {
    key: String,
    value: &'d str,
    entry: &'d Entry<'d>,
}

fn own_labels<'d>(fields: &mut Reader<'_>, worker: &'d Value<'d>) -> Vec<Label<'d>> {
    let entries = fields.mapping(worker, "labels").and_then(Value::as_table);
    let read = |entry: &'d Entry<'d>| {
        let key = yaml::typed_key_1_1(entry.key()).unwrap_or_else(|| entry.key().as_str().into());
        let value = fields.as_text(entry.key().as_str(), entry.value())?.text;
        if let Err(Error { message, help }) = check_pair("label", &key, value) {
            fields.report(Fault::at_key(&rules::INVALID_FIELD, entry, message).help(help));
            return None;
        }
        Some(Label { key, value, entry })
    };
    entries.into_iter().flatten().filter_map(read).collect()
}

struct Pool<'f, 's, 'd> {
    fields: &'f mut Reader<'s>,
    worker: &'d Value<'d>,
    kubelet: GardenerFlags,
}

impl Pool<'_, '_, '_> {
    fn add_name(&mut self, name: Field<'_>, secret: &str) {
        // A name that one label refuses they all refuse, and saying so once is enough.
        let labels = [
            ("worker.gardener.cloud/pool", name.text),
            ("worker.garden.sapcloud.io/group", name.text),
            ("worker.gardener.cloud/gardener-node-agent-secret-name", secret),
        ];
        let added =
            labels.iter().try_for_each(|(key, value)| self.kubelet.label(key, value).map(drop));
        if let Err(error) = added {
            self.fields.refuse(name.value, error);
        }
    }

    fn add_surroundings(&mut self, cluster: &Cluster<'_>) {
        let worker = self.worker;
        self.add("node.kubernetes.io/role", "node", worker);
        let architecture = self.fields.text(worker, "machine.architecture");
        let architecture = architecture.unwrap_or(Field { text: "amd64", value: worker });
        self.add("kubernetes.io/arch", architecture.text, architecture.value);
        let has_dns = cluster.has_node_local_dns.to_string();
        self.add("networking.gardener.cloud/node-local-dns-enabled", &has_dns, worker);
        let components = self.fields.mapping(worker, "systemComponents");
        if components
            .is_none_or(|components| self.fields.boolean(components, "allow") == Some(true))
        {
            self.add("worker.gardener.cloud/system-components", "true", worker);
        }
        if let Some(region) = cluster.unmanaged_region {
            self.add("topology.kubernetes.io/region", region.text, region.value);
        }
    }

    fn add_runtimes(&mut self) {
        if let Some(name) = self.fields.text(self.worker, "cri.name")
            && name.text != RUNTIME
        {
            let help = format!("write `{RUNTIME}`, or leave `cri` out");
            let error = Error::new(name.text, "is not a runtime that Gardener supports", help);
            self.fields.refuse(name.value, error);
        }
        self.add("worker.gardener.cloud/cri-name", RUNTIME, self.worker);
        for runtime in self.fields.mappings(self.worker, "cri.containerRuntimes") {
            if let Some(Field { text, value }) = self.fields.required_text(runtime, "type") {
                self.add(&format!("containerruntime.worker.gardener.cloud/{text}"), "true", value);
            }
        }
    }

    fn add_own(&mut self, Label { key, value, entry }: Label<'_>) {
        let fault = match self.kubelet.value_of(&key) {
            Some(added) if added == value => return,
            Some(added) => {
                let message =
                    format!("Gardener sets the label {} to {}", Shown(&key), Shown(added));
                Fault::at_key(&rules::OVERRIDDEN, entry, message).help("remove it here")
            }
            None => {
                self.add(&key, value, entry.value());
                if kubelet_may_set(&key) {
                    return;
                }
                let message = format!(
                    "the label {} is left out: kubelet may not give it to itself",
                    Shown(&key)
                );
                Fault::at_key(&RESERVED_LABEL, entry, message)
                    .help("if the node needs it from its first moment, use a prefix of your own")
            }
        };
        self.fields.report(fault.severity(Severity::Warning));
    }

    fn add(&mut self, key: &str, value: &str, origin: &Value<'_>) {
        if let Err(error) = self.kubelet.label(key, value) {
            self.fields.refuse(origin, error);
        }
    }
}
