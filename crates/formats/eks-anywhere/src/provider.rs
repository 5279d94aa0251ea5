//! The three providers that can run Bottlerocket.

use std::fmt;

use touchpaper_core::{Target, Variant, Variants};

/// The last Kubernetes `1.N` for which Tinkerbell takes Bottlerocket.
pub(crate) const LAST_ON_TINKERBELL: u16 = 28;

pub(crate) const TEMPLATE_KIND: &str = "TinkerbellTemplateConfig";
/// The objects that configure how the API server authenticates.
pub(crate) const IDENTITY_KINDS: [&str; 2] = ["OIDCConfig", "AWSIamConfig"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provider {
    VSphere,
    Tinkerbell,
    Snow,
}

impl Provider {
    pub(crate) const ALL: [Self; 3] = [Self::VSphere, Self::Tinkerbell, Self::Snow];

    pub(crate) fn of_machine(kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|provider| provider.machine_kind() == kind)
    }

    pub(crate) fn of_datacenter(kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|provider| provider.datacenter_kind() == kind)
    }

    pub(crate) fn machine_kind(self) -> &'static str {
        match self {
            Self::VSphere => "VSphereMachineConfig",
            Self::Tinkerbell => "TinkerbellMachineConfig",
            Self::Snow => "SnowMachineConfig",
        }
    }

    pub(crate) fn datacenter_kind(self) -> &'static str {
        match self {
            Self::VSphere => "VSphereDatacenterConfig",
            Self::Tinkerbell => "TinkerbellDatacenterConfig",
            Self::Snow => "SnowDatacenterConfig",
        }
    }

    /// Whether it makes its manifests by pasting values into YAML templates, unquoted.
    pub(crate) fn pastes_yaml(self) -> bool {
        self != Self::Snow
    }

    pub(crate) fn target(self, kubernetes_minor: Option<u16>) -> Target {
        let family = match self {
            Self::VSphere => Variants::VMWARE_K8S,
            Self::Tinkerbell => Variants::METAL_K8S,
            Self::Snow => Variants::AWS_K8S,
        };
        Variant::among(family, kubernetes_minor).into()
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::VSphere => "vSphere",
            Self::Tinkerbell => "Tinkerbell",
            Self::Snow => "Snow",
        })
    }
}
