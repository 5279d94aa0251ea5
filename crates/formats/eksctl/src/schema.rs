//! The fields of a ClusterConfig and of its groups, and what it takes to apply a change to each.

use touchpaper_fleet::{Consequence, Impact};
use touchpaper_format::manifest::{Empty, Field};

pub(crate) const NEEDS_NEW_GROUP: Consequence = Consequence::new(
    Impact::Replaced,
    "eksctl does not update this in an existing group, so it takes a new group",
);
pub(crate) const UPGRADED_APART: Consequence = Consequence::new(
    Impact::Unknown,
    "nodes are replaced when their group is upgraded, which is a step of its own",
);
const UPGRADED: Consequence =
    Consequence::new(Impact::Replaced, "EKS replaces the nodes when the group is upgraded");
const SET_BY_EKS: Consequence =
    Consequence::new(Impact::InPlace, "EKS can set it on the running nodes of a managed group");

/// One of the two lists of groups.
#[derive(Clone, Copy)]
pub(crate) struct List {
    pub(crate) name: &'static str,
    pub(crate) is_managed: bool,
    pub(crate) launcher: &'static str,
    pub(crate) delivered_by: &'static str,
    /// The fields of each of its groups.
    pub(crate) group: Field,
}

pub(crate) const LISTS: [List; 2] = [
    List {
        name: "nodeGroups",
        is_managed: false,
        launcher: "eksctl",
        delivered_by: "a self-managed eksctl group",
        group: Field::root(SELF_MANAGED).when_empty(Empty::IsAbsent),
    },
    List {
        name: "managedNodeGroups",
        is_managed: true,
        launcher: "eksctl-managed",
        delivered_by: "a managed eksctl group",
        group: Field::root(MANAGED).when_empty(Empty::IsAbsent),
    },
];

#[rustfmt::skip]
pub(crate) const UNREAD: &[&str] = &[
    "metadata.tags", "metadata.annotations", "accessConfig", "addons", "availabilityZones", "cloudWatch",
    "fargateProfiles", "iam", "iamIdentityMappings", "secretsEncryption", "vpc",
];

#[rustfmt::skip]
pub(crate) const CONFIG: Field = Field::root(&[
    Field::HEADER,
    Field::STATUS,
    Field::new(&["metadata"]).of(&[
        Field::new(&["name", "region"]).counts(),
        Field::new(&["version"]).then(UPGRADED_APART),
        Field::new(&["tags", "accountID"]),
        Field::new(&["annotations", "forceUpdateVersion"]).ignored(),
    ]),
    // Each group is watched by itself.
    Field::new(&["nodeGroups", "managedNodeGroups"]).ignored(),
    // These are about the control plane, or about what runs on the cluster.
    Field::new(&[
        "accessConfig", "addons", "addonsConfig", "cloudWatch", "controlPlaneScalingConfig", "deletionProtection",
        "fargateProfiles", "gitops", "iam", "iamIdentityMappings", "identityProviders", "karpenter", "secretsEncryption",
        "upgradePolicy", "zonalShiftConfig",
    ]).only_tolerated().ignored(),
    Field::new(&[
        "autoModeConfig", "availabilityZones", "kubernetesNetworkConfig", "localZones", "outpost", "privateCluster",
        "remoteNetworkConfig", "vpc",
    ]).only_tolerated(),
]).when_empty(Empty::IsAbsent);

/// The fields of any group, and then these.
macro_rules! group {
    ($($own:expr),+ $(,)?) => {
        &[PLAIN, FAMILY, BOTTLEROCKET, SCALING, UPDATES, VOLUME_SIZE, VOLUME_TYPE, VOLUMES, SSH, IAM, SECURITY, SELECTOR, $($own),+]
    };
}

#[rustfmt::skip]
const SELF_MANAGED: &[Field] = group![
    // These count by the user data that they give.
    Field::new(&["labels", "taints"]).ignored(),
    Field::new(&["instancesDistribution"]).counts().of(&[Field::new(&[
        "instanceTypes", "maxPrice", "onDemandBaseCapacity", "onDemandPercentageAboveBaseCapacity", "spotInstancePools",
        "spotAllocationStrategy", "capacityRebalance",
    ])]),
    Field::new(&[
        "asgMetricsCollection", "classicLoadBalancerNames", "clusterDNS", "containerRuntime", "cpuCredits",
        "enclaveEnabled", "kubeletExtraConfig", "localZones", "maxInstanceLifetime", "targetGroupARNs",
    ]).counts(),
];

const MANAGED: &[Field] = group![
    Field::new(&["labels", "taints"]).unordered().then(SET_BY_EKS),
    Field::new(&["releaseVersion"]).then(UPGRADED),
    Field::new(&["nodeRepairConfig"]).ignored(),
    Field::new(&["instanceTypes", "launchTemplate"]).counts(),
    Field::new(&["spot"]).or("false").counts(),
];

#[rustfmt::skip]
const PLAIN: Field = Field::new(&[
    "name", "instanceType", "maxPodsPerNode", "ami", "asgSuspendProcesses", "availabilityZones", "capacityReservation",
    "disableIMDSv1", "disablePodIMDS", "ebsOptimized", "efaEnabled", "enableDetailedMonitoring", "instanceMarketOptions",
    "instanceName", "instancePrefix", "outpostARN", "overrideBootstrapCommand", "placement", "preBootstrapCommands",
    "privateNetworking", "propagateASGTags", "subnets", "tags", "volumeEncrypted", "volumeIOPS", "volumeKmsKeyID",
    "volumeName", "volumeThroughput",
]).counts();
const FAMILY: Field =
    Field::new(&["amiFamily"]).spelled_by(|name| Some(name.to_ascii_lowercase())).counts();
/// It counts by the user data that it gives.
const BOTTLEROCKET: Field = Field::new(&["bottlerocket"])
    .of(&[Field::new(&["enableAdminContainer", "settings"])])
    .ignored();
const SCALING: Field = Field::new(&["desiredCapacity", "minSize", "maxSize"]).ignored();
const UPDATES: Field = Field::new(&["updateConfig"])
    .of(&[Field::new(&["maxUnavailable", "maxUnavailablePercentage"])])
    .ignored();
const VOLUME_SIZE: Field = Field::new(&["volumeSize"]).or("80").counts();
const VOLUME_TYPE: Field = Field::new(&["volumeType"]).or("gp3").counts();
#[rustfmt::skip]
const VOLUMES: Field = Field::new(&["additionalVolumes"]).counts().of(&[Field::new(&[
    "volumeName", "volumeSize", "volumeType", "volumeEncrypted", "volumeKmsKeyID", "volumeIOPS", "volumeThroughput",
    "snapshotID",
])]);
pub(crate) const SSH_FIELDS: &[&str] = &[
    "allow",
    "publicKey",
    "publicKeyName",
    "publicKeyPath",
    "sourceSecurityGroupIds",
    "enableSsm",
];
const SSH: Field = Field::new(&["ssh"]).of(&[Field::new(SSH_FIELDS)]).counts();
#[rustfmt::skip]
const IAM: Field = Field::new(&["iam"]).counts().of(&[Field::new(&[
    "attachPolicy", "attachPolicyARNs", "instanceProfileARN", "instanceRoleARN", "instanceRoleName",
    "instanceRolePermissionsBoundary", "withAddonPolicies",
])]);
const SECURITY: Field = Field::new(&["securityGroups"])
    .of(&[Field::new(&["attachIDs", "withLocal", "withShared"])])
    .counts();
const SELECTOR: Field = Field::new(&["instanceSelector"])
    .of(&[Field::new(&[
        "vCPUs",
        "memory",
        "gpus",
        "neuron_devices",
        "cpuArchitecture",
        "allow",
        "deny",
    ])])
    .counts();
