//! Lockdown, modules and drivers.

use touchpaper_core::{
    Fault, Format, Group, Image, Kind, NoEffect, Reboot, Release, Review, Rule, Setting, Stage,
    Value, Variants,
    defaults::{Str, preset},
};
use touchpaper_strings::{is_made_of, is_number};

const MODULE: Format = Format::new("1 to 56 letters, digits, `-` and `_`", |name| {
    (1..=56).contains(&name.len()) && is_made_of(name, b"-_")
})
.pattern("^[A-Za-z0-9_-]{1,56}$");

pub(crate) const LOCKDOWN: Group = Group::new(
    "kernel",
    &[Setting::new(
        "lockdown",
        Kind::Choice(&["none", "integrity", "confidentiality"]),
        r#""integrity""#,
        "How far root is kept from changing or reading the running kernel.",
    )
    .defaults(&[
        preset(Str("none")).on(Variants::DEV),
        preset(Str("none")).only("on NVIDIA variants", |node| Some(node.image().is_nvidia())),
        preset(Str("integrity")),
    ])
    .reboot(Reboot::ToLower)],
)
.since(1, 0, 5);

pub(crate) const MODULES: Group = Group::new(
    "kernel.modules.<name>",
    &[
        Setting::new(
            "allowed",
            Kind::Boolean,
            "true",
            "Whether the module may be loaded. An entry without this blocks it.",
        )
        .reboot(Reboot::ToUnload),
        Setting::new(
            "autoload",
            Kind::Boolean,
            "true",
            "Loads the module at boot, if it is allowed.",
        )
        .since(1, 16, 0),
    ],
)
.since(1, 9, 0)
.keys(&[&MODULE], &["ip_vs"])
.restarts(&["systemd-modules-load"]);

const BRANCH_FIXED: NoEffect = NoEffect::on(
    |image| !image.is_nvidia() || image.before(1, 68, 0) && !image.has_kubernetes(37..),
    "without NVIDIA's driver, nor before Bottlerocket 1.68.0 except on Kubernetes 1.37",
    "use an NVIDIA variant of release 1.68.0 or later",
);

pub(crate) const DRIVERS: Group = Group::new(
    "kernel.drivers.nvidia",
    &[Setting::new(
        "branch",
        Kind::Choice(&["lts", "pb"]),
        r#""lts""#,
        "Which of NVIDIA's GPU drivers is loaded: long-term support or production. The instance type decides if the table is left out.",
    )
    .required()
    .no_effect(&BRANCH_FIXED)],
)
.since(1, 66, 0);

const ZRAM_SIZE: Format = Format::new(
    "\"0\", at least 1 MiB in whole bytes, `Ki`, `Mi`, `Gi` or `Ti`, or a percentage up to \"100%\"",
    is_zram_size,
)
.pattern("^[0-9]+([KMGT]i|%)?$");

fn is_zram_size(text: &str) -> bool {
    let digits = text.trim_end_matches(|unit: char| !unit.is_ascii_digit());
    let Some(number) = digits.parse::<u64>().ok().filter(|_| is_number(digits)) else {
        return false;
    };
    let unit: u64 = match &text[digits.len()..] {
        "%" => return number <= 100,
        "" => 1,
        "Ki" => 1 << 10,
        "Mi" => 1 << 20,
        "Gi" => 1 << 30,
        "Ti" => 1 << 40,
        _ => return false,
    };
    number.checked_mul(unit).is_some_and(|bytes| bytes == 0 || bytes >= 1 << 20)
}

const NO_ZRAM: NoEffect = NoEffect::on(
    |image| !image.has_kubernetes(35..),
    "without swap in compressed memory, which the variants have from Kubernetes 1.35",
    "remove it, or use Kubernetes 1.35 or later",
);

pub(crate) const ZRAM: Group = Group::new(
    "kernel.zram",
    &[Setting::new(
        "size",
        Kind::Text(&ZRAM_SIZE),
        r#""2Gi""#,
        "The size of the swap device in compressed memory. A percentage is of the machine's memory.",
    )
    .defaults(&[preset(Str("1Gi")).kubernetes(35)])
    .no_effect(&NO_ZRAM)],
)
.since(1, 69, 0);

pub(crate) static LOCKDOWN_ON_NVIDIA: Rule = Rule::error(
    "lockdown-blocks-nvidia",
    Stage::Node,
    "Kernel lockdown is on for an NVIDIA variant before 1.52.0. The driver is unsigned and is loaded \
     after lockdown, so the boot stops before any remote shell starts.",
)
.examples("[settings.kernel]\nlockdown = \"integrity\"\n", "[settings.kernel]\nlockdown = \"none\"\n")
.with_flags("--variant aws-k8s-1.31-nvidia --os-version 1.40.0");

pub(crate) static MODULE_BLOCKED: Rule = Rule::warning(
    "module-blocked",
    Stage::Node,
    "A kernel module's entry lacks `allowed = true`, which blocks the module. That holds even with `autoload = true`.",
)
.examples("[settings.kernel.modules.ip_vs]\nautoload = true\n", "[settings.kernel.modules.ip_vs]\nallowed = true\nautoload = true\n");

pub(crate) fn check(review: &mut Review<'_>) {
    check_lockdown(review);
    check_modules(review);
}

fn check_lockdown(review: &mut Review<'_>) {
    if let Some(lockdown) = review.get("kernel.lockdown")
        && lockdown.as_str().is_some_and(|level| level != "none")
        && review.release() < Release::new(1, 52, 0)
        && review.on_every_image(Image::is_nvidia)
    {
        let message = "before 1.52.0, lockdown keeps the unsigned NVIDIA driver from loading, so the boot stops";
        let help = "write \"none\", which is the default on NVIDIA variants";
        review.report(Fault::at(&LOCKDOWN_ON_NVIDIA, lockdown, message).help(help));
    }
}

fn check_modules(review: &mut Review<'_>) {
    for module in review.entries("kernel.modules") {
        let flag = |name| module.value().get(name).and_then(Value::as_bool);
        let by_default = flag("autoload").is_some() && module.value().lacks("allowed");
        if by_default || (flag("autoload"), flag("allowed")) == (Some(true), Some(false)) {
            let message = format!(
                "without `allowed = true`, the module `{}` is blocked and never loaded",
                module.key().as_str()
            );
            let fault = Fault::at_key(&MODULE_BLOCKED, module, message)
                .help("set `allowed = true`; to block it, set only `allowed = false`");
            review.report(if by_default { fault.if_complete() } else { fault });
        }
    }
}
