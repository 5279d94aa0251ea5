//! The controls of the CIS benchmarks that settings decide, as `apiclient report` tests them.

use touchpaper_core::{Release, Variants};

use super::Profile;

/// One numbered control.
pub(super) struct Control {
    /// The benchmark and the number.
    pub(super) name: &'static str,
    /// Why it is not checked, where an unknown decides it.
    pub(super) undecided: &'static str,
    pub(super) level: Profile,
    pub(super) test: Test,
    pub(super) variants: Variants,
    pub(super) since: Release,
}

/// What a control asks of the settings.
#[derive(Clone, Copy)]
pub(super) enum Test {
    /// Each of these sysctls has this text.
    Sysctls(&'static [&'static str], &'static str, Unset),
    /// This kernel module may not be loaded.
    Blocked(&'static str),
    /// Lockdown is exactly `integrity`.
    Lockdown,
    /// Some time server is named.
    TimeSource,
    /// This boolean of `settings.kubernetes` has this value.
    Kubelet(&'static str, bool),
    /// Pods have a limit on processes.
    ProcessLimit,
}

/// What the kernel's own value of a sysctl does to a control.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unset {
    Passes,
    Fails,
}

macro_rules! control {
    ($name:expr, $level:ident, $test:expr) => {
        Control {
            name: $name,
            undecided: concat!($name, " depends on a value or a variant that is not known"),
            level: Profile::$level,
            test: $test,
            variants: Variants::ALL,
            since: Release::FIRST,
        }
    };
}

macro_rules! of_the_os {
    ($number:literal, $level:ident, $test:expr) => {
        control!(concat!("CIS Bottlerocket control ", $number), $level, $test)
    };
}

macro_rules! of_kubelet {
    ($number:literal, $test:expr) => {
        Control {
            variants: Variants::KUBERNETES,
            ..control!(concat!("CIS Kubernetes control ", $number), Cis1, $test)
        }
    };
}

const fn kept(name: &'static [&'static str], value: &'static str) -> Test {
    Test::Sysctls(name, value, Unset::Passes)
}

const fn needed(names: &'static [&'static str], value: &'static str) -> Test {
    Test::Sysctls(names, value, Unset::Fails)
}

/// A sysctl for all interfaces and for new ones, in each of these protocols.
macro_rules! interfaces {
    ($name:literal, $($protocol:literal),+) => {
        &[$(
            concat!("net.", $protocol, ".conf.all.", $name),
            concat!("net.", $protocol, ".conf.default.", $name),
        )+]
    };
}

pub(super) const ALL: &[Control] = &[
    of_the_os!("1.1.1.1", Cis2, Test::Blocked("udf")),
    of_the_os!("1.4.1", Cis1, kept(&["fs.suid_dumpable"], "0")),
    of_the_os!("1.4.2", Cis1, kept(&["kernel.randomize_va_space"], "2")),
    of_the_os!("1.4.3", Cis1, kept(&["kernel.unprivileged_bpf_disabled"], "1")),
    of_the_os!("1.4.4", Cis2, kept(&["user.max_user_namespaces"], "0")),
    of_the_os!("1.5.2", Cis2, Test::Lockdown),
    of_the_os!("2.1.1.1", Cis1, Test::TimeSource),
    of_the_os!("3.1.1", Cis2, needed(interfaces!("send_redirects", "ipv4"), "0")),
    of_the_os!("3.2.1", Cis2, kept(interfaces!("accept_source_route", "ipv4", "ipv6"), "0")),
    of_the_os!("3.2.2", Cis2, needed(interfaces!("accept_redirects", "ipv4", "ipv6"), "0")),
    of_the_os!("3.2.3", Cis2, needed(interfaces!("secure_redirects", "ipv4"), "0")),
    of_the_os!("3.2.4", Cis2, needed(interfaces!("log_martians", "ipv4"), "1")),
    of_the_os!("3.2.5", Cis1, kept(&["net.ipv4.icmp_echo_ignore_broadcasts"], "1")),
    of_the_os!("3.2.6", Cis1, kept(&["net.ipv4.icmp_ignore_bogus_error_responses"], "1")),
    of_the_os!("3.2.7", Cis1, kept(&["net.ipv4.tcp_syncookies"], "1")),
    of_the_os!("3.3.1", Cis2, Test::Blocked("sctp")),
    of_kubelet!("4.2.1", Test::Kubelet("standalone-mode", false)),
    of_kubelet!("4.2.2", Test::Kubelet("standalone-mode", false)),
    of_kubelet!("4.2.13", Test::ProcessLimit),
    Control {
        since: Release::new(1, 44, 0),
        ..of_kubelet!("4.2.14", Test::Kubelet("seccomp-default", true))
    },
];
