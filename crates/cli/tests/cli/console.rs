//! Console logs and journals, beyond those among the cases.

use crate::sandbox::{Sandbox, verdicts};

const BANNER: &str = "Welcome to Bottlerocket OS 1.21.1 (aws-k8s-1.30)!\n";
const FINISHED: &str = "[  OK  ] Started Kubelet.\n[  OK  ] Reached target Multi-User System.\n";
const HALTED: &str = "[DEPEND] Dependency failed for Bottlerocket final configuration complete.\n";
const REBOOT: &str =
    "         Starting Reboot system if needed fo…guration changes to take effect...\n";

fn said(program: &str, message: &str) -> String {
    message.lines().map(|line| format!("[    3.514207] {program}[1287]: {line}\n")).collect()
}

fn failed(description: &str, unit: &str) -> String {
    format!(
        "[FAILED] Failed to start {description}.\nSee 'systemctl status {unit}.service' for details.\n"
    )
}

fn by_the_model(message: &str) -> String {
    let start = "Error PATCHing '/settings?tx=bottlerocket-launch': Json deserialize error";
    said("early-boot-config", &format!("{start}: {message} at line 1 column 99"))
}

#[test]
fn each_failed_step_is_named_once() {
    let container = failed("bootstrap container disks", "bootstrap-containers@disks");
    let ran =
        said("host-ctr", "level=fatal msg=\"Container boot.disks exited with non-zero status\"");
    let driver =
        said("driverdog", "modprobe: ERROR: could not insert 'nvidia': Operation not permitted");
    for (lines, status, words) in [
        (
            by_the_model(
                "unknown field `lockdwon`, expected one of `lockdown`, `modules`, `sysctl`",
            ),
            1,
            "did you mean `lockdown`?",
        ),
        (by_the_model("missing field `enabled`"), 1, "lacks the required `enabled`"),
        (by_the_model("invalid type: map, expected a string"), 1, "quote each key"),
        (format!("{container}{HALTED}"), 1, "container `disks` failed, so the boot stopped"),
        (format!("{ran}{container}{FINISHED}"), 0, "container `disks` ran and failed"),
        (
            format!(
                "{driver}{}{HALTED}",
                failed("Load additional kernel modules", "load-kernel-modules")
            ),
            1,
            "lockdown",
        ),
        (failed("Kubelet", "kubelet").repeat(3), 1, "kubelet did not start"),
        (
            format!("{}{HALTED}", failed("Prepare Local Filesystem", "prepare-local-fs")),
            1,
            "`prepare-local-fs` failed",
        ),
        (format!("{REBOOT}{BANNER}{REBOOT}{BANNER}"), 1, "rebooted 2 times"),
    ] {
        let log = format!("{BANNER}{lines}");
        let sandbox = Sandbox::with(&[("a.log", &log)]);
        sandbox.run("check a.log").ends(status, words);
        assert_eq!(sandbox.findings("a.log").len(), 1, "{log}");
    }
}

#[test]
fn what_a_boot_recovers_from_is_no_fault() {
    for lines in [
        format!("{REBOOT}{BANNER}{REBOOT}{FINISHED}"),
        format!("{}{FINISHED}", failed("Kubelet", "kubelet")),
        format!("{}{BANNER}{FINISHED}", by_the_model("missing field `enabled`")),
    ] {
        assert_eq!(verdicts("a.log", &format!("{BANNER}{lines}"), ""), [""; 0], "{lines}");
    }
    let sandbox =
        Sandbox::with(&[("a.log", BANNER), ("b.log", "[    0.000000] Linux version 6.1\n")]);
    sandbox.run("check a.log --show-unchecked").ends(0, "neither a failure nor the end");
    sandbox.run("check b.log --show-unchecked").ends(0, "nothing of a boot of Bottlerocket");
}

#[test]
fn no_form_of_a_log_shows_a_secret() {
    let syntax = "Error parsing TOML user data: TOML parse error at line 4, column 12\n  |\n\
                  4 | password = HUNTER2\n  |            ^\ninvalid string";
    for lines in [
        said("early-boot-config", syntax),
        by_the_model("Unable to deserialize into KubernetesBootstrapToken: given 'HUNTER2'"),
        by_the_model("invalid type: string \"HUNTER2\", expected u32"),
        by_the_model("invalid type: string \"missing field `HUNTER2`\", expected a sequence"),
        said("thar-be-settings", "Restart command failed - '/usr/bin/corndog sysctl': a = HUNTER2"),
    ] {
        let log = format!("{BANNER}{lines}");
        let coloured = log.replace("Welcome to ", "Welcome to \x1b[1m").replace('\n', "\r\n\r\n");
        let json = |output: &str| serde_json::json!({"InstanceId": "i-0a1b2c3d", "Output": output});
        let encoded = json(&touchpaper_core::base64(log.as_bytes())).to_string();
        for text in [json(&log).to_string(), encoded, coloured, log] {
            for format in ["human", "json"] {
                let ran = Sandbox::with(&[]).pipe(&text, &format!("check - --format {format}"));
                let ran = ran.ends(1, "1.21.1, variant aws-k8s-1.30");
                assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("HUNTER2"), "{ran:?}");
            }
        }
    }
}

#[test]
fn user_data_beside_a_log_is_checked_for_the_image_that_booted() {
    let log = format!("i-0123456789abcdef0\t{BANNER}{FINISHED}");
    let toml = "[settings.kubernetes]\ndevice-ownership-from-security-context = true\n";
    let sandbox = Sandbox::with(&[("user-data.log.json", &log), ("a.toml", toml)]);
    sandbox.run("check user-data.log.json").ends(0, "--instance-id i-0123456789abcdef0");
    assert_eq!(sandbox.findings("user-data.log.json a.toml"), ["a.toml:2 setting-too-new"]);
    assert!(sandbox.findings("user-data.log.json a.toml --os-version 1.50.0").is_empty());
    assert!(sandbox.findings(".").is_empty());
}

#[test]
fn a_line_like_a_logs_at_the_top_hides_no_broken_file() {
    let toml = "Starting the generator\n[settings.kernel]\nlockdown = \"integrity\"\n";
    let class = "Starting the generator\nkind: EC2NodeClass\nspec: {amiFamily: Bottlerocket}\n";
    let terraform = "Starting the generator\nlocals { ami_type = \"BOTTLEROCKET_x86_64\" }\n";
    let plan = r#"{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {}}"#;
    for (name, text) in [
        ("bottlerocket.toml", toml),
        ("bottlerocket.toml", "Welcome to GRUB\n"),
        ("bottlerocket.toml", plan),
        ("user-data.txt", toml),
        ("bottlerocket.yaml", class),
        ("bottlerocket.tf", terraform),
    ] {
        assert_eq!(Sandbox::with(&[(name, text)]).findings(name).len(), 1, "{name}: {text}");
    }
    let found = Sandbox::with(&[("bottlerocket.toml", toml)]).findings(".");
    assert_eq!(found, ["bottlerocket.toml:1 syntax-error"]);
}

#[test]
fn a_log_is_not_quoted_for_a_setting_in_it_or_for_its_name() {
    let refusal = by_the_model("invalid type: string \"HUNTER2\", expected u32");
    let log = format!("{BANNER}{refusal}settings.kubernetes.max-pods = 1\n{HALTED}");
    for name in ["boot.log", "boot.yaml", "boot.toml"] {
        let ran = Sandbox::with(&[(name, &log)]).run(&format!("check {name}"));
        let ran = ran.ends(1, "1.21.1, variant aws-k8s-1.30");
        assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("HUNTER2"), "{ran:?}");
    }
}
