//! The declarations of `settings.kubernetes`, apart from labels and taints.

mod defaults;
mod identity;
mod pods;
mod resources;

use touchpaper_core::{Group, Kind, Setting, Variants};

pub(crate) const ALL: &[Group] = &[
    kubelet("kubernetes", identity::SETTINGS),
    kubelet("kubernetes", pods::SETTINGS),
    kubelet("kubernetes", resources::SETTINGS),
    kubelet("kubernetes.memory-manager-reserved-memory.<name>", resources::RESERVED_MEMORY)
        .keys(&[&NAME], &["0"])
        .since(1, 14, 0),
    kubelet("kubernetes.credential-providers.<name>", pods::CREDENTIAL_PROVIDERS)
        .keys(
            &[&NAME, &touchpaper_core::Format::STORE_KEY],
            &["ecr-credential-provider", "AWS_PROFILE"],
        )
        .since(1, 11, 0),
    kubelet("kubernetes.static-pods.<name>", pods::STATIC_PODS)
        .keys(&[&NAME], &["proxy"])
        .since(1, 0, 6)
        .restarts(&["static pods"]),
    // What a change to these restarts is not known.
    Group::new("kubernetes", pods::RECENT).on(Variants::KUBERNETES),
    Group::new("kubernetes", resources::RECENT).on(Variants::KUBERNETES),
];

use touchpaper_strings::IDENTIFIER as NAME;

const DURATION: Kind = Kind::Text(&touchpaper_strings::DURATION);

const fn kubelet(prefix: &'static str, settings: &'static [Setting]) -> Group {
    Group::new(prefix, settings).on(Variants::KUBERNETES).restarts(&["kubelet"])
}
