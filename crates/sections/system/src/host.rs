//! The host's greeting, names and clock.

use touchpaper_core::{
    Group, Kind, Setting, Variants,
    defaults::{List, Str, found_at_boot, preset},
};
use touchpaper_strings::{HOSTNAME, IP, url::URL};

const NAMES: Kind = Kind::List(&Kind::Text(&HOSTNAME));

pub(crate) const NAMES_AND_TIME: Group = Group::new(
    "",
    &[
        Setting::new("motd", Kind::STRING, r#""Welcome""#, "The message of the day.")
            .defaults(&[preset(Str("Welcome to Bottlerocket!"))])
            .restarts(&[]),
        Setting::new(
            "network.hostname",
            Kind::Text(&HOSTNAME),
            r#""node-7""#,
            "The host name. It is worked out at boot if unset.",
        )
        .defaults(&[found_at_boot("the name that its address resolves to")])
        .since(1, 2, 0)
        .restarts(&["set-hostname"]),
        Setting::new(
            "network.hosts",
            Kind::List(&Kind::Pair(&Kind::Text(&IP), &NAMES)),
            r#"[["10.0.0.9", ["registry.example.com"]]]"#,
            "Lines for `/etc/hosts`: each an address and its names.",
        )
        .since(1, 8, 0)
        .restarts(&[]),
        Setting::new(
            "dns.name-servers",
            Kind::List(&Kind::Text(&IP)),
            r#"["10.0.0.2"]"#,
            "The host's DNS servers, in place of those from DHCP.",
        )
        .since(1, 10, 0)
        .restarts(&["dns"]),
        Setting::new(
            "dns.search-list",
            NAMES,
            r#"["example.com"]"#,
            "The domains that short names are tried in.",
        )
        .since(1, 10, 0)
        .restarts(&["dns"]),
        Setting::new(
            "ntp.time-servers",
            Kind::List(&Kind::Text(&URL)),
            r#"["time.example.com"]"#,
            "The time servers. The list replaces the image's own.",
        )
        .defaults(&[
            preset(List(&["169.254.169.123", "2.amazon.pool.ntp.org"])).on(Variants::AWS),
            preset(List(&["2.amazon.pool.ntp.org"])),
        ])
        .restarts(&["chronyd"]),
        Setting::new(
            "ntp.options",
            Kind::List(&Kind::STRING),
            r#"["iburst"]"#,
            "chrony's options for every time server.",
        )
        .defaults(&[preset(List(&["iburst"]))])
        .since(1, 20, 0)
        .restarts(&["chronyd"]),
    ],
);
