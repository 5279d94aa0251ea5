//! The fields of Cluster API's objects, and which of them make it replace a machine.

use touchpaper_fleet::{Consequence, Impact};
use touchpaper_format::manifest::{Empty, Field, Object};

use crate::mapping::kubelet;

pub(crate) const TEMPLATE_KIND: &str = "KubeadmConfigTemplate";
pub(crate) const CONTROL_PLANE_KIND: &str = "KubeadmControlPlane";

pub(crate) const ROLLS_OUT: Consequence = Consequence::new(
    Impact::Replaced,
    "Cluster API replaces machines whose configuration is outdated",
);
const ON_REQUEST: Consequence = Consequence::new(
    Impact::Replaced,
    "Cluster API replaces every machine that is older than that",
);

/// The schema of an object that holds a bootstrap configuration.
pub(crate) fn of(object: Object<'_>) -> &'static Field {
    match object.kind {
        TEMPLATE_KIND => &TEMPLATE,
        CONTROL_PLANE_KIND => &CONTROL_PLANE,
        _ => &CONFIG,
    }
}

/// Where its bootstrap configuration lies.
pub(crate) fn spec_path(object: Object<'_>) -> &'static str {
    match object.kind {
        TEMPLATE_KIND => "spec.template.spec",
        CONTROL_PLANE_KIND => "spec.kubeadmConfigSpec",
        _ => "spec",
    }
}

macro_rules! object {
    ($spec:expr) => {
        Field::root(&[
            Field::HEADER,
            Field::METADATA,
            Field::STATUS,
            Field::new(&["spec"]).of($spec),
        ])
        .when_empty(Empty::IsAbsent)
    };
}

const CONFIG: Field = object!(BOOTSTRAP);
const TEMPLATE: Field = object!(&[
    Field::new(&["template"]).of(&[Field::METADATA, Field::new(&["spec"]).of(BOOTSTRAP)])
]);

const CONTROL_PLANE: Field = object!(&[
    Field::new(&["kubeadmConfigSpec"]).of(BOOTSTRAP),
    VERSION,
    Field::new(&["machineTemplate"]).of(&[
        Field::METADATA,
        Field::new(&["spec"]).of(&[
            INFRASTRUCTURE,
            DELETION,
            Field::new(&["taints"]).only_tolerated()
        ]),
        INFRASTRUCTURE,
        DELETION,
    ]),
    ROLLOUT,
    ROLLOUT_AFTER,
    Field::new(&["rolloutBefore"]),
    UPKEEP,
]);

pub(crate) const DEPLOYMENT: Field = object!(&[
    Field::new(&["template"]).of(&[Field::METADATA, Field::new(&["spec"]).of(MACHINE)]),
    Field::new(&["clusterName", "selector", "paused"]),
    Field::new(&["deletion"]).ignored(),
    ROLLOUT,
    ROLLOUT_AFTER,
    UPKEEP,
]);
const MACHINE: &[Field] = &[
    VERSION,
    INFRASTRUCTURE,
    DELETION,
    Field::new(&["failureDomain"]).then(ROLLS_OUT),
    Field::new(&["bootstrap"])
        .of(&[Field::new(&["configRef"]).of(REFERENCE), Field::new(&["dataSecretName"])])
        .then(ROLLS_OUT),
    Field::new(&["clusterName", "providerID", "minReadySeconds", "taints"]).only_tolerated(),
];

const VERSION: Field = Field::new(&["version"]).then(ROLLS_OUT);
const INFRASTRUCTURE: Field = Field::new(&["infrastructureRef"]).of(REFERENCE).then(ROLLS_OUT);
const REFERENCE: &[Field] = &[
    Field::new(&["apiGroup", "kind", "name", "namespace"]),
    Field::new(&["apiVersion"]).only_tolerated().ignored(),
];
const ROLLOUT: Field = Field::new(&["rollout"]).of(&[
    Field::new(&["after"]).then(ON_REQUEST),
    Field::new(&["before"]),
    Field::new(&["strategy"]).ignored(),
]);
const ROLLOUT_AFTER: Field = Field::new(&["rolloutAfter"]).then(ON_REQUEST);
/// These are passed on to the machines that there are.
const DELETION: Field = Field::new(&[
    "deletion",
    "nodeDrainTimeout",
    "nodeVolumeDetachTimeout",
    "nodeDeletionTimeout",
    "readinessGates",
])
.ignored();
/// These say how many machines there are and how they are looked after, and not what each is.
#[rustfmt::skip]
const UPKEEP: Field = Field::new(&[
    "replicas", "strategy", "rolloutStrategy", "remediation", "remediationStrategy", "machineNaming",
    "machineNamingStrategy", "minReadySeconds", "revisionHistoryLimit", "progressDeadlineSeconds",
]).ignored();

/// The fields that Bottlerocket has no use for.
pub(crate) const INACTIVE_FIELDS: [&str; 6] = [
    "preKubeadmCommands",
    "postKubeadmCommands",
    "bootCommands",
    "mounts",
    "diskSetup",
    "ignition",
];

/// Much of it reaches the node only in the bootstrap payload.
#[rustfmt::skip]
const BOOTSTRAP: &[Field] = &[
    Field::new(&["clusterConfiguration"]).of(CLUSTER).counts(),
    Field::new(&["initConfiguration"]).of(INIT).counts(),
    Field::new(&["joinConfiguration"]).of(JOIN).counts(),
    Field::new(&["ntp"]).of(&[Field::new(&["enabled", "servers"])]).counts(),
    Field::new(&["files"]).counts().of(&[Field::new(&[
        "path", "owner", "permissions", "encoding", "append", "content", "contentFrom", "contentFormat",
    ])]),
    Field::new(&["users"]).counts().of(&[Field::new(&[
        "name", "gecos", "groups", "homeDir", "inactive", "shell", "passwd", "passwdFrom", "primaryGroup",
        "lockPassword", "sudo", "sshAuthorizedKeys",
    ])]),
    Field::new(&["format", "verbosity", "useExperimentalRetryJoin"]).counts(),
    Field::new(&INACTIVE_FIELDS).counts(),
];

/// The fields that Bottlerocket's renderer reads from a cluster or join configuration.
#[rustfmt::skip]
pub(crate) const CONFIGURATION_FIELDS: &[&str] = &[
    "bottlerocket", "bottlerocketAdmin", "bottlerocketBootstrap", "bottlerocketControl",
    "bottlerocketCustomBootstrapContainers", "bottlerocketCustomHostContainers", "certBundles", "nodeRegistration",
    "pause", "proxy", "registryMirror",
];

/// Those fields but for `nodeRegistration`, and then these.
macro_rules! configuration {
    ($($own:expr),+ $(,)?) => {
        &[Field::HEADER, BOTTLEROCKET, IMAGES, CONTAINERS, BUNDLES, PROXY, MIRROR, $($own),+]
    };
}

#[rustfmt::skip]
const CLUSTER: &[Field] = configuration![
    // Cluster API leaves these out when it compares machines.
    Field::new(&["dns", "controlPlaneEndpoint"]).ignored(),
    Field::new(&[
        "etcd", "networking", "kubernetesVersion", "apiServer", "controllerManager", "scheduler", "certificatesDir",
        "imageRepository", "featureGates", "clusterName", "certificateValidityPeriodDays",
        "caCertificateValidityPeriodDays", "encryptionAlgorithm",
    ]),
];
const JOIN: &[Field] = configuration![
    REGISTRATION,
    TIMEOUTS,
    Field::new(&["discovery"]).ignored(),
    Field::new(&["controlPlane"]).when_empty(Empty::Counts),
    Field::new(&["caCertPath", "skipPhases", "patches"]),
];
const INIT: &[Field] = &[
    Field::HEADER,
    REGISTRATION,
    TIMEOUTS,
    Field::new(&["bootstrapTokens", "localAPIEndpoint", "skipPhases", "patches"]),
    Field::new(CONFIGURATION_FIELDS).only_tolerated(),
];

const TIMEOUTS: Field = Field::new(&["timeouts"])
    .of(&[Field::new(&["controlPlaneComponentHealthCheckSeconds"]).ignored()]);
#[rustfmt::skip]
const REGISTRATION: Field = Field::new(&["nodeRegistration"]).of(&[
    // A control plane without any gets a default one.
    Field::new(&["taints"]).when_empty(Empty::Counts).of(&[Field::new(&["key", "value", "effect", "timeAdded"])]),
    Field::new(&["name", "criSocket", "kubeletExtraArgs", "ignorePreflightErrors", "imagePullPolicy", "imagePullSerial"]),
]);
const BOTTLEROCKET: Field = Field::new(&["bottlerocket"]).of(&[
    Field::new(&["kubernetes"]).of(&[Field::new(&kubelet::FIELD_NAMES)]),
    Field::new(&["kernel"]).of(&[Field::new(&["sysctlSettings"])]),
    Field::new(&["boot"]).of(&[Field::new(&["bootKernelParameters"])]),
]);
const IMAGES: Field =
    Field::new(&["pause", "bottlerocketAdmin", "bottlerocketBootstrap", "bottlerocketControl"])
        .of(&[Field::new(&["imageRepository", "imageTag"])]);
#[rustfmt::skip]
const CONTAINERS: Field = Field::new(&["bottlerocketCustomBootstrapContainers", "bottlerocketCustomHostContainers"])
    .of(&[Field::new(&["name", "mode", "essential", "superpowered", "userData", "source", "imageRepository", "imageTag"])]);
const BUNDLES: Field = Field::new(&["certBundles"]).of(&[Field::new(&["name", "data"])]);
const PROXY: Field = Field::new(&["proxy"]).of(&[Field::new(&["httpsProxy", "noProxy"])]);
const MIRROR: Field =
    Field::new(&["registryMirror"]).of(&[Field::new(&["endpoint", "mirrors", "caCert"])]);
