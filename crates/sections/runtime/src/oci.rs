//! The capabilities and resource limits that every container starts with.

use touchpaper_core::{
    Data, Fault, Group, Kind, Release, Review, Rule, Setting, Stage, Value, Variants,
    defaults::{Bool, Int, preset},
};

use crate::defaults;

const CAPABILITIES: &[(&str, &str)] = &[
    ("audit-control", "change audit rules"),
    ("audit-read", "read the audit log"),
    ("audit-write", "write to the audit log"),
    ("block-suspend", "block suspension"),
    ("bpf", "load BPF programs"),
    ("checkpoint-restore", "checkpoint and restore processes"),
    ("chown", "change who owns a file"),
    ("dac-override", "ignore file permissions"),
    ("dac-read-search", "read any file"),
    ("fowner", "act as any file's owner"),
    ("fsetid", "keep set-ID bits on a changed file"),
    ("ipc-lock", "lock memory"),
    ("ipc-owner", "ignore IPC permissions"),
    ("kill", "signal any process"),
    ("lease", "take a lease on any file"),
    ("linux-immutable", "make files immutable"),
    ("mac-admin", "configure mandatory access control"),
    ("mac-override", "override mandatory access control"),
    ("mknod", "make device files"),
    ("net-admin", "configure the network"),
    ("net-bind-service", "bind ports below 1024"),
    ("net-broadcast", "broadcast on sockets"),
    ("net-raw", "use raw sockets"),
    ("perfmon", "monitor performance"),
    ("setgid", "change their group"),
    ("setfcap", "give files capabilities"),
    ("setpcap", "change their own capabilities"),
    ("setuid", "change their user"),
    ("sys-admin", "mount, and administer much else"),
    ("sys-boot", "reboot"),
    ("sys-chroot", "change their root folder"),
    ("sys-module", "load kernel modules"),
    ("sys-nice", "raise priorities"),
    ("sys-pacct", "switch process accounting"),
    ("sys-ptrace", "trace any process"),
    ("sys-rawio", "do raw I/O"),
    ("sys-resource", "exceed resource limits"),
    ("sys-time", "set the clock"),
    ("sys-tty-config", "configure terminals"),
    ("syslog", "control the kernel's log"),
    ("wake-alarm", "wake the system"),
];

const OPEN_FILES: &[(&str, &str)] = &[("max-open-files", "open files")];

const LATER_RESOURCES: &[(&str, &str)] = &[
    ("max-address-space", "bytes of address space"),
    ("max-core-file-size", "bytes in a core file"),
    ("max-cpu-time", "seconds of CPU time"),
    ("max-data-size", "bytes of data segment"),
    ("max-file-locks", "file locks"),
    ("max-file-size", "bytes in a file"),
    ("max-locked-memory", "bytes of locked memory"),
    ("max-msgqueue-size", "bytes in message queues"),
    ("max-nice-priority", "nice priority"),
    ("max-pending-signals", "pending signals"),
    ("max-processes", "processes"),
    ("max-realtime-priority", "real-time priority"),
    ("max-realtime-timeout", "microseconds of unbroken real-time work"),
    ("max-resident-set", "bytes of resident memory"),
    ("max-stack-size", "bytes of stack"),
];

const LIMIT: Kind = Kind::Either(&[Kind::Integer(-1, i64::MAX), Kind::Choice(&["unlimited"])]);
const HARD: Setting = Setting::new(
    "resource-limits.{}.hard-limit",
    LIMIT,
    r#""unlimited""#,
    "The most that a process can raise its limit on {} to.",
)
.required()
.compared_as(unlimited_as_number);
const SOFT: Setting = Setting::new(
    "resource-limits.{}.soft-limit",
    LIMIT,
    "65536",
    "The limit on {} that a process starts with.",
)
.required()
.compared_as(unlimited_as_number);

pub(crate) const DEFAULTS: Group = Group::new(
    "oci-defaults",
    &[
        Setting::new(
            "capabilities.{}",
            Kind::Boolean,
            "false",
            "Whether containers may {} by default.",
        )
        .defaults(defaults::CAPABILITIES)
        .each(CAPABILITIES),
        HARD.each(OPEN_FILES)
            .defaults(&[preset(Int(4096)).on(Variants::ECS), preset(Int(1_048_576))]),
        SOFT.each(OPEN_FILES).defaults(&[preset(Int(1024)).on(Variants::ECS), preset(Int(65_536))]),
        HARD.each(LATER_RESOURCES).since(1, 15, 0),
        SOFT.each(LATER_RESOURCES).since(1, 15, 0),
    ],
)
.on(Variants::KUBERNETES.and(Variants::ECS))
.since(1, 12, 0)
.later_on(Variants::ECS, Release::new(1, 15, 0))
.restarts(&["containerd"])
.restarts_on_ecs(&["docker"]);

pub(crate) const HOOKS: Group = Group::new(
    "oci-hooks",
    &[Setting::new(
        "log4j-hotpatch-enabled",
        Kind::Boolean,
        "false",
        "Once patched Log4j in running containers.",
    )
    .defaults(&[preset(Bool(false))])
    .retired(1, 15, 0)],
)
.since(1, 5, 0)
.restarts(&[]);

pub(crate) static SOFT_ABOVE_HARD: Rule = Rule::error(
    "soft-limit-above-hard",
    Stage::Node,
    "A resource's soft limit is above its hard limit. The OS does not compare them, and then no container starts.",
)
.examples(
    "[settings.oci-defaults.resource-limits.max-open-files]\nsoft-limit = 4096\nhard-limit = 1024\n",
    "[settings.oci-defaults.resource-limits.max-open-files]\nsoft-limit = 1024\nhard-limit = 4096\n",
);

/// The limit as the node stores it.
fn stored(limit: &Value<'_>) -> Option<i64> {
    limit.as_integer().or(limit.as_str().map(|_| -1))
}

fn unlimited_as_number(limit: &mut Value<'_>) {
    if let Some(number) = stored(limit) {
        *limit.data_mut() = Data::Integer(number);
    }
}

pub(crate) fn check(review: &mut Review<'_>) {
    for resource in review.entries("oci-defaults.resource-limits") {
        // Unsigned, -1 is the largest number, as it is to the kernel.
        let limit = |name| resource.value().get(name).and_then(stored).map(i64::cast_unsigned);
        if limit("soft-limit").zip(limit("hard-limit")).is_some_and(|(soft, hard)| soft > hard) {
            let message = format!(
                "the soft limit of `{}` is above its hard limit, so no container starts",
                resource.key().as_str()
            );
            review.report(
                Fault::at_key(&SOFT_ABOVE_HARD, resource, message)
                    .help("lower `soft-limit`, or raise `hard-limit`"),
            );
        }
    }
}
