//! The sections that the features chose, joined with those that the program registers.

use std::sync::{Arc, LazyLock};

use touchpaper_core::{Absent, Registration, Registry, RegistryError, Section};

/// Each feature with its crate, the paths that it owns and its NodeSpec blocks.
macro_rules! sections {
    ($($feature:literal $krate:ident $paths:expr, $blocks:expr;)*) => {
        // Naming each section keeps it in builds where the linker drops `inventory`'s entries.
        static PRESENT: &[&&dyn Section] = &[$(#[cfg(feature = $feature)] &$krate::SECTION),*];
        const ALL: &[(bool, Absent)] = &[$((cfg!(feature = $feature), Absent { feature: $feature, paths: &$paths, blocks: &$blocks })),*];
    };
}

sections! {
    "aws" touchpaper_aws ["autoscaling", "aws", "cloudformation"], [];
    "boot" touchpaper_boot ["boot"], ["boot"];
    "certificates" touchpaper_certificates ["pki"], ["certificates"];
    "containers" touchpaper_containers ["bootstrap-commands", "bootstrap-containers", "host-containers"], ["admin", "bootstrapContainers", "hostContainers"];
    "ecs" touchpaper_ecs ["ecs"], [];
    "kubernetes" touchpaper_kubernetes ["kubernetes"], ["cluster"];
    "labels" touchpaper_labels ["kubernetes.node-labels"], ["labels"];
    "proxy" touchpaper_proxy ["network.https-proxy", "network.no-proxy"], ["proxy"];
    "registry" touchpaper_registry ["container-registry"], ["registry"];
    "runtime" touchpaper_runtime [
        "container-runtime", "container-runtime-plugins", "image-verifier-plugins", "kubelet-device-plugins",
        "kubelet-dra-drivers", "nvidia-container-runtime", "oci-defaults", "oci-hooks",
    ], [];
    "sysctl" touchpaper_sysctl ["kernel.sysctl"], ["sysctl"];
    "system" touchpaper_system [
        "dns", "kernel.drivers", "kernel.hugepages", "kernel.lockdown", "kernel.modules", "kernel.zram", "metrics", "motd",
        "network.hostname", "network.hosts", "ntp", "updates",
    ], [];
    "taints" touchpaper_taints ["kubernetes.node-taints"], ["taints"];
}

/// The sections of the enabled features, and every section that the program has registered.
///
/// # Errors
///
/// If a registered section overlaps another.
pub fn default_registry() -> Result<Registry, RegistryError> {
    let registry =
        Registry::new(PRESENT.iter().map(|section| **section).chain(Registration::all()))?;
    Ok(ALL
        .iter()
        .filter(|(enabled, _)| !enabled)
        .fold(registry, |registry, (_, absent)| registry.without(*absent)))
}

/// The default registry, built once.
pub(crate) fn shared() -> &'static Arc<Registry> {
    static SHARED: LazyLock<Arc<Registry>> = LazyLock::new(|| match default_registry() {
        Ok(registry) => registry.into(),
        Err(error) => panic!("this program registers sections that overlap: {error}"),
    });
    &SHARED
}

#[cfg(all(test, feature = "all-sections"))]
mod tests {
    use touchpaper_core::{Node, Settings, Sources, Span, rules};

    use super::*;

    #[test]
    fn a_section_that_is_left_out_is_not_called_a_typo() {
        for (_, absent) in ALL {
            let others = || {
                PRESENT
                    .iter()
                    .map(|section| **section)
                    .filter(|section| section.name() != absent.feature)
            };
            let without = Registry::new(others()).unwrap().without(*absent);
            let own = shared().sections().find(|section| section.name() == absent.feature).unwrap();
            assert_eq!(
                own.blocks().iter().map(|block| block.name()).collect::<Vec<_>>(),
                absent.blocks
            );

            for (_, setting) in
                shared().settings().filter(|(section, _)| *section == absent.feature)
            {
                let path = setting.path().replace("[]", "");
                let mut settings = Settings::default();
                settings.set(&path["settings.".len()..], true);
                let node = Node::new(Span::NONE, settings.finish().0);
                let faults = node
                    .compile(&without, &Sources::default(), Default::default(), Default::default())
                    .faults;
                assert!(
                    matches!(&faults[..], [only] if only.is(&rules::NOT_BUILT_IN)),
                    "{path}: {faults:?}"
                );
            }
        }
        assert_eq!(ALL.len(), shared().sections().count());
    }
}
