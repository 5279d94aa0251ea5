//! Input far below the limits, whose findings or output once filled the memory.
#![cfg(target_os = "linux")]

use crate::sandbox::{Ran, Sandbox};

/// Runs a command on `toml` within 512 MiB.
fn run(toml: &str, command: &str) -> Ran {
    Sandbox::with(&[("a.toml", toml)]).shell(&format!("ulimit -v 524288; \"$0\" {command} a.toml"))
}

/// `count` copies of `line`, with a number for each `#`.
fn lines(line: &str, count: usize) -> String {
    (0..count).map(|index| line.replace('#', &index.to_string())).collect()
}

#[test]
fn a_finding_holds_only_the_start_of_a_long_name() {
    let toml = format!("[settings.host-containers.{}]\n", "a".repeat(200_000));
    let report = run(
        &(toml + &lines("k# = 1\n", 2_000)),
        "check --jobs 1 --variant vmware-k8s-1.33 --format json",
    )
    .json();
    let key = format!("settings.host-containers.{}…", "a".repeat(260));
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 2_001);
    for finding in findings {
        assert!(finding["key"].as_str().unwrap().replace('"', "").starts_with(&key), "{finding}");
        assert!(finding.to_string().len() < 2_000, "{finding}");
    }
}

#[test]
fn a_name_that_printing_would_repeat_is_refused() {
    for (name, line) in [("@", "k#.a = 1\n"), ("'@ '", "k# = 1\n")] {
        let toml = format!("[settings.{}]\n", name.replace('@', &"a".repeat(500_000)));
        run(&(toml + &lines(line, 2_000)), "render --os-version latest").stops(1, "2 MiB");
    }
}

#[test]
fn sarif_stops_where_github_does_and_keeps_the_errors() {
    let warnings =
        format!("[settings.container-registry.mirrors]\na = [{}]\n", lines("'a/#',", 25_001));
    let toml = warnings + "[settings.kernel]\nlockdown = '{0}'\n";
    let ran = run(&toml, "check --jobs 1 --variant vmware-k8s-1.33 --format sarif");
    let log = ran.ends(1, "leaves out 2 findings").json();
    let (run, results) = (&log["runs"][0], log["runs"][0]["results"].as_array().unwrap());
    assert_eq!(results.len(), 25_000);
    let last = results[24_999]["message"]["text"].as_str().unwrap();
    assert!(last.starts_with("\"{{0}}\" is not valid"), "{last}");
    let notice = &run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"];
    assert!(notice.as_str().unwrap().contains("25,000"), "{notice}");
}

#[test]
fn many_gzip_literals_in_terraform_are_refused() {
    let toml = format!("[settings]\nmotd = 'a'\n{}", "#\n".repeat(900_000));
    let sandbox = Sandbox::with(&[("a.toml", &toml)]);
    let literal = sandbox.shell("gzip -9n < a.toml | base64 -w0; rm a.toml").stdout;
    let template =
        format!("resource \"aws_launch_template\" \"t#\" {{\n  user_data = \"{literal}\"\n}}\n");
    sandbox.write("main.tf", lines(&template, 800));
    sandbox.shell("ulimit -v 1048576; \"$0\" check --jobs 1").ends(1, "limit-exceeded");
}
