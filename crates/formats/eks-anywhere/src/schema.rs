//! The fields that each object has, and which of them make EKS Anywhere replace a machine.
//!
//! A field that is ignored here counts by the user data that it gives, unless a comment says otherwise.

use touchpaper_fleet::{Consequence, Impact};
use touchpaper_format::manifest::{Empty, Field};
use touchpaper_format_kubeadm::mapping::kubelet;

use crate::provider::Provider;

pub(crate) const KUBELET_FIELD: &str = "kubeletConfiguration";

pub(crate) const ROLLS_OUT: Consequence =
    Consequence::new(Impact::Replaced, "EKS Anywhere replaces the machines of the group");
pub(crate) const MAY_ROLL_OUT: Consequence = Consequence::new(
    Impact::Unknown,
    "machines are replaced if the provider makes a new machine template of it",
);
const ANOTHER_BUNDLE: Consequence = Consequence::new(
    Impact::Unknown,
    "machines are replaced if the release bundle has other images for them",
);

pub(crate) fn of(kind: &str) -> &'static Field {
    match Provider::of_machine(kind) {
        Some(Provider::VSphere) => &VSPHERE_MACHINE,
        Some(Provider::Tinkerbell) => &TINKERBELL_MACHINE,
        Some(Provider::Snow) => &SNOW_MACHINE,
        None if kind == "Cluster" => &CLUSTER,
        None => &OTHER,
    }
}

macro_rules! object {
    ($($spec:expr),+ $(,)?) => {
        Field::root(&[Field::HEADER, Field::METADATA, Field::STATUS, Field::new(&["spec"]).of(&[$($spec),+])])
            .when_empty(Empty::IsAbsent)
    };
}

/// What counts here does so for the control plane only.
const CLUSTER: Field = object![
    Field::new(&["identityProviderRefs"]).of(REFERENCE).counts(),
    Field::new(&["podIamConfig"]).of(&[Field::new(&["serviceAccountIssuer"])]).counts(),
    Field::new(&["etcdEncryption"]).counts(),
    Field::new(&["bundlesRef", "eksaVersion"]).then(ANOTHER_BUNDLE),
    // These reach no machine.
    Field::new(&["gitOpsRef"]).of(REFERENCE).ignored(),
    Field::new(&["packages", "machineHealthCheck", "licenseToken"]).ignored(),
    Field::new(&["clusterNetwork"]).of(NETWORK),
    Field::new(&["controlPlaneConfiguration"]).of(CONTROL_PLANE),
    Field::new(&["datacenterRef"]).of(REFERENCE),
    Field::new(&["managementCluster"]).of(&[Field::new(&["name"])]),
    Field::new(&["proxyConfiguration"])
        .of(&[Field::new(&["httpProxy", "httpsProxy", "noProxy"])])
        .ignored(),
    Field::new(&["registryMirrorConfiguration"]).of(MIRROR),
    // Each group watches its own.
    Field::new(&["kubernetesVersion"]).ignored(),
    Field::new(&["externalEtcdConfiguration"])
        .of(&[Field::new(&["count"]), MACHINE_GROUP])
        .ignored(),
    Field::new(&["workerNodeGroupConfigurations"]).of(WORKERS).ignored(),
];
const REFERENCE: &[Field] = &[Field::new(&["kind", "name"])];
const NETWORK: &[Field] = &[
    // The network plugin is upgraded in the running cluster.
    Field::new(&["cni", "cniConfig"]).ignored(),
    Field::new(&["nodes"]),
    Field::new(&["dns"]).of(&[Field::new(&["resolvConf"])]),
    Field::new(&["pods", "services"]).of(&[Field::new(&["cidrBlocks"])]),
];
const MIRROR: &[Field] = &[
    Field::new(&["endpoint", "port", "caCertContent"]).ignored(),
    Field::new(&["ociNamespaces"]).of(&[Field::new(&["registry", "namespace"])]).ignored(),
    Field::new(&["authenticate", "insecureSkipVerify"]).or("false"),
];

const CONTROL_PLANE: &[Field] = &[
    Field::new(&[
        "certSans",
        "apiServerExtraArgs",
        "auditPolicyContent",
        "skipAdmissionForSystemResources",
    ])
    .counts(),
    Field::new(&["endpoint"]).of(&[Field::new(&["host"])]),
    Field::new(&["skipLoadBalancerDeployment"]).or("false"),
    Field::new(&["labels"]).ignored(),
    TAINTS.ignored(),
    KUBELET,
    MACHINE_GROUP,
    UPKEEP,
];
pub(crate) const WORKERS: &[Field] = &[
    // Even the loss of one of these gives workers a new template.
    Field::new(&["labels", "failureDomains"]).counts(),
    TAINTS.counts(),
    Field::new(&["name", "kubernetesVersion", "autoscalingConfiguration"]).ignored(),
    KUBELET,
    MACHINE_GROUP,
    UPKEEP,
];
const TAINTS: Field =
    Field::new(&["taints"]).of(&[Field::new(&["key", "value", "effect", "timeAdded"])]);
const KUBELET: Field =
    Field::new(&[KUBELET_FIELD]).of(&[Field::HEADER.only_tolerated(), KUBERNETES]).ignored();
const KUBERNETES: Field = Field::new(&kubelet::FIELD_NAMES);
/// What counts is the machine config that it leads to.
const MACHINE_GROUP: Field = Field::new(&["machineGroupRef"]).of(REFERENCE).ignored();
/// These say how many machines there are and how they are looked after, and not what each is.
const UPKEEP: Field =
    Field::new(&["count", "upgradeRolloutStrategy", "machineHealthCheck"]).ignored();

const VSPHERE_MACHINE: Field = object![
    Field::new(&["template", "diskGiB"]).counts(),
    Field::new(&["numCPUs"]).or("2").counts(),
    Field::new(&["memoryMiB"]).or("8192").counts(),
    Field::new(&[
        "datastore",
        "folder",
        "resourcePool",
        "storagePolicyName",
        "networks",
        "tags",
        "cloneMode"
    ])
    .then(MAY_ROLL_OUT),
    FAMILY,
    HOST,
    USERS,
];
const TINKERBELL_MACHINE: Field = object![
    Field::new(&["osImageURL"]).counts(),
    Field::new(&["hardwareSelector", "hardwareAffinity"]).then(MAY_ROLL_OUT),
    Field::new(&["templateRef"]).of(REFERENCE).then(MAY_ROLL_OUT),
    FAMILY,
    HOST,
    USERS,
];
#[rustfmt::skip]
const SNOW_MACHINE: Field = object![
    Field::new(&["amiID", "instanceType"]).counts(),
    Field::new(&["physicalNetworkConnector", "sshKeyName", "devices", "containersVolume", "nonRootVolumes", "network"])
        .then(MAY_ROLL_OUT),
    FAMILY,
    HOST,
];
const FAMILY: Field = Field::new(&["osFamily"]).or("bottlerocket").counts();
const USERS: Field =
    Field::new(&["users"]).of(&[Field::new(&["name", "sshAuthorizedKeys"])]).ignored();
const HOST: Field = Field::new(&["hostOSConfiguration"]).ignored().of(&[
    Field::new(&["bottlerocketConfiguration"]).of(&[
        Field::new(&["boot"]).of(&[Field::new(&["bootKernelParameters"])]),
        Field::new(&["kernel"]).of(&[Field::new(&["sysctlSettings"])]),
        Field::new(&["kubernetes"]).of(&[KUBERNETES]),
    ]),
    Field::new(&["certBundles"]).of(&[Field::new(&["name", "data"])]),
    Field::new(&["ntpConfiguration"]).of(&[Field::new(&["servers"])]),
]);

/// A datacenter config, a template or an identity provider, of which little is read.
const OTHER: Field = object![
    Field::new(&["server", "tinkerbellIP"]),
    // These go into every machine template.
    Field::new(&["thumbprint", "osImageURL"]).or("").counts(),
];
