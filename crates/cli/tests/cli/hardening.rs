//! `check --profile`.

use serde_json::Value as Json;

use crate::sandbox::Sandbox;

const NOTHING: &str = "[settings]\nmotd = 'hi'\n";

fn check(name: &str, toml: &str, flags: &str) -> Json {
    Sandbox::with(&[(name, toml)]).run(&format!("check {name} --format json {flags}")).json()
}

/// The number of each control that fails, in order.
fn failed(report: &Json) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    let messages = findings.map(|finding| finding["message"].as_str().unwrap());
    let mut numbers: Vec<_> = messages.map(|message| message.split(' ').nth(3).unwrap()).collect();
    numbers.sort_unstable();
    numbers
}

#[test]
fn level_2_needs_ten_sysctls_and_two_modules_and_its_help_supplies_them() {
    let flags = "--profile cis-2 --variant aws-k8s-1.33";
    let report = check("a.toml", NOTHING, flags);
    assert_eq!(failed(&report), ["1.1.1.1", "3.1.1", "3.2.2", "3.2.3", "3.2.4", "3.3.1"]);

    let mut lines = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        let (assignments, table) =
            finding["help"].as_str().unwrap().split_once(" under [").unwrap();
        let table = table.trim_end_matches(']');
        lines.extend(
            assignments.split('`').skip(1).step_by(2).map(|line| format!("{table}.{line}\n")),
        );
    }
    assert_eq!(lines.len(), 12);
    let mended = check("a.toml", &lines.concat(), flags);
    assert!(failed(&mended).is_empty() && mended["unchecked"] == 0, "{mended}");
    assert_eq!(mended["notes"].as_array().unwrap().len(), 1);
}

#[test]
fn each_control_is_judged_as_the_nodes_own_report_does() {
    for (line, target, expected) in [
        ("motd = 'hi'", "aws-k8s-1.33", &[][..]),
        ("motd = 'hi'", "aws-ecs-2", &[]),
        ("motd = 'hi'", "aws-k8s-1.32", &["4.2.14"]),
        ("motd = 'hi'", "aws-k8s-1.32 --os-version 1.43.0", &[]),
        ("kernel.sysctl.'net/ipv4/tcp_syncookies' = '2'", "aws-ecs-2", &["3.2.7"]),
        ("kernel.sysctl.'kernel.unprivileged_bpf_disabled' = '2'", "aws-ecs-2", &["1.4.3"]),
        ("kernel.sysctl.'user.max_user_namespaces' = '100'", "aws-ecs-2", &[]),
        ("ntp.time-servers = []", "aws-ecs-2", &["2.1.1.1"]),
        ("kubernetes.standalone-mode = true", "aws-k8s-1.33", &["4.2.1", "4.2.2"]),
        ("kubernetes.pod-pids-limit = -1", "aws-k8s-1.33", &["4.2.13"]),
    ] {
        let flags = format!("--profile cis-1 --variant {target}");
        let report = check("a.toml", &format!("[settings]\n{line}\n"), &flags);
        assert_eq!(failed(&report), expected, "{line} on {target}");
    }
    for (line, variant, fails) in [
        ("motd = 'hi'", "aws-k8s-1.33-nvidia", true),
        ("kernel.lockdown = 'confidentiality'", "aws-k8s-1.33", true),
        ("kernel.lockdown = 'integrity'", "aws-k8s-1.33-nvidia", false),
    ] {
        let flags = format!("--profile cis-2 --variant {variant}");
        let report = check("a.toml", &format!("[settings]\n{line}\n"), &flags);
        assert_eq!(failed(&report).contains(&"1.5.2"), fails, "{line} on {variant}");
    }
}

#[test]
fn a_control_that_an_unknown_decides_is_not_checked() {
    let report = check("a.tftpl", "[settings]\nmotd = 'hi'\n${more}\n", "--profile cis-2");
    assert!(failed(&report).is_empty());
    assert!(report["not_checked"].to_string().contains("control 3.2.2"), "{report}");
    let report = check("a.toml", NOTHING, "--profile cis-2");
    assert!(report["not_checked"].to_string().contains("control 1.5.2"), "{report}");
}

#[test]
fn the_configuration_asks_for_a_profile_in_a_check_only() {
    let sandbox = Sandbox::with(&[
        ("strict/touchpaper.toml", "profile = 'cis-2'\n"),
        ("strict/a.toml", NOTHING),
        ("other/a.toml", NOTHING),
    ]);
    let findings = sandbox.findings("");
    assert!(
        findings.len() == 6 && findings.iter().all(|one| one.starts_with("strict/")),
        "{findings:?}"
    );
    assert!(sandbox.findings("--profile cis-1").is_empty());
    sandbox.run("render strict/a.toml").ends(0, "motd");
    sandbox.write("strict/touchpaper.toml", "profile = 'cis'\n");
    sandbox.run("check").ends(2, "cis-1 or cis-2");
}
