//! The driver that offers network devices through dynamic resource allocation.

use std::net::SocketAddr;

use touchpaper_core::{Format, Group, Kind, Setting, Variants};

const ADDRESS: Format =
    Format::new("an IP address and a port, such as \"127.0.0.1:9177\"", |text| {
        text.parse::<SocketAddr>().is_ok()
    });

// Upstream's list of variants and of kinds of device was not found, so neither is narrowed.
pub(crate) const SETTINGS: Group = Group::new(
    "kubelet-dra-drivers.net",
    &[
        Setting::new("enabled", Kind::Boolean, "true", "Whether the network driver runs."),
        Setting::new(
            "bind-address",
            Kind::Text(&ADDRESS),
            r#""127.0.0.1:9177""#,
            "Where the network driver serves its metrics and its health.",
        ),
        Setting::new(
            "advertised-devices",
            Kind::STRING,
            r#""efa""#,
            "Which network devices the node offers to pods.",
        ),
    ],
)
.on(Variants::KUBERNETES)
.since(1, 69, 0);
