//! The steps of a boot that fail in ways which a log can tell apart.

use std::collections::HashSet;

use touchpaper_core::Registry;

use crate::{
    cause::{Cause, name_after},
    log::{Line, Log},
    refusal,
    units::{self, Failure},
};

const CHECK_USER_DATA: &str =
    "check the user data; if it passes, the reason is in the node's journal";

/// What went wrong in the last boot of `log`.
pub(crate) fn causes(registry: &Registry, log: &Log) -> Vec<Cause> {
    let boot = log.last_boot();
    let (has_halted, mut failures) = (units::has_halted(boot), units::failures(boot));
    // The ping only sends telemetry.
    failures.retain(|failure| failure.unit != "metricdog");
    let kubelet_started = boot.iter().rposition(|line| line.text.contains("Started Kubelet"));

    let mut causes = Vec::from_iter(refusal::find(registry, log.target(), boot));
    causes.extend(boot.iter().filter_map(|line| by_message(line, has_halted)));
    causes.extend(boot[kubelet_started.unwrap_or_default()..].iter().filter_map(by_kubelet));
    causes.extend(reboot_loop(log));
    if !failures.is_empty() {
        causes.extend(boot.iter().filter_map(unrendered_template));
    }
    let explained: HashSet<&str> = causes.iter().map(|cause| cause.unit).collect();
    failures.retain(|failure| !explained.contains(failure.unit.split('@').next().unwrap_or("?")));
    causes.extend(failures.iter().map(|failure| by_unit(failure, has_halted)));

    // A unit that is restarted says the same each time.
    let mut said = HashSet::new();
    causes.retain(|cause| said.insert(cause.message.clone()));
    causes
}

fn by_message(line: &Line, has_halted: bool) -> Option<Cause> {
    let text = &line.text;
    if text.contains("Timed out retrieving private DNS name from EC2") {
        let message = "the node took its user data, but EC2's API did not answer when it asked for its \
                       own name, so the boot stopped";
        let help = "these look alike: no route or endpoint to EC2's API, a proxy that is needed or \
                    in the way, `settings.aws.region` naming another region, and a FIPS image in a \
                    region without FIPS endpoints";
        return Some(Cause::new(line, name_of_generator(line), message, help));
    }
    if text.contains("could not insert 'nvidia'") && text.contains("Operation not permitted") {
        let message = "kernel lockdown kept the NVIDIA driver from loading, so the boot stopped";
        let help = "set `settings.kernel.lockdown` to \"none\", or use release 1.52.0 or later";
        let cause = Cause::new(line, "load-kernel-modules", message, help);
        return Some(cause.key("settings.kernel.lockdown"));
    }
    if let Some(command) = name_after(text, "Restart command failed - '") {
        let program = command.rsplit('/').next().unwrap_or(command);
        let lacking =
            name_after(text, "missing field '").map(|field| format!(" for lack of `{field}`"));
        let message = format!(
            "the node took its user data, but `{program}` could not apply it{}, so the boot stopped",
            lacking.unwrap_or_default()
        );
        return Some(Cause::new(line, "settings-applier", message, CHECK_USER_DATA));
    }
    if let Some(name) =
        name_after(text, "Bootstrap command '").filter(|_| text.contains("' failed"))
    {
        let message = format!("the bootstrap command `{name}` failed{}", consequence(has_halted));
        let cause = Cause::new(line, "bootstrap-commands", message, CHECK_USER_DATA);
        return Some(cause.key(format!("settings.bootstrap-commands.{name}")).fatal_if(has_halted));
    }
    let name = name_after(text, "Container boot.").filter(|_| text.contains("non-zero status"))?;
    let message =
        format!("the bootstrap container `{name}` ran and failed{}", consequence(has_halted));
    let help = "its own output is just above this line in the log";
    let cause = Cause::new(line, "bootstrap-containers", message, help);
    Some(cause.key(format!("settings.bootstrap-containers.{name}")).fatal_if(has_halted))
}

/// Before 1.21.0, `sundog` ran what `pluto` runs now.
fn name_of_generator(line: &Line) -> &'static str {
    if line.writer().starts_with("sundog") { "sundog" } else { "pluto" }
}

fn consequence(has_halted: bool) -> &'static str {
    if has_halted { ", so the boot stopped" } else { "" }
}

/// Only a journal has kubelet's reasons.
fn by_kubelet(line: &Line) -> Option<Cause> {
    let text = &line.text;
    let (what, key) = if let Some(label) = name_after(text, "specified with --node-labels: [") {
        (format!("the label `{label}`, whose prefix is reserved"), Some("kubernetes.node-labels"))
    } else if text.contains("invalid node labels") {
        ("a label".to_owned(), Some("kubernetes.node-labels"))
    } else if text.contains("invalid taint") {
        ("a taint".to_owned(), Some("kubernetes.node-taints"))
    } else if let Some(sysctl) = name_after(text, "invalid kernel flag: ") {
        (format!("the value of the sysctl `{sysctl}`"), Some("kernel.sysctl"))
    } else if text.contains("kubelet configuration") {
        let field = name_after(text, "invalid configuration: ")?;
        (format!("what its own configuration calls `{field}`"), None)
    } else {
        return None;
    };
    let message = format!("kubelet refused {what}, so the node never joins");
    let cause = Cause::new(line, "kubelet", message, "check the user data, which gives the line");
    Some(Cause { key: key.map(|key| format!("settings.{key}")), ..cause })
}

fn unrendered_template(line: &Line) -> Option<Cause> {
    let name = name_after(&line.text, "Unable to render template '")?;
    let message =
        format!("the node could not write `{name}`, which may be why a later step failed");
    Some(Cause::new(line, "thar-be-settings", message, CHECK_USER_DATA).fatal_if(false))
}

/// One reboot is how a node takes its boot parameters. After a second, it never will.
fn reboot_loop(log: &Log) -> Option<Cause> {
    fn reboot(boot: &[Line]) -> Option<&Line> {
        let is_reboot = |line: &&Line| {
            line.text.contains("Reboot system if needed")
                || line.text.contains("reboot-if-required")
        };
        boot.iter().find(is_reboot).filter(|_| !boot.iter().any(Line::ends_a_boot))
    }
    if log.last_boot().iter().any(Line::ends_a_boot) {
        return None;
    }
    let reboots: Vec<_> = log.boots().rev().skip(1).map_while(reboot).collect();
    let [last, _, ..] = reboots[..] else { return None };
    let message = format!(
        "the node rebooted {} times to apply its boot parameters, and never got further",
        reboots.len()
    );
    let help = "check the user data: some parameter under `settings.boot` never reads back as it is written";
    Some(Cause::new(last, "reboot-if-required", message, help).key("settings.boot"))
}

/// For a failure of which the log gives no more than the unit.
fn by_unit(failure: &Failure<'_>, has_halted: bool) -> Cause {
    let Failure { line, unit } = *failure;
    let (message, help, is_fatal) = match unit.split_once('@').unwrap_or((unit, "")) {
        ("kubelet", _) => {
            let help = "a console never shows kubelet's reason; check the user data, or the output \
                        of `journalctl -u kubelet` on the node";
            ("kubelet did not start, so the node never joins".to_owned(), help, true)
        }
        (refusal::UNIT, _) => {
            let message = "the node could not fetch or apply its user data, and stopped booting";
            (
                message.to_owned(),
                "check the user data; if it passes, see the lines above this one",
                true,
            )
        }
        ("bootstrap-containers", name) => {
            let help =
                "see whether the node can reach and pull its image, and what the container printed";
            (
                format!("the bootstrap container `{name}` failed{}", consequence(has_halted)),
                help,
                has_halted,
            )
        }
        ("", _) => {
            (format!("a step failed{}", consequence(has_halted)), CHECK_USER_DATA, has_halted)
        }
        _ => {
            let is_fatal = has_halted || unit == "containerd" || unit == "ecs";
            (
                format!("the step `{unit}` failed{}", consequence(has_halted)),
                CHECK_USER_DATA,
                is_fatal,
            )
        }
    };
    Cause::new(line, "", message, help).fatal_if(is_fatal)
}
