//! How much of an instance type is left for pods.

use serde::Serialize;
use touchpaper_core::{Effective, InstanceType, Value, defaults::Outcome};

/// What pods can have of a node.
///
/// It does not say how much memory that is: the kernel sees several per cent less than an instance
/// type's nominal memory, and how much less is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Allocatable {
    cpu_m: Option<u128>,
    memory_withheld_mi: Option<u128>,
}

impl Allocatable {
    /// That of `node`, if it certainly runs kubelet.
    #[cfg(feature = "kubernetes")]
    pub(super) fn of(node: &Effective<'_>) -> Option<Self> {
        use touchpaper_kubernetes::allocatable::{cpu_m, memory_withheld_mi, runs_kubelet};

        runs_kubelet(node)
            .then(|| Self { cpu_m: cpu_m(node), memory_withheld_mi: memory_withheld_mi(node) })
    }

    #[cfg(not(feature = "kubernetes"))]
    pub(super) fn of(_: &Effective<'_>) -> Option<Self> {
        None
    }

    /// The CPU that pods can request, in thousandths, if that is known.
    pub fn cpu_m(self) -> Option<u128> {
        self.cpu_m
    }

    /// The MiB that both reservations and the hard eviction threshold take, if that is known. Huge
    /// pages are not counted.
    pub fn memory_withheld_mi(self) -> Option<u128> {
        self.memory_withheld_mi
    }
}

/// What a node group's settings come to on one instance type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Capacity {
    name: &'static str,
    vcpus: u32,
    memory_mi: u32,
    pods_by_addresses: Option<u32>,
    max_pods: Option<i64>,
    #[serde(skip)]
    reserves_no_memory: bool,
    allocatable: Allocatable,
}

impl Capacity {
    /// That of `node` on `instance`, if it certainly runs kubelet.
    pub(super) fn of(node: &Effective<'_>, instance: InstanceType) -> Option<Self> {
        let node = node.clone().on_instance(Some(instance));
        let reserved = node.get(&["kubernetes", "kube-reserved", "memory"]).outcome;
        let max_pods = node.get(&["kubernetes", "max-pods"]).outcome;
        Some(Self {
            max_pods: max_pods.known().and_then(Value::as_integer),
            reserves_no_memory: reserved == Outcome::Unset,
            allocatable: Allocatable::of(&node)?,
            ..Self::unknown(instance)
        })
    }

    /// With only what the table of types says.
    pub(super) fn unknown(instance: InstanceType) -> Self {
        Self {
            name: instance.name(),
            vcpus: instance.vcpus(),
            memory_mi: instance.memory_mi(),
            pods_by_addresses: instance.pods_by_addresses(),
            max_pods: None,
            reserves_no_memory: false,
            allocatable: Allocatable::default(),
        }
    }

    /// The instance type.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How many virtual CPUs it has.
    pub fn vcpus(&self) -> u32 {
        self.vcpus
    }

    /// Its nominal memory in MiB.
    pub fn memory_mi(&self) -> u32 {
        self.memory_mi
    }

    /// How many pods its addresses allow. A launcher that decides `max-pods` starts from this.
    pub fn pods_by_addresses(&self) -> Option<u32> {
        self.pods_by_addresses
    }

    /// The most pods on a node, if that is known.
    pub fn max_pods(&self) -> Option<i64> {
        self.max_pods
    }

    /// Whether nothing is kept back for kubelet and the container runtime.
    pub fn reserves_no_memory(&self) -> bool {
        self.reserves_no_memory
    }

    /// What pods can have of a node.
    pub fn allocatable(&self) -> Allocatable {
        self.allocatable
    }
}
