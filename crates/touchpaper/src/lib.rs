//! Compiles and checks [Bottlerocket](https://bottlerocket.dev) user data before any node boots.
//!
//! What a node would refuse is refused here, the same meaning always gives the same bytes, and no
//! value is lost or can become syntax.
//!
//! # From Rust values
//!
//! ```
//! # #[cfg(feature = "all-sections")] {
//! use touchpaper::{Effect, Labels, Sysctl, Taint, Taints, UserData};
//!
//! let user_data = UserData::for_target("aws-k8s-1.33".parse()?)
//!     .with(Taints::from([Taint::new("dedicated", "gpu", Effect::NoSchedule)]))
//!     .with(Labels::from([("team", "ml")]))
//!     .with(Sysctl::from([("vm.max_map_count", "262144")]))
//!     .set("kubernetes.max-pods", 58)
//!     .render()?;
//! assert!(user_data.as_toml().contains("dedicated = [\"gpu:NoSchedule\"]"));
//! assert!(user_data.to_base64().starts_with("W3NldHRpbmdz"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # From files
//!
//! A [`Compiler`] checks, renders, merges and compares NodeSpecs, raw TOML and the manifests of
//! EKS Anywhere, eksctl and Karpenter, and checks Terraform. The `project` module does the same for
//! a whole repository.
//!
//! # Features
//!
//! There is a feature for each section and for each input format. All are on by default. A setting
//! whose section is left out is reported as `not-built-in`.
//!
//! - `all-sections`: `aws`, `boot`, `certificates`, `containers`, `ecs`, `kubernetes`, `labels`,
//!   `proxy`, `registry`, `runtime`, `sysctl`, `system` and `taints`.
//! - `all-inputs`: `cloudformation`, `eks-anywhere`, `eksctl`, `gitops`, `helm`, `karpenter`,
//!   `kubeadm`, `kustomize`, `nodespec`, `terraform` and `toml`.
//! - `project`: `Compiler` and the `project` module. Each input format brings it.
//! - `rayon`, which is off by default, works on many files or nodes in parallel.
//!
//! To add a section of your own, see [`section`].

mod built_in;
mod error;
mod explain;
mod report;
mod user_data;

pub use built_in::default_registry;
pub use error::Error;
pub use explain::{explain_rule, explain_setting};
pub use report::Report;
pub use user_data::{Builder, UserData};

#[cfg(feature = "project")]
mod compiler;
#[cfg(feature = "project")]
mod completion;
#[cfg(feature = "project")]
mod diff;
#[cfg(feature = "karpenter")]
mod for_karpenter;
#[cfg(feature = "project")]
mod formats;
#[cfg(feature = "project")]
mod input;
#[cfg(feature = "project")]
mod inspect;
#[cfg(feature = "project")]
mod instance_types;
#[cfg(feature = "project")]
mod on_inputs;
#[cfg(feature = "project")]
mod position;
#[cfg(feature = "project")]
mod profile;
#[cfg(feature = "project")]
pub mod project;
#[cfg(feature = "project")]
mod render;
#[cfg(feature = "project")]
mod show;

#[cfg(feature = "project")]
pub use {
    compiler::Compiler,
    completion::Completion,
    diff::{Diff, NodeDiff, NotCompared, Rollout, Upgrade},
    input::Input,
    inspect::{Inspection, Node},
    profile::Profile,
    render::Rendered,
    show::{Allocatable, Capacity, GroupDetails, GroupSummary, Origin, Overview, ShownSetting},
    touchpaper_fleet::Fact,
    touchpaper_format::options::{Facts, KarpenterVersion, Resolver, Role, Switch},
};

#[cfg(feature = "karpenter")]
pub use for_karpenter::KarpenterManifests;

#[cfg(feature = "boot")]
pub use touchpaper_boot::Boot;
#[cfg(feature = "certificates")]
pub use touchpaper_certificates::Certificates;
#[cfg(feature = "containers")]
pub use touchpaper_containers::{
    Admin, BootstrapContainer, BootstrapContainers, HostContainer, HostContainers, Mode,
};
pub use touchpaper_core::{
    Data, DefaultChange, Edit, Encoding, Excerpt, Finding, InstanceType, Location, MissingImage,
    NotChecked, ParseError, Registry, RegistryError, Release, Rule, Severity, Span, Stage, Target,
    Text, Value, Variant, Variants,
    diff::{Change, ChangeKind},
    schema,
};
#[cfg(feature = "karpenter")]
pub use touchpaper_format_karpenter::NEWEST_KNOWN as NEWEST_KARPENTER;
#[cfg(feature = "kubernetes")]
pub use touchpaper_kubernetes::Cluster;
#[cfg(feature = "labels")]
pub use touchpaper_labels::Labels;
#[cfg(feature = "proxy")]
pub use touchpaper_proxy::Proxy;
#[cfg(feature = "registry")]
pub use touchpaper_registry::{ContainerRegistry, Credential};
#[cfg(feature = "sysctl")]
pub use touchpaper_sysctl::Sysctl;
#[cfg(feature = "taints")]
pub use touchpaper_taints::{Effect, Taint, Taints};

/// What it takes to write a section. One that is registered is part of every [`Compiler`] and
/// [`UserData`] of the program.
///
/// ```
/// use touchpaper::{UserData, section::{Group, Kind, Section, Setting, register}};
///
/// struct Agent;
///
/// impl Section for Agent {
///     fn name(&self) -> &'static str {
///         "agent"
///     }
///
///     fn settings(&self) -> &'static [Group] {
///         const PORT: Setting = Setting::new("port", Kind::Integer(1, 65_535), "9100", "Where the agent listens.");
///         const { &[Group::new("agent", &[PORT])] }
///     }
/// }
///
/// register!(Agent);
///
/// let render = |port: i64| UserData::for_target(Default::default()).set("agent.port", port).render();
/// assert_eq!(render(9100).unwrap().as_toml(), "[settings.agent]\nport = 9100\n");
/// assert_eq!(render(0).unwrap_err().findings()[0].code(), "invalid-value");
/// ```
pub mod section {
    pub use touchpaper_core::{
        Advice, Block, BlockType, Entry, Fault, Format, Group, Image, ImageDefault, Kind, NoEffect,
        Pairs, Reboot, Review, Secrecy, Secret, Section, Setting, Settings, Table, defaults,
        register,
    };
}

/// The examples of the manual's page on the library.
#[cfg(all(doctest, feature = "all-sections", feature = "all-inputs"))]
#[doc = include_str!("../../../docs/extending.md")]
struct Manual;
