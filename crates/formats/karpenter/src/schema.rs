//! The fields of a class and of a pool, and what makes Karpenter take a node for drifted.

use touchpaper_fleet::{Consequence, Impact};
use touchpaper_format::manifest::{Empty, Field};
use touchpaper_kubernetes::Quantity;
use touchpaper_strings::duration::go_duration;

pub(crate) const DRIFTS: Consequence = Consequence::new(
    Impact::Replaced,
    "Karpenter replaces the nodes as drifted, within the pool's disruption budgets",
);
const MAY_MATCH_OTHERS: Consequence = Consequence::new(
    Impact::Unknown,
    "nodes are replaced if theirs no longer match, which depends on the account",
);
const MAY_NOT_FIT: Consequence = Consequence::new(
    Impact::Unknown,
    "only the nodes that no longer fit are replaced, which depends on what is running",
);
const AT_LAUNCH: Consequence =
    Consequence::new(Impact::NewNodesOnly, "Karpenter uses it only when it launches a node");

#[rustfmt::skip]
pub(crate) const UNREAD_IN_CLASS: &[&str] = &[
    "metadata.labels", "metadata.annotations", "spec.tags", "spec.metadataOptions", "spec.subnetSelectorTerms",
    "spec.securityGroupSelectorTerms", "spec.capacityReservationSelectorTerms",
];
#[rustfmt::skip]
pub(crate) const UNREAD_IN_POOL: &[&str] = &[
    "metadata.labels", "metadata.annotations", "spec.limits", "spec.disruption", "spec.template.metadata.annotations",
];

/// Karpenter hashes a list as a set, and leaves out only Go's zero values. Most fields are pointers,
/// so that an explicit `false`, `0`, `{}` or `[]` counts.
pub(crate) const CLASS: Field = Field::root(&[
    Field::HEADER,
    Field::METADATA,
    Field::STATUS,
    Field::new(&["spec"]).of(CLASS_SPEC).unordered(),
]);

#[rustfmt::skip]
const CLASS_SPEC: &[Field] = &[
    // What these do depends on what they say, so the delivery watches them itself.
    Field::new(&["amiFamily", "userData"]).ignored(),
    Field::new(&["amiSelectorTerms"]).of(IMAGE_TERM).ignored(),
    Field::new(&[
        "role", "instanceProfile", "tags", "instanceStorePolicy", "associatePublicIPAddress", "detailedMonitoring",
        "context",
    ]).counts(),
    Field::new(&["kubelet"]).of(KUBELET).when_empty(Empty::IsAbsent).counts(),
    Field::new(&["blockDeviceMappings"]).of(MAPPING).counts(),
    Field::new(&["metadataOptions"]).of(METADATA_OPTIONS).when_empty(Empty::IsAbsent).counts(),
    Field::new(&["subnetSelectorTerms", "securityGroupSelectorTerms", "capacityReservationSelectorTerms"])
        .of(&[Field::new(&["tags", "id", "name", "ownerID", "instanceMatchCriteria"])])
        .then(MAY_MATCH_OTHERS),
    Field::new(&["ipPrefixCount"]).then(AT_LAUNCH),
];

pub(crate) const IMAGE_TERM: &[Field] =
    &[Field::new(&["alias", "tags", "id", "name", "owner", "ssmParameter"])];

#[rustfmt::skip]
const KUBELET: &[Field] = &[
    Field::new(&[
        "maxPods", "podsPerCore", "clusterDNS", "evictionMaxPodGracePeriod", "imageGCHighThresholdPercent",
        "imageGCLowThresholdPercent", "cpuCFSQuota",
    ]),
    Field::new(&["kubeReserved", "systemReserved", "evictionHard", "evictionSoft"]).when_empty(Empty::Counts),
    Field::new(&["evictionSoftGracePeriod"]).when_empty(Empty::Counts).spelled_by(go_duration),
];

#[rustfmt::skip]
const MAPPING: &[Field] = &[
    Field::new(&["deviceName"]),
    Field::new(&["rootVolume"]).or("false"),
    Field::new(&["ebs"]).of(&[
        Field::new(&["volumeSize"]).spelled_by(|size| Quantity::parse(size)?.canonical()),
        Field::new(&[
            "volumeType", "iops", "throughput", "encrypted", "kmsKeyID", "deleteOnTermination", "snapshotID",
            "volumeInitializationRate",
        ]),
    ]),
];

/// The API server fills these in.
const METADATA_OPTIONS: &[Field] = &[
    Field::new(&["httpEndpoint"]).or("enabled"),
    Field::new(&["httpProtocolIPv6"]).or("disabled"),
    Field::new(&["httpPutResponseHopLimit"]).or("1"),
    Field::new(&["httpTokens"]).or("required"),
];

pub(crate) const POOL: Field = Field::root(&[
    Field::HEADER,
    Field::METADATA,
    Field::STATUS,
    Field::new(&["spec"]).of(POOL_SPEC).unordered(),
]);

const POOL_SPEC: &[Field] = &[
    Field::new(&["limits", "weight", "replicas"]).ignored(),
    Field::new(&["disruption"]).of(DISRUPTION).ignored(),
    Field::new(&["template"]).of(&[
        Field::new(&["metadata"]).of(&[Field::new(&["labels", "annotations"]).counts()]),
        Field::new(&["spec"]).of(NODE_CLAIM),
    ]),
];

const DISRUPTION: &[Field] = &[
    Field::new(&["consolidateAfter", "consolidationPolicy"]),
    Field::new(&["budgets"]).of(&[Field::new(&["nodes", "schedule", "duration", "reasons"])]),
    // In `v1beta1`.
    Field::new(&["expireAfter"]).only_tolerated(),
];

const NODE_CLAIM: &[Field] = &[
    Field::new(&["nodeClassRef"])
        .of(&[Field::new(&["group", "kind", "name", "apiVersion"])])
        .counts(),
    Field::new(&["taints", "startupTaints"]).of(TAINT).counts(),
    Field::new(&["expireAfter"]).or("720h").spelled_by(go_duration).counts(),
    Field::new(&["terminationGracePeriod"]).spelled_by(go_duration).counts(),
    Field::new(&["requirements"])
        .of(&[Field::new(&["key", "operator", "values", "minValues"])])
        .then(MAY_NOT_FIT),
    // In `v1beta1`.
    Field::new(&["kubelet"]).of(KUBELET).only_tolerated().counts(),
];

const TAINT: &[Field] =
    &[Field::new(&["key", "effect", "timeAdded"]), Field::new(&["value"]).or("")];
